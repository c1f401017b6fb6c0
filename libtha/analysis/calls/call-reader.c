#include "analysis/calls/call-reader.h"

#include "analysis/profile/portions.h"

/* A timed call that is open. */
typedef struct {
    guint64 start;
    guint64 off; /* of the block up to its start */
    guint32 context;
    guint32 depth; /* visible frames up to and with it */
} Frame;

static gboolean is_hidden(const ThaCallReader *reader, guint32 context)
{
    return reader->filter->hidden[tha_thread_get_function(reader->thread, context)->index];
}

/* Contexts know of the folded frames between two timed calls, but not how deep recursion has gone. */
static guint32 measure_depth(const ThaCallReader *reader, const Frame *outer, const ThaEvent *event)
{
    guint32 between = tha_excess(reader->context_depths[event->context], reader->context_depths[outer->context]);

    if (event->tag == THA_EVENT_WAIT)
        return outer->depth + between + 1;
    return outer->depth + MAX(between, !is_hidden(reader, event->context));
}

static Frame get_spanning_frame(const ThaCallReader *reader, guint32 link)
{
    if (!link)
        return (Frame){0};
    return (Frame){.context = reader->index->calls[link - 1].event.context,
                   .depth = reader->spanning_depths[link - 1]};
}

gboolean tha_call_reader_init(ThaCallReader *reader, const ThaThread *thread, const ThaCallFilter *filter,
                              GCancellable *cancellable)
{
    gboolean wanted = FALSE;
    guint n_blocks;

    *reader = (ThaCallReader){.thread = thread, .filter = filter};
    for (guint32 i = 0; !wanted && i < thread->n_contexts; i++)
        wanted = filter->functions[tha_thread_get_function(thread, i)->index];
    if (!wanted || !tha_range_holds_thread(filter->range, thread) || thread->end - thread->start < filter->min_time)
        return FALSE;
    reader->index = tha_thread_get_call_index(thread, cancellable);
    if (!reader->index)
        return FALSE;

    reader->blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    reader->first_block = tha_thread_find_event_block(thread, filter->range.from);
    reader->end_block = THA_COUNT_UP_TO(reader->blocks, n_blocks, time, filter->range.to);
    reader->context_depths = g_new0(guint32, thread->n_contexts);
    for (guint32 i = 1; i < thread->n_contexts; i++)
        reader->context_depths[i] = reader->context_depths[thread->contexts[i].parent] + !is_hidden(reader, i);
    reader->spanning_depths = g_new(guint32, reader->index->n_calls);
    for (guint32 i = 0; i < reader->index->n_calls; i++) {
        Frame outer = get_spanning_frame(reader, reader->index->calls[i].outer);
        reader->spanning_depths[i] = measure_depth(reader, &outer, &reader->index->calls[i].event);
    }
    return TRUE;
}

void tha_call_reader_clear(ThaCallReader *reader)
{
    g_free(reader->context_depths);
    g_free(reader->spanning_depths);
}

/* A hidden function's waits are its caller's. */
static guint32 find_visible(const ThaCallReader *reader, guint32 context)
{
    while (is_hidden(reader, context))
        context = reader->thread->contexts[context].parent;
    return context;
}

static gboolean make_call(const ThaCallReader *reader, const ThaEvent *event, guint32 depth, ThaCall *call)
{
    const ThaCallFilter *filter = reader->filter;
    guint64 start = tha_event_get_start(event);
    gboolean is_wait = event->tag == THA_EVENT_WAIT;

    if (event->wall < filter->min_time || start + (event->wall > 0) > filter->range.to ||
        event->time < filter->range.from + (event->wall > 0))
        return FALSE;
    if (!is_wait && (!event->context || is_hidden(reader, event->context)))
        return FALSE;
    const ThaFunction *function = tha_thread_get_function(reader->thread, find_visible(reader, event->context));
    if (!filter->functions[function->index])
        return FALSE;

    gboolean estimated = event->tag == THA_EVENT_LONG_CALL || (event->flags & THA_EVENT_ESTIMATED);
    *call = (ThaCall){
        .thread = reader->thread,
        .function = function,
        .start = start,
        .wall = event->wall,
        .cpu = tha_excess(event->wall, event->off),
        .context = event->context,
        .depth = depth - 1,
        .flags = (estimated ? THA_CALL_ESTIMATED : 0) | (event->flags & THA_EVENT_FAILED ? THA_CALL_FAILED : 0),
        .wait = event->kind,
        .object = event->object,
        .address = event->address,
        .amount = event->amount,
    };
    return TRUE;
}

gboolean tha_call_reader_get_spanning(const ThaCallReader *reader, guint32 index, ThaCall *call)
{
    if (!make_call(reader, &reader->index->calls[index].event, reader->spanning_depths[index], call))
        return FALSE;
    call->flags |= reader->index->calls[index].open ? THA_CALL_OPEN : 0;
    return TRUE;
}

gboolean tha_call_reader_wants_block(const ThaCallReader *reader, guint block)
{
    return reader->index->blocks[block].longest >= reader->filter->min_time;
}

void tha_call_reader_read_block(const ThaCallReader *reader, guint block, ThaCallFunc func, gpointer data)
{
    g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new_for_blocks(reader->thread, block, 1, THA_CALL_EVENTS);
    guint32 spanning = reader->index->blocks[block].innermost;
    gsize height = 0, capacity = 16;
    g_autofree Frame *stack = g_new(Frame, capacity); /* stack[0] is the innermost call from an earlier block */
    guint64 off = 0;
    ThaCall call;

    stack[0] = get_spanning_frame(reader, spanning);
    for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));) {
        if (event->tag == THA_EVENT_ENTER) {
            if (G_UNLIKELY(height + 1 == capacity)) {
                capacity *= 2;
                stack = g_renew(Frame, stack, capacity);
            }
            stack[height + 1] =
                (Frame){event->time, off, event->context, measure_depth(reader, &stack[height], event)};
            height++;
        } else if (event->tag == THA_EVENT_EXIT && height) {
            const Frame *frame = &stack[height--];
            ThaEvent ended = {THA_EVENT_ENTER, .time = event->time, .context = frame->context,
                              .wall = event->time - frame->start, .off = off - frame->off};
            if (make_call(reader, &ended, frame->depth, &call))
                func(&call, data);
        } else if (event->tag == THA_EVENT_EXIT) {
            while (spanning && reader->index->calls[spanning - 1].event.depth >= event->depth)
                spanning = reader->index->calls[spanning - 1].outer;
            stack[0] = get_spanning_frame(reader, spanning);
        } else {
            off += event->tag == THA_EVENT_LONG_CALL ? 0 : event->off;
            if (event->tag != THA_EVENT_OFF && tha_event_get_start(event) >= reader->blocks[block].time &&
                make_call(reader, event, measure_depth(reader, &stack[height], event), &call))
                func(&call, data);
        }
    }
}
