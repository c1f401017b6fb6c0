/* longjmp, exceptions and fibers: control flow that the hooks do not see. */
#include "runtime/jumps.h"
#include "runtime/real.h"
#include "runtime/stack.h"
#include "runtime/steps.h"
#include "runtime/waits.h"

#include <alloca.h>
#include <setjmp.h>
#include <ucontext.h>

#define MAX_FIBER_CALLS 128

static uintptr_t scrambled_sp(const struct __jmp_buf_tag *buffer)
{
    uint64_t word = (uint64_t)buffer->__jmpbuf[ARCH_JMP_BUF_SP];
    return word >> ARCH_JMP_BUF_ROTATION | word << (64 - ARCH_JMP_BUF_ROTATION) % 64;
}

/* glibc hides the stack pointer in a jmp_buf under a key; a buffer of our own shows the key. */
static NOINLINE uintptr_t scrambling_key(void)
{
    jmp_buf buffer;
    _setjmp(buffer); /* NOLINT(cert-err52-cpp): nothing jumps to it */
    return scrambled_sp(buffer) ^ arch_stack_pointer();
}

static void before_jump(uintptr_t from, uintptr_t to)
{
    if (step_is_interrupted()) {
        bool stays_in_handler = !jumps_discards(from, to, current->busy);
        step_defer((struct deferred_step){.kind = DEFERRED_JUMP, .sp = from, .jump_target = to});
        if (stays_in_handler)
            return;
        step_abandon();
    }
    struct recorder *recorder = step_open(from);
    if (!recorder)
        return;
    if (recorder->now.interrupted.tally ? jumps_discards(from, to, recorder->now.interrupted.sp)
                                        : jumps_discards(from, to, recorder->now.folded_call_sp))
        waits_abandon(recorder);
    jumps_long(recorder, from, to);
    step_close(recorder);
}

#define WRAP_JUMP(name)                                                                                            \
    EXPORT __attribute__((noreturn)) void name(struct __jmp_buf_tag buffer[1], int value);                         \
    void name(struct __jmp_buf_tag buffer[1], int value)                                                           \
    {                                                                                                              \
        before_jump(CALLER_SP, scrambled_sp(buffer) ^ scrambling_key());                                           \
        REAL(name)(buffer, value);                                                                                 \
        __builtin_unreachable();                                                                                   \
    }

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)

EXPORT void *__cxa_begin_catch(void *exception); /* NOLINT: the C++ ABI's name */

void *__cxa_begin_catch(void *exception) /* NOLINT */
{
    struct recorder *recorder = step_open(CALLER_SP);
    if (recorder) {
        jumps_catch(recorder, CALLER_SP, CALLER_SITE);
        step_close(recorder);
    }
    return REAL(__cxa_begin_catch)(exception);
}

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
