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

static gboolean load_block(ThaEventCursor *cursor)
{
    const ThaBlock *blocks = ((const ThaThreadPrivate *)cursor->thread)->event_blocks;

    while (cursor->next_block < cursor->end_block) {
        guint index = cursor->next_block++;
        if (cursor->mask & ~g_atomic_int_get(&blocks[index].absent)) {
            cursor->block = tha_event_block_load(cursor->thread, index);
            return TRUE;
        }
    }
    return FALSE;
}

static inline gboolean is_wanted(const ThaEventCursor *cursor, const ThaEvent *event)
{
    return (cursor->mask & THA_EVENT_BIT(event->tag)) && event->time >= cursor->from;
}

/* Most events are passed over here, so it pays to have the block in registers. */
static G_GNUC_NO_INLINE gboolean search_block(ThaEventCursor *cursor)
{
    ThaEventBlock block = cursor->block;

    for (ThaEvent event; tha_event_block_next(&block, &event);) {
        if (is_wanted(cursor, &event)) {
            cursor->block = block;
            cursor->event = event;
            return TRUE;
        }
    }
    cursor->block.tags = block.tags;
    return FALSE;
}

const ThaEvent *tha_event_cursor_next(ThaEventCursor *cursor)
{
    while (cursor->block.stream.buffer || load_block(cursor)) {
        if (tha_event_block_next(&cursor->block, &cursor->event) &&
            (is_wanted(cursor, &cursor->event) || search_block(cursor)))
            return &cursor->event;
        tha_event_block_finish(cursor->block);
        cursor->block.stream.buffer = NULL;
    }
    return NULL;
}
