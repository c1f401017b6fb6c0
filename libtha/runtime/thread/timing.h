/* Accounts for a thread's time. Each clocking charges the interval since the last to the open wait, or else to the
 * innermost timed call; ticks record how to divide the latter among the folded calls below it. */
#pragma once

#include "runtime/thread/recorder.h"

/* In the creating thread; then in the thread itself, with what its CPU clock showed at the start. */
void timing_start(struct recorder *recorder);
void timing_begin_running(struct recorder *recorder, uint64_t cpu_at_start);

ALWAYS_INLINE uint64_t timing_now(struct recorder *recorder)
{
    uint64_t now =
        UNLIKELY(recorder->now.timing.fixed) ? recorder->now.timing.fixed : clock_now(&recorder->now.clock);
    return MAX(now, recorder->thread->clocked);
}

/* Also acts on the beacon. With `settle` it reads the CPU clock whatever the gap. */
void timing_clock_fully(struct recorder *recorder, uint64_t now, bool settle);

/* Clocks the thread and returns the time. */
ALWAYS_INLINE uint64_t timing_clock(struct recorder *recorder)
{
    struct timing *timing = &recorder->now.timing;
    uint64_t now = timing_now(recorder);
    uint64_t gap = now - recorder->thread->clocked;
    if (UNLIKELY(gap > timing->threshold || now >= timing->due)) {
        timing_clock_fully(recorder, now, false);
    } else {
        timing->owner->wall += gap;
        timing->unsampled += gap;
        recorder->thread->clocked = now;
    }
    return now;
}

/* Writes the time off the processor that no event has told of yet. */
void timing_report_off(struct recorder *recorder, uint64_t now);

/* What the runtime did since `began` is not the program's time. */
void timing_note_work(struct recorder *recorder, uint64_t began);
/* The same for work that a signal handler must not cut short. */
uint64_t timing_work_begin(struct recorder *recorder);
void timing_work_end(struct recorder *recorder, uint64_t began);
