#include "runtime/thread/cpu-time.h"

#include "runtime/thread/slices.h"
#include "runtime/thread/timing.h"

#include <sys/resource.h>

/* The threshold rises while readings find nothing, and falls when they find time that shorter gaps hid. */
#define LARGEST_THRESHOLD (128 * MICROSECOND)
#define CLEAN_READINGS_TO_RISE 16
#define HIDDEN_SHARE_TO_FALL 32
/* The two clocks are not read at one instant. */
#define NOISE 500
#define SURELY_DESCHEDULED (500 * MICROSECOND)
/* In a flood, a thread that got its lock after less than this is not delayed by a reading while it holds it. */
#define SHORT_LOCK_WAIT (100 * MICROSECOND)

static bool is_io(const struct tha_tally_record *call)
{
    return call->kind == THA_TALLY_READ || call->kind == THA_TALLY_WRITE;
}

static bool postpone(struct timing *timing, struct tha_tally_record *call, uint64_t wall)
{
    for (uint32_t i = 0; i < MAX_UNSETTLED; i++) {
        if (i == timing->unsettled_count)
            timing->unsettled[timing->unsettled_count++] = (struct unsettled){.tally = call};
        if (timing->unsettled[i].tally == call) {
            timing->unsettled[i].wall += wall;
            return true;
        }
    }
    return false;
}

static uint64_t unsettled_wall(const struct timing *timing)
{
    uint64_t wall = 0;
    for (uint32_t i = 0; i < timing->unsettled_count; i++)
        wall += timing->unsettled[i].wall;
    return wall;
}

/* Divides `off` among the unsettled waits by their lengths. */
static void settle_waits(struct recorder *recorder, uint64_t off)
{
    struct timing *timing = &recorder->now.timing;
    uint64_t wall = unsettled_wall(timing);
    for (uint32_t i = 0; off && i < timing->unsettled_count; i++) {
        uint64_t share = off * timing->unsettled[i].wall / wall;
        slices_touch_tally(recorder, timing->unsettled[i].tally);
        timing->unsettled[i].tally->off += share;
        timing->unreported_off += share;
        recorder->thread->clocked_off += share;
    }
    timing->unsettled_count = 0;
}

static void adapt_threshold(struct timing *timing, uint64_t hidden, uint64_t elapsed)
{
    if (hidden > CPU_TIME_SMALLEST_THRESHOLD && hidden * HIDDEN_SHARE_TO_FALL > elapsed) {
        timing->threshold = MAX(timing->threshold / 4, CPU_TIME_SMALLEST_THRESHOLD);
        timing->clean_readings = 0;
    } else if (++timing->clean_readings == CLEAN_READINGS_TO_RISE) {
        timing->threshold = MIN(2 * timing->threshold, LARGEST_THRESHOLD);
        timing->clean_readings = 0;
    }
}

static bool never_slept(struct timing *timing)
{
    struct rusage usage = {0};
    SYS(SYS_getrusage, RUSAGE_THREAD, &usage);
    bool same = (uint64_t)usage.ru_nvcsw == timing->voluntary_switches;
    timing->voluntary_switches = (uint64_t)usage.ru_nvcsw;
    return same;
}

static void read_cpu_clock(struct recorder *recorder, struct interval *interval)
{
    struct timing *timing = &recorder->now.timing;
    const struct tha_thread_record *thread = recorder->thread;
    uint64_t began = timing_now(recorder);
    uint64_t cpu = clock_read(CLOCK_THREAD_CPUTIME_ID) + timing->cpu_offset;
    uint64_t assumed = interval->now - thread->start - thread->clocked_off;
    /* What cannot be placed now stays in the difference, so the thread's total is true in the end. */
    uint64_t off = assumed > cpu + NOISE ? assumed - cpu : 0;

    uint64_t postponed = unsettled_wall(timing);
    bool interval_first = interval->call || (interval->length >= SURELY_DESCHEDULED && off > postponed);
    interval->off = MIN(interval_first ? off : off - MIN(off, postponed), interval->length);
    uint64_t settled = MIN(off - interval->off, postponed);
    settle_waits(recorder, settled);
    adapt_threshold(timing, off - interval->off, interval->now - timing->cpu_read_at);
    timing->cpu_read_at = interval->now;

    if (interval->off >= SURELY_DESCHEDULED && (!interval->call || is_io(interval->call)))
        interval->preempted = never_slept(timing);
    timing_note_work(recorder, began);
}

void cpu_time_measure(struct recorder *recorder, struct interval *interval, bool settle)
{
    struct timing *timing = &recorder->now.timing;
    const struct wait *wait = &recorder->now.wait;
    uint64_t threshold = timing->threshold;
    if (wait->tally && !is_io(wait->tally))
        threshold = wait->detailed         ? CPU_TIME_SMALLEST_THRESHOLD
                    : wait->target.address ? SHORT_LOCK_WAIT
                                           : threshold;

    if (settle || interval->length > threshold || interval->now - timing->cpu_read_at >= MILLISECOND ||
        (wait->tally && interval->length > CPU_TIME_SMALLEST_THRESHOLD &&
         !postpone(timing, wait->tally, interval->length)))
        read_cpu_clock(recorder, interval);
}
