/* The locks that a thread holds. A folded hold is counted and listed, with no clock; ticks estimate its time. */
#pragma once

#include "runtime/thread/locks.h"
#include "runtime/thread/tallies.h"
#include "runtime/thread/watchers.h"

/* The low bits of tha_held_lock.scratch, which is otherwise its tally. Any of them makes the release slow. */
#define HOLD_TIMED 1U
#define HOLD_REPORTED 2U /* gets a RELEASE event whether or not anyone is seen waiting */
#define HOLD_FLAGS 3U

/* In a step. With `nested` the thread has the lock already, and it is only counted. */
void holds_begin(struct recorder *recorder, uintptr_t address, uint32_t object, uint32_t context, bool nested);
void holds_end(struct recorder *recorder, uintptr_t address);
/* A tick that stands for `weight` found the locks held; they have been since about `start`. */
void holds_sample(struct recorder *recorder, uint64_t start, uint64_t weight);
void holds_skip_pause(struct recorder *recorder, uint64_t length);
void holds_report_all(struct recorder *recorder);

/* The fast paths. Preparing can come before the lock is taken; it returns NULL if a step is needed. */
ALWAYS_INLINE struct tha_tally_record *holds_prepare(struct recorder *recorder, const struct lock_name *lock)
{
    uint32_t object;
    if (UNLIKELY(!gate_is_open_or_ajar(recorder) || !locks_find(lock, &object)))
        return NULL;
    struct tha_live_record *live = recorder->live;
    if (UNLIKELY(live->held_count == THA_MAX_HELD))
        return NULL;
    struct tha_held_lock *held = &live->held[live->held_count];
    struct tha_tally_record *tally = (struct tha_tally_record *)held->scratch;
    /* In a loop the entry is still there from the last hold, and the atomic instruction waits for no stores. */
    if (LIKELY(held->address == lock->address && held->object == object &&
               held->context == recorder->top->context && !(held->scratch & HOLD_FLAGS)))
        return LIKELY(count_is_folded_and_dirty(tally->count)) ? tally : NULL;
    tally = tally_folded(recorder, THA_TALLY_HOLD, object);
    if (UNLIKELY(!tally))
        return NULL;
    held->address = lock->address;
    held->since = 0;
    held->object = object;
    held->context = tally->context;
    held->scratch = (uintptr_t)tally;
    return tally;
}

ALWAYS_INLINE void holds_begin_prepared(struct recorder *recorder, struct tha_tally_record *tally)
{
    arch_increment(&tally->count);
    SIGNAL_FENCE();
    recorder->live->held_count++;
}

/* These return false if a step is needed. */
ALWAYS_INLINE bool holds_begin_quickly(const struct lock_name *lock)
{
    struct recorder *recorder = current;
    struct tha_tally_record *tally = holds_prepare(recorder, lock);
    if (LIKELY(tally))
        holds_begin_prepared(recorder, tally);
    return tally;
}

/* For a semaphore, or a lock that the thread has already. There is no hold to time. */
ALWAYS_INLINE bool holds_count_quickly(const struct lock_name *lock)
{
    struct recorder *recorder = current;
    uint32_t object;
    if (UNLIKELY(!gate_is_open_or_ajar(recorder) || !locks_find(lock, &object)))
        return false;
    struct tha_tally_record *tally = tally_cached(recorder, THA_TALLY_HOLD, recorder->top->context, object);
    if (UNLIKELY(!tally || tally->count & COUNT_CLEAN))
        return false;
    arch_increment(&tally->count);
    return true;
}

ALWAYS_INLINE bool holds_end_quickly(uintptr_t address)
{
    struct recorder *recorder = current;
    if (UNLIKELY(!gate_is_open_or_ajar(recorder)))
        return false;
    struct tha_live_record *live = recorder->live;
    uint32_t count = live->held_count;
    if (UNLIKELY(!count || live->held[count - 1].address != address || live->held[count - 1].scratch & HOLD_FLAGS ||
                 (!recorder->now.in_flood && LOAD(watch_at(address)->waiters))))
        return false;
    live->held_count = count - 1;
    return true;
}
