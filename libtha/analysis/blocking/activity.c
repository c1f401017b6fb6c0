#include "analysis/blocking/activity.h"

#include "analysis/time-search.h"
#include "trace/call-index.h"
#include "trace/parallel.h"

#define MANY_EVENT_BYTES (8 << 20)

/* Events that one hook wrote are no further apart, in nanoseconds. */
#define SAME_MOMENT 20000
/* A tick that stands for more has a LONG_CALL, which places that time better. */
#define LONGEST_TICK 2e6

typedef struct {
    guint64 time;
    gconstpointer tag;
    double weight; /* negative where the span ends */
} Edge;

struct ThaSpans {
    const ThaTrace *trace;
    GArray **edges; /* for each thread, or NULL */
};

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
    GArray *stack; /* the contexts of the timed calls, from the root up to `depth` */
    guint depth;
    /* A tick and the time off the processor before it wait for the events of the same moment, which may tell more.
     */
    ThaEvent tick;
    ThaEvent off;
    guint64 *pending;     /* by context: its time since the last edge */
    GArray *touched;      /* the contexts that have some */
    double *tick_lengths; /* by context */
    ThaGroups *activities;
    ThaGroups *sampled;
} Sweep;

typedef struct {
    const ThaThread *thread;
    GArray *edges;
    GCancellable *cancellable;
    GArray *activities;
} Job;

ThaSpans *tha_spans_new(const ThaTrace *trace)
{
    return g_memdup2(&(ThaSpans){trace, g_new0(GArray *, trace->n_threads)}, sizeof(ThaSpans));
}

void tha_spans_free(ThaSpans *spans)
{
    for (guint i = 0; i < spans->trace->n_threads; i++)
        g_clear_pointer(&spans->edges[i], g_array_unref);
    g_free(spans->edges);
    g_free(spans);
}

void tha_spans_add(ThaSpans *spans, const ThaThread *thread, ThaRange span, gconstpointer tag, double weight)
{
    Edge pair[] = {{MAX(span.from, thread->start), tag, weight}, {span.to, tag, -weight}};
    GArray **edges = &spans->edges[thread->index];

    if (pair[0].time >= pair[1].time || weight <= 0)
        return;
    if (!*edges)
        *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_array_append_vals(*edges, pair, 2);
}

gboolean tha_thread_has_many_events(const ThaThread *thread)
{
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    guint64 bytes = 0;

    for (guint i = 0; i < n_blocks; i++)
        bytes += blocks[i].size;
    return bytes > MANY_EVENT_BYTES;
}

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
    while (index < sweep->open->len && g_array_index(sweep->open, OpenTag, index).tag != edge->tag)
        index++;
    if (index == sweep->open->len)
        g_array_append_vals(sweep->open, &(OpenTag){.tag = edge->tag}, 1);

    OpenTag *open = &g_array_index(sweep->open, OpenTag, index);

    open->weight += edge->weight;
    open->spans += edge->weight > 0 ? 1 : -1;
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

static guint32 get_top(const Sweep *sweep)
{
    return g_array_index(sweep->stack, guint32, sweep->depth);
}

static void push(Sweep *sweep, guint32 context)
{
    if (++sweep->depth == sweep->stack->len)
        g_array_set_size(sweep->stack, sweep->depth + 1);
    g_array_index(sweep->stack, guint32, sweep->depth) = context;
}

/* A thread that lost the processor was in the folded call that the tick then found. */
static void settle_tick(Sweep *sweep)
{
    const ThaEvent *tick = &sweep->tick;

    if (!tick->tag)
        return;
    if (sweep->off.time + SAME_MOMENT >= tick->time) {
        advance(sweep, tick->time - MIN(sweep->off.off, tick->time), get_top(sweep));
        advance(sweep, tick->time, tick->context);
    }
    advance(sweep, tick->time, get_top(sweep));
    if (sweep->thread->n_samples == 0)
        add_sample(sweep, get_top(sweep), tick->context, MIN(sweep->tick_lengths[tick->context], LONGEST_TICK));
    sweep->tick.tag = 0;
}

static void read_event(Sweep *sweep, const ThaEvent *event)
{
    gboolean same_moment = event->time <= sweep->tick.time + SAME_MOMENT;

    if (event->tag == THA_EVENT_LONG_CALL && same_moment)
        sweep->tick.tag = 0;
    else if (event->tag != THA_EVENT_OFF || !same_moment)
        settle_tick(sweep);
    if (event->tag == THA_EVENT_TICK) {
        sweep->tick = *event;
    } else if (event->tag == THA_EVENT_OFF) {
        sweep->off = *event;
    } else if (event->tag == THA_EVENT_WAIT || event->tag == THA_EVENT_LONG_CALL) {
        advance(sweep, tha_event_get_start(event), get_top(sweep));
        advance(sweep, event->time, event->context);
    } else {
        advance(sweep, event->time, get_top(sweep));
        if (event->tag == THA_EVENT_ENTER)
            push(sweep, event->context);
        else if (sweep->depth > 0)
            sweep->depth--;
    }
}

