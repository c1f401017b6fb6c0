#include "runtime/thread/jumps.h"

#include "runtime/process/modules.h"
#include "runtime/thread/stack.h"
#include "runtime/thread/unwinding.h"

#define LONGEST_SCAN MIB
/* Arguments that the compiler has pushed and not yet popped put an inlined call a little below its host. */
#define INLINE_SLACK 256

/* Inlined calls get hooks too, with their host's return address. */
static uintptr_t host_sp(const struct recorder *recorder, struct tha_frame *frame)
{
    uintptr_t own = frame_sp(frame);
    uintptr_t host = own;
    for (struct tha_frame *below = frame_below(frame);
         below != recorder->root && below->scratch_site == frame->scratch_site &&
         frame_function(below) != frame_function(frame) && frame_sp(below) - own <= INLINE_SLACK;
         below = frame_below(below))
        host = frame_sp(below);
    return host;
}

static bool may_be_caller(const struct recorder *recorder, struct tha_frame *frame, uintptr_t sp, uintptr_t site)
{
    uintptr_t caller_sp = host_sp(recorder, frame);
    if (caller_sp <= sp || frame_returns_to(frame, site))
        return caller_sp >= sp && frame_returns_to(frame, site);
    /* The scan reads words that the program never set, which valgrind would report. */
    if (!ARCH_CALL_PUSHES_RETURN_ADDRESS || modules_under_valgrind)
        return true;
    /* A callee with a large frame can reach below dead ones, but its return address lies above them. */
    for (uintptr_t slot = sp; slot < caller_sp; slot += sizeof slot)
        if (*(const uintptr_t *)slot == site || slot - sp > LONGEST_SCAN)
            return true;
    return false;
}

static struct tha_frame *top_above_floor(const struct recorder *recorder)
{
    struct tha_frame *frame = frame_itself(recorder->top);
    return frame == recorder->now.floor ? NULL : frame;
}

void jumps_drop_dead_callers(struct recorder *recorder, uintptr_t sp, uintptr_t site)
{
    bool on_own_stack = false;
    for (struct tha_frame *frame; (frame = top_above_floor(recorder));) {
        if (!frame->open || may_be_caller(recorder, frame, sp, site))
            return;
        if (!on_own_stack && on_signal_stack())
            return;
        on_own_stack = true;
        stack_pop(recorder);
    }
}

static bool is_inlined(struct tha_frame *frame)
{
    const struct tha_frame *below = frame_below(frame);
    return below->open && below->scratch_site == frame->scratch_site && frame_sp(below) == frame_sp(frame);
}

bool jumps_discards(uintptr_t from, uintptr_t to, uintptr_t sp)
{
    /* A jump downwards leaves a signal stack, and all that is on it. */
    if (from > to)
        return sp >= from || sp < to;
    /* What is below `from` is on another stack, which the jump stays off if it stays in the handler. */
    return sp < to && sp >= from;
}

void jumps_long(struct recorder *recorder, uintptr_t from, uintptr_t to)
{
    bool on_higher_stack = from > to;
    for (struct tha_frame *frame; (frame = top_above_floor(recorder)); stack_pop(recorder)) {
        if (!frame->open)
            continue;
        uintptr_t sp = frame_sp(frame);
        on_higher_stack = on_higher_stack && sp >= from;
        /* A function that calls setjmp is never inlined, so whatever was inlined into it has ended. */
        if (!on_higher_stack && !jumps_discards(from, to, sp) && !(sp == to && is_inlined(frame)))
            return;
    }
}

static void learn_catcher(struct recorder *recorder, uintptr_t function)
{
    map_put(&recorder->index, INDEX_KEY(INDEX_CATCHER, 0), recorder->now.last_catch, function);
}

void jumps_catch(struct recorder *recorder, uintptr_t sp, uintptr_t site)
{
    struct tha_frame *frame;
    while ((frame = top_above_floor(recorder)) && (!frame->open || host_sp(recorder, frame) < sp))
        stack_pop(recorder);

    /* Nothing says which of the calls inlined here has the handler. But the hooks are given each one's own copy, so
     * take the innermost whose copy has a handler, until an entry or an exit shows otherwise. */
    recorder->now.last_catch = site;
    uintptr_t catcher = map_get(&recorder->index, INDEX_KEY(INDEX_CATCHER, 0), site);
    while ((frame = top_above_floor(recorder)) && frame_sp(frame) == sp && is_inlined(frame) &&
           modules_skips_exits(contexts_node(recorder, frame->context)->module) &&
           !(catcher ? frame_function(frame) == catcher : unwinding_makes_same_call(frame_function(frame), site)))
        stack_pop(recorder);
    recorder->now.guessed_catcher = !catcher && frame && is_inlined(frame) ? frame : NULL;
    if (!catcher && frame)
        learn_catcher(recorder, frame_function(frame));
}

void jumps_exit_skips(struct recorder *recorder, uintptr_t function, const struct tha_frame *skipped)
{
    if (skipped == recorder->now.guessed_catcher)
        jumps_unmatched_exit(recorder, function);
}

void jumps_unmatched_exit(struct recorder *recorder, uintptr_t function)
{
    if (recorder->now.last_catch)
        learn_catcher(recorder, function);
    recorder->now.last_catch = 0;
    recorder->now.guessed_catcher = NULL;
}

void jumps_drop_false_catcher(struct recorder *recorder, uintptr_t function, uintptr_t sp)
{
    struct tha_frame *guess = recorder->now.guessed_catcher;
    if (!guess || !guess->open || frame_function(guess) != function || frame_sp(guess) != sp)
        return;
    stack_pop_to(recorder, frame_below(guess));
    jumps_unmatched_exit(recorder, frame_function(frame_below(guess)));
}
