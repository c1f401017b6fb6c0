/* C11's threads, which glibc builds on pthreads without passing through our wrappers. */
#pragma once

#include <errno.h>
#include <threads.h>

/* Exports c11_NAME as NAME, only under glibc's versions: other libraries have functions of these names, with other
 * types, and their callers must not get ours. */
#define C11_VERSION(name, version)                                                                                 \
    __asm__(".globl tha_hook_" #name version "\n.set tha_hook_" #name version ", c11_" #name "\n"                  \
            ".symver tha_hook_" #name version ", " #name "@GLIBC_" version);
#define C11_EXPORT(type, name)                                                                                     \
    C11_VERSION(name, "2.28") C11_VERSION(name, "2.34") __attribute__((used)) static type c11_##name

static inline int c11_result(int error)
{
    return error == 0           ? thrd_success
           : error == EBUSY     ? thrd_busy
           : error == ETIMEDOUT ? thrd_timedout
           : error == ENOMEM    ? thrd_nomem
                                : thrd_error;
}
