#include "runtime/hooks.h"

#include "runtime/thread/probes.h"
#include "runtime/thread/stack.h"
#include "runtime/thread/steps.h"

static NOINLINE void enter_slowly(uintptr_t function, uintptr_t site, uintptr_t sp)
{
    if (LOAD(beacon.state) == PROCESS_OFF)
        return;
    struct recorder *recorder = step_open(sp);
    if (!recorder) {
        step_defer((struct deferred_step){.kind = DEFERRED_ENTER, .sp = sp, .function = function, .site = site});
        return;
    }
    stack_enter(recorder, function, sp, site, true);
    step_close(recorder);
}

static NOINLINE void enter_unfolded(struct tha_node_record *node, uintptr_t site, uintptr_t sp)
{
    struct recorder *recorder = current;
    step_open_quickly(recorder, sp);
    struct tha_frame *frame = recorder->top + 1;
    if (node->calls & COUNT_TIMED) {
        stack_push_timed(recorder, frame, node, sp, site, true);
    } else {
        slices_touch_node(recorder, node);
        node->calls++;
        frame_push(recorder, frame, node->function, node->context, 0, sp, site);
    }
    step_close_quickly(recorder);
}

static NOINLINE void exit_slowly(uintptr_t function, uintptr_t sp)
{
    if (LOAD(beacon.state) == PROCESS_OFF)
        return;
    struct recorder *recorder = step_open(sp);
    if (!recorder) {
        step_defer((struct deferred_step){.kind = DEFERRED_EXIT, .sp = sp, .function = function});
        return;
    }
    stack_exit(recorder, function, sp);
    step_close(recorder);
}

static NOINLINE void exit_unfolded(uintptr_t function, uintptr_t sp)
{
    struct recorder *recorder = current;
    struct tha_frame *frame = recorder->top;
    if (frame->scratch_function != (function | FRAME_SLOW_EXIT) || !(frame->flags & THA_FRAME_TIMED) ||
        frame == recorder->now.floor) {
        exit_slowly(function, sp);
        return;
    }
    step_open_quickly(recorder, sp);
    stack_pop_timed(recorder, frame);
    step_close_quickly(recorder);
}

ALWAYS_INLINE void enter_by_arc(struct recorder *recorder, struct tha_frame *frame, struct tha_node_record *node,
                                uintptr_t function, uintptr_t site, uintptr_t sp)
{
    if (UNLIKELY(frame->scratch_function == FRAME_END))
        return enter_slowly(function, site, sp);
    if (UNLIKELY(!count_is_folded_and_dirty(node->calls)))
        return enter_unfolded(node, site, sp);
    arch_increment(&node->calls);
    frame_push(recorder, frame, function, node->context, 0, sp, site);
}

static NOINLINE void enter_unguessed(uintptr_t function, uintptr_t site, uintptr_t sp,
                                     struct tha_node_record **guess)
{
    struct recorder *recorder = current;
    struct tha_frame *frame = recorder->top + 1;
    struct tha_node_record *node = contexts_find_arc(recorder, frame[-1].open - sp, function);
    if (UNLIKELY(!node))
        return enter_slowly(function, site, sp);
    *guess = node;
    enter_by_arc(recorder, frame, node, function, site, sp);
}

ALWAYS_INLINE void enter_quickly(struct recorder *recorder, uintptr_t function, uintptr_t site, uintptr_t sp)
{
    struct tha_frame *frame = recorder->top + 1;
    struct tha_node_record **guess = contexts_guess(recorder, frame_trail(frame - 1, function));
    struct tha_node_record *node = *guess;
    if (UNLIKELY(!node || node->scratch_key != frame[-1].open - sp || node->function != function))
        return enter_unguessed(function, site, sp, guess);
    enter_by_arc(recorder, frame, node, function, site, sp);
}

ALWAYS_INLINE void exit_quickly(struct recorder *recorder, uintptr_t function, uintptr_t sp)
{
    struct tha_frame *frame = recorder->top;
    if (UNLIKELY(frame->scratch_function != function))
        return exit_unfolded(function, sp);
    frame_pop(recorder, frame);
}

ALWAYS_INLINE struct recorder *finish_probe(uintptr_t sp)
{
    uint64_t stopped = arch_cycles_when_drained();
    struct recorder *recorder = current;
    step_open_quickly(recorder, sp);
    probes_record(recorder, stopped);
    step_close_quickly(recorder);
    return recorder;
}

static NOINLINE void enter_probing(uintptr_t function, uintptr_t site, uintptr_t sp)
{
    struct recorder *recorder = finish_probe(sp);
    if (UNLIKELY(!gate_is_ajar(recorder)))
        return enter_slowly(function, site, sp);
    enter_quickly(recorder, function, site, sp);
    probes_start_clock(recorder);
}

static NOINLINE void exit_probing(uintptr_t function, uintptr_t sp)
{
    struct recorder *recorder = finish_probe(sp);
    if (UNLIKELY(!gate_is_ajar(recorder)))
        return exit_slowly(function, sp);
    exit_quickly(recorder, function, sp);
    probes_start_clock(recorder);
}

__attribute__((aligned(64), hot)) void tha_hook_enter(uintptr_t function, uintptr_t site)
{
    struct recorder *recorder = current;
    if (LIKELY(gate_is_open(recorder)))
        enter_quickly(recorder, function, site, CALLER_SP);
    else if (gate_is_ajar(recorder))
        enter_probing(function, site, CALLER_SP);
    else
        enter_slowly(function, site, CALLER_SP);
}

__attribute__((aligned(64), hot)) void tha_hook_exit(uintptr_t function)
{
    struct recorder *recorder = current;
    if (LIKELY(gate_is_open(recorder)))
        exit_quickly(recorder, function, CALLER_SP);
    else if (gate_is_ajar(recorder))
        exit_probing(function, CALLER_SP);
    else
        exit_slowly(function, CALLER_SP);
}

/* Under our own version, so that a library linked with -ltha cannot bind to libc's empty hooks; and under libc's,
 * for programs that were linked without us. */
__asm__(".symver tha_hook_enter, __cyg_profile_func_enter@@THA_1\n"
        ".symver tha_hook_exit, __cyg_profile_func_exit@@THA_1\n"
        ".globl tha_hook_enter_of_libc, tha_hook_exit_of_libc\n"
        ".set tha_hook_enter_of_libc, tha_hook_enter\n"
        ".set tha_hook_exit_of_libc, tha_hook_exit\n"
        ".symver tha_hook_enter_of_libc, __cyg_profile_func_enter@" ARCH_GLIBC_BASE_VERSION "\n"
        ".symver tha_hook_exit_of_libc, __cyg_profile_func_exit@" ARCH_GLIBC_BASE_VERSION "\n");
