/* A step is any change to a recorder beyond the fast paths. Steps do not nest: what a signal handler does while one
 * is open goes into a queue, and is replayed when the step closes. */
#pragma once

#include "runtime/thread/recorder.h"

struct deferred_step {
    enum {
        DEFERRED_ENTER,
        DEFERRED_EXIT,
        DEFERRED_JUMP,
        DEFERRED_CALL
    } kind;
    uint64_t time;
    uintptr_t sp;
    union {
        struct {
            uintptr_t function;
            uintptr_t site;
        };
        uintptr_t jump_target;
        struct {
            uint8_t call_kind;
            uint32_t object;
            uint64_t began;
            uint64_t bytes;
        };
    };
};

/* Returns NULL if the thread is not recording, or is in a step already; then call step_defer or do nothing.
 * `sp` is the stack pointer of the program's function. */
struct recorder *step_open(uintptr_t sp);
/* Opens a step that leaves the open wait and the beacon to the caller. */
struct recorder *step_open_bare(uintptr_t sp);
/* Does what step_open_bare left out. */
void step_catch_up(struct recorder *recorder, uintptr_t sp);
void step_close(struct recorder *recorder);

bool step_is_interrupted(void);
void step_defer(struct deferred_step step);
/* The interrupted step will never go on, as its handler exits or jumps away: closes it. */
void step_abandon(void);

/* For a hook that found the gate open, and so has nothing to catch up on. */
ALWAYS_INLINE void step_open_quickly(struct recorder *recorder, uintptr_t sp)
{
    recorder->busy = sp;
    SIGNAL_FENCE();
    recorder->gate = GATE_CLOSED;
    SIGNAL_FENCE();
}

ALWAYS_INLINE void step_close_quickly(struct recorder *recorder)
{
    if (UNLIKELY(recorder->deferred_count || recorder->now.paused)) {
        step_close(recorder);
        return;
    }
    SIGNAL_FENCE();
    recorder->busy = 0;
    SIGNAL_FENCE();
    recorder->gate = recorder->seen ^ recorder->now.burst.ajar;
}
