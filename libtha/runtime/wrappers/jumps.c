/* longjmp and exceptions: control flow that the hooks do not see. */
#include "runtime/thread/jumps.h"
#include "runtime/base/real.h"
#include "runtime/thread/steps.h"
#include "runtime/thread/waits.h"

#include <setjmp.h>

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
