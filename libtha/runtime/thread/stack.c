#include "runtime/thread/stack.h"

#include "runtime/thread/jumps.h"

/* How far past the frames that must be dead an exit looks for its own. */
#define EXIT_SEARCH_DEPTH 64

void stack_report_long_call(struct recorder *recorder, const struct tha_frame *frame, uint64_t now)
{
    uint64_t wall = now - MIN(frame->start, now);
    /* Half a tick of a watched call's duration is guessed. */
    if (wall < MILLISECOND || recorder->now.paused)
        return;
    uint64_t off = MIN(recorder->thread->clocked_off - frame->scratch_off, wall);
    if (stream_wants_long(wall))
        stream_event(recorder, THA_EVENT_LONG_CALL, now, FIELDS(frame->context, wall, off));
    contexts_node(recorder, frame->context)->calls |= COUNT_TIMED;
}

static void push(struct recorder *recorder, struct tha_node_record *node, uintptr_t sp, uintptr_t site,
                 bool counted)
{
    counted = counted && !recorder->now.paused;
    struct tha_frame *frame = recorder->now.unstacked ? NULL : frames_next(recorder);
    if (frame && node->calls & COUNT_TIMED) {
        stack_push_timed(recorder, frame, node, sp, site, counted);
        return;
    }
    slices_touch_node(recorder, node);
    node->calls += counted;
    if (frame) {
        frame_push(recorder, frame, node->function, node->context, 0, sp, site);
    } else {
        process_flag(THA_PROCESS_TOO_DEEP);
        recorder->now.unstacked++;
    }
}

static struct tha_node_record *find_node(struct recorder *recorder, uintptr_t function, uintptr_t sp, bool checked)
{
    const struct tha_frame *caller = frames_top(recorder);
    uint64_t key = caller->open - sp;
    struct tha_node_record *node = contexts_find_arc(recorder, key, function);
    if (node)
        return node;
    node = contexts_child(recorder, caller->context, function, THA_NODE_CALL);
    return node && checked && node->parent == caller->context ? contexts_add_arc(recorder, node, key) : node;
}

void stack_enter(struct recorder *recorder, uintptr_t function, uintptr_t sp, uintptr_t site, bool still_there)
{
    struct tha_node_record *node = contexts_find_arc(recorder, recorder->top->open - sp, function);
    if (!node) {
        bool checked = still_there && recorder->top->open && !recorder->now.unstacked;
        if (checked) {
            jumps_drop_false_catcher(recorder, function, sp);
            jumps_drop_dead_callers(recorder, sp, site);
        }
        node = find_node(recorder, function, sp, checked);
    }
    if (node)
        push(recorder, node, sp, site, true);
}

void stack_pop(struct recorder *recorder)
{
    struct tha_frame *frame = frame_itself(recorder->top);
    recorder->now.unstacked = 0;
    if (frame == recorder->now.floor) {
        recorder->now.floor = recorder->root;
        recorder->now.in_fiber = false;
    }
    if (frame->open && frame->flags & THA_FRAME_TIMED) {
        stack_pop_timed(recorder, frame);
        return;
    }
    if (frame->open && frame->flags & THA_FRAME_WATCHED)
        stack_report_long_call(recorder, frame, timing_now(recorder));
    frame_pop(recorder, frame);
}

void stack_pop_to(struct recorder *recorder, const struct tha_frame *frame)
{
    while (frame_itself(recorder->top) != frame)
        stack_pop(recorder);
}

void stack_exit(struct recorder *recorder, uintptr_t function, uintptr_t sp)
{
    if (recorder->now.unstacked) {
        recorder->now.unstacked--;
        return;
    }
    /* Finding none is no fault: the call began before recording did, or on a stack that we did not see come. */
    unsigned patience = EXIT_SEARCH_DEPTH;
    for (struct tha_frame *frame = frame_itself(recorder->top); frame != recorder->root && patience;
         frame = frame_below(frame)) {
        if (frame->open && frame_function(frame) == function) {
            stack_pop_to(recorder, frame_below(frame));
            return;
        }
        jumps_exit_skips(recorder, function, frame);
        patience -= frame_sp(frame) >= sp;
    }
    jumps_unmatched_exit(recorder, function);
}

void stack_watch(struct recorder *recorder, uint64_t start, uint64_t off_at_start)
{
    for (struct tha_frame *frame = frame_itself(recorder->top); frame != recorder->root;
         frame = frame_below(frame)) {
        if (!frame->open || frame->flags & THA_FRAME_TIMED) {
            /* An earlier tick has seen whatever lies below a call that began before it. */
            if (frame->open && frame->start < recorder->now.timing.sampled_at)
                return;
            /* The folded calls below a timed one are at least as old. */
            start = frame->open ? MIN(start, frame->start) : start;
            continue;
        }
        if (frame->flags)
            return;
        frame->start = start;
        frame->scratch_off = off_at_start;
        frame->flags = THA_FRAME_WATCHED;
        frame->scratch_function |= FRAME_SLOW_EXIT;
    }
}

size_t stack_save(struct recorder *recorder, const struct tha_frame *frame, struct saved_call *calls,
                  size_t capacity)
{
    size_t depth = 0;
    for (struct tha_frame *above = frame_itself(recorder->top); above != frame; above = frame_below(above))
        depth += above->open != 0;
    size_t place = depth;
    for (struct tha_frame *above = frame_itself(recorder->top); calls && above != frame; above = frame_below(above))
        if (above->open && --place < capacity)
            calls[place] = (struct saved_call){frame_function(above), frame_sp(above), above->scratch_site};
    return MIN(depth, capacity);
}

void stack_restore(struct recorder *recorder, const struct saved_call *calls, size_t count)
{
    for (const struct saved_call *call = calls; call < calls + count; call++) {
        struct tha_node_record *node = find_node(recorder, call->function, call->sp, false);
        if (node)
            push(recorder, node, call->sp, call->site, false);
    }
}
