/* Three times more busy threads than cores. Each prints the CPU time that it measured for itself. */
#include "common.h"
#include <sched.h>

#define CORES 2
#define THREADS (3 * CORES)

static long long light(void)
{
    return burn(2);
}

static long long heavy(void)
{
    return burn(6);
}

static void *worker(void *number)
{
    long long start = cpu_time(), off = off_time(), in_light = 0, in_heavy = 0;
    REPEAT (25) {
        in_light += light();
        in_heavy += heavy();
    }
    printf("{\"thread\": %ld, \"light\": %lld, \"heavy\": %lld, \"cpu\": %lld, \"off\": %lld}\n", (long)number,
           in_light, in_heavy, cpu_time() - start, off_time() - off);
    return NULL;
}

int main(void)
{
    cpu_set_t cores;
    pthread_t threads[THREADS];
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = 0; CPU_COUNT(&cores) > CORES; core++)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    for (long i = 0; i < THREADS; i++)
        threads[i] = spawn(worker, (void *)(i + 1));
    for (long i = 0; i < THREADS; i++)
        join(threads[i]);
}
