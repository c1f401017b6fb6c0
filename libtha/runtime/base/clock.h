/* Time in nanoseconds since the trace began. */
#pragma once

#include "runtime/base/system.h"

#include <time.h>

/* A thread's clock: the cycle counter, set by CLOCK_MONOTONIC every millisecond. Threads therefore agree to a
 * fraction of a microsecond even if their cores' counters do not, and nothing is calibrated at start-up. */
struct clock {
    uint64_t set_cycles;
    uint64_t set_time;
    uint64_t valid_cycles; /* 0 while the counter is of no use */
    uint64_t cycle_time;   /* in 2^-32 ns */
};

/* Starts time at 0 and returns that moment on CLOCK_MONOTONIC. */
uint64_t clock_start(void);
void clock_trust_cycles(void);

/* Reads any of the kernel's clocks as it is; 0 if it does not exist. */
uint64_t clock_read(clockid_t id);
uint64_t clock_precise(void);
uint64_t clock_set(struct clock *clock);

/* May step back by the error of the last setting; callers clamp. */
ALWAYS_INLINE uint64_t clock_now(struct clock *clock)
{
    uint64_t cycles = arch_cycles() - clock->set_cycles;
    if (UNLIKELY(cycles >= clock->valid_cycles))
        return clock_set(clock);
    return clock->set_time + (cycles * clock->cycle_time >> 32);
}
