/* Finds out how much of a thread's time was spent off the processor, with few readings of its CPU clock: each is a
 * system call. */
#pragma once

#include "runtime/thread/recorder.h"

#define CPU_TIME_SMALLEST_THRESHOLD (2 * MICROSECOND)

/* The time since the last clocking, and what the thread did in it. */
struct interval {
    uint64_t now;
    uint64_t length;
    struct tha_tally_record *call; /* the wrapped call that it was in, or NULL */
    uint64_t off;                  /* these two are results */
    bool preempted;                /* `off` was spent waiting for a core, not for the call */
};

void cpu_time_measure(struct recorder *recorder, struct interval *interval, bool settle);
