#include "runtime/thread/timing.h"

#include "runtime/process/modules.h"
#include "runtime/process/pause.h"
#include "runtime/process/ticker.h"
#include "runtime/thread/contexts.h"
#include "runtime/thread/cpu-time.h"
#include "runtime/thread/holds.h"
#include "runtime/thread/probes.h"
#include "runtime/thread/stack.h"

/* Longer work was interrupted, or waited for the keeper: it was not all CPU time. */
#define LONGEST_WORK (200 * MICROSECOND)
/* A folded system call that was off the processor this long is one that blocks. */
#define BLOCKED (20 * MICROSECOND)
/* CPU time that the kernel may charge to a thread for switching away from it and back. */
#define SWITCHING (30 * MICROSECOND)

void timing_start(struct recorder *recorder)
{
    struct timing *timing = &recorder->now.timing;
    timing->threshold = CPU_TIME_SMALLEST_THRESHOLD;
    timing->sampled_at = timing->cpu_read_at = recorder->now.slice_start = recorder->thread->clocked;
    bool paused;
    recorder->thread->clocked_paused = pause_total(recorder->thread->clocked, &paused);
    timing->owner = tally_get(recorder, THA_TALLY_RUN, 0, 0);
}

void timing_begin_running(struct recorder *recorder, uint64_t cpu_at_start)
{
    const struct tha_thread_record *thread = recorder->thread;
    recorder->now.timing.cpu_offset = thread->clocked - thread->start - thread->clocked_off - cpu_at_start;
    recorder->now.timing.tracer = 0;
    recorder->now.timing.due = 0;
    recorder->seen = LOAD(beacon.word) - 1;
}

void timing_note_work(struct recorder *recorder, uint64_t began)
{
    uint64_t now = timing_now(recorder);
    recorder->now.timing.tracer += MIN(now - MIN(began, now), LONGEST_WORK);
    recorder->now.timing.due = 0;
}

uint64_t timing_work_begin(struct recorder *recorder)
{
    /* Work within work is counted once. */
    uint64_t began = timing_now(recorder) - recorder->now.timing.tracer;
    signals_block();
    return began;
}

void timing_work_end(struct recorder *recorder, uint64_t began)
{
    signals_restore();
    timing_note_work(recorder, began + recorder->now.timing.tracer);
}

static void add_time(struct recorder *recorder, struct tha_tally_record *tally, uint64_t wall, uint64_t off)
{
    slices_touch_tally(recorder, tally);
    tally->wall += wall;
    tally->off += off;
}

/* Takes the paused part out of the interval. Returns whether recording has paused or resumed. */
static bool charge_pause(struct recorder *recorder, struct interval *interval)
{
    struct timing *timing = &recorder->now.timing;
    struct tha_thread_record *thread = recorder->thread;
    bool paused;
    uint64_t total = MAX(pause_total(interval->now, &paused), thread->clocked_paused);
    uint64_t wall = MIN(total - thread->clocked_paused, interval->length);
    thread->clocked_paused = total;
    if (wall) {
        uint64_t off = (uint64_t)((unsigned __int128)interval->off * wall / interval->length);
        off = MAX(off, interval->off - MIN(interval->off, interval->length - wall));
        add_time(recorder, tally_get(recorder, THA_TALLY_PAUSED, 0, 0), wall, off);
        timing->unreported_off += off;
        interval->length -= wall;
        interval->off -= off;
        recorder->now.wait.paused += wall;
        holds_skip_pause(recorder, wall);
    }
    bool switched = paused != recorder->now.paused;
    recorder->now.paused = paused;
    return switched;
}

static void charge_folded_call(struct recorder *recorder, const struct interval *interval)
{
    struct tha_tally_record *call = interval->call;
    add_time(recorder, call, interval->off, interval->off);
    call->longest = MAX(call->longest, interval->off);
    if (interval->off >= BLOCKED)
        call->count |= COUNT_TIMED;
    if (!stream_wants_long(interval->off) ||
        !stream_event(recorder, THA_EVENT_WAIT, interval->now,
                      FIELDS(call->kind, call->context, call->object, 0, interval->off, interval->off, 0,
                             THA_EVENT_ESTIMATED)))
        recorder->now.timing.unreported_off += interval->off;
}

static void charge(struct recorder *recorder, const struct interval *interval)
{
    struct timing *timing = &recorder->now.timing;
    struct wait *wait = &recorder->now.wait;
    uint64_t cpu = interval->length - interval->off;
    uint64_t tracer = MIN(timing->tracer, cpu);
    timing->tracer -= tracer;
    if (tracer)
        add_time(recorder, tally_get(recorder, THA_TALLY_TRACER, 0, 0), tracer, 0);
    cpu -= tracer;

    uint64_t waited = interval->call && !interval->preempted ? interval->off : 0;
    if (wait->tally) {
        add_time(recorder, wait->tally, cpu + waited, waited);
        wait->off += waited;
        wait->tally->amount += recorder->now.paused ? 0 : wait->bytes;
    } else {
        add_time(recorder, timing->owner, cpu, 0);
        timing->unsampled += cpu;
        if (waited)
            charge_folded_call(recorder, interval);
    }
    uint64_t other = interval->off - waited;
    if (other) {
        add_time(recorder, tally_get(recorder, THA_TALLY_RUN, frames_top(recorder)->context, 0), other, other);
        timing->unreported_off += other;
    }
}

