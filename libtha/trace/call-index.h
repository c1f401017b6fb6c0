/* What one pass over a thread's events learns, so that later readers can start at any block and skip others. */
#pragma once

#include "trace/events.h"

#define THA_CALL_EVENTS                                                                                            \
    (THA_EVENT_BIT(THA_EVENT_ENTER) | THA_EVENT_BIT(THA_EVENT_EXIT) | THA_EVENT_BIT(THA_EVENT_OFF) |               \
     THA_EVENT_BIT(THA_EVENT_WAIT) | THA_EVENT_BIT(THA_EVENT_LONG_CALL))

/* A call or wait that does not both begin and end in one block. */
typedef struct {
    ThaEvent event; /* as if a LONG_CALL or WAIT had reported it; an ENTER for a timed call */
    guint32 outer;  /* 1 + the index of the timed call around it, which is lower; or 0 */
    gboolean open;  /* it had not returned when the trace ended */
} ThaSpanningCall;

typedef struct {
    guint64 longest;   /* of the calls and waits that lie wholly in the block */
    guint32 innermost; /* 1 + the index of the innermost timed call open at its start, or 0 */
    gboolean in_order; /* its events come in the order in which their calls and waits start */
} ThaBlockSummary;

typedef struct {
    ThaSpanningCall *calls;
    guint n_calls;
    guint32 *by_start; /* their indexes in order of start, callers first */
    ThaBlockSummary *blocks;
} ThaCallIndex;

/* Made on first use, on all cores, and kept with the trace. NULL if cancelled. */
const ThaCallIndex *tha_thread_get_call_index(const ThaThread *thread, GCancellable *cancellable);
void tha_call_index_free(ThaCallIndex *index);

static inline guint64 tha_event_get_start(const ThaEvent *event)
{
    return event->time - event->wall;
}

/* Whether it reports a whole wait or call, at its end. */
static inline gboolean tha_event_is_span(const ThaEvent *event)
{
    return event->tag == THA_EVENT_WAIT || event->tag == THA_EVENT_LONG_CALL;
}

/* The time off the processor that no other event reports. */
static inline guint64 tha_event_get_own_off(const ThaEvent *event)
{
    return event->tag == THA_EVENT_LONG_CALL ? 0 : event->off;
}
