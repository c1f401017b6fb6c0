#include "analysis/lanes/lane-calls.h"

#include "analysis/time-search.h"
#include "trace/call-index.h"
#include "trace/numbers.h"
#include "trace/parallel.h"

/* In resolutions: a longer run of ticks is divided, so that phases show; so is one with a wider gap. */
#define LONGEST_STRETCH 512
#define WIDEST_GAP 48
#define TICKS_APART 4 /* periods: never a gap */
#define BLOCKS_A_PART 64
#define DEFAULT_TICK 1000000

/* A timed call. The first of a stack stands for the thread. */
typedef struct {
    guint64 start;
    guint32 context;
    guint32 level; /* ThaEvent.depth + 1 */
    guint32 row;   /* its own, unless it is hidden */
    guint32 inner; /* the row of its callees */
} Frame;

typedef struct {
    guint64 time;
    guint32 context;
    guint64 off; /* the processor, since the tick or timed event before */
} Tick;

typedef struct {
    const ThaThread *thread;
    const guint8 *hidden;
    ThaLaneRows lane;

    Frame *stack;
    guint depth; /* of the top frame */
    guint capacity;
    GArray *path; /* of guint32: see find_path */
    guint64 tick_period;
    GArray *ticks;
    guint64 reached; /* the ticks stand for time after this */
    guint64 off;     /* for the next tick */
    gsize next_sample;
} Reader;

/* ---- Folded calls ---- */

static gboolean is_hidden(const Reader *reader, guint32 context)
{
    return reader->hidden[tha_thread_get_function(reader->thread, context)->index];
}

/* Sets `path` to the shown contexts from `context` up to but without the top frame's, innermost first. Folded
 * recursion can lead out of the top frame's subtree, and then nothing is known about the calls in between. */
static void find_path(Reader *reader, guint32 context)
{
    const ThaContext *contexts = reader->thread->contexts;
    guint32 top = reader->stack[reader->depth].context, at = context;

    g_array_set_size(reader->path, 0);
    for (; contexts[at].depth > contexts[top].depth; at = contexts[at].parent)
        if (!is_hidden(reader, at))
            g_array_append_val(reader->path, at);
    if (at != top) {
        g_array_set_size(reader->path, 0);
        if (context && !is_hidden(reader, context))
            g_array_append_val(reader->path, context);
    }
}

/* The same for the folded callers of a context. */
static void find_callers(Reader *reader, guint32 context)
{
    find_path(reader, context);
    if (reader->path->len && g_array_index(reader->path, guint32, 0) == context)
        g_array_remove_index(reader->path, 0);
}

/* The contexts in `path` were on the stack during these times. */
static void cover_path(Reader *reader, ThaRange times)
{
    guint row = reader->stack[reader->depth].inner;

    for (guint i = reader->path->len; i-- > 0 && row < THA_LANE_MAX_ROWS; row++)
        tha_lane_rows_add(&reader->lane, row, g_array_index(reader->path, guint32, i), times, THA_SPAN_FOLDED);
}

typedef struct {
    guint32 context;
    guint32 parent;
    guint32 row;
    guint32 first; /* the ticks of the stretch are dealt out in turn */
    guint32 count;
    guint32 dealt;
} Share;

static int compare_shares(gconstpointer a, gconstpointer b)
{
    return (int)((const Share *)a)->first - (int)((const Share *)b)->first;
}

/* The tree of the contexts that the first ticks found. Element 0 is the top frame. */
static GArray *count_ticks(Reader *reader, guint n_ticks)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    GArray *shares = g_array_new(FALSE, TRUE, sizeof(Share));

    g_array_set_size(shares, 1);
    for (guint tick = 0; tick < n_ticks; tick++) {
        guint32 parent = 0, row = reader->stack[reader->depth].inner;

        find_path(reader, g_array_index(reader->ticks, Tick, tick).context);
        for (guint i = reader->path->len; i-- > 0 && row < THA_LANE_MAX_ROWS; row++) {
            Share share = {.context = g_array_index(reader->path, guint32, i), .parent = parent, .row = row};

            parent = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(share.context)));
            if (!parent) {
                parent = shares->len;
                g_array_append_val(shares, share);
                g_hash_table_insert(places, GUINT_TO_POINTER(share.context), GUINT_TO_POINTER(parent));
            }
            g_array_index(shares, Share, parent).count++;
        }
    }
    return shares;
}

