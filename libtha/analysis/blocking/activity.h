/* What threads were running during given spans of time, from their events. */
#pragma once

#include "analysis/groups.h"
#include "trace/query.h"

/* Spans of threads' time. They may overlap. */
typedef struct ThaSpans ThaSpans;

ThaSpans *tha_spans_new(const ThaTrace *trace);
void tha_spans_free(ThaSpans *spans);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSpans, tha_spans_free)

/* `weight` is what each nanosecond of it counts for. */
void tha_spans_add(ThaSpans *spans, const ThaThread *thread, ThaRange span, gconstpointer tag, double weight);

typedef struct {
    struct ThaActivityKey {
        gconstpointer tag;
        guint64 context; /* the innermost */
    } key;
    const ThaThread *thread;
    double time;
    gboolean estimated; /* in part from ticks or samples */
} ThaActivity;

/* Divides them into a ThaActivity for each thread, tag and context. */
GArray *tha_spans_divide(ThaSpans *spans, GCancellable *cancellable, GError **error);

/* Whether reading all of them takes a time that people notice. */
gboolean tha_thread_has_many_events(const ThaThread *thread);
