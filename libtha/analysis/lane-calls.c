#include "analysis/lane-calls.h"

#include "analysis/time-search.h"
#include "trace/call-index.h"
#include "trace/numbers.h"

#define LONGEST_STRETCH 256 /* resolutions: longer runs of ticks are divided, so that phases show */
#define TICKS_APART 4       /* periods: ticks further apart are not one stretch */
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
} Tick;

typedef struct {
    const ThaThread *thread;
    const guint8 *hidden;
    ThaRange range;
    guint64 resolution;
    GPtrArray *rows;

    Frame *stack;
    guint depth; /* of the top frame */
    guint capacity;
    GArray *path; /* of guint32: see find_path */
    guint64 tick_period;
    GArray *ticks;
    guint64 reached; /* the ticks stand for time after this */
    gsize next_sample;
} Reader;

/* ---- Rows ---- */

void tha_call_span_join(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread)
{
    if (span->context != next->context &&
        tha_thread_get_function(thread, span->context) != tha_thread_get_function(thread, next->context))
        span->flags |= THA_SPAN_MIXED;
    if (next->longest > span->longest) {
        span->longest = next->longest;
        span->context = next->context;
    }
    span->end = next->end;
    span->busy += next->busy;
    span->calls += next->calls;
    span->flags |= next->flags;
}

gboolean tha_call_span_absorb(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread,
                              guint64 resolution)
{
    if (span->end - span->start >= resolution || next->end - next->start >= resolution ||
        next->start - span->end >= resolution)
        return FALSE;
    tha_call_span_join(span, next, thread);
    return TRUE;
}

static gboolean continues_stretch(const ThaCallSpan *span, const ThaCallSpan *next, guint64 resolution)
{
    return span->flags == THA_SPAN_FOLDED && next->flags == THA_SPAN_FOLDED && span->context == next->context &&
           span->calls == 0 && next->start - span->end < resolution;
}

static void add_span(Reader *reader, guint row, guint32 context, ThaRange times, guint32 flags)
{
    if (row >= THA_LANE_MAX_ROWS || times.to < reader->range.from || times.from > reader->range.to)
        return;
    while (reader->rows->len <= row)
        g_ptr_array_add(reader->rows, g_array_new(FALSE, FALSE, sizeof(ThaCallSpan)));

    GArray *spans = reader->rows->pdata[row];
    ThaCallSpan *last = spans->len ? &g_array_index(spans, ThaCallSpan, spans->len - 1) : NULL;
    guint64 start = last ? MAX(times.from, last->end) : times.from;
    ThaCallSpan span = {start,   times.to, times.to - start, times.to - start, !(flags & THA_SPAN_FOLDED),
                        context, flags};

    if (times.to < start + !span.calls)
        return;
    if (last && continues_stretch(last, &span, reader->resolution))
        tha_call_span_join(last, &span, reader->thread);
    else if (!last || !tha_call_span_absorb(last, &span, reader->thread, reader->resolution))
        g_array_append_val(spans, span);
}

/* A long folded call replaces what ticks suggested for its row. Its start is a guess, so timed calls stay. */
static void clear_row(Reader *reader, guint row, guint64 from)
{
    GArray *spans = row < reader->rows->len ? reader->rows->pdata[row] : NULL;

    while (spans && spans->len) {
        ThaCallSpan *last = &g_array_index(spans, ThaCallSpan, spans->len - 1);

        if (last->calls || last->end <= from)
            break;
        if (last->start < from) {
            last->end = from;
            last->busy = MIN(last->busy, last->end - last->start);
            break;
        }
        g_array_set_size(spans, spans->len - 1);
    }
}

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
        add_span(reader, row, g_array_index(reader->path, guint32, i), times, THA_SPAN_FOLDED);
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
    double per_tick = (double)(times.to - times.from) / n_ticks;

    /* A few ticks too few are jitter. Many mean time in the timed call itself, which stays empty. */
    if (per_tick > 1.25 * (double)reader->tick_period)
        per_tick = (double)reader->tick_period;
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
            add_span(reader, share->row, share->context, part, THA_SPAN_FOLDED);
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
    if (ticks[0].time > times.from + 2 * reader->tick_period)
        times.from = ticks[0].time - reader->tick_period;
    if (times.to > times.from && times.to >= reader->range.from && times.from <= reader->range.to)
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
}

static void add_tick(Reader *reader, Tick tick)
{
    if (reader->ticks->len) {
        const Tick *ticks = (const Tick *)reader->ticks->data;
        guint64 longest = LONGEST_STRETCH * reader->resolution, last = ticks[reader->ticks->len - 1].time;

        if (tick.time / longest != ticks[0].time / longest ||
            tick.time - last > MAX(TICKS_APART * reader->tick_period, reader->resolution))
            flush_ticks(reader, G_MAXUINT64);
    }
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
        if (sample->time >= reader->range.from && sample->time <= reader->range.to + reader->tick_period)
            add_tick(reader, (Tick){sample->time, sample->context});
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
        add_span(reader, frame->row, frame->context, times, flags);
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

    reach(reader, times.from);
    reach(reader, times.to);
    find_callers(reader, event->context);
    cover_path(reader, times);
    if (is_hidden(reader, event->context))
        return;
    clear_row(reader, top->inner + reader->path->len, times.from);
    add_span(reader, top->inner + reader->path->len, event->context, times, THA_SPAN_ESTIMATED | flags);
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
        add_tick(reader, (Tick){event->time, event->context});
    else if (event->tag == THA_EVENT_LONG_CALL)
        end_long_call(reader, event, flags);
    else if (event->tag == THA_EVENT_WAIT)
        stay_in(reader, event->context, (ThaRange){tha_event_get_start(event), event->time});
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

static void read_range(Reader *reader, const ThaCallIndex *index, GCancellable *cancellable)
{
    const ThaThread *thread = reader->thread;
    guint n_blocks, block = tha_thread_find_event_block(thread, reader->range.from);
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);

    if (block < n_blocks)
        enter_earlier_calls(reader, index, block);
    for (; block < n_blocks && blocks[block].time <= reader->range.to; block++) {
        g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new_for_blocks(thread, block, 1, THA_EVENTS_ALL);

        if (g_cancellable_is_cancelled(cancellable))
            return;
        for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));)
            read_event(reader, event, 0);
    }

    guint64 stop = block < n_blocks ? blocks[block].time : thread->end;
    add_samples(reader, stop);
    if (block == n_blocks && thread->state.context)
        stay_in(reader, thread->state.context, (ThaRange){thread->clocked, thread->end});
    reach(reader, stop);
    leave_later_calls(reader, index, stop);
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
    const ThaCallIndex *index = tha_thread_get_call_index(thread, cancellable);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) ticks = g_array_new(FALSE, FALSE, sizeof(Tick));
    Reader reader = {thread, hidden, range, MAX(resolution, 1), .capacity = 64, .path = path, .ticks = ticks};

    reader.rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    reader.stack = g_new0(Frame, reader.capacity);
    reader.reached = thread->start;
    reader.tick_period = find_tick_period(thread);
    reader.next_sample = thread->instrumented ? thread->n_samples : 0;
    if (index)
        read_range(&reader, index, cancellable);
    g_free(reader.stack);
    return reader.rows;
}
