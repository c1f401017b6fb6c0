/* Which object a lock is.
 *
 * C++ makes and drops mutexes without calling libc, so an address alone cannot tell an old lock from a new one. A
 * process-private mutex or rwlock therefore carries a stamp, in a word that glibc leaves unused; a new one starts
 * with zeros there. Other locks are found by address, and forgotten when they are destroyed. */
#pragma once

#include "runtime/thread/recorder.h"

struct lock_name {
    enum tha_object_kind kind;
    uintptr_t address;
    uint64_t *stamp; /* or NULL */
    uintptr_t site;
};

extern HIDDEN uint32_t locks_salt;

/* The high half of a stamp. A copy of the lock, or a forked child's, fails the check. */
ALWAYS_INLINE uint32_t locks_stamp_check(uintptr_t address)
{
    return (uint32_t)address ^ locks_salt;
}

void locks_start(void);
/* Returns false if the lock has no object yet. */
bool locks_find_by_address(uintptr_t address, uint32_t *object);

ALWAYS_INLINE bool locks_find(const struct lock_name *lock, uint32_t *object)
{
    if (UNLIKELY(!lock->stamp))
        return locks_find_by_address(lock->address, object);
    uint64_t stamp = LOAD(*lock->stamp);
    *object = (uint32_t)stamp;
    return stamp >> 32 == locks_stamp_check(lock->address);
}

/* In a step. Names the lock after this place if it is new. */
uint32_t locks_object(struct recorder *recorder, const struct lock_name *lock, uint32_t context);
void locks_forget(uintptr_t address);
