/* A thread's nested calls, against time and at a chosen level of detail.
 *
 * Timed calls are where they happened. Folded calls have no times of their own: between two events, each context
 * that ticks (or samples) found gets a span as long as its share of them, in the order first found. */
#pragma once

#include "trace/query.h"

#define THA_LANE_MAX_ROWS 200

typedef enum {
    THA_SPAN_FOLDED = 1 << 0,    /* has folded calls */
    THA_SPAN_MIXED = 1 << 1,     /* has more than one function */
    THA_SPAN_ESTIMATED = 1 << 2, /* a call whose start is known within a tick */
    THA_SPAN_OPEN = 1 << 3,      /* a call that had not returned when the trace ended */
} ThaSpanFlags;

/* A call, a folded stretch, or a block of short ones. */
typedef struct {
    guint64 start;
    guint64 end;
    guint64 busy;    /* the time in its parts */
    guint64 longest; /* part */
    guint64 calls;   /* timed ones */
    guint32 context; /* of the longest part */
    guint32 flags;
} ThaCallSpan;

/* A row for each depth, each a GArray of ThaCallSpan in order of time, with a length in proportion to range /
 * resolution. Only the blocks of events that the range touches are decoded. `hidden` has a flag for each function.
 * Once cancelled it returns what it has. */
GPtrArray *tha_lane_calls_read(const ThaThread *thread, const guint8 *hidden, ThaRange range, guint64 resolution,
                               GCancellable *cancellable);

void tha_call_span_join(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread);
/* Joins them if both, and the gap between them, are shorter than the resolution. */
gboolean tha_call_span_absorb(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread,
                              guint64 resolution);
