#include "trace/event-block.h"

#include "trace/numbers.h"
#include "trace/private.h"

ThaEventBlock tha_event_block_load(const ThaThread *thread, guint index)
{
    const ThaThreadPrivate *self = (const ThaThreadPrivate *)thread;
    ThaBlock *header = &self->event_blocks[index];
    ThaEventBlock block = {
        .thread = thread,
        .header = header,
        .tags = THA_EVENT_BIT(THA_EVENT_ENTER) | THA_EVENT_BIT(THA_EVENT_EXIT),
        .context_of_node = self->context_of_node,
        .n_nodes = thread->n_nodes,
        .depth = header->depth,
        .time = header->time,
    };

    tha_stream_load(&block.stream, thread, header);
    /* What a running thread wrote after it was loaded is left out. */
    block.limit = thread->process->fate == THA_FATE_RUNNING ? thread->clocked : thread->end;
    if (index + 1 < self->n_event_blocks)
        block.limit = MIN(block.limit, header[1].time);
    /* So is what lies before the thread's start. */
    ThaEventBlock ahead = block;
    for (ThaEvent event;
         ahead.time < thread->start && tha_event_block_next(&ahead, &event) && event.time < thread->start;)
        block = ahead;
    return block;
}

void tha_event_block_finish(ThaEventBlock block)
{
    g_atomic_int_set(&block.header->absent, ~block.tags);
    g_free(block.stream.buffer);
}

static guint32 read_context(ThaEventBlock *block)
{
    return tha_thread_map_context((const ThaThreadPrivate *)block->thread, tha_stream_read_number(&block->stream));
}

static guint32 read_object(ThaEventBlock *block)
{
    guint64 id = tha_stream_read_number(&block->stream);

    return id < block->thread->process->n_objects ? id : 0;
}

/* A length of time that ends now. */
static guint64 read_span(ThaEventBlock *block, guint64 limit)
{
    guint64 span = tha_stream_read_number(&block->stream);

    return MIN(span, MIN(limit, tha_excess(block->time, block->thread->start)));
}

static gboolean read_wait(ThaEventBlock *block, ThaEvent *event)
{
    guint64 kind = tha_stream_read_number(&block->stream);

    event->kind = MIN(kind, THA_TALLY_KINDS);
    event->context = read_context(block);
    event->object = read_object(block);
    event->address = tha_stream_read_number(&block->stream);
    event->wall = read_span(block, G_MAXUINT64);
    event->off = read_span(block, event->wall);
    event->amount = tha_stream_read_number(&block->stream);
    event->flags = tha_stream_read_number(&block->stream);
    return tha_tally_kind_is_wait(event->kind);
}

static gboolean read_fields(ThaEventBlock *block, ThaEvent *event)
{
    switch (event->tag) {
    case THA_EVENT_EXIT:
        return TRUE;
    case THA_EVENT_ENTER:
    case THA_EVENT_TICK:
        event->context = read_context(block);
        return TRUE;
    case THA_EVENT_OFF:
        event->off = read_span(block, G_MAXUINT64);
        return TRUE;
    case THA_EVENT_LONG_CALL:
        event->context = read_context(block);
        event->wall = read_span(block, G_MAXUINT64);
        event->off = read_span(block, event->wall);
        return TRUE;
    case THA_EVENT_WAIT:
        return read_wait(block, event);
    case THA_EVENT_RELEASE:
    case THA_EVENT_WAKE:
        event->object = read_object(block);
        event->address = tha_stream_read_number(&block->stream);
        event->context = read_context(block);
        if (event->tag == THA_EVENT_RELEASE) {
            event->taker = read_context(block);
            event->wall = read_span(block, G_MAXUINT64);
            event->flags = tha_stream_read_number(&block->stream);
        }
        return TRUE;
    case THA_EVENT_MARK:
        event->object = read_object(block);
        event->context = read_context(block);
        return TRUE;
    }
    return FALSE;
}

gboolean tha_event_block_read_tagged(ThaEventBlock *block, ThaEvent *event)
{
    *event = (ThaEvent){.tag = *block->stream.at++};
    guint64 delta = tha_stream_read_number(&block->stream);
    block->time += MIN(delta, 2 * THA_MAX_TIME);
    return read_fields(block, event);
}
