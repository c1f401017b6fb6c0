/* A walk through a thread's events that measures where its time went: in which timed call, or recorded wait. */
#pragma once

#include "trace/events.h"

typedef struct {
    guint64 time; /* as the innermost timed call, outside recorded waits */
    guint64 entries;
} ThaContextMeasure;

/* The measures only grow; the caller may reset any of them. */
typedef struct {
    ThaContextMeasure *contexts;
    ThaGrowth *waits; /* for each tally */
} ThaEventWalk;

/* NULL if cancelled. */
ThaEventWalk *tha_event_walk_new(const ThaThread *thread, GCancellable *cancellable);
void tha_event_walk_free(ThaEventWalk *walk);

/* Both only go forwards. Skipping need not measure. */
void tha_event_walk_skip(ThaEventWalk *walk, guint64 time);
void tha_event_walk_advance(ThaEventWalk *walk, guint64 time);
/* Until this time, the one measure that grows now goes on growing. */
guint64 tha_event_walk_get_next_change(const ThaEventWalk *walk);
