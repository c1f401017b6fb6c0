/* Finds the functions that we wrap. dlsym would do, but it may call the program's malloc, which may lock, which
 * brings us back here; and before glibc 2.36 it picks the obsolete pthread_cond_*. */
#pragma once

#include "runtime/base/system.h"

/* The default version of `name` in the first library after this one that has it, or failing that before. */
void *real_find(const char *name);

/* Call once. Where the loader searches libc before this library (-lc or -lpthread before -ltha, or only a plugin
 * linked with us), sends the calls to our hooks and wrappers all the same. Returns false if it could not. */
bool real_come_first(void);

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