static void add_stretch(Reader *reader, guint n_ticks, ThaRange times)
{
    g_autoptr(GArray) shares = count_ticks(reader, n_ticks);
    double length = (double)(times.to - times.from), per_tick = length / n_ticks, running = length;

    for (guint i = 0; i < n_ticks; i++)
        running -= (double)g_array_index(reader->ticks, Tick, i).off;
    /* A few ticks too few are jitter. Many mean time in the timed call itself, which stays empty. */
    if (running / n_ticks > 1.25 * (double)reader->tick_period)
        per_tick = (double)reader->tick_period * length / running;
    for (guint i = 1; i < shares->len; i++) {
        Share *share = &g_array_index(shares, Share, i), *parent = &g_array_index(shares, Share, share->parent);

        share->first = parent->first + parent->dealt;
        parent->dealt += share->count;
    }
    g_array_sort(shares, compare_shares);
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        ThaRange part = {times.from + (guint64)(share->first * per_tick),
                         MIN(times.from + (guint64)((share->first + share->count) * per_tick), times.to)};

        if (share->count)
            tha_lane_rows_add(&reader->lane, share->row, share->context, part, THA_SPAN_FOLDED);
    }
}

/* Turns the ticks up to a time into spans. */
static void flush_ticks(Reader *reader, guint64 until)
{
    guint n_ticks = tha_time_search(reader->ticks, offsetof(Tick, time), until);

    if (n_ticks == 0)
        return;

    const Tick *ticks = (const Tick *)reader->ticks->data;
    ThaRange times = {reader->reached, ticks[n_ticks - 1].time};
    if (ticks[0].time > times.from + ticks[0].off + TICKS_APART * reader->tick_period)
        times.from = ticks[0].time - ticks[0].off - reader->tick_period;
    if (times.to > times.from && times.to >= reader->lane.range.from && times.from <= reader->lane.range.to)
        add_stretch(reader, n_ticks, times);
    reader->reached = MAX(reader->reached, times.to);
    g_array_remove_range(reader->ticks, 0, n_ticks);
}

/* Something timed happens: no stretch of ticks goes on past it. */
static void reach(Reader *reader, guint64 time)
{
    if (G_UNLIKELY(reader->ticks->len))
        flush_ticks(reader, time);
    reader->reached = MAX(reader->reached, time);
    reader->off = 0;
}

static void add_tick(Reader *reader, Tick tick)
{
    if (reader->ticks->len) {
        const Tick *ticks = (const Tick *)reader->ticks->data;
        guint64 longest = LONGEST_STRETCH * reader->lane.resolution, last = ticks[reader->ticks->len - 1].time;

        if (tick.time / longest != ticks[0].time / longest ||
            tick.time - last >
                reader->off + MAX(TICKS_APART * reader->tick_period, WIDEST_GAP * reader->lane.resolution))
            flush_ticks(reader, G_MAXUINT64);
    }
    tick.off = reader->off;
    reader->off = 0;
    g_array_append_val(reader->ticks, tick);
}

/* Where nothing is instrumented, samples serve as ticks. */
static void add_samples(Reader *reader, guint64 until)
{
    const ThaThread *thread = reader->thread;

    for (; reader->next_sample < thread->n_samples; reader->next_sample++) {
        const ThaSample *sample = &thread->samples[reader->next_sample];

        if (sample->time > until)
            break;
        if (sample->time >= reader->lane.range.from && sample->time <= reader->lane.range.to + reader->tick_period)
            add_tick(reader, (Tick){sample->time, .context = sample->context});
    }
}

/* ---- Timed calls ---- */

static Frame *push(Reader *reader)
{
    if (++reader->depth == reader->capacity) {
        reader->capacity *= 2;
        reader->stack = g_renew(Frame, reader->stack, reader->capacity);
    }
    return &reader->stack[reader->depth];
}

static void pop(Reader *reader, guint64 end, guint32 flags)
{
    const Frame *frame = &reader->stack[reader->depth--];
    ThaRange times = {frame->start, end};

    if (frame->row > reader->stack[reader->depth].inner) {
        find_callers(reader, frame->context);
        cover_path(reader, times);
    }
    if (frame->inner > frame->row)
        tha_lane_rows_add(&reader->lane, frame->row, frame->context, times, flags);
}

/* Events may be lost, so their depth, not their number, says what is open. */
static void leave(Reader *reader, const ThaEvent *event, guint32 flags)
{
    reach(reader, event->time);
    while (reader->stack[reader->depth].level > event->depth)
        pop(reader, event->time, flags);
}

