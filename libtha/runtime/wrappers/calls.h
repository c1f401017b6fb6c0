/* What the wrappers tell the recorder. None of these changes errno or holds anything across the real call, so a
 * thread may be cancelled in it. The inline ones take the caller's place from the wrapper that they are inlined in.
 *
 *     struct call call;
 *     call_begin_io(&call, THA_TALLY_READ, fd);
 *     ssize_t result = REAL(read)(fd, buffer, size);
 *     call_end_io(&call, result);
 */
#pragma once

#include "runtime/process/descriptors.h"
#include "runtime/thread/holds.h"

struct call {
    struct tha_tally_record *tally; /* NULL if the call is not recorded, or is deferred */
    uint64_t deferred_since;
    uint32_t object;
    uint8_t kind;
};

#define LOCK_NAME(object_kind, lock, stamp_word)                                                                   \
    (&(struct lock_name){                                                                                          \
        .kind = (object_kind), .address = (uintptr_t)(lock), .stamp = (stamp_word), .site = CALLER_SITE})

/* A wait. `lock` may be NULL; if not, it gives the target's object and address. A condition wait's `target.mutex`
 * is released as it begins. */
void call_begin(struct call *call, struct wait_target target, const struct lock_name *lock);
void call_end(struct call *call, uint64_t bytes, bool failed);

enum acquisition {
    ACQUIRED_NOTHING,
    ACQUIRED_LOCK,
    ACQUIRED_COUNT, /* a semaphore, or a lock that the thread has already: counted, but no hold begins */
};

/* Ends a wait and takes a lock in one step, which is all that runs inside the program's critical section. */
void call_end_acquiring(struct call *call, bool failed, const struct lock_name *lock, enum acquisition acquisition);
void call_acquired_slowly(const struct lock_name *lock, enum acquisition acquisition);

/* The lock was taken without waiting. */
ALWAYS_INLINE void call_acquired(const struct lock_name *lock, enum acquisition acquisition)
{
    bool recorded = LIKELY(acquisition == ACQUIRED_LOCK)
                        ? holds_begin_quickly(lock)
                        : acquisition == ACQUIRED_COUNT && holds_count_quickly(lock);
    if (UNLIKELY(!recorded)) {
        struct lock_name copy = *lock;
        call_acquired_slowly(&copy, acquisition);
    }
}

/* A release is stamped before the real call and recorded after it, outside the critical section:
 *     if (holds_end_quickly(address)) return real();
 *     uint64_t time = call_time(); result = real(); call_released(address, time); */
uint64_t call_time(void);
void call_released(uintptr_t address, uint64_t time);

/* Call just before a signal, post or wake. */
void call_wake_slowly(const struct lock_name *lock);

ALWAYS_INLINE void call_wake(const struct lock_name *lock)
{
    if (LOAD(watch_at(lock->address)->waiters))
        call_wake_slowly(lock);
}

/* Ends a barrier wait; `last` says that this thread's arrival let the others go. */
void call_end_barrier(struct call *call, bool last);

/* Call after a lock is initialised, and before it is destroyed. */
void call_lock_made(const struct lock_name *lock);
void call_lock_destroyed(uintptr_t address);

#define WRAP_INIT(name, lock_name, parameters, ...)                                                                \
    EXPORT int name parameters                                                                                     \
    {                                                                                                              \
        int result = REAL(name)(__VA_ARGS__);                                                                      \
        if (!result)                                                                                               \
            call_lock_made(lock_name);                                                                             \
        return result;                                                                                             \
    }

/* For the code of a library that reports its waits itself, and builds them from pthread calls. */
void call_ignore_locks_of(uintptr_t start, uintptr_t end);

void call_allocated(uint64_t bytes);
void call_mark(uint32_t label);
/* Brings the thread's time up to date. */
void call_checkpoint(void);

/* Reads, writes, polls and sleeps, which fold when they are many and do not block. `fd` may be -1. */
void call_begin_io_slowly(struct call *call, uint8_t kind, int fd);

ALWAYS_INLINE void call_begin_io(struct call *call, uint8_t kind, int fd)
{
    struct recorder *recorder = current;
    uint32_t object = fd < 0 ? 0 : (unsigned)fd < MAX_NAMED_DESCRIPTORS ? LOAD(descriptor_objects[fd]) - 1 : 0;
    struct tha_tally_record *tally =
        LIKELY(gate_is_open_or_ajar(recorder)) ? tally_folded(recorder, kind, object) : NULL;
    if (UNLIKELY(!tally)) {
        call_begin_io_slowly(call, kind, fd);
        return;
    }
    arch_increment(&tally->count);
    call->tally = tally;
    recorder->now.folded_call_sp = (uintptr_t)call;
    recorder->now.folded_call = tally;
    struct tha_live_record *live = recorder->live;
    live->wait_object = object;
    live->wait_address = 0;
    live->wait_kind = kind;
}

ALWAYS_INLINE void call_end_io(struct call *call, long result)
{
    struct recorder *recorder = current;
    uint64_t bytes = (uint64_t)MAX(result, 0);
    if (UNLIKELY(!gate_is_open_or_ajar(recorder) || !call->tally || recorder->now.folded_call != call->tally)) {
        call_end(call, bytes, result < 0);
        return;
    }
    call->tally->amount += bytes;
    recorder->now.folded_call = NULL;
    recorder->live->wait_kind = 0;
}
