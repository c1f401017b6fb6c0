#include "runtime/thread/steps.h"

#include "runtime/thread/jumps.h"
#include "runtime/thread/stack.h"
#include "runtime/thread/threads.h"
#include "runtime/thread/waits.h"

/* Address space only, until a handler does that much. */
#define MAX_DEFERRED (1024 * 1024)

static bool is_attached(const struct recorder *recorder)
{
    return LOAD(beacon.state) == PROCESS_RECORDING && recorder->generation == process.generation;
}

struct recorder *step_open_bare(uintptr_t sp)
{
    struct recorder *recorder = current;
    if (UNLIKELY(!is_attached(recorder))) {
        if (LOAD(beacon.state) == PROCESS_OFF || !threads_attach())
            return NULL;
        recorder = current;
    }
    if (UNLIKELY(recorder->busy)) {
        /* A handler runs below what it interrupted. From above, it has left in a way that we did not see. */
        if (sp < recorder->busy || on_signal_stack())
            return NULL;
        step_abandon();
    }
    step_open_quickly(recorder, sp);
    return recorder;
}

void step_catch_up(struct recorder *recorder, uintptr_t sp)
{
    if (UNLIKELY(recorder->now.wait.tally || recorder->now.interrupted.tally || recorder->now.folded_call))
        waits_meet_event(recorder, sp);
    if (LOAD(beacon.word) != recorder->seen)
        timing_clock_fully(recorder, timing_now(recorder), false);
}

struct recorder *step_open(uintptr_t sp)
{
    struct recorder *recorder = step_open_bare(sp);
    if (recorder)
        step_catch_up(recorder, sp);
    return recorder;
}

static void replay(struct recorder *recorder, const struct deferred_step *step)
{
    struct timing *timing = &recorder->now.timing;
    timing->fixed = step->kind == DEFERRED_CALL ? step->began : step->time;
    if (recorder->now.wait.tally)
        waits_interrupt(recorder);
    switch (step->kind) {
    case DEFERRED_ENTER:
        stack_enter(recorder, step->function, step->sp, step->site, false);
        break;
    case DEFERRED_EXIT:
        stack_exit(recorder, step->function, step->sp);
        break;
    case DEFERRED_JUMP:
        jumps_long(recorder, step->sp, step->jump_target);
        break;
    case DEFERRED_CALL:
        waits_begin(recorder, &(struct wait_target){.kind = step->call_kind, .object = step->object},
                    frames_top(recorder)->context, step, step->sp);
        timing->fixed = step->time;
        waits_end(recorder, step->bytes, false);
        break;
    }
    timing->fixed = 0;
}

static NOINLINE void replay_all(struct recorder *recorder)
{
    signals_block();
    uint32_t count = MIN(recorder->deferred_count, recorder->deferred ? MAX_DEFERRED : 0);
    for (uint32_t i = 0; i < count; i++)
        replay(recorder, &recorder->deferred[i]);
    recorder->thread->deferred -= count;
    recorder->deferred_count = 0;
    signals_restore();
}

void step_close(struct recorder *recorder)
{
    recorder->now.timing.fixed = 0;
    while (UNLIKELY(LOAD(recorder->deferred_count)))
        replay_all(recorder);
    if (UNLIKELY(recorder->now.interrupted.tally))
        waits_resume(recorder);
    recorder->now.burst.started = 0; /* a step is no part of a stretch */
    bool fast = !recorder->now.paused && !recorder->now.unstacked && !recorder->now.wait.tally &&
                !recorder->now.interrupted.tally && LOAD(beacon.state) == PROCESS_RECORDING;
    SIGNAL_FENCE();
    recorder->busy = 0;
    SIGNAL_FENCE();
    recorder->gate = fast ? recorder->seen ^ recorder->now.burst.ajar : GATE_CLOSED;
}

bool step_is_interrupted(void)
{
    return is_attached(current) && current->busy;
}

void step_defer(struct deferred_step step)
{
    struct recorder *recorder = current;
    if (!step_is_interrupted())
        return;
    recorder->gate = GATE_CLOSED;
    step.time = clock_precise();
    if (!recorder->deferred) {
        signals_block();
        recorder->deferred = pages_alloc(MAX_DEFERRED * sizeof step);
        signals_restore();
    }
    __atomic_fetch_add(&recorder->thread->deferred, 1, __ATOMIC_RELAXED);
    uint32_t place = __atomic_fetch_add(&recorder->deferred_count, 1, __ATOMIC_RELAXED);
    if (recorder->deferred && place < MAX_DEFERRED)
        recorder->deferred[place] = step;
    /* The step may have looked at the queue for the last time already. */
    process_nudge();
}

void step_abandon(void)
{
    if (step_is_interrupted())
        step_close(current);
}
