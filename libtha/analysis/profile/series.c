#include "analysis/profile/series.h"

#include "analysis/profile/attribution.h"
#include "analysis/profile/portions.h"
#include "trace/parallel.h"

/* Edges are exact where that takes no more than this many bytes of events. With more, slices are so full, or
 * threads so many, that prorating changes little. */
#define EVENT_BUDGET (8u << 20)

enum {
    TAKES_COSTS = 1 << 0,
    TAKES_CALLS = 1 << 1
};

typedef struct {
    ThaSeries *series;
    const GPtrArray *threads;
    const guint8 *functions; /* NULL for whole threads */
    const guint8 *hidden;
    gboolean inclusive;
    guint64 allowance; /* threads with more bytes of events are prorated */
    GCancellable *cancellable;
    GMutex mutex; /* of the buckets */
} Request;

/* The work on one thread. */
typedef struct {
    Request *request;
    const ThaThread *thread;
    ThaAttribution *attribution; /* NULL if all contexts count */
    guint8 *takes;               /* for each context */
    gboolean takes_tracer;
    ThaCosts blank; /* with the flags of the contexts that count */
    ThaCosts costs;
} Job;

static void charge_if_taken(guint32 context, ThaCost cost, guint64 amount, gpointer data)
{
    Job *job = data;

    if (context == THA_TRACER_CONTEXT ? job->takes_tracer
                                      : job->takes[context] & (cost == THA_COST_CALLS ? TAKES_CALLS : TAKES_COSTS))
        tha_costs_charge(&job->costs, cost, amount);
}

/* Adds costs evenly to the buckets that their portion covers. */
static void spread(ThaSeries *series, guint bucket, const ThaSlice *portion, const ThaCosts *costs)
{
    struct {
        ThaCost cost;
        guint64 left;
    } amounts[THA_COSTS];
    guint count = 0;

    for (guint cost = 0; cost < THA_COSTS; cost++) {
        amounts[count].cost = cost;
        amounts[count].left = costs->value[cost];
        count += costs->value[cost] && cost != THA_COST_WALL;
    }
    for (guint64 start = portion->start;; bucket++) {
        guint64 end = tha_series_get_time(series, bucket + 1);
        ThaCosts *sum = &series->buckets[bucket];

        for (guint i = 0; i < count; i++) {
            guint64 part = tha_scale(amounts[i].left, end - start, portion->end - start);
            tha_costs_charge(sum, amounts[i].cost, part);
            amounts[i].left -= part;
        }
        sum->estimated |= costs->estimated;
        sum->counted |= costs->counted;
        if (end >= portion->end)
            return;
        start = end;
    }
}

static void take_portion(guint bucket, const ThaSlice *portion, gpointer data)
{
    Job *job = data;

    job->costs = job->blank;
    if (job->attribution)
        tha_attribution_charge(job->attribution, portion, charge_if_taken, job);
    else
        tha_attribution_sum(job->thread, portion, &job->costs);
    g_mutex_lock(&job->request->mutex);
    spread(job->request->series, bucket, portion, &job->costs);
    g_mutex_unlock(&job->request->mutex);
}

static guint8 decide(const Request *request, const ThaFunction *function, guint8 parent)
{
    if (request->hidden[function->index])
        return parent & TAKES_COSTS;
    return request->functions[function->index] || (request->inclusive && parent) ? TAKES_COSTS | TAKES_CALLS : 0;
}

/* FALSE if no context of the thread counts. */
static gboolean choose_contexts(Job *job)
{
    const Request *request = job->request;
    const ThaThread *thread = job->thread;
    g_autofree guint8 *estimated = tha_attribution_find_estimated(thread);
    gboolean any = FALSE;

    job->blank = (ThaCosts){0};
    job->takes = g_malloc0(thread->n_contexts);
    for (guint32 i = 0; i < thread->n_contexts; i++) {
        const ThaContext *context = &thread->contexts[i];

        job->takes[i] = decide(request, context->function, job->takes[context->parent]);
        if (job->takes[i] && request->functions[context->function->index]) {
            job->blank.counted |= context->counted;
            job->blank.estimated |=
                (estimated[i] & (request->inclusive ? THA_ESTIMATED_INCLUSIVE : THA_ESTIMATED_OWN)) != 0;
            any = TRUE;
        }
    }
    job->takes_tracer = decide(request, thread->process->trace->tracer, job->takes[0]);
    return any || job->takes_tracer;
}

