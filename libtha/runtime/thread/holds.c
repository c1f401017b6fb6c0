#include "runtime/thread/holds.h"

#include "runtime/process/modules.h"
#include "runtime/process/store.h"
#include "runtime/thread/folding.h"
#include "runtime/thread/frames.h"
#include "runtime/thread/slices.h"
#include "runtime/thread/streams.h"
#include "runtime/thread/timing.h"

/* Holds this long are written unasked: a condition's waiter may be stuck behind one, unseen. */
#define NOTABLE_HOLD (50 * MICROSECOND)

static struct tha_tally_record *tally_of(const struct tha_held_lock *held)
{
    return (struct tha_tally_record *)(held->scratch & ~(uint64_t)HOLD_FLAGS);
}

static void remove_held(struct tha_live_record *live, uint32_t place)
{
    for (; place + 1 < live->held_count; place++)
        live->held[place] = live->held[place + 1];
    live->held_count--;
}

void holds_begin(struct recorder *recorder, uintptr_t address, uint32_t object, uint32_t context, bool nested)
{
    struct tha_tally_record *tally = tally_get(recorder, THA_TALLY_HOLD, context, object);
    tally->count += !recorder->now.paused;
    if (nested)
        return;
    struct tha_live_record *live = recorder->live;
    if (live->held_count == THA_MAX_HELD)
        remove_held(live, 0);
    bool timed = tally->count & COUNT_TIMED && !recorder->now.paused;
    live->held[live->held_count] = (struct tha_held_lock){.address = address,
                                                          .since = timed ? timing_now(recorder) : 0,
                                                          .object = object,
                                                          .context = context,
                                                          .scratch = (uintptr_t)tally | (timed ? HOLD_TIMED : 0)};
    PUBLISH(live->held_count, live->held_count + 1);
}

static void finish(struct recorder *recorder, const struct tha_held_lock *held)
{
    struct tha_tally_record *tally = tally_of(held);
    /* In a pause, `since` has been moved on only up to the last clocking. */
    uint64_t now = recorder->now.paused ? recorder->thread->clocked : timing_now(recorder);
    uint64_t duration = held->since ? now - MIN(held->since, now) : 0;
    bool sampled = held->since && !(held->scratch & HOLD_TIMED);
    if (held->scratch & HOLD_TIMED) {
        slices_touch_tally(recorder, tally);
        tally->wall += duration;
        /* Folded holds bypass libc, where valgrind watches them. */
        folding_observe_tally(recorder, tally, duration, modules_under_valgrind ? 0 : SHORT_HOLD);
        /* From here on its hold time is an estimate, even if no tick ever finds it held. */
        tally->amount += !(tally->count & COUNT_TIMED);
    } else if (duration >= MILLISECOND) {
        tally->longest = MAX(tally->longest, duration);
        tally->count |= COUNT_TIMED;
    } else {
        /* Most of it would be the guess at when it began. */
        duration = 0;
    }
    if (recorder->now.paused)
        return;

    bool wanted =
        held->scratch & HOLD_REPORTED || duration >= NOTABLE_HOLD || LOAD(watch_at(held->address)->waiters);
    if ((sampled && LOAD(store_pressure) == PRESSURE_NONE) || stream_wants_long(duration) ||
        (wanted && stream_take_detail(recorder, now)))
        stream_event(recorder, THA_EVENT_RELEASE, now,
                     FIELDS(held->object, held->address, frames_top(recorder)->context, held->context, duration,
                            sampled ? THA_EVENT_ESTIMATED : 0));
}

void holds_end(struct recorder *recorder, uintptr_t address)
{
    struct tha_live_record *live = recorder->live;
    for (uint32_t place = live->held_count; place-- > 0;) {
        if (live->held[place].address == address) {
            finish(recorder, &live->held[place]);
            remove_held(live, place);
            return;
        }
    }
}

void holds_sample(struct recorder *recorder, uint64_t start, uint64_t weight)
{
    struct tha_live_record *live = recorder->live;
    for (struct tha_held_lock *held = live->held; held < live->held + live->held_count; held++) {
        held->scratch |= HOLD_REPORTED;
        if (held->scratch & HOLD_TIMED || recorder->now.paused)
            continue;
        slices_touch_tally(recorder, tally_of(held));
        tally_of(held)->amount += weight;
        if (!held->since)
            held->since = start;
    }
}

void holds_skip_pause(struct recorder *recorder, uint64_t length)
{
    struct tha_live_record *live = recorder->live;
    for (uint32_t place = 0; live && place < live->held_count; place++)
        live->held[place].since += live->held[place].since ? length : 0;
}

void holds_report_all(struct recorder *recorder)
{
    for (uint32_t place = 0; place < recorder->live->held_count; place++)
        recorder->live->held[place].scratch |= HOLD_REPORTED;
}
