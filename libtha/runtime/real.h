/* Finds the functions that we wrap. dlsym would do, but it may call the program's malloc, which may lock, which
 * brings us back here; and before glibc 2.36 it picks the obsolete pthread_cond_*. */
#pragma once

#include "runtime/system.h"

/* The default version of `name` in the first library after this one that has it, or failing that before. */
void *real_find(const char *name);

/* Whether the dynamic linker searches libc before this library, so that our wrappers are never called. */
bool real_libc_comes_first(void);

#define REAL(name)                                                                                                 \
    ({                                                                                                             \
        static __typeof__(&(name)) known;                                                                          \
        __typeof__(&(name)) found = LOAD(known);                                                                   \
        if (UNLIKELY(!found)) {                                                                                    \
            found = (__typeof__(&(name)))real_find(#name);                                                         \
            STORE(known, found);                                                                                   \
        }                                                                                                          \
        found;                                                                                                     \
    })
