#include "runtime/thread/probes.h"

/* Bursts take about 2% of the time. Shorter ones would find the branch predictor cold. */
#define TICKS_PER_BURST 8
#define BURST_LENGTH (160 * MICROSECOND)
#define EMPTY_PROBES_PER_BURST 32

/* The processor's speed changes with its load, so each burst measures the clock's own time anew. */
static void take_empty_probes(struct recorder *recorder)
{
    struct tha_probes *probes = &recorder->thread->empty_probes;
    struct tha_probes before = *probes;
    for (int i = 0; i < EMPTY_PROBES_PER_BURST; i++) {
        probes_start_clock(recorder);
        probes_add(probes, recorder, arch_cycles_when_drained());
    }
    bool interrupted = probes->time - before.time >= THA_SHORT_STRETCH * THA_PROBE_UNITS * 3 / 2;
    if (interrupted && before.count)
        *probes = before;
}

void probes_follow_tick(struct recorder *recorder)
{
    struct burst *burst = &recorder->now.burst;
    const struct clock *clock = &recorder->now.clock;
    if (burst->ajar || !clock->valid_cycles || burst->ticks++ % TICKS_PER_BURST)
        return;
    take_empty_probes(recorder);
    burst->ajar = GATE_AJAR;
    burst->began = burst->started;
    burst->length = (BURST_LENGTH << 32) / clock->cycle_time;
}

NOINLINE void probes_start_clock(struct recorder *recorder)
{
    recorder->now.burst.started = arch_cycles_when_drained();
    arch_drain();
}

void probes_end_burst(struct recorder *recorder)
{
    struct burst *burst = &recorder->now.burst;
    const struct tha_probes *empty = &recorder->thread->empty_probes;
    /* Half of a probe's cost lies between its two readings, and half around them. */
    recorder->now.timing.tracer += 2ULL * burst->taken * empty->time / MAX(empty->count, 1) / THA_PROBE_UNITS;
    *burst = (struct burst){.ticks = burst->ticks};
}
