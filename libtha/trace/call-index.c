#include "trace/event-block.h"
#include "trace/numbers.h"
#include "trace/parallel.h"
#include "trace/private.h"

/* The events of a block whose other end lies outside it. In an ENTER or EXIT, `off` is the block's so far. */
typedef struct {
    GArray *loose_ends;
    guint64 off;
} Scan;

typedef struct {
    const ThaThreadPrivate *thread;
    Scan *scans;
    ThaCallIndex *index;
    GArray *calls;
    guint32 innermost;
    guint64 off; /* of all the blocks joined so far */
} Indexing;

typedef struct {
    guint64 start;
    guint64 off;
    guint32 context;
    guint32 depth;
} OpenCall;

static void add_loose_end(GArray *loose_ends, ThaEvent event)
{
    g_array_append_val(loose_ends, event);
}

static void scan_block(guint block, gpointer data)
{
    Indexing *indexing = data;
    ThaEventBlock events = tha_event_block_load(&indexing->thread->thread, block);
    g_autofree OpenCall *stack = NULL;
    GArray *loose_ends = g_array_new(FALSE, FALSE, sizeof(ThaEvent));
    guint64 block_time = indexing->thread->event_blocks[block].time, longest = 0, off = 0, latest_start = 0;
    gboolean in_order = TRUE;
    gsize height = 0, capacity = 0;

    for (ThaEvent event; tha_event_block_next(&events, &event);) {
        if (event.tag == THA_EVENT_ENTER) {
            if (G_UNLIKELY(height == capacity)) {
                capacity = 2 * capacity + 16;
                stack = g_renew(OpenCall, stack, capacity);
            }
            stack[height++] = (OpenCall){event.time, off, event.context, event.depth};
            latest_start = event.time;
        } else if (event.tag == THA_EVENT_EXIT && height) {
            height--;
            longest = MAX(longest, event.time - stack[height].start);
        } else if (event.tag == THA_EVENT_EXIT) {
            add_loose_end(loose_ends, (ThaEvent){THA_EVENT_EXIT, event.depth, event.time, .off = off});
        } else if (tha_event_is_span(&event) && tha_event_get_start(&event) < block_time) {
            add_loose_end(loose_ends, event);
        } else if (tha_event_is_span(&event)) {
            longest = MAX(longest, event.wall);
            in_order &= event.tag == THA_EVENT_WAIT && tha_event_get_start(&event) >= latest_start;
            latest_start = tha_event_get_start(&event);
        }
        off += tha_event_get_own_off(&event);
    }
    tha_event_block_finish(events);
    for (const OpenCall *call = stack; height-- > 0; call++)
        add_loose_end(loose_ends,
                      (ThaEvent){THA_EVENT_ENTER, call->depth, call->start, call->context, .off = call->off});
    indexing->scans[block] = (Scan){loose_ends, off};
    indexing->index->blocks[block] = (ThaBlockSummary){.longest = longest, .in_order = in_order};
}

static ThaSpanningCall *get_innermost(const Indexing *indexing)
{
    return indexing->innermost ? &g_array_index(indexing->calls, ThaSpanningCall, indexing->innermost - 1) : NULL;
}

/* Ends the timed calls at `depth` and deeper. Until then a call's time and off are those at its start. */
static void close_calls(Indexing *indexing, guint32 depth, guint64 time, guint64 off, gboolean open)
{
    for (ThaSpanningCall *call; (call = get_innermost(indexing)) && call->event.depth >= depth;) {
        call->event.wall = time - call->event.time;
        call->event.time = time;
        call->event.off = MIN(off - call->event.off, call->event.wall);
        call->open = open;
        indexing->innermost = call->outer;
    }
}

static void add_call(Indexing *indexing, const ThaEvent *event, guint32 outer, gboolean open)
{
    ThaSpanningCall call = {*event, outer, open};

    g_array_append_val(indexing->calls, call);
}

static void join_block(Indexing *indexing, guint block)
{
    const ThaBlock *header = &indexing->thread->event_blocks[block];
    Scan *scan = &indexing->scans[block];

    close_calls(indexing, header->depth, MAX(header->time, indexing->thread->thread.start), indexing->off, FALSE);
    indexing->index->blocks[block].innermost = indexing->innermost;
    for (guint i = 0; i < scan->loose_ends->len; i++) {
        ThaEvent event = g_array_index(scan->loose_ends, ThaEvent, i);

        if (event.tag == THA_EVENT_EXIT) {
            close_calls(indexing, event.depth, event.time, indexing->off + event.off, FALSE);
        } else if (event.tag == THA_EVENT_ENTER) {
            event.off += indexing->off;
            add_call(indexing, &event, indexing->innermost, FALSE);
            indexing->innermost = indexing->calls->len;
        } else {
            add_call(indexing, &event, indexing->innermost, FALSE);
        }
    }
    indexing->off += scan->off;
    g_clear_pointer(&scan->loose_ends, g_array_unref);
}

/* The innermost of the open timed calls, from `outer` outwards, that began by `time`. */
static guint32 find_outer(const Indexing *indexing, guint32 outer, guint64 time)
{
    while (outer && g_array_index(indexing->calls, ThaSpanningCall, outer - 1).event.time > time)
        outer = g_array_index(indexing->calls, ThaSpanningCall, outer - 1).outer;
    return outer;
}

