#include "analysis/lanes/lane-rows.h"

void tha_call_span_join(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread)
{
    if (span->context != next->context &&
        tha_thread_get_function(thread, span->context) != tha_thread_get_function(thread, next->context))
        span->flags |= THA_SPAN_MIXED;
    if (next->longest > span->longest) {
        span->longest = next->longest;
        span->context = next->context;
    }
    span->end = next->end;
    span->busy += next->busy;
    span->calls += next->calls;
    span->flags |= next->flags;
}

gboolean tha_call_span_absorb(ThaCallSpan *span, const ThaCallSpan *next, const ThaThread *thread,
                              guint64 resolution)
{
    if (!tha_call_span_is_near(span, (ThaRange){next->start, next->end}, resolution))
        return FALSE;
    tha_call_span_join(span, next, thread);
    return TRUE;
}

static gboolean continues_stretch(const ThaCallSpan *span, const ThaCallSpan *next, guint64 resolution)
{
    return span->flags == THA_SPAN_FOLDED && next->flags == THA_SPAN_FOLDED && span->context == next->context &&
           span->calls == 0 && next->start - span->end < resolution;
}

/* It starts no earlier than the row's last span ends. */
static void append_span(ThaLaneRows *lane, guint row, ThaCallSpan span)
{
    while (lane->rows->len <= row)
        g_ptr_array_add(lane->rows, g_array_new(FALSE, FALSE, sizeof(ThaCallSpan)));

    GArray *spans = lane->rows->pdata[row];
    ThaCallSpan *last = spans->len ? &g_array_index(spans, ThaCallSpan, spans->len - 1) : NULL;

    if (last && G_UNLIKELY(span.start < last->end)) {
        if (span.end < last->end + !span.calls)
            return;
        span.start = last->end;
        span.busy = MIN(span.busy, span.end - span.start);
    }
    if (last && continues_stretch(last, &span, lane->resolution))
        tha_call_span_join(last, &span, lane->thread);
    else if (!last || !tha_call_span_absorb(last, &span, lane->thread, lane->resolution))
        g_array_append_val(spans, span);
}

void tha_lane_rows_add(ThaLaneRows *lane, guint row, guint32 context, ThaRange times, guint32 flags)
{
    guint64 length = times.to - times.from, calls = !(flags & THA_SPAN_FOLDED);

    if (row < THA_LANE_MAX_ROWS && times.to >= lane->range.from && times.from <= lane->range.to &&
        times.to >= times.from + !calls)
        append_span(lane, row, (ThaCallSpan){times.from, times.to, length, length, calls, context, flags});
}

void tha_lane_rows_cut(ThaLaneRows *lane, guint row, guint64 from)
{
    GArray *spans = row < lane->rows->len ? lane->rows->pdata[row] : NULL;

    while (spans && spans->len) {
        ThaCallSpan *last = &g_array_index(spans, ThaCallSpan, spans->len - 1);

        if (last->calls || last->end <= from)
            break;
        if (last->start < from) {
            last->end = from;
            last->busy = MIN(last->busy, last->end - last->start);
            break;
        }
        g_array_set_size(spans, spans->len - 1);
    }
}

void tha_lane_rows_append(ThaLaneRows *lane, const GPtrArray *part)
{
    for (guint row = 0; row < part->len; row++) {
        const GArray *spans = part->pdata[row];

        for (guint i = 0; i < spans->len; i++) {
            const ThaCallSpan *span = &g_array_index(spans, ThaCallSpan, i);

            if (i == 0 && span->flags & THA_SPAN_ESTIMATED)
                tha_lane_rows_cut(lane, row, span->start);
            append_span(lane, row, *span);
        }
    }
}
