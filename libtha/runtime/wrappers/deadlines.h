/* The three forms of a blocking call, so that each kind of lock is wrapped once. */
#pragma once

#include "runtime/base/system.h"

#include <features.h>
#include <time.h>

#define HAS_CLOCK_WAITS __GLIBC_PREREQ(2, 30)

struct deadline {
    enum {
        DEADLINE_NONE,
        DEADLINE_REALTIME,
        DEADLINE_ON_CLOCK
    } form;
    clockid_t clock;
    const struct timespec *time;
};

#define NO_DEADLINE ((struct deadline){.form = DEADLINE_NONE})
#define DEADLINE_AT(when) ((struct deadline){DEADLINE_REALTIME, CLOCK_REALTIME, when})
#define DEADLINE_ON(clock, when) ((struct deadline){DEADLINE_ON_CLOCK, clock, when})

/* libc may refuse a bad deadline even when the lock is free, so trying the lock first would change the result. */
static inline bool deadline_is_sound(struct deadline deadline)
{
    return deadline.form == DEADLINE_NONE ||
           (deadline.time && (uint64_t)deadline.time->tv_nsec < SECOND &&
            (deadline.clock == CLOCK_REALTIME || deadline.clock == CLOCK_MONOTONIC));
}

#if HAS_CLOCK_WAITS
#define CALL_ON_CLOCK(name, deadline, ...) REAL(name)(__VA_ARGS__, (deadline).clock, (deadline).time)
#else
#define CALL_ON_CLOCK(name, deadline, ...) ENOSYS
#endif

#define CALL_BY_DEADLINE(deadline, plain, timed, clocked, ...)                                                     \
    ((deadline).form == DEADLINE_NONE       ? REAL(plain)(__VA_ARGS__)                                             \
     : (deadline).form == DEADLINE_REALTIME ? REAL(timed)(__VA_ARGS__, (deadline).time)                            \
                                            : CALL_ON_CLOCK(clocked, deadline, __VA_ARGS__))
