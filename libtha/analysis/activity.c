#include "analysis/activity.h"

#include "trace/events.h"
#include "trace/parallel.h"

#define EVENTS_BETWEEN_CHECKS 0x10000

typedef struct {
    guint64 time;
    const ThaSpan *span;
    gboolean starts;
} Edge;

typedef struct {
    gconstpointer tag;
    double weight;
    guint spans;
} OpenTag;

/* Time that ticks or samples found in folded code. It comes out of the timed call around it. */
typedef struct {
    struct SampledKey {
        gconstpointer tag;
        guint32 timed;
        guint32 folded; /* or ALL_FOLDED, for their sum */
    } key;
    double time;
    double scale; /* of a sum: what makes it fit into the timed call */
} Sampled;

#define ALL_FOLDED G_MAXUINT32

typedef struct {
    const ThaThread *thread;
    GArray *edges;
    guint next_edge;
    gsize next_sample;
    GArray *open; /* OpenTag */
    guint64 now;
    guint64 *pending;     /* by context: its time since the last edge */
    GArray *touched;      /* the contexts that have some */
    double *tick_lengths; /* by context */
    ThaGroups *activities;
    ThaGroups *sampled;
} Sweep;

typedef struct {
    const ThaSpan *spans;
    guint n_spans;
    GCancellable *cancellable;
    GArray *activities;
} Job;

static ThaActivity *get_activity(Sweep *sweep, gconstpointer tag, guint32 context)
{
    ThaActivity *activity = tha_groups_get(sweep->activities, &(struct ThaActivityKey){tag, context});

    activity->thread = sweep->thread;
    return activity;
}

static void add_sample(Sweep *sweep, guint32 timed, guint32 folded, double time)
{
    for (guint i = 0; i < sweep->open->len && folded != timed; i++) {
        const OpenTag *open = &g_array_index(sweep->open, OpenTag, i);
        Sampled *part = tha_groups_get(sweep->sampled, &(struct SampledKey){open->tag, timed, folded});
        Sampled *sum = tha_groups_get(sweep->sampled, &(struct SampledKey){open->tag, timed, ALL_FOLDED});

        part->time += time * open->weight;
        sum->time += time * open->weight;
    }
}

static void spend_until(Sweep *sweep, guint64 time, guint32 context)
{
    const ThaThread *thread = sweep->thread;

    if (time <= sweep->now)
        return;
    if (sweep->open->len > 0) {
        if (sweep->pending[context] == 0)
            g_array_append_val(sweep->touched, context);
        sweep->pending[context] += time - sweep->now;
    }
    for (; sweep->next_sample < thread->n_samples && thread->samples[sweep->next_sample].time <= time;
         sweep->next_sample++)
        add_sample(sweep, context, thread->samples[sweep->next_sample].context,
                   thread->samples[sweep->next_sample].cpu);
    sweep->now = time;
}

static void settle_pending(Sweep *sweep)
{
    for (guint i = 0; i < sweep->touched->len; i++) {
        guint32 context = g_array_index(sweep->touched, guint32, i);

        for (guint t = 0; t < sweep->open->len; t++) {
            const OpenTag *open = &g_array_index(sweep->open, OpenTag, t);

            get_activity(sweep, open->tag, context)->time += sweep->pending[context] * open->weight;
        }
        sweep->pending[context] = 0;
    }
    g_array_set_size(sweep->touched, 0);
}

static void cross_edge(Sweep *sweep, const Edge *edge)
{
    guint index = 0;

    settle_pending(sweep);
    while (index < sweep->open->len && g_array_index(sweep->open, OpenTag, index).tag != edge->span->tag)
        index++;
    if (index == sweep->open->len)
        g_array_append_vals(sweep->open, &(OpenTag){.tag = edge->span->tag}, 1);

    OpenTag *open = &g_array_index(sweep->open, OpenTag, index);

    open->weight += edge->starts ? edge->span->weight : -edge->span->weight;
    open->spans += edge->starts ? 1 : -1;
    if (open->spans == 0)
        g_array_remove_index_fast(sweep->open, index);
}

/* The thread was in `context` from now until `time`. */
static void advance(Sweep *sweep, guint64 time, guint32 context)
{
    for (; sweep->next_edge < sweep->edges->len; sweep->next_edge++) {
        const Edge *edge = &g_array_index(sweep->edges, Edge, sweep->next_edge);

        if (edge->time > time)
            break;
        spend_until(sweep, edge->time, context);
        cross_edge(sweep, edge);
    }
    spend_until(sweep, time, context);
}

static void read_events(Sweep *sweep, GCancellable *cancellable)
{
    const guint32 mask = THA_EVENT_BIT(THA_EVENT_ENTER) | THA_EVENT_BIT(THA_EVENT_EXIT) |
                         THA_EVENT_BIT(THA_EVENT_TICK) | THA_EVENT_BIT(THA_EVENT_WAIT);
    g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new(sweep->thread, 0, mask);
    g_autoptr(GArray) callers = g_array_new(FALSE, TRUE, sizeof(guint32));
    guint depth = 0;
    guint32 top = 0;
    const ThaEvent *event;

    for (guint count = 1; sweep->next_edge < sweep->edges->len && (event = tha_event_cursor_next(cursor));
         count++) {
        if (event->tag == THA_EVENT_WAIT)
            advance(sweep, event->time - MIN(event->wall, event->time), top);
        advance(sweep, event->time, event->tag == THA_EVENT_WAIT ? event->context : top);
        if (event->tag == THA_EVENT_ENTER) {
            if (depth == callers->len)
                g_array_set_size(callers, depth + 1);
            g_array_index(callers, guint32, depth++) = top;
            top = event->context;
        } else if (event->tag == THA_EVENT_EXIT && depth > 0) {
            top = g_array_index(callers, guint32, --depth);
        } else if (event->tag == THA_EVENT_TICK && sweep->thread->n_samples == 0) {
            add_sample(sweep, top, event->context, sweep->tick_lengths[event->context]);
        }
        if (count % EVENTS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled(cancellable))
            return;
    }
    advance(sweep, sweep->thread->clocked, top);
    advance(sweep, G_MAXUINT64, sweep->thread->state.context);
}

