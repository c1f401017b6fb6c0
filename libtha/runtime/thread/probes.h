/* Measures stretches: the program's own code between one hook and the next.
 *
 * Ticks cannot tell a function of a few nanoseconds from the hooks around it. A probe can: it starts the clock as
 * one hook ends and stops it as the next begins, with the processor drained at both ends. That costs as much as
 * timing the call, so probes come in short bursts, during which the gate is ajar. */
#pragma once

#include "runtime/thread/contexts.h"

/* In a step, on each tick: starts a burst now and then. */
void probes_follow_tick(struct recorder *recorder);
/* The last thing that a hook does. Out of line, so that the hook has restored its registers by then. */
void probes_start_clock(struct recorder *recorder);
void probes_end_burst(struct recorder *recorder);

ALWAYS_INLINE void probes_add(struct tha_probes *probes, const struct recorder *recorder, uint64_t stopped)
{
    uint64_t cycles = MIN(stopped - recorder->now.burst.started, recorder->now.clock.valid_cycles);
    uint64_t time = cycles * THA_PROBE_UNITS * recorder->now.clock.cycle_time >> 32;
    probes->count++;
    probes->time += (uint32_t)MIN(time, THA_SHORT_STRETCH * THA_PROBE_UNITS);
    if (UNLIKELY(probes->time > INT32_MAX || probes->count > INT32_MAX))
        *probes = (struct tha_probes){probes->count / 2, probes->time / 2};
}

/* In a step that a hook opened just after it read `stopped`. */
ALWAYS_INLINE void probes_record(struct recorder *recorder, uint64_t stopped)
{
    struct burst *burst = &recorder->now.burst;
    if (LIKELY(burst->started && recorder->top->open))
        probes_add(&contexts_node(recorder, recorder->top->context)->probes, recorder, stopped);
    burst->taken++;
    if (UNLIKELY(stopped - burst->began >= burst->length))
        probes_end_burst(recorder);
}
