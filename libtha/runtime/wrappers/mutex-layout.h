/* What the wrappers know of the inside of glibc's mutex. */
#pragma once

#include "runtime/wrappers/calls.h"

#include <linux/futex.h>
#include <pthread.h>

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#define ONLY_THREAD __libc_single_threaded
#else
#define ONLY_THREAD false
#endif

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

/* The futex word of a private mutex is 0 when free, 1 when taken, and 2 when awaited. Like glibc, these spare a
 * process's only thread the atomic instructions, which can cost three times as much as all the rest. */
ALWAYS_INLINE bool mutex_word_take(int *word)
{
    if (ONLY_THREAD && !LOAD(*word)) {
        STORE(*word, 1);
        return true;
    }
    return __atomic_compare_exchange_n(word, &(int){0}, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

ALWAYS_INLINE void mutex_word_drop(int *word)
{
    if (ONLY_THREAD)
        STORE(*word, 0);
    else if (UNLIKELY(__atomic_exchange_n(word, 0, __ATOMIC_RELEASE) > 1))
        SYS(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}
