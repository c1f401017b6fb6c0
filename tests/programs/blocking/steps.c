/* steps SERIAL UNEVEN: many short OpenMP steps. Before each, the main thread alone works for SERIAL milliseconds;
 * within each, the worker takes UNEVEN more than the main thread. It prints how long the serial work took, and how
 * long the threads were at barriers. */
#include "scene.h"

#include <omp.h>
#include <stdlib.h>

#define STEPS 100

static void update_bounds(int ms)
{
    burn(ms);
}

static void solve(int ms)
{
    burn(ms);
}

int main(int argc, char **argv)
{
    long long serial = 0, at_barriers = 0;

    for (int step = 0; step < STEPS && argc == 3; step++) {
        serial -= read_clock(CLOCK_MONOTONIC);
        update_bounds(atoi(argv[1]));
        serial += read_clock(CLOCK_MONOTONIC);
#pragma omp parallel num_threads(2) reduction(+ : at_barriers)
        {
            solve(1 + omp_get_thread_num() * atoi(argv[2]));
            at_barriers -= read_clock(CLOCK_MONOTONIC);
#pragma omp barrier
            at_barriers += read_clock(CLOCK_MONOTONIC);
        }
    }
    printf("{\"serial\": %lld, \"at_barriers\": %lld}\n", serial, at_barriers);
    return 0;
}
