/* Decodes one block of a thread's events. The event cursor is made of this, and the loops over every call use it
 * directly: as a local variable whose address is never given away, it stays in registers. */
#pragma once

#include "trace/events.h"
#include "trace/stream.h"

typedef struct {
    const ThaThread *thread;
    ThaBlock *header;
    guint32 tags; /* THA_EVENT_BITs of those that may have turned up so far */
    const guint32 *context_of_node;
    guint32 n_nodes;
    guint32 depth;
    ThaStream stream;
    guint64 start; /* of the thread: earlier events are left out */
    guint64 time;
    guint64 limit; /* no event of this block is later */
} ThaEventBlock;

ThaEventBlock tha_event_block_load(const ThaThread *thread, guint index);
/* After its last event. To give up earlier, free its stream's buffer. */
void tha_event_block_finish(ThaEventBlock block);

/* For the function below: an event that is not in a short form. FALSE if it is not a valid one. */
gboolean tha_event_block_read_tagged(ThaEventBlock *block, ThaEvent *event);

static inline __attribute__((always_inline)) gboolean tha_event_block_decode(ThaEventBlock *block, ThaEvent *event)
{
    guint32 word;

    memcpy(&word, block->stream.at, sizeof word);
    if ((word & 3) == THA_SHORT_ENTER) {
        guint32 node = word >> (2 + THA_SHORT_ENTER_DELTA_BITS);

        *event = (ThaEvent){THA_EVENT_ENTER, .context = node < block->n_nodes ? block->context_of_node[node] : 0};
        block->time += (word >> 2) & ((1u << THA_SHORT_ENTER_DELTA_BITS) - 1);
        block->stream.at += sizeof(guint32);
    } else if (G_LIKELY((word & 3) == THA_SHORT_EXIT)) {
        *event = (ThaEvent){.tag = THA_EVENT_EXIT};
        block->time += (word >> 2) & ((1u << THA_SHORT_EXIT_DELTA_BITS) - 1);
        block->stream.at += sizeof(guint16);
    } else {
        ThaEventBlock copy = *block;
        ThaEvent tagged;

        if (!tha_event_block_read_tagged(&copy, &tagged))
            return FALSE;
        *event = tagged;
        block->tags |= THA_EVENT_BIT(tagged.tag);
        block->time = copy.time;
        block->stream.at = copy.stream.at;
    }
    return block->stream.at <= block->stream.end && block->time <= block->limit;
}

/* FALSE at the end of the block, or at damage; it must not be called again then. */
static inline __attribute__((always_inline)) gboolean tha_event_block_next(ThaEventBlock *block, ThaEvent *event)
{
    while (G_LIKELY(tha_event_block_decode(block, event))) {
        if (event->tag == THA_EVENT_EXIT) {
            if (G_UNLIKELY(!block->depth))
                continue;
            block->depth--;
        }
        event->depth = block->depth;
        event->time = block->time;
        block->depth += event->tag == THA_EVENT_ENTER;
        if (G_LIKELY(event->time >= block->start))
            return TRUE;
    }
    return FALSE;
}
