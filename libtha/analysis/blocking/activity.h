/* What threads were running during given spans of time, from their events. */
#pragma once

#include "analysis/groups.h"
#include "trace/trace.h"

typedef struct {
    const ThaThread *thread;
    guint64 start;
    guint64 end;
    gconstpointer tag;
    double weight; /* what each nanosecond of it counts for */
} ThaSpan;

typedef struct {
    struct ThaActivityKey {
        gconstpointer tag;
        guint64 context; /* the innermost */
    } key;
    const ThaThread *thread;
    double time;
    gboolean estimated; /* in part from ticks or samples */
} ThaActivity;

/* Divides ThaSpans, which may overlap, into a ThaActivity for each thread, tag and context. It sorts `spans`. */
GArray *tha_activity_divide(GArray *spans, GCancellable *cancellable, GError **error);

/* Whether reading all of them takes a time that people notice. */
gboolean tha_thread_has_many_events(const ThaThread *thread);