static void enter(Reader *reader, const ThaEvent *event)
{
    leave(reader, event, 0);

    const Frame *top = &reader->stack[reader->depth];
    Frame frame = {event->time, .context = event->context, .level = event->depth + 1, .row = top->inner};
    if (reader->thread->contexts[event->context].parent != top->context) {
        find_callers(reader, event->context);
        frame.row += reader->path->len;
    }
    frame.inner = frame.row + !is_hidden(reader, event->context);
    *push(reader) = frame;
}

static void end_long_call(Reader *reader, const ThaEvent *event, guint32 flags)
{
    const Frame *top = &reader->stack[reader->depth];
    ThaRange times = {CLAMP(top->start, tha_event_get_start(event), event->time), event->time};

    /* It only lost its core. From afar, such calls would shred the stretch that they are in. */
    if (reader->ticks->len && event->off > event->wall / 2 && event->wall < WIDEST_GAP * reader->lane.resolution)
        return;
    reach(reader, times.from);
    reach(reader, times.to);
    find_callers(reader, event->context);
    cover_path(reader, times);
    if (is_hidden(reader, event->context))
        return;
    /* It replaces what ticks suggested for its row. */
    tha_lane_rows_cut(&reader->lane, top->inner + reader->path->len, times.from);
    tha_lane_rows_add(&reader->lane, top->inner + reader->path->len, event->context, times,
                      THA_SPAN_ESTIMATED | flags);
}

static void stay_in(Reader *reader, guint32 context, ThaRange times)
{
    reach(reader, times.to);
    if (context == reader->stack[reader->depth].context)
        return;
    find_path(reader, context);
    cover_path(reader, times);
}

static void read_event(Reader *reader, const ThaEvent *event, guint32 flags)
{
    if (G_UNLIKELY(reader->next_sample < reader->thread->n_samples))
        add_samples(reader, event->time);
    if (event->tag == THA_EVENT_ENTER)
        enter(reader, event);
    else if (event->tag == THA_EVENT_EXIT)
        leave(reader, event, flags);
    else if (event->tag == THA_EVENT_TICK)
        add_tick(reader, (Tick){event->time, .context = event->context});
    else if (event->tag == THA_EVENT_OFF)
        reader->off += event->off;
    else if (event->tag == THA_EVENT_LONG_CALL)
        end_long_call(reader, event, flags);
    else if (event->tag == THA_EVENT_WAIT)
        stay_in(reader, event->context, (ThaRange){tha_event_get_start(event), event->time});
}

/* As read_event, for what nearly all events of a large trace are: a timed call, with nothing folded, hidden or lost
 * around it. FALSE for any other. */
static inline gboolean read_plain_call(Reader *reader, const ThaEvent *event)
{
    Frame *top = &reader->stack[reader->depth];

    if (reader->ticks->len || !reader->thread->instrumented)
        return FALSE;
    if (event->tag == THA_EVENT_ENTER && top->level == event->depth && reader->depth + 1 < reader->capacity &&
        reader->thread->contexts[event->context].parent == top->context && !is_hidden(reader, event->context)) {
        top[1] = (Frame){event->time, event->context, event->depth + 1, top->inner, top->inner + 1};
        reader->depth++;
    } else if (event->tag == THA_EVENT_EXIT && top->level == event->depth + 1 && top->row == top[-1].inner &&
               top->inner > top->row) {
        tha_lane_rows_add_call(&reader->lane, top->row, top->context, (ThaRange){top->start, event->time});
        reader->depth--;
    } else {
        return FALSE;
    }
    reader->reached = MAX(reader->reached, event->time);
    reader->off = 0;
    return TRUE;
}

/* ---- Calls that reach beyond the blocks that are read ---- */

static void enter_earlier_calls(Reader *reader, const ThaCallIndex *index, guint block)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();

    for (guint32 at = index->blocks[block].innermost; at; at = index->calls[at - 1].outer)
        g_ptr_array_add(calls, &index->calls[at - 1].event);
    for (guint i = calls->len; i-- > 0;) {
        ThaEvent event = *(const ThaEvent *)calls->pdata[i];

        event.time = tha_event_get_start(&event);
        enter(reader, &event);
    }
}

static int compare_ends(gconstpointer first, gconstpointer second)
{
    const ThaEvent *a = *(const ThaEvent *const *)first, *b = *(const ThaEvent *const *)second;

    if (a->time != b->time)
        return THA_COMPARE(a->time, b->time);
    return a->wall != b->wall ? THA_COMPARE(a->wall, b->wall) : THA_COMPARE(b->depth, a->depth);
}

