#include "trace/event-block.h"
#include "trace/numbers.h"
#include "trace/private.h"

struct ThaEventCursor {
    const ThaThread *thread;
    ThaEventBlock block; /* without a buffer between blocks */
    guint next_block;
    guint end_block;
    guint32 mask;
    guint64 from;
    ThaEvent event;
};

ThaEventCursor *tha_event_cursor_new_for_blocks(const ThaThread *thread, guint first, guint n_blocks, guint32 mask)
{
    guint all = ((const ThaThreadPrivate *)thread)->n_event_blocks;
    ThaEventCursor *cursor = g_new0(ThaEventCursor, 1);

    cursor->thread = thread;
    cursor->next_block = MIN(first, all);
    cursor->end_block = cursor->next_block + MIN(n_blocks, all - cursor->next_block);
    cursor->mask = mask;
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

    cursor->from = from;
    return cursor;
}

void tha_event_cursor_free(ThaEventCursor *cursor)
{
    g_free(cursor->block.stream.buffer);
    g_free(cursor);
}

const ThaEvent *tha_event_cursor_next(ThaEventCursor *cursor)
{
    while (cursor->block.stream.buffer || cursor->next_block < cursor->end_block) {
        if (!cursor->block.stream.buffer)
            cursor->block = tha_event_block_load(cursor->thread, cursor->next_block++);

        while (tha_event_block_next(&cursor->block, &cursor->event))
            if ((cursor->mask & THA_EVENT_BIT(cursor->event.tag)) && cursor->event.time >= cursor->from)
                return &cursor->event;
        g_clear_pointer(&cursor->block.stream.buffer, g_free);
    }
    return NULL;
}
