/* Too few threads at work, or too many: findings from how many of a process's could run in each interval. */
#include "analysis/findings/findings.h"

#include "analysis/openmp.h"
#include "trace/events.h"

#define INTERVALS 200

/* other_wait with next to no CPU time beside it is a blocking call that the runtime does not see. */
#define MIN_RUNNING_SHARE 0.005

/* A stretch is serial only next to a parallel one: a pool that is never busy is just idle. */
#define MIN_PARALLEL_SHARE 0.08
#define MIN_SERIAL_SHARE 0.25
/* A lone thread that works less than this mostly waits for the outside world, which more cores would not help. */
#define MIN_WORKING_SHARE 0.6
#define MIN_SERIAL_INTERVALS (INTERVALS / 20)

/* Twice as many threads as cores is a common choice, and costs little. */
#define CROWDED 2.2

/* Each is a mean number of threads. */
typedef struct {
    double running;
    double runnable;
    double blocked; /* at a lock or a barrier, which have findings of their own */
} Interval;

typedef struct {
    const ThaProcessCosts *process;
    ThaRange range;
    double length; /* of an interval */
    Interval intervals[INTERVALS];
} Load;

static guint64 get_time(const Load *load, guint interval)
{
    return load->range.from + (guint64)(interval * load->length);
}

/* The length of the range, less any pauses. */
static double get_recorded(const Load *load)
{
    return load->process->total.value[THA_COST_WALL];
}

static Interval measure_slice(const ThaThread *thread, const ThaSlice *slice)
{
    Interval sum = {0};
    double delayed = 0;

    for (const ThaGrowth *growth = slice->tallies; growth < slice->tallies + slice->n_tallies; growth++) {
        const ThaTally *tally = &thread->tallies[growth->index];
        guint kind = tally->kind;

        if (kind == THA_TALLY_FUTEX &&
            tha_object_is_openmp_idling(tha_process_get_object(thread->process, tally->object)))
            continue;
        if (tha_sync_is_lock_wait(kind) || kind == THA_TALLY_BARRIER)
            sum.blocked += growth->wall;
        else if (kind == THA_TALLY_RUN || kind == THA_TALLY_TRACER || tha_tally_kind_is_wait(kind))
            sum.running += (double)growth->wall - growth->off;
        if (kind == THA_TALLY_RUN)
            delayed += growth->off;
    }
    sum.running = MAX(sum.running, 0);
    sum.runnable = sum.running + (sum.running >= MIN_RUNNING_SHARE * delayed ? delayed : 0);
    return sum;
}

static void add_thread(Load *load, const ThaThread *thread)
{
    g_autoptr(ThaSliceCursor) cursor = tha_slice_cursor_new(thread);

    for (const ThaSlice *slice; (slice = tha_slice_cursor_next(cursor)) && slice->start < load->range.to;) {
        if (tha_range_overlap(load->range, slice->start, slice->end) == 0)
            continue;

        Interval sum = measure_slice(thread, slice);

        for (guint i = (MAX(slice->start, load->range.from) - load->range.from) / load->length;
             i < INTERVALS && get_time(load, i) < slice->end; i++) {
            double part =
                tha_range_overlap((ThaRange){get_time(load, i), get_time(load, i + 1)}, slice->start, slice->end) /
                load->length / (slice->end - slice->start);

            load->intervals[i].running += sum.running * part;
            load->intervals[i].runnable += sum.runnable * part;
            load->intervals[i].blocked += sum.blocked * part;
        }
    }
}

static gboolean is_serial(const Interval *interval)
{
    return interval->runnable > 0.7 && interval->runnable < 1.2 && interval->blocked < 0.3;
}

/* The thread that had the most of the path in a stretch, if it also did the work there. */
static const ThaThread *find_lone_worker(const ThaBlocking *blocking, const ThaProcess *process, ThaRange stretch)
{
    g_autofree guint64 *times = g_new0(guint64, process->n_threads);
    g_autofree Load *own = g_new0(Load, 1);
    guint most = 0;
    double runnable = 0;

    for (guint i = 0; i < blocking->path->len; i++) {
        const ThaPathSegment *segment = &g_array_index(blocking->path, ThaPathSegment, i);
        guint number = segment->thread->number;

        if (segment->thread->process != process)
            continue;
        times[number] += tha_range_overlap(stretch, segment->start, segment->end);
        if (times[number] > times[most])
            most = number;
    }
    own->range = stretch;
    own->length = (double)(stretch.to - stretch.from) / INTERVALS;
    add_thread(own, process->threads[most]);
    for (guint i = 0; i < INTERVALS; i++)
        runnable += own->intervals[i].runnable / INTERVALS;
    return runnable > MIN_WORKING_SHARE ? process->threads[most] : NULL;
}