/* Whether the start of an open call is known from its frame alone. */
static gboolean is_unannounced(const ThaFrame *frame)
{
    return frame->flags && !(frame->flags & THA_FRAME_ANNOUNCED);
}

/* For each such frame: the time off the processor from its start to `clocked`. */
static guint64 *measure_open_off(const ThaThread *thread)
{
    const ThaThreadState *state = &thread->state;
    guint64 *off = g_new0(guint64, state->n_frames), total = 0;
    guint next = 0;

    while (next < state->n_frames && !is_unannounced(&state->frames[next]))
        next++;
    if (next == state->n_frames)
        return off;

    g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new(
        thread, state->frames[next].start, THA_EVENT_BIT(THA_EVENT_OFF) | THA_EVENT_BIT(THA_EVENT_WAIT));
    for (const ThaEvent *event; (event = tha_event_cursor_next(cursor)); total += event->off)
        while (next < state->n_frames && state->frames[next].start < event->time)
            off[next++] = total;
    for (guint i = 0; i < next; i++)
        off[i] = total - off[i];
    return off;
}

static void add_open_calls(Indexing *indexing)
{
    const ThaThread *thread = &indexing->thread->thread;
    const ThaThreadState *state = &thread->state;
    guint64 tail_off = 0;
    g_autofree guint64 *open_off = measure_open_off(thread);
    guint32 outer = indexing->innermost;

    for (guint i = thread->n_tallies; i-- > 0 && thread->tallies[i].tail;) {
        const ThaTally *tail = &thread->tallies[i];
        tail_off += tail->off;
        if (!tha_tally_kind_is_wait(tail->kind))
            continue;
        ThaEvent wait = {THA_EVENT_WAIT,
                         .time = tha_thread_get_tail_end(thread),
                         .context = tail->context,
                         .object = tail->object,
                         .kind = tail->kind,
                         .address = state->wait_address,
                         .wall = tail->wall,
                         .off = tail->off,
                         .amount = tail->kind == THA_TALLY_CONDITION ? state->wait_mutex : 0};
        add_call(indexing, &wait, outer, TRUE);
    }
    for (guint i = state->n_frames; i-- > 0;) {
        const ThaFrame *frame = &state->frames[i];
        if (!is_unannounced(frame))
            continue;
        ThaEvent call = {frame->flags & THA_FRAME_TIMED ? THA_EVENT_ENTER : THA_EVENT_LONG_CALL,
                         .time = thread->end, .context = frame->context, .wall = thread->end - frame->start};
        call.off = MIN(open_off[i] + tail_off, call.wall);
        outer = find_outer(indexing, outer, frame->start);
        add_call(indexing, &call, outer, TRUE);
    }
    close_calls(indexing, 0, thread->end, indexing->off + tail_off, !thread->ended);
}

static gint compare_starts(gconstpointer first, gconstpointer second, gpointer data)
{
    const ThaSpanningCall *calls = data;
    const ThaEvent *a = &calls[*(const guint32 *)first].event, *b = &calls[*(const guint32 *)second].event;
    gint order = THA_COMPARE(tha_event_get_start(a), tha_event_get_start(b));

    return order ? order : THA_COMPARE(b->time, a->time);
}

static void join_blocks(Indexing *indexing)
{
    ThaCallIndex *index = indexing->index;

    indexing->calls = g_array_new(FALSE, FALSE, sizeof(ThaSpanningCall));
    for (guint block = 0; block < indexing->thread->n_event_blocks; block++)
        join_block(indexing, block);
    add_open_calls(indexing);
    index->n_calls = indexing->calls->len;
    index->calls = (ThaSpanningCall *)g_array_free(indexing->calls, FALSE);

    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(guint32), index->n_calls);
    for (guint32 i = 0; i < index->n_calls; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_starts, index->calls);
    index->by_start = (guint32 *)g_array_free(order, FALSE);
}

static ThaCallIndex *build_index(const ThaThreadPrivate *thread, GCancellable *cancellable)
{
    g_autofree Scan *scans = g_new0(Scan, thread->n_event_blocks);
    Indexing indexing = {.thread = thread, .scans = scans, .index = g_new0(ThaCallIndex, 1)};

    indexing.index->blocks = g_new0(ThaBlockSummary, thread->n_event_blocks);
    if (tha_parallel_for(thread->n_event_blocks, scan_block, &indexing, cancellable, NULL))
        join_blocks(&indexing);
    else
        g_clear_pointer(&indexing.index, tha_call_index_free);
    for (guint i = 0; i < thread->n_event_blocks; i++)
        g_clear_pointer(&scans[i].loose_ends, g_array_unref);
    return indexing.index;
}

const ThaCallIndex *tha_thread_get_call_index(const ThaThread *thread, GCancellable *cancellable)
{
    ThaThreadPrivate *self = (ThaThreadPrivate *)thread;

    g_mutex_lock(&self->index_mutex);
    if (!self->call_index)
        self->call_index = build_index(self, cancellable);
    const ThaCallIndex *index = self->call_index;
    g_mutex_unlock(&self->index_mutex);
    return index;
}

void tha_call_index_free(ThaCallIndex *index)
{
    g_free(index->calls);
    g_free(index->by_start);
    g_free(index->blocks);
    g_free(index);
}
