/* What the wrappers know of the inside of glibc's mutex. */
#pragma once

#include "runtime/wrappers/calls.h"

#include <pthread.h>

/* Bits of glibc's __kind, which the static initialisers make part of its ABI. */
#define KIND_TYPE 3
#define KIND_ROBUST_OR_PRIORITY (16 | 32 | 64)
#define KIND_SHARED 128

ALWAYS_INLINE uint64_t *stamp_of(pthread_mutex_t *mutex)
{
    /* Only robust mutexes use their list. */
    return mutex->__data.__kind & (KIND_ROBUST_OR_PRIORITY | KIND_SHARED) ? NULL
                                                                          : (uint64_t *)&mutex->__data.__list;
}

#define MUTEX_NAME(mutex) LOCK_NAME(THA_OBJECT_MUTEX, mutex, stamp_of(mutex))