static void read_block(Sweep *sweep, guint block)
{
    g_autoptr(ThaEventCursor) cursor =
        tha_event_cursor_new_for_blocks(sweep->thread, block, 1, THA_CALL_EVENTS | THA_EVENT_BIT(THA_EVENT_TICK));

    for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));)
        read_event(sweep, event);
    settle_tick(sweep);
}

static void restore_stack(Sweep *sweep, const ThaCallIndex *index, guint block)
{
    guint depth = 0;

    for (guint32 call = index->blocks[block].innermost; call != 0; call = index->calls[call - 1].outer)
        depth++;
    g_array_set_size(sweep->stack, depth + 1);
    sweep->depth = depth;
    for (guint32 call = index->blocks[block].innermost; call != 0; call = index->calls[call - 1].outer)
        g_array_index(sweep->stack, guint32, depth--) = index->calls[call - 1].event.context;
}

/* The last block that starts before anything more is wanted. */
static guint find_needed_block(const Sweep *sweep, const ThaBlock *blocks, guint block, guint n_blocks)
{
    guint64 wanted = g_array_index(sweep->edges, Edge, sweep->next_edge).time;

    while (sweep->open->len == 0 && block + 1 < n_blocks && blocks[block + 1].time < wanted)
        block++;
    return block;
}

static void read_events(Sweep *sweep, GCancellable *cancellable)
{
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(sweep->thread, &n_blocks);
    /* Only then does it pay to build the index that lets blocks be skipped. */
    gboolean large = tha_thread_has_many_events(sweep->thread);

    for (guint block = 0; block < n_blocks && sweep->next_edge < sweep->edges->len; block++) {
        guint needed = large ? find_needed_block(sweep, blocks, block, n_blocks) : block;
        const ThaCallIndex *index = needed > block ? tha_thread_get_call_index(sweep->thread, cancellable) : NULL;

        if (g_cancellable_is_cancelled(cancellable))
            return;
        if (index) {
            block = needed;
            restore_stack(sweep, index, block);
        }
        read_block(sweep, block);
    }
    advance(sweep, sweep->thread->clocked, get_top(sweep));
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

static void run_job(guint index, gpointer jobs)
{
    Job *job = &g_array_index((GArray *)jobs, Job, index);
    const ThaThread *thread = job->thread;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenTag));
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) stack = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), 1);
    g_autofree guint64 *pending = g_new0(guint64, thread->n_contexts);
    g_autofree double *tick_lengths = get_tick_lengths(thread);
    g_autoptr(ThaGroups) activities = THA_GROUPS_NEW(ThaActivity);
    g_autoptr(ThaGroups) sampled = THA_GROUPS_NEW(Sampled);
    Sweep sweep = {.thread = thread,
                   .edges = job->edges,
                   .open = open,
                   .stack = stack,
                   .pending = pending,
                   .touched = touched,
                   .tick_lengths = tick_lengths,
                   .activities = activities,
                   .sampled = sampled};

    tha_time_sort(job->edges, offsetof(Edge, time));
    read_events(&sweep, job->cancellable);
    move_sampled_time(&sweep);
    job->activities = g_array_new(FALSE, FALSE, sizeof(ThaActivity));
    for (guint i = 0; i < activities->items->len; i++)
        if (((ThaActivity *)activities->items->pdata[i])->time >= 1)
            g_array_append_vals(job->activities, activities->items->pdata[i], 1);
}

GArray *tha_spans_divide(ThaSpans *spans, GCancellable *cancellable, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    g_autoptr(GArray) activities = g_array_new(FALSE, FALSE, sizeof(ThaActivity));

    for (guint i = 0; i < spans->trace->n_threads; i++)
        if (spans->edges[i])
            g_array_append_vals(jobs, (&(Job){spans->trace->threads[i], spans->edges[i], cancellable, NULL}), 1);

    gboolean done = tha_parallel_for(jobs->len, run_job, jobs, cancellable, error);

    for (guint i = 0; i < jobs->len; i++) {
        g_autoptr(GArray) found = g_array_index(jobs, Job, i).activities;

        if (found)
            g_array_append_vals(activities, found->data, found->len);
    }
    return done ? g_steal_pointer(&activities) : NULL;
}
