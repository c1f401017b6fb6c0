/* What a thread's counters grew by in each of a range's equal buckets. */
#pragma once

#include "trace/events.h"
#include "trace/numbers.h"
#include "trace/query.h"

static inline guint64 tha_range_get_edge(ThaRange range, guint bucket, guint n_buckets)
{
    return range.from + tha_scale(range.to - range.from, bucket, n_buckets);
}

/* Whether any of the thread's life lies in the range. */
gboolean tha_range_holds_thread(ThaRange range, const ThaThread *thread);

/* The portion is the part of the thread's life in the bucket, with one entry for each node and tally that grew.
 * Where they grew evenly, or very many at once, it runs on through some of the following buckets. */
typedef void (*ThaPortionFunc)(guint bucket, const ThaSlice *portion, gpointer data);

/* Calls `func` in order, for the buckets that the thread lived in. If its whole life is in one, nothing is read
 * from disk. A slice that an edge cuts is divided as its events say if `exact`, and else prorated. */
void tha_portions_foreach(const ThaThread *thread, ThaRange range, guint n_buckets, gboolean exact,
                          ThaPortionFunc func, gpointer data, GCancellable *cancellable);
