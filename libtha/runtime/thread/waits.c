#include "runtime/thread/waits.h"

#include "runtime/process/process.h"
#include "runtime/thread/folding.h"
#include "runtime/thread/frames.h"
#include "runtime/thread/slices.h"
#include "runtime/thread/streams.h"
#include "runtime/thread/tallies.h"
#include "runtime/thread/timing.h"
#include "runtime/thread/watchers.h"

/* The kernel puts more than this between a handler and the code that it interrupts. */
#define SIGNAL_FRAME_SIZE 1024

struct watch watches[WATCH_SLOTS];

static bool is_lock(uint8_t kind)
{
    return kind == THA_TALLY_MUTEX || kind == THA_TALLY_RDLOCK || kind == THA_TALLY_WRLOCK ||
           kind == THA_TALLY_SPIN;
}

static bool is_long_watched(const struct watch *watch, uint64_t now)
{
    int32_t waited = (int32_t)((uint32_t)(now / MICROSECOND) - LOAD(watch->since));
    return stream_wants_long((uint64_t)(waited < -1000 ? INT32_MAX : MAX(waited, 0)) * MICROSECOND);
}

static void open_wait(struct recorder *recorder, uint64_t now)
{
    struct wait *wait = &recorder->now.wait;
    const struct wait_target *target = &wait->target;
    wait->began = now;
    wait->off = 0;
    wait->paused = 0;
    wait->bytes = 0;
    wait->detailed = stream_take_detail(recorder, now);
    /* In a fight over a lock, watching would slow every release; long holds are reported unasked. */
    wait->watch = target->address && (wait->detailed || !is_lock(target->kind)) ? watch_at(target->address) : NULL;
    if (wait->watch && __atomic_fetch_add(&wait->watch->waiters, 1, __ATOMIC_RELAXED) == 0)
        STORE(wait->watch->since, (uint32_t)(now / MICROSECOND));
    wait->ends_long_wait = target->kind == THA_TALLY_BARRIER && wait->watch && is_long_watched(wait->watch, now);

    struct tha_live_record *live = recorder->live;
    live->wait_object = target->object;
    live->wait_address = target->address;
    live->wait_mutex = target->mutex;
    live->wait_has_timeout = target->has_timeout;
    live->wait_context = wait->tally->context == wait->frame->context ? 0 : wait->tally->context;
    PUBLISH(live->wait_kind, target->kind);
}

void waits_begin(struct recorder *recorder, const struct wait_target *target, uint32_t context, const void *call,
                 uintptr_t sp)
{
    struct tha_tally_record *tally = tally_get(recorder, target->kind, context, target->object);
    uint64_t now = timing_clock(recorder);
    slices_touch_tally(recorder, tally);
    tally->count += !recorder->now.paused;
    recorder->now.wait =
        (struct wait){.tally = tally, .target = *target, .call = call, .frame = frames_top(recorder), .sp = sp};
    open_wait(recorder, now);
}

static void report(struct recorder *recorder, const struct wait *wait, uint64_t now, uint64_t bytes, bool failed)
{
    const struct wait_target *target = &wait->target;
    uint64_t wall = now - wait->began;
    if (UNLIKELY(wait->paused))
        wall = MIN(wall - wait->paused, now - MIN(LOAD(process.header->pause_changed), now));
    uint64_t off = MIN(wait->off, wall);
    bool reported =
        !recorder->now.paused && (wait->detailed || stream_wants_long(wall)) &&
        stream_event(recorder, THA_EVENT_WAIT, now,
                     FIELDS(target->kind, wait->tally->context, wait->tally->object, target->address, wall, off,
                            target->mutex ? target->mutex : bytes, failed ? THA_EVENT_FAILED : 0));
    recorder->now.timing.unreported_off += wait->off - (reported ? off : 0);
    if (UNLIKELY(wait->paused))
        timing_report_off(recorder, now);
}

void waits_end(struct recorder *recorder, uint64_t bytes, bool failed)
{
    struct wait *wait = &recorder->now.wait;
    struct tha_tally_record *tally = wait->tally;
    uint64_t now = timing_now(recorder);
    if (wait->watch)
        __atomic_fetch_sub(&wait->watch->waiters, 1, __ATOMIC_RELAXED);
    wait->watch = NULL;
    wait->bytes = bytes;
    timing_clock_fully(recorder, now, false);
    PUBLISH(recorder->live->wait_kind, 0);

    report(recorder, wait, now, bytes, failed);
    if (!recorder->now.paused)
        folding_observe_tally(recorder, tally, now - wait->began - wait->paused,
                              tally->kind >= THA_TALLY_READ ? SHORT_SYSTEM_CALL : 0);
    wait->tally = NULL;
}

void waits_interrupt(struct recorder *recorder)
{
    if (!recorder->now.interrupted.tally)
        recorder->now.interrupted = recorder->now.wait;
    waits_end(recorder, 0, true);
}

void waits_resume(struct recorder *recorder)
{
    struct wait *interrupted = &recorder->now.interrupted;
    if (recorder->now.wait.tally || frames_top(recorder) != interrupted->frame)
        return;
    uint64_t now = timing_clock(recorder);
    recorder->now.wait = *interrupted;
    interrupted->tally = NULL;
    open_wait(recorder, now);
}

static bool is_from_handler(uintptr_t sp, uintptr_t interrupted_sp)
{
    return sp + SIGNAL_FRAME_SIZE < interrupted_sp || on_signal_stack();
}

static bool is_within(const struct wait *wait, uintptr_t sp)
{
    return wait->target.runs_tasks || is_from_handler(sp, wait->sp);
}

static void end_folded_call(struct recorder *recorder)
{
    timing_clock_fully(recorder, timing_now(recorder), false);
    recorder->now.folded_call = NULL;
    recorder->live->wait_kind = 0;
}

void waits_meet_event(struct recorder *recorder, uintptr_t sp)
{
    struct recording *now = &recorder->now;
    if (now->interrupted.tally && !is_within(&now->interrupted, sp))
        now->interrupted.tally = NULL;
    if (now->wait.tally && is_within(&now->wait, sp))
        waits_interrupt(recorder);
    else if (now->wait.tally)
        waits_end(recorder, 0, true);
    if (now->folded_call && !is_from_handler(sp, now->folded_call_sp))
        end_folded_call(recorder);
}

void waits_abandon(struct recorder *recorder)
{
    recorder->now.interrupted.tally = NULL;
    if (recorder->now.wait.tally)
        waits_end(recorder, 0, true);
    if (recorder->now.folded_call)
        end_folded_call(recorder);
}

bool waits_wake(struct recorder *recorder, uint32_t object, uintptr_t address, uint32_t context)
{
    const struct watch *watch = watch_at(address);
    if (!LOAD(watch->waiters))
        return false;
    uint64_t now = timing_now(recorder);
    /* A waiter that is never alone has not waited since `since`; a limit on the rate keeps that cheap. */
    bool long_wait = is_long_watched(watch, now) && now - recorder->now.last_wake >= 100 * MICROSECOND;
    if (stream_take_detail(recorder, now) || (long_wait && !recorder->now.paused)) {
        stream_event(recorder, THA_EVENT_WAKE, now, FIELDS(object, address, context));
        recorder->now.last_wake = now;
    }
    return true;
}
