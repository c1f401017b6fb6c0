#include "trace/numbers.h"
#include "trace/stream.h"

struct ThaEventCursor {
    const ThaThreadPrivate *thread;
    ThaStream stream;
    guint next_block;
    guint end_block;
    guint32 mask;
    guint32 depth;
    guint64 from;
    guint64 time;
    guint64 limit; /* no event of this block is later */
    ThaEvent event;
};

ThaEventCursor *tha_event_cursor_new_for_blocks(const ThaThread *thread, guint first, guint n_blocks, guint32 mask)
{
    ThaEventCursor *cursor = g_new0(ThaEventCursor, 1);

    cursor->thread = (const ThaThreadPrivate *)thread;
    cursor->next_block = MIN(first, cursor->thread->n_event_blocks);
    cursor->end_block = cursor->next_block + MIN(n_blocks, cursor->thread->n_event_blocks - cursor->next_block);
    cursor->mask = mask;
    cursor->from = thread->start;
    return cursor;
}

guint tha_thread_find_event_block(const ThaThread *thread, guint64 time)
{
    const ThaThreadPrivate *self = (const ThaThreadPrivate *)thread;

    return time ? tha_excess(THA_COUNT_UP_TO(self->event_blocks, self->n_event_blocks, time, time - 1), 1) : 0;
}

ThaEventCursor *tha_event_cursor_new(const ThaThread *thread, guint64 from, guint32 mask)
{
    ThaEventCursor *cursor =
        tha_event_cursor_new_for_blocks(thread, tha_thread_find_event_block(thread, from), G_MAXUINT, mask);

    cursor->from = MAX(from, thread->start);
    return cursor;
}

void tha_event_cursor_free(ThaEventCursor *cursor)
{
    g_free(cursor->stream.buffer);
    g_free(cursor);
}

static gboolean load_block(ThaEventCursor *cursor)
{
    const ThaThread *thread = &cursor->thread->thread;

    if (cursor->next_block == cursor->end_block)
        return FALSE;
    const ThaBlock *block = &cursor->thread->event_blocks[cursor->next_block++];
    tha_stream_load(&cursor->stream, thread, block);
    cursor->time = block->time;
    cursor->depth = block->depth;
    /* What a running thread wrote after it was loaded is left out. */
    cursor->limit = thread->process->fate == THA_FATE_RUNNING ? thread->clocked : thread->end;
    if (cursor->next_block < cursor->thread->n_event_blocks)
        cursor->limit = MIN(cursor->limit, block[1].time);
    return TRUE;
}

static guint32 read_context(ThaEventCursor *cursor)
{
    return tha_thread_map_context(cursor->thread, tha_stream_read_number(&cursor->stream));
}

static guint32 read_object(ThaEventCursor *cursor)
{
    guint64 id = tha_stream_read_number(&cursor->stream);

    return id < cursor->thread->thread.process->n_objects ? id : 0;
}

/* A length of time that ends now. */
static guint64 read_span(ThaEventCursor *cursor, guint64 limit)
{
    guint64 span = tha_stream_read_number(&cursor->stream);

    return MIN(span, MIN(limit, tha_excess(cursor->time, cursor->thread->thread.start)));
}

static gboolean read_wait(ThaEventCursor *cursor, ThaEvent *event)
{
    guint64 kind = tha_stream_read_number(&cursor->stream);

    event->kind = MIN(kind, THA_TALLY_KINDS);
    event->context = read_context(cursor);
    event->object = read_object(cursor);
    event->address = tha_stream_read_number(&cursor->stream);
    event->wall = read_span(cursor, G_MAXUINT64);
    event->off = read_span(cursor, event->wall);
    event->amount = tha_stream_read_number(&cursor->stream);
    event->flags = tha_stream_read_number(&cursor->stream);
    return tha_tally_kind_is_wait(event->kind);
}

static gboolean read_fields(ThaEventCursor *cursor, ThaEvent *event)
{
    switch (event->tag) {
    case THA_EVENT_EXIT:
        return TRUE;
    case THA_EVENT_ENTER:
    case THA_EVENT_TICK:
        event->context = read_context(cursor);
        return TRUE;
    case THA_EVENT_OFF:
        event->off = read_span(cursor, G_MAXUINT64);
        return TRUE;
    case THA_EVENT_LONG_CALL:
        event->context = read_context(cursor);
        event->wall = read_span(cursor, G_MAXUINT64);
        event->off = read_span(cursor, event->wall);
        return TRUE;
    case THA_EVENT_WAIT:
        return read_wait(cursor, event);
    case THA_EVENT_RELEASE:
    case THA_EVENT_WAKE:
        event->object = read_object(cursor);
        event->address = tha_stream_read_number(&cursor->stream);
        event->context = read_context(cursor);
        if (event->tag == THA_EVENT_RELEASE) {
            event->taker = read_context(cursor);
            event->wall = read_span(cursor, G_MAXUINT64);
            event->flags = tha_stream_read_number(&cursor->stream);
        }
        return TRUE;
    case THA_EVENT_MARK:
        event->object = read_object(cursor);
        event->context = read_context(cursor);
        return TRUE;
    case THA_EVENT_PAUSE:
        event->flags = tha_stream_read_number(&cursor->stream) != 0;
        return TRUE;
    }
    return FALSE;
}

static G_GNUC_NO_INLINE gboolean read_tagged(ThaEventCursor *cursor, ThaEvent *event)
{
    *event = (ThaEvent){.tag = *cursor->stream.at++};
    guint64 delta = tha_stream_read_number(&cursor->stream);
    cursor->time += MIN(delta, 2 * THA_MAX_TIME);
    return read_fields(cursor, event);
}

/* FALSE at the end of the block, or at damage. */
static inline gboolean read_event(ThaEventCursor *cursor, ThaEvent *event)
{
    guint32 word;

    memcpy(&word, cursor->stream.at, sizeof word);
    if ((word & 3) == THA_SHORT_ENTER) {
        event->tag = THA_EVENT_ENTER;
        event->context = tha_thread_map_context(cursor->thread, word >> (2 + THA_SHORT_ENTER_DELTA_BITS));
        cursor->time += (word >> 2) & ((1u << THA_SHORT_ENTER_DELTA_BITS) - 1);
        cursor->stream.at += sizeof(guint32);
    } else if ((word & 3) == THA_SHORT_EXIT) {
        event->tag = THA_EVENT_EXIT;
        cursor->time += (word >> 2) & ((1u << THA_SHORT_EXIT_DELTA_BITS) - 1);
        cursor->stream.at += sizeof(guint16);
    } else if (!read_tagged(cursor, event)) {
        return FALSE;
    }
    return cursor->stream.at <= cursor->stream.end && cursor->time <= cursor->limit;
}

const ThaEvent *tha_event_cursor_next(ThaEventCursor *cursor)
{
    ThaEvent *event = &cursor->event;

    for (;;) {
        if (G_UNLIKELY(!cursor->stream.at || !read_event(cursor, event))) {
            cursor->stream.at = NULL;
            if (!load_block(cursor))
                return NULL;
            continue;
        }
        if (event->tag == THA_EVENT_EXIT) {
            if (G_UNLIKELY(!cursor->depth))
                continue;
            cursor->depth--;
        }
        event->depth = cursor->depth;
        event->time = cursor->time;
        cursor->depth += event->tag == THA_EVENT_ENTER;
        if ((cursor->mask & THA_EVENT_BIT(event->tag)) && event->time >= cursor->from)
            return event;
    }
}
