/* Using a known amount of CPU time, nearly all of it in the calling function. */
#pragma once

#include <time.h>

#define FUNCTION __attribute__((noipa))
#define INLINE static inline __attribute__((always_inline, no_instrument_function))

INLINE long thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

INLINE void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        __asm__ volatile("");
}

INLINE void burn(long ms)
{
    for (long end = thread_cpu_ns() + ms * 1000000; thread_cpu_ns() < end;)
        spin(300000);
}
