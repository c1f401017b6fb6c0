/* Calls begin and end here when the hooks' fast paths will not do. All of these run in a step. */
#pragma once

#include "runtime/process/store.h"
#include "runtime/thread/contexts.h"
#include "runtime/thread/folding.h"
#include "runtime/thread/frames.h"
#include "runtime/thread/slices.h"
#include "runtime/thread/streams.h"
#include "runtime/thread/tallies.h"
#include "runtime/thread/timing.h"

/* `still_there` says that the call's real stack frame can be read. */
void stack_enter(struct recorder *recorder, uintptr_t function, uintptr_t sp, uintptr_t site, bool still_there);
void stack_exit(struct recorder *recorder, uintptr_t function, uintptr_t sp);
/* Ends the top call, or each one above `frame`. */
void stack_pop(struct recorder *recorder);
void stack_pop_to(struct recorder *recorder, const struct tha_frame *frame);
/* Marks the folded calls that a tick found open, to see at their ends whether they were long. */
void stack_watch(struct recorder *recorder, uint64_t start, uint64_t off_at_start);

/* A stack that moves: to a forked child, or with a fiber. */
struct saved_call {
    uintptr_t function;
    uintptr_t sp;
    uintptr_t site;
};

/* Saves the outermost `capacity` calls above `frame`, and returns how many. With no `calls` it only counts. */
size_t stack_save(struct recorder *recorder, const struct tha_frame *frame, struct saved_call *calls,
                  size_t capacity);
/* Opens them again, without counting them. */
void stack_restore(struct recorder *recorder, const struct saved_call *calls, size_t count);

/* The rest is inline for the hooks' timed path, which with THA_FOLD=0 is the hot one. */

void stack_report_long_call(struct recorder *recorder, const struct tha_frame *frame, uint64_t now);

/* A timed frame's `scratch` holds the owner to go back to, and its node. */
ALWAYS_INLINE void stack_push_timed(struct recorder *recorder, struct tha_frame *frame,
                                    struct tha_node_record *node, uintptr_t sp, uintptr_t site, bool counted)
{
    struct timing *timing = &recorder->now.timing;
    struct tha_tally_record *run = contexts_entry(recorder, node->id)->run;
    if (UNLIKELY(!run))
        run = contexts_entry(recorder, node->id)->run = tally_get(recorder, THA_TALLY_RUN, node->context, 0);
    uint64_t now = timing_clock(recorder);
    slices_touch_node(recorder, node);
    slices_touch_tally(recorder, run);
    node->calls += counted;
    run->count += counted;
    bool announced = LIKELY(LOAD(store_pressure) == PRESSURE_NONE && !recorder->now.paused) &&
                     stream_enter(recorder, now, node->context);
    frame->start = now;
    frame->scratch_off = recorder->thread->clocked_off;
    frame->scratch = (uint64_t)timing->owner->id << 32 | node->id;
    timing->owner = run;
    frame_push(recorder, frame, node->function | FRAME_SLOW_EXIT, node->context,
               announced ? THA_FRAME_TIMED | THA_FRAME_ANNOUNCED : THA_FRAME_TIMED, sp, site);
}

ALWAYS_INLINE void stack_pop_timed(struct recorder *recorder, struct tha_frame *frame)
{
    uint64_t now = timing_clock(recorder);
    if (LIKELY(frame->flags & THA_FRAME_ANNOUNCED))
        stream_exit(recorder, now);
    else
        stack_report_long_call(recorder, frame, now);
    folding_observe_node(recorder, contexts_entry(recorder, (uint32_t)frame->scratch), now - frame->start);
    struct tha_tally_record *owner = tally_at(recorder, (uint32_t)(frame->scratch >> 32));
    slices_touch_tally(recorder, owner);
    recorder->now.timing.owner = owner;
    frame_pop(recorder, frame);
}