static guint64 measure_events(const ThaThread *thread, ThaRange range)
{
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    guint64 bytes = 0;

    for (guint i = tha_thread_find_event_block(thread, range.from); i < n_blocks && blocks[i].time < range.to; i++)
        bytes += blocks[i].size;
    return bytes;
}

/* The threads with the fewest events are served first. */
static guint64 find_allowance(const GPtrArray *threads, ThaRange range)
{
    guint64 by_size[64] = {0}, spent = 0; /* of the threads whose bytes take this many bits */
    guint bits = 0;

    for (guint i = 0; i < threads->len; i++) {
        guint64 bytes = measure_events(threads->pdata[i], range);
        by_size[g_bit_storage(bytes)] += bytes;
    }
    while (bits < 63 && (spent += by_size[bits + 1]) <= EVENT_BUDGET)
        bits++;
    return (G_GUINT64_CONSTANT(1) << bits) - 1;
}

static void add_thread(guint index, gpointer data)
{
    Request *request = data;
    const ThaSeries *series = request->series;
    const ThaThread *thread = request->threads->pdata[index];
    Job job = {request, thread, .blank = {.estimated = !thread->recorded, .counted = thread->contexts[0].counted}};

    if (!request->functions || choose_contexts(&job)) {
        job.attribution = request->functions ? tha_attribution_new(thread) : NULL;
        tha_portions_foreach(thread, series->range, series->n_buckets,
                             series->n_buckets == 1 || measure_events(thread, series->range) <= request->allowance,
                             take_portion, &job, request->cancellable);
    }
    g_clear_pointer(&job.attribution, tha_attribution_free);
    g_free(job.takes);
}

/* Where nothing ran there were no calls, rather than an unknown number. */
static void share_counted(ThaSeries *series)
{
    bool counted = false;

    for (guint i = 0; i < series->n_buckets; i++)
        counted |= series->buckets[i].counted;
    for (guint i = 0; i < series->n_buckets; i++)
        series->buckets[i].counted = counted;
}

ThaSeries *tha_series_new(const ThaTrace *trace, const ThaQuery *query, gboolean inclusive, guint n_buckets,
                          GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, error);
    g_autofree guint8 *functions = threads ? tha_query_select_functions(query, trace, error) : NULL;
    ThaRange range;

    if (!functions || !tha_query_get_range(query, trace, &range, error))
        return NULL;

    g_autoptr(ThaSeries) series = g_new0(ThaSeries, 1);
    series->range = range;
    series->n_buckets = MAX(MIN(n_buckets, range.to - range.from), 1);
    series->buckets = g_new0(ThaCosts, series->n_buckets);

    g_autofree guint8 *hidden = tha_query_select_hidden(query, trace);
    Request request = {.series = series,
                       .threads = threads,
                       .functions = query->function || query->hide ? functions : NULL,
                       .hidden = hidden,
                       .inclusive = inclusive || !query->function,
                       .allowance = find_allowance(threads, range),
                       .cancellable = cancellable};
    g_mutex_init(&request.mutex);
    gboolean done = tha_parallel_for(threads->len, add_thread, &request, cancellable, error);
    g_mutex_clear(&request.mutex);
    share_counted(series);
    return done ? g_steal_pointer(&series) : NULL;
}

void tha_series_free(ThaSeries *series)
{
    g_free(series->buckets);
    g_free(series);
}

guint64 tha_series_get_time(const ThaSeries *series, guint bucket)
{
    return tha_range_get_edge(series->range, bucket, series->n_buckets);
}