static double *get_tick_lengths(const ThaThread *thread)
{
    double *lengths = g_new0(double, thread->n_contexts);
    g_autofree guint64 *ticks = g_new0(guint64, thread->n_contexts);

    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];

        if (tally->kind == THA_TALLY_HIT) {
            lengths[tally->context] += tally->amount;
            ticks[tally->context] += tally->count;
        }
    }
    for (guint i = 0; i < thread->n_contexts; i++)
        lengths[i] /= MAX(ticks[i], 1);
    return lengths;
}

static void move_sampled_time(Sweep *sweep)
{
    const GPtrArray *items = sweep->sampled->items;

    for (guint i = 0; i < items->len; i++) {
        Sampled *sum = items->pdata[i];
        ThaActivity *timed = get_activity(sweep, sum->key.tag, sum->key.timed);

        if (sum->key.folded == ALL_FOLDED && sum->time > 0) {
            sum->scale = MIN(1, timed->time / sum->time);
            timed->time -= sum->time * sum->scale;
            timed->estimated = TRUE;
        }
    }
    for (guint i = 0; i < items->len; i++) {
        const Sampled *part = items->pdata[i];
        const Sampled *sum =
            tha_groups_find(sweep->sampled, &(struct SampledKey){part->key.tag, part->key.timed, ALL_FOLDED});

        if (part != sum) {
            ThaActivity *folded = get_activity(sweep, part->key.tag, part->key.folded);

            folded->time += part->time * sum->scale;
            folded->estimated = TRUE;
        }
    }
}

static int compare_edges(gconstpointer a, gconstpointer b)
{
    return THA_ORDER(((const Edge *)a)->time, ((const Edge *)b)->time);
}

static GArray *list_edges(const Job *job)
{
    GArray *edges = g_array_sized_new(FALSE, FALSE, sizeof(Edge), 2 * job->n_spans);

    for (const ThaSpan *span = job->spans; span < job->spans + job->n_spans; span++) {
        Edge pair[] = {{MAX(span->start, span->thread->start), span, TRUE}, {span->end, span, FALSE}};

        if (pair[0].time < pair[1].time)
            g_array_append_vals(edges, pair, 2);
    }
    g_array_sort(edges, compare_edges);
    return edges;
}

static void run_job(guint index, gpointer jobs)
{
    Job *job = &g_array_index((GArray *)jobs, Job, index);
    const ThaThread *thread = job->spans->thread;
    g_autoptr(GArray) edges = list_edges(job);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenTag));
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autofree guint64 *pending = g_new0(guint64, thread->n_contexts);
    g_autofree double *tick_lengths = get_tick_lengths(thread);
    g_autoptr(ThaGroups) activities = THA_GROUPS_NEW(ThaActivity);
    g_autoptr(ThaGroups) sampled = THA_GROUPS_NEW(Sampled);
    Sweep sweep = {.thread = thread,
                   .edges = edges,
                   .open = open,
                   .pending = pending,
                   .touched = touched,
                   .tick_lengths = tick_lengths,
                   .activities = activities,
                   .sampled = sampled};

    read_events(&sweep, job->cancellable);
    move_sampled_time(&sweep);
    job->activities = g_array_new(FALSE, FALSE, sizeof(ThaActivity));
    for (guint i = 0; i < activities->items->len; i++)
        if (((ThaActivity *)activities->items->pdata[i])->time >= 1)
            g_array_append_vals(job->activities, activities->items->pdata[i], 1);
}

static int compare_threads(gconstpointer a, gconstpointer b)
{
    return THA_ORDER(((const ThaSpan *)a)->thread->index, ((const ThaSpan *)b)->thread->index);
}

GArray *tha_activity_divide(GArray *spans, GCancellable *cancellable, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    g_autoptr(GArray) activities = g_array_new(FALSE, FALSE, sizeof(ThaActivity));

    g_array_sort(spans, compare_threads);
    for (guint i = 0; i < spans->len; i++) {
        const ThaSpan *span = &g_array_index(spans, ThaSpan, i);

        if (i == 0 || span->thread != span[-1].thread)
            g_array_append_vals(jobs, &(Job){.spans = span, .cancellable = cancellable}, 1);
        g_array_index(jobs, Job, jobs->len - 1).n_spans++;
    }

    gboolean done = tha_parallel_for(jobs->len, run_job, jobs, cancellable, error);

    for (guint i = 0; i < jobs->len; i++) {
        g_autoptr(GArray) found = g_array_index(jobs, Job, i).activities;

        if (found)
            g_array_append_vals(activities, found->data, found->len);
    }
    return done ? g_steal_pointer(&activities) : NULL;
}
