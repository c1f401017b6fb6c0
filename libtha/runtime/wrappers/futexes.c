/* Bare futexes, on which std::future, std::latch, atomic waits and GLib's locks are built. */
#include "runtime/base/real.h"
#include "runtime/wrappers/calls.h"

#include <linux/futex.h>

/* Not variadic, so that other system calls pass on as a jump: vfork and clone cannot return through a frame. */
EXPORT long syscall(long number, long word, long operation, long value, long timeout, long word2, long value2);

static NOINLINE long futex(uintptr_t site, long word, long operation, long value, long timeout, long word2,
                           long value2)
{
    struct lock_name name = {.kind = THA_OBJECT_FUTEX, .address = (uintptr_t)word, .site = site};
    struct call call;
    int command = (int)operation & FUTEX_CMD_MASK;
    bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
                 command == FUTEX_WAIT_REQUEUE_PI;
    if (waits)
        call_begin(&call, (struct wait_target){.kind = THA_TALLY_FUTEX, .has_timeout = timeout != 0}, &name);
    else
        call_wake(&name);
    long result = REAL(syscall)(SYS_futex, word, operation, value, timeout, word2, value2);
    if (waits)
        call_end(&call, 0, result < 0);
    return result;
}

long syscall(long number, long word, long operation, long value, long timeout, long word2, long value2)
{
    if (number == SYS_futex)
        return futex(CALLER_SITE, word, operation, value, timeout, word2, value2);
    /* libuv closes descriptors this way. */
    if (number == SYS_close)
        descriptors_forget((unsigned)word, (unsigned)word);
    return REAL(syscall)(number, word, operation, value, timeout, word2, value2);
}
