/* swapcontext. */
#include "runtime/base/real.h"
#include "runtime/thread/stack.h"
#include "runtime/thread/steps.h"

#include <alloca.h>
#include <ucontext.h>

#define MAX_FIBER_CALLS 128

/* A fiber's calls stand on the frame that switched to it from the thread's own stack. While it is switched out they
 * are kept on its stack, so it can go on in any thread. These are not inlined, since `current` may then differ. */
struct fiber {
    bool is_thread_stack;
    size_t count;
    struct saved_call *calls;
};

static NOINLINE size_t count_fiber_calls(uintptr_t sp)
{
    struct recorder *recorder = step_open(sp);
    if (!recorder)
        return 0;
    size_t count = recorder->now.in_fiber ? stack_save(recorder, recorder->now.floor, NULL, MAX_FIBER_CALLS) : 0;
    step_close(recorder);
    return count;
}

static void enter_fibers(struct recorder *recorder)
{
    recorder->now.floor = frames_top(recorder);
    recorder->now.in_fiber = true;
    /* The fast path must not pop the floor unnoticed. */
    recorder->now.floor->scratch_function |= FRAME_SLOW_EXIT;
}

static NOINLINE void switch_out(struct fiber *fiber, uintptr_t sp)
{
    struct recorder *recorder = step_open(sp);
    if (!recorder) {
        fiber->count = 0;
        return;
    }
    fiber->is_thread_stack = !recorder->now.in_fiber;
    if (fiber->is_thread_stack) {
        enter_fibers(recorder);
    } else {
        fiber->count = stack_save(recorder, recorder->now.floor, fiber->calls, fiber->count);
        stack_pop_to(recorder, recorder->now.floor);
    }
    step_close(recorder);
}

static NOINLINE void switch_in(const struct fiber *fiber, uintptr_t sp)
{
    struct recorder *recorder = step_open(sp);
    if (!recorder)
        return;
    if (recorder->now.in_fiber)
        stack_pop_to(recorder, recorder->now.floor);
    recorder->now.floor = recorder->root;
    recorder->now.in_fiber = false;
    if (!fiber->is_thread_stack)
        enter_fibers(recorder);
    stack_restore(recorder, fiber->calls, fiber->count);
    step_close(recorder);
}

EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
    struct fiber fiber = {.count = count_fiber_calls(CALLER_SP)};
    fiber.calls = alloca((fiber.count + 1) * sizeof *fiber.calls);
    switch_out(&fiber, CALLER_SP);
    int result = REAL(swapcontext)(from, to);
    switch_in(&fiber, CALLER_SP);
    return result;
}
