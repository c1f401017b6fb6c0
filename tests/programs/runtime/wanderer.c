/* A thread that moves to the next core in each call. Prints how long it all took. */
#include "common.h"
#include <sched.h>

static void move_to(int core)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    CHECK(sched_setaffinity(0, sizeof only, &only) == 0);
}

static void wander(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int core = 0, moves = 0; moves < 200; core = (core + 1) % CPU_SETSIZE) {
        if (CPU_ISSET(core, &allowed)) {
            move_to(core);
            moves++;
        }
    }
    nap(300);
}

int main(void)
{
    long long start = now(CLOCK_MONOTONIC);
    wander();
    printf("%lld\n", now(CLOCK_MONOTONIC) - start);
}
