/* Costs against time. */
#pragma once

#include "analysis/costs.h"
#include "trace/query.h"

/* Bucket i runs from tha_series_get_time(i) to that of i + 1. A bucket's wall is the time that the measured
 * threads or function had in it, so several threads give more than the bucket's length. */
typedef struct {
    ThaRange range;
    guint n_buckets;
    ThaCosts *buckets;
} ThaSeries;

/* The sum over the query's threads, in equal buckets across its range. If the query names a function, only that
 * function's share: its own, or with `inclusive` that of its callees too. There are fewer buckets than asked for
 * only if the range has fewer nanoseconds. */
ThaSeries *tha_series_new(const ThaTrace *trace, const ThaQuery *query, gboolean inclusive, guint n_buckets,
                          GCancellable *cancellable, GError **error);
void tha_series_free(ThaSeries *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSeries, tha_series_free)

guint64 tha_series_get_time(const ThaSeries *series, guint bucket);