void timing_report_off(struct recorder *recorder, uint64_t now)
{
    uint64_t off = recorder->now.timing.unreported_off;
    if (off && (LOAD(store_pressure) == PRESSURE_NONE || stream_wants_long(off))) {
        stream_event(recorder, THA_EVENT_OFF, now, FIELDS(off));
        recorder->now.timing.unreported_off = 0;
    }
}

/* `off` is the time off the processor since the last clocking, which may lie before the tick or after it. */
static uint64_t weigh_long_stretch(const struct tha_tally_record *hit, uint64_t weight, uint64_t since_tick,
                                   uint64_t off)
{
    if (since_tick >= THA_SHORT_STRETCH + (off ? off + SWITCHING : 0))
        return weight;
    /* It could be either, so it counts as this context's other ticks did. */
    return off > SWITCHING && hit->amount ? (uint64_t)((unsigned __int128)weight * hit->wall / hit->amount) : 0;
}

/* The top context stands for all the CPU time since the last sample. */
static void take_sample(struct recorder *recorder, uint64_t now, uint64_t since_tick, uint64_t off)
{
    struct timing *timing = &recorder->now.timing;
    uint32_t context = frames_top(recorder)->context;
    if (recorder->now.wait.tally || !timing->unsampled)
        return;
    struct tha_tally_record *hit = tally_get(recorder, THA_TALLY_HIT, context, timing->owner->context);
    hit->count++;
    hit->wall += weigh_long_stretch(hit, timing->unsampled, since_tick, off);
    hit->amount += timing->unsampled;
    timing->unsampled = 0;
    if (context != timing->owner->context && LOAD(store_pressure) == PRESSURE_NONE)
        stream_event(recorder, THA_EVENT_TICK, now, FIELDS(context));
}

/* No event came between the tick and now, so whatever is open has been open since the tick. */
static void follow_tick(struct recorder *recorder, uint64_t last, uint64_t off_at_last, uint64_t now)
{
    uint64_t fired = recorder->now.wait.tally ? last : ticker_first_after(recorder->seen, last, now);
    take_sample(recorder, now, now - fired, recorder->thread->clocked_off - off_at_last);
    uint64_t start = fired - MIN(fired - last, TICK_PERIOD) / 2;
    stack_watch(recorder, start, off_at_last);
    holds_sample(recorder, start, now - recorder->now.timing.sampled_at);
    probes_follow_tick(recorder);
    ticker_demand();
}

void timing_clock_fully(struct recorder *recorder, uint64_t now, bool settle)
{
    struct timing *timing = &recorder->now.timing;
    struct tha_thread_record *thread = recorder->thread;
    uint64_t word = ACQUIRE(beacon.word);
    uint64_t last = thread->clocked;
    uint64_t off_at_last = thread->clocked_off;
    struct interval interval = {.now = now,
                                .length = now - last,
                                .call = recorder->now.wait.tally ? recorder->now.wait.tally
                                                                 : recorder->now.folded_call};

    if (interval.length > SHORTEST_SLICE && interval.length > slices_length(recorder) &&
        last > recorder->now.slice_start)
        slices_close(recorder);
    /* Work from here on lies in the next interval. */
    uint64_t earlier_work = timing->tracer;
    bool ticked = recorder->now.folds && word / BEACON_TICK != recorder->seen / BEACON_TICK;
    cpu_time_measure(recorder, &interval, settle || (ticked && !recorder->now.wait.tally));
    uint64_t later_work = timing->tracer - earlier_work;
    timing->tracer = earlier_work;

    uint64_t off = interval.off;
    bool switched = charge_pause(recorder, &interval);
    charge(recorder, &interval);
    timing->tracer = later_work;
    thread->clocked_off += off;
    thread->clocked = now;
    if (timing->cpu_read_at == now)
        timing_report_off(recorder, now);

    /* Until something folds there are no ticks, but its owner's earlier time needs samples all the same. */
    if (ticked || (!recorder->now.folds && now - timing->sampled_at >= TICK_PERIOD)) {
        if (ticked)
            follow_tick(recorder, last, off_at_last, now);
        else
            take_sample(recorder, now, 0, 0);
        timing->sampled_at = now;
        recorder->now.in_flood = false;
    }
    recorder->seen = word;
    if (UNLIKELY(recorder->now.unloads_seen != LOAD(modules_unloads)))
        contexts_forget_unloaded(recorder);

    uint64_t slice_end = recorder->now.slice_start + slices_length(recorder);
    if (now >= slice_end || (switched && slices_can_afford_close(recorder)))
        slices_close(recorder);
    timing->due = timing->tracer || recorder->now.paused ? 0 : MIN(slice_end, timing->cpu_read_at + MILLISECOND);
}
