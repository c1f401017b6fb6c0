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
    guint64 time;
    guint64 limit; /* no event of this block is later */
} ThaEventBlock;

ThaEventBlock tha_event_block_load(const ThaThread *thread, guint index);
/* After its last event. To give up earlier, free its stream's buffer. */
void tha_event_block_finish(ThaEventBlock block);

/* For tha_event_block_next, as are the next three: an event that is not in a short form. FALSE if it is invalid. */
gboolean tha_event_block_read_tagged(ThaEventBlock *block, ThaEvent *event);

static inline gboolean tha_event_block_is_sound(const ThaEventBlock *block)
{
    return block->stream.at <= block->stream.end && block->time <= block->limit;
}

static inline gboolean tha_event_block_pass_short(ThaEventBlock *block, guint32 word, gsize size, guint delta_bits)
{
    block->stream.at += size;
    block->time += (word >> 2) & ((1u << delta_bits) - 1);
    return tha_event_block_is_sound(block);
}

static inline gboolean tha_event_block_pass_tagged(ThaEventBlock *block, ThaEvent *event)
{
    ThaEventBlock copy = *block;
    ThaEvent tagged;

    if (!tha_event_block_read_tagged(&copy, &tagged))
        return FALSE;
    *event = tagged;
    block->tags |= THA_EVENT_BIT(tagged.tag);
    block->time = copy.time;
    block->stream.at = copy.stream.at;
    return tha_event_block_is_sound(block);
}

/* FALSE at the end of the block, or at damage; it must not be called again then. Each short form has a return of
 * its own, which lets the compiler drop the caller's test of the tag. */
static inline __attribute__((always_inline)) gboolean tha_event_block_next(ThaEventBlock *block, ThaEvent *event)
{
    for (guint32 word;;) {
        memcpy(&word, block->stream.at, sizeof word);
        if ((word & 3) == THA_SHORT_ENTER) {
            guint32 node = word >> (2 + THA_SHORT_ENTER_DELTA_BITS);

            if (!tha_event_block_pass_short(block, word, sizeof(guint32), THA_SHORT_ENTER_DELTA_BITS))
                return FALSE;
            *event = (ThaEvent){THA_EVENT_ENTER, block->depth++, block->time,
                                .context = node < block->n_nodes ? block->context_of_node[node] : 0};
            return TRUE;
        }
        if (G_LIKELY((word & 3) == THA_SHORT_EXIT)) {
            if (!tha_event_block_pass_short(block, word, sizeof(guint16), THA_SHORT_EXIT_DELTA_BITS))
                return FALSE;
        } else if (!tha_event_block_pass_tagged(block, event)) {
            return FALSE;
        } else if (event->tag != THA_EVENT_EXIT) {
            event->depth = block->depth;
            event->time = block->time;
            block->depth += event->tag == THA_EVENT_ENTER;
            return TRUE;
        }
        if (G_LIKELY(block->depth)) {
            *event = (ThaEvent){THA_EVENT_EXIT, --block->depth, .time = block->time};
            return TRUE;
        }
    }
}
