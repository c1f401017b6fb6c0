#include "runtime/wrappers/calls.h"

#include "runtime/thread/stack.h"
#include "runtime/thread/steps.h"
#include "runtime/thread/threads.h"
#include "runtime/thread/unwinding.h"
#include "runtime/thread/waits.h"

static uintptr_t ignored_start;
static uintptr_t ignored_size;

void call_ignore_locks_of(uintptr_t start, uintptr_t end)
{
    ignored_start = start;
    ignored_size = end - start;
}

static struct recorder *open_for(const struct lock_name *lock, uintptr_t sp)
{
    return lock && lock->site - ignored_start < ignored_size ? NULL : step_open(sp);
}

static void begin(struct call *call, struct wait_target *target, const struct lock_name *lock)
{
    *call = (struct call){.kind = target->kind, .object = target->object};
    struct recorder *recorder = open_for(lock, (uintptr_t)call);
    if (!recorder) {
        call->deferred_since = step_is_interrupted() ? clock_precise() : 0;
        return;
    }
    uint32_t context = unwinding_context(recorder);
    if (lock) {
        target->object = locks_object(recorder, lock, context);
        target->address = lock->address;
    }
    if (target->mutex)
        holds_end(recorder, target->mutex);
    waits_begin(recorder, target, context, call, (uintptr_t)call);
    call->tally = recorder->now.wait.tally;
    step_close(recorder);
}

void call_begin(struct call *call, struct wait_target target, const struct lock_name *lock)
{
    begin(call, &target, lock);
}

void call_begin_io_slowly(struct call *call, uint8_t kind, int fd)
{
    struct wait_target target = {.kind = kind, .has_timeout = kind == THA_TALLY_SLEEP};
    if (fd >= 0 && threads_attach())
        target.object = descriptors_object(fd);
    begin(call, &target, NULL);
}

/* Returns the recorder with its step still open, or NULL. */
static struct recorder *end(struct call *call, uint64_t bytes, bool failed)
{
    if (!call->tally) {
        if (call->deferred_since)
            step_defer((struct deferred_step){.kind = DEFERRED_CALL,
                                              .sp = (uintptr_t)call,
                                              .call_kind = call->kind,
                                              .object = call->object,
                                              .began = call->deferred_since,
                                              .bytes = bytes});
        return NULL;
    }
    struct recorder *recorder = step_open_bare((uintptr_t)call);
    if (!recorder)
        return NULL;
    if (recorder->now.wait.tally && recorder->now.wait.call == call) {
        waits_end(recorder, bytes, failed);
        return recorder;
    }
    /* It was folded, or a signal handler's events ended it early. In a child forked by that handler it is not ours.
     */
    if (recorder->now.interrupted.call == call)
        recorder->now.interrupted.tally = NULL;
    step_catch_up(recorder, (uintptr_t)call);
    if (call->tally->id < recorder->tallies.count && tally_at(recorder, call->tally->id) == call->tally) {
        slices_touch_tally(recorder, call->tally);
        call->tally->amount += bytes;
    }
    return recorder;
}

void call_end(struct call *call, uint64_t bytes, bool failed)
{
    struct recorder *recorder = end(call, bytes, failed);
    if (recorder)
        step_close(recorder);
}

static void acquire(struct recorder *recorder, const struct lock_name *lock, uint32_t context,
                    enum acquisition acquisition)
{
    if (acquisition != ACQUIRED_NOTHING)
        holds_begin(recorder, lock->address, locks_object(recorder, lock, context), context,
                    acquisition == ACQUIRED_COUNT);
}

void call_end_acquiring(struct call *call, bool failed, const struct lock_name *lock, enum acquisition acquisition)
{
    struct recorder *recorder = end(call, 0, failed);
    if (!recorder)
        return;
    recorder->now.timing.fixed = recorder->thread->clocked;
    acquire(recorder, lock, MIN(call->tally->context, (uint32_t)recorder->nodes.count - 1), acquisition);
    step_close(recorder);
}

void call_end_barrier(struct call *call, bool last)
{
    struct recorder *recorder = current;
    const struct wait *wait = &recorder->now.wait;
    if (last && call->tally && step_open_bare((uintptr_t)call)) {
        if (wait->tally && wait->call == call && (wait->detailed || wait->ends_long_wait))
            stream_event(recorder, THA_EVENT_WAKE, wait->began,
                         FIELDS(wait->target.object, wait->target.address, wait->tally->context));
        step_close(recorder);
    }
    call_end(call, 0, false);
}

void call_acquired_slowly(const struct lock_name *lock, enum acquisition acquisition)
{
    struct recorder *recorder = open_for(lock, CALLER_SP);
    if (!recorder)
        return;
    acquire(recorder, lock, unwinding_context(recorder), acquisition);
    step_close(recorder);
}

uint64_t call_time(void)
{
    struct recorder *recorder = step_open_bare(CALLER_SP);
    if (!recorder)
        return 0;
    uint64_t now = timing_now(recorder);
    step_close(recorder);
    return now;
}

void call_released(uintptr_t address, uint64_t time)
{
    struct recorder *recorder = time ? step_open_bare(CALLER_SP) : NULL;
    if (!recorder)
        return;
    recorder->now.timing.fixed = time;
    /* In a wait that runs no task just now, it is an ignored lock. */
    if (!recorder->now.wait.tally || !recorder->now.wait.target.runs_tasks)
        step_catch_up(recorder, CALLER_SP);
    holds_end(recorder, address);
    step_close(recorder);
}

void call_wake_slowly(const struct lock_name *lock)
{
    struct recorder *recorder = open_for(lock, CALLER_SP);
    if (!recorder)
        return;
    uint32_t context = unwinding_context(recorder);
    /* A futex is named by its waiters. */
    uint32_t object = lock->kind == THA_OBJECT_FUTEX ? 0 : locks_object(recorder, lock, context);
    /* The thread that a condition wakes goes on to wait for its mutex. */
    if (waits_wake(recorder, object, lock->address, context) && lock->kind == THA_OBJECT_CONDITION)
        holds_report_all(recorder);
    step_close(recorder);
}

void call_lock_made(const struct lock_name *lock)
{
    struct recorder *recorder = open_for(lock, CALLER_SP);
    if (!recorder)
        return;
    if (!lock->stamp)
        locks_forget(lock->address);
    locks_object(recorder, lock, unwinding_context(recorder));
    step_close(recorder);
}

void call_lock_destroyed(uintptr_t address)
{
    if (LOAD(beacon.state) == PROCESS_RECORDING)
        locks_forget(address);
}

void call_allocated(uint64_t bytes)
{
    struct recorder *recorder = step_open(CALLER_SP);
    if (!recorder)
        return;
    if (!recorder->now.paused) {
        struct tha_tally_record *tally = tally_get(recorder, THA_TALLY_ALLOCATION, unwinding_context(recorder), 0);
        tally->count++;
        tally->amount += bytes;
    }
    step_close(recorder);
}

void call_mark(uint32_t label)
{
    struct recorder *recorder = step_open(CALLER_SP);
    if (!recorder)
        return;
    stream_event(recorder, THA_EVENT_MARK, timing_now(recorder), FIELDS(label, frames_top(recorder)->context));
    step_close(recorder);
}

void call_checkpoint(void)
{
    struct recorder *recorder = step_open(CALLER_SP);
    if (!recorder)
        return;
    timing_clock_fully(recorder, timing_now(recorder), true);
    step_close(recorder);
}
