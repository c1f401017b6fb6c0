#include "analysis/calls/durations.h"

#include <math.h>

#include "analysis/calls/ranking.h"

/* A bucket for each duration of three significant digits: 0 to 999, then 900 for each further decade. */
#define DECADE 900
#define BUCKETS (1000 + 17 * DECADE)

typedef struct {
    ThaDurations **parts; /* for each worker */
    ThaRanking *slowest;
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

static void count_calls(const ThaCall *calls, guint n_calls, guint worker, gpointer data)
{
    const Scan *scan = data;
    ThaDurations *part = scan->parts[worker];
    const ThaCall *unranked = calls, *end = calls + n_calls;

    for (const ThaCall *call = calls; call < end; call++) {
        if (call->wait != THA_TALLY_UNUSED) {
            tha_ranking_add(unranked, call - unranked, worker, scan->slowest);
            unranked = call + 1;
            continue;
        }
        part->counts[bucket_of(call->wall)]++;
        part->shortest = MIN(part->shortest, call->wall);
        part->longest = MAX(part->longest, call->wall);
    }
    tha_ranking_add(unranked, end - unranked, worker, scan->slowest);
}

static void add_part(ThaDurations *sum, const ThaDurations *part)
{
    for (guint i = 0; i < BUCKETS; i++) {
        sum->counts[i] += part->counts[i];
        sum->count += part->counts[i];
    }
    sum->shortest = MIN(sum->shortest, part->shortest);
    sum->longest = MAX(sum->longest, part->longest);
}

ThaDurations *tha_durations_new(const ThaTrace *trace, const ThaQuery *query, guint n_slowest,
                                GCancellable *cancellable, GError **error)
{
    guint n_workers = g_get_num_processors();
    g_autofree ThaDurations **parts = g_new(ThaDurations *, n_workers);
    g_autoptr(ThaRanking) slowest = tha_ranking_new_by_time(n_slowest, FALSE);
    g_autoptr(ThaDurations) sum = new_empty();

    for (guint i = 0; i < n_workers; i++)
        parts[i] = new_empty();
    gboolean scanned = tha_calls_scan(trace, query, count_calls, &(Scan){parts, slowest}, cancellable, error);
    for (guint i = 0; i < n_workers; i++) {
        add_part(sum, parts[i]);
        tha_durations_free(parts[i]);
    }

    tha_ranking_list(slowest, sum->slowest);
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
