/* The locks that a thread holds. A folded hold is counted and listed, with no clock; ticks estimate its time. */
#pragma once

#include "runtime/locks.h"
#include "runtime/tallies.h"
#include "runtime/watchers.h"

/* The low bits of tha_held_lock.scratch, which is otherwise its tally. Any of them makes the release slow. */
#define HOLD_TIMED 1U
#define HOLD_REPORTED 2U /* gets a RELEASE event whether or not anyone is seen waiting */
#define HOLD_FLAGS 3U

/* In a step. With `nested` the thread has the lock already, and it is only counted. */
void holds_begin(struct recorder *recorder, uintptr_t address, uint32_t object, uint32_t context, bool nested);
void holds_end(struct recorder *recorder, uintptr_t address);
/* A tick that stands for `weight` found the locks held; they have been since about `start`. */
void holds_sample(struct recorder *recorder, uint64_t start, uint64_t weight);
void holds_report_all(struct recorder *recorder);

/* The fast paths; they return false if a step is needed. */
ALWAYS_INLINE bool holds_begin_quickly(const struct lock_name *lock)
{
    struct recorder *recorder = current;
    uint32_t object;
    if (UNLIKELY(!gate_is_open(recorder) || !locks_find(lock, &object)))
        return false;
    struct tha_tally_record *tally = tally_folded(recorder, THA_TALLY_HOLD, object);
    struct tha_live_record *live = recorder->live;
    uint32_t count = live->held_count;
    if (UNLIKELY(!tally || count == THA_MAX_HELD))
        return false;
    arch_increment(&tally->count);
    live->held[count] = (struct tha_held_lock){
        .address = lock->address, .object = object, .context = tally->context, .scratch = (uintptr_t)tally};
    SIGNAL_FENCE();
    live->held_count = count + 1;
    return true;
}

ALWAYS_INLINE bool holds_end_quickly(uintptr_t address)
{
    struct recorder *recorder = current;
    if (UNLIKELY(!gate_is_open(recorder)))
        return false;
    struct tha_live_record *live = recorder->live;
    uint32_t count = live->held_count;
    if (UNLIKELY(!count || live->held[count - 1].address != address || live->held[count - 1].scratch & HOLD_FLAGS ||
                 LOAD(watch_at(address)->waiters)))
        return false;
    live->held_count = count - 1;
    return true;
}