/* Those that go on at `time`, where reading stopped, or that never ended. */
static void leave_later_calls(Reader *reader, const ThaCallIndex *index, guint64 time)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();

    for (guint i = 0; i < index->n_calls; i++) {
        const ThaEvent *event = &index->calls[i].event;

        if (tha_event_get_start(event) <= time &&
            (index->calls[i].open || event->time + (event->tag == THA_EVENT_ENTER) > time))
            g_ptr_array_add(calls, &index->calls[i]);
    }
    g_ptr_array_sort(calls, compare_ends);
    for (guint i = 0; i < calls->len; i++) {
        const ThaSpanningCall *call = calls->pdata[i];
        ThaEvent event = call->event;

        if (event.tag == THA_EVENT_ENTER)
            event.tag = THA_EVENT_EXIT;
        read_event(reader, &event, call->open ? THA_SPAN_OPEN : 0);
    }
}

/* ---- Reading on all cores ---- */

typedef struct {
    Reader start; /* what each part's reader starts as */
    const ThaCallIndex *index;
    guint first_block;
    guint end_block;
    guint n_parts;
    GPtrArray **parts; /* the rows of each */
} Job;

static void finish_range(Reader *reader, const Job *job)
{
    const ThaThread *thread = reader->thread;
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    guint64 stop = job->end_block < n_blocks ? blocks[job->end_block].time : thread->end;

    add_samples(reader, stop);
    if (job->end_block == n_blocks && thread->state.context)
        stay_in(reader, thread->state.context, (ThaRange){thread->clocked, thread->end});
    reach(reader, stop);
    leave_later_calls(reader, job->index, stop);
}

/* A part has the calls that end in its blocks. */
static void read_part(guint part, gpointer data)
{
    const Job *job = data;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) ticks = g_array_new(FALSE, FALSE, sizeof(Tick));
    Reader reader = job->start;
    guint first = job->first_block + part * BLOCKS_A_PART;
    guint end = part + 1 < job->n_parts ? first + BLOCKS_A_PART : job->end_block;

    reader.lane.rows = job->parts[part] = tha_lane_rows_new_array();
    reader.stack = g_new0(Frame, reader.capacity);
    reader.path = path;
    reader.ticks = ticks;
    if (first < end) {
        g_autoptr(ThaEventCursor) cursor =
            tha_event_cursor_new_for_blocks(reader.thread, first, end - first, THA_EVENTS_ALL);

        enter_earlier_calls(&reader, job->index, first);
        for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));)
            if (!read_plain_call(&reader, event))
                read_event(&reader, event, 0);
    }
    if (part + 1 < job->n_parts)
        flush_ticks(&reader, G_MAXUINT64);
    else
        finish_range(&reader, job);
    g_free(reader.stack);
}

static guint64 find_tick_period(const ThaThread *thread)
{
    guint64 time = 0, ticks = 0;

    if (!thread->instrumented && thread->n_samples)
        return MAX(thread->samples[0].cpu, 1);
    for (guint i = 0; i < thread->n_tallies; i++) {
        if (thread->tallies[i].kind == THA_TALLY_HIT) {
            time += thread->tallies[i].amount;
            ticks += thread->tallies[i].count;
        }
    }
    return time > ticks && ticks ? time / ticks : DEFAULT_TICK;
}

GPtrArray *tha_lane_calls_read(const ThaThread *thread, const guint8 *hidden, ThaRange range, guint64 resolution,
                               GCancellable *cancellable)
{
    Job job = {
        {thread, hidden, {thread, range, MAX(resolution, 1), NULL}, .capacity = 64, .reached = thread->start},
        .index = tha_thread_get_call_index(thread, cancellable)};
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);

    job.start.tick_period = find_tick_period(thread);
    job.start.next_sample = thread->instrumented ? thread->n_samples : 0;
    job.first_block = job.end_block = tha_thread_find_event_block(thread, range.from);
    while (job.end_block < n_blocks && blocks[job.end_block].time <= range.to)
        job.end_block++;
    /* Samples are not in blocks, so a thread that is known by them is one part. */
    job.n_parts = thread->instrumented ? MAX((job.end_block - job.first_block) / BLOCKS_A_PART, 1) : 1;
    job.parts = g_new0(GPtrArray *, job.n_parts);
    if (job.index)
        tha_parallel_for(job.n_parts, read_part, &job, cancellable, NULL);

    ThaLaneRows all = job.start.lane;
    all.rows = tha_lane_rows_new_array();
    for (guint part = 0; part < job.n_parts; part++) {
        g_autoptr(GPtrArray) rows = job.parts[part];

        if (rows)
            tha_lane_rows_append(&all, rows);
    }
    g_free(job.parts);
    return all.rows;
}
