#include "analysis/calls/durations.h"

#include <math.h>

/* A bucket for each duration of three significant digits: 0 to 999, then 900 for each further decade. */
#define DECADE 900
#define BUCKETS (1000 + 17 * DECADE)

typedef struct {
    ThaDurations *part;
    guint64 threshold; /* shorter calls cannot be among the slowest */
} Worker;

typedef struct {
    Worker *workers;
    gboolean with_waits;
    guint n_slowest;
} Scan;

static guint bucket_of(guint64 duration)
{
    guint decades = 0;

    for (; duration >= 1000; duration /= 10)
        decades++;
    return decades * DECADE + duration;
}

static guint64 start_of(guint bucket)
{
    guint64 scale = 1;

    for (; bucket >= 1000; bucket -= DECADE)
        scale *= 10;
    return bucket * scale;
}

static ThaDurations *new_empty(void)
{
    ThaDurations *durations = g_new0(ThaDurations, 1);

    durations->shortest = G_MAXUINT64;
    durations->counts = g_new0(guint64, BUCKETS);
    durations->slowest = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    return durations;
}

void tha_durations_free(ThaDurations *durations)
{
    g_free(durations->counts);
    g_array_unref(durations->slowest);
    g_free(durations);
}

static int slowest_first(gconstpointer first, gconstpointer second)
{
    const ThaCall *a = first;
    const ThaCall *b = second;

    if (a->wall != b->wall)
        return a->wall > b->wall ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static void keep_slowest(GArray *calls, guint count)
{
    g_array_sort(calls, slowest_first);
    g_array_set_size(calls, MIN(calls->len, count));
}

static void count_calls(const ThaCall *calls, guint n_calls, guint worker_number, gpointer data)
{
    const Scan *scan = data;
    Worker *worker = &scan->workers[worker_number];
    ThaDurations *part = worker->part;

    for (const ThaCall *call = calls; call < calls + n_calls; call++) {
        if (call->wait != THA_TALLY_UNUSED && !scan->with_waits)
            continue;
        part->counts[bucket_of(call->wall)]++;
        part->shortest = MIN(part->shortest, call->wall);
        part->longest = MAX(part->longest, call->wall);
        if (scan->n_slowest == 0 || call->wall < worker->threshold)
            continue;

        g_array_append_vals(part->slowest, call, 1);
        if (part->slowest->len / 2 > scan->n_slowest) {
            keep_slowest(part->slowest, scan->n_slowest);
            worker->threshold = g_array_index(part->slowest, ThaCall, scan->n_slowest - 1).wall;
        }
    }
}

static void add_part(ThaDurations *sum, const ThaDurations *part)
{
    for (guint i = 0; i < BUCKETS; i++) {
        sum->counts[i] += part->counts[i];
        sum->count += part->counts[i];
    }
    sum->shortest = MIN(sum->shortest, part->shortest);
    sum->longest = MAX(sum->longest, part->longest);
    g_array_append_vals(sum->slowest, part->slowest->data, part->slowest->len);
}

ThaDurations *tha_durations_new(const ThaTrace *trace, const ThaQuery *query, gboolean with_waits, guint n_slowest,
                                GCancellable *cancellable, GError **error)
{
    guint n_workers = g_get_num_processors();
    g_autofree Worker *workers = g_new0(Worker, n_workers);
    g_autoptr(ThaDurations) sum = new_empty();
    Scan scan = {workers, with_waits, n_slowest};

    for (guint i = 0; i < n_workers; i++)
        workers[i].part = new_empty();
    gboolean scanned = tha_calls_scan(trace, query, count_calls, &scan, cancellable, error);
    for (guint i = 0; i < n_workers; i++) {
        add_part(sum, workers[i].part);
        tha_durations_free(workers[i].part);
    }

    keep_slowest(sum->slowest, n_slowest);
    sum->shortest = MIN(sum->shortest, sum->longest);
    return scanned ? g_steal_pointer(&sum) : NULL;
}

guint64 tha_durations_count_between(const ThaDurations *durations, guint64 from, guint64 to)
{
    guint64 count = 0;

    for (guint i = bucket_of(from), end = bucket_of(to); i < end; i++)
        count += durations->counts[i];
    return count;
}

guint64 tha_durations_get_quantile(const ThaDurations *durations, double fraction)
{
    guint64 wanted = (guint64)ceil(fraction * (double)durations->count);
    guint64 seen = 0;

    for (guint i = 0; i < BUCKETS; i++) {
        seen += durations->counts[i];
        if (seen >= wanted)
            return MAX(start_of(i), durations->shortest);
    }
    return durations->longest;
}
