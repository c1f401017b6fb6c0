/* Rows of calls in which whatever is shorter than a resolution merges into counted blocks. */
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

void tha_call_span_join(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread);

/* Whether the span, what follows it, and the gap between them are each shorter than the resolution. */
static inline gboolean tha_call_span_is_near(const ThaCallSpan *span, ThaRange next, guint64 resolution)
{
    return span->end - span->start < resolution && next.to - next.from < resolution &&
           next.from - span->end < resolution;
}

/* Joins them if they are that near. */
gboolean tha_call_span_absorb(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread,
                              guint64 resolution);

typedef struct {
    const ThaThread *thread;
    ThaRange range; /* what lies outside is dropped */
    guint64 resolution;
    GPtrArray *rows; /* by depth, each a GArray of ThaCallSpan in order of time */
} ThaLaneRows;

static inline GPtrArray *tha_lane_rows_new_array(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

/* A call or, with THA_SPAN_FOLDED, a stretch. Those of one row come in order of time. */
void tha_lane_rows_add(ThaLaneRows *lane, guint row, guint32 context, ThaRange times, guint32 flags);

/* The same for a timed call. Nearly every call of a large trace only adds to a block of its own function. */
static inline void tha_lane_rows_add_call(ThaLaneRows *lane, guint row, guint32 context, ThaRange times)
{
    const GArray *spans = row < lane->rows->len ? lane->rows->pdata[row] : NULL;
    ThaCallSpan *last = spans && spans->len ? &g_array_index(spans, ThaCallSpan, spans->len - 1) : NULL;
    guint64 length = times.to - times.from;

    if (G_LIKELY(last && length <= last->longest && times.from <= lane->range.to &&
                 (last->context == context || last->flags & THA_SPAN_MIXED) &&
                 tha_call_span_is_near(last, times, lane->resolution))) {
        last->end = times.to;
        last->busy += length;
        last->calls++;
    } else {
        tha_lane_rows_add(lane, row, context, times, 0);
    }
}

/* Takes back a row's folded stretches from a time on, as far as its last timed call. */
void tha_lane_rows_cut(ThaLaneRows *lane, guint row, guint64 from);
/* Adds the rows of a later part of the same thread. */
void tha_lane_rows_append(ThaLaneRows *lane, const GPtrArray *part);