static void add_serial(GArray *findings, const ThaBlocking *blocking, const Load *load)
{
    const ThaProcess *process = load->process->process;
    ThaFinding finding = {THA_FINDING_SERIAL, .serial.cores = process->cores};
    guint parallel = 0;

    for (guint i = 0; i < INTERVALS; i++)
        parallel += load->intervals[i].runnable >= 1.5;
    if (process->cores < 2 || parallel * load->length < MIN_PARALLEL_SHARE * get_recorded(load))
        return;
    for (guint first = 0, end = 0; first < INTERVALS; first = ++end) {
        while (end < INTERVALS && is_serial(&load->intervals[end]))
            end++;

        ThaRange stretch = {get_time(load, first), get_time(load, end)};
        const ThaThread *thread =
            end - first >= MIN_SERIAL_INTERVALS ? find_lone_worker(blocking, process, stretch) : NULL;

        if (!thread)
            continue;
        finding.serial.stretches++;
        finding.time += stretch.to - stretch.from;
        if (stretch.to - stretch.from > finding.serial.longest.to - finding.serial.longest.from) {
            finding.serial.longest = stretch;
            finding.serial.thread = thread;
        }
    }
    if (finding.time >= MIN_SERIAL_SHARE * get_recorded(load))
        g_array_append_val(findings, finding);
}

/* A thread's time as one of OpenMP's idle workers. */
typedef struct {
    ThaAccount *account;
    double time;
} Idling;

static Idling *measure_idling(const ThaBlocking *blocking)
{
    Idling *idling = g_new0(Idling, blocking->trace->n_threads);

    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        ThaAccount *account = blocking->accounts->items->pdata[i];
        const ThaThread *thread = account->key.thread;

        if (tha_object_is_openmp_idling(tha_process_get_object(thread->process, account->key.object)))
            idling[thread->index] = (Idling){account, idling[thread->index].time + account->total.wall};
    }
    return idling;
}

/* A loop of serial and parallel steps is too fine for intervals, but OpenMP's workers all idle in the serial ones.
 */
static void add_openmp_serial(GArray *findings, const ThaBlocking *blocking, const Load *load, const Idling *idling)
{
    const ThaProcess *process = load->process->process;
    const ThaBreakdown *main_thread = tha_profile_get_thread(blocking->profile, process->threads[0]);
    double length = get_recorded(load);
    Idling least = idling[process->threads[1]->index];

    for (guint i = 2; i < process->n_threads; i++)
        if (idling[process->threads[i]->index].time < least.time)
            least = idling[process->threads[i]->index];
    if (process->cores < 2 || !main_thread || !least.account || least.time < MIN_SERIAL_SHARE * length ||
        tha_profile_get_thread(blocking->profile, least.account->key.thread)->total->value[THA_COST_WALL] -
                least.time <
            MIN_PARALLEL_SHARE * length ||
        main_thread->total->value[THA_COST_CPU] + main_thread->total->value[THA_COST_OTHER_WAIT] <
            MIN_WORKING_SHARE * length)
        return;

    ThaFinding finding = {
        THA_FINDING_SERIAL, least.time,
        .serial = {process->threads[0], tha_account_get_lock(least.account, blocking), .cores = process->cores}};

    g_array_append_val(findings, finding);
}

/* The threads on the path are taken to wait for a core as much as the others do. */
static void add_crowd(GArray *findings, const Load *load)
{
    guint cores = MAX(load->process->process->cores, 1);
    ThaFinding finding = {THA_FINDING_CORES, .crowd.cores = cores};
    guint crowded = 0;

    for (const Interval *interval = load->intervals; interval < load->intervals + INTERVALS; interval++) {
        /* Threads that get little of the cores are held up by other programs. */
        if (interval->runnable > CROWDED * cores && interval->running >= 0.25 * cores) {
            finding.time += load->length * (1 - cores / interval->runnable);
            finding.crowd.runnable += interval->runnable;
            crowded++;
        }
    }
    finding.crowd.runnable /= MAX(crowded, 1);
    g_array_append_val(findings, finding);
}

void tha_findings_add_parallelism(GArray *findings, const ThaBlocking *blocking)
{
    ThaRange range = blocking->profile->range;
    g_autofree Idling *idling = measure_idling(blocking);

    for (guint p = 0; p < blocking->profile->n_processes; p++) {
        const ThaProcessCosts *costs = &blocking->profile->processes[p];
        guint64 length = tha_range_overlap(range, costs->process->start, costs->process->end);
        guint64 from = MAX(range.from, costs->process->start);

        if (costs->n_threads < 2 || length < INTERVALS * INTERVALS)
            continue;

        g_autofree Load *load = g_new0(Load, 1);

        load->process = costs;
        load->range = (ThaRange){from, from + length};
        load->length = (double)length / INTERVALS;
        for (guint i = 0; i < costs->n_threads; i++)
            if (costs->threads[i]->thread->recorded)
                add_thread(load, costs->threads[i]->thread);
        add_serial(findings, blocking, load);
        add_openmp_serial(findings, blocking, load, idling);
        add_crowd(findings, load);
    }
}
