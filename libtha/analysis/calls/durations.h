/* The spread of the durations of single calls, and the slowest of them, in memory that does not grow with their
 * number. Only timed calls are seen: folded ones have no duration. */
#pragma once

#include "analysis/calls/calls.h"

typedef struct {
    guint64 count;
    guint64 shortest;
    guint64 longest;
    guint64 *counts; /* private */
    GArray *slowest; /* of ThaCall, the slowest first */
} ThaDurations;

/* Of the calls that tha_calls_scan gives for the query, without the waits. */
ThaDurations *tha_durations_new(const ThaTrace *trace, const ThaQuery *query, guint n_slowest,
                                GCancellable *cancellable, GError **error);
void tha_durations_free(ThaDurations *durations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaDurations, tha_durations_free)

/* How many took from `from` up to `to`. Exact if neither has more than three significant digits. */
guint64 tha_durations_count_between(const ThaDurations *durations, guint64 from, guint64 to);

/* The least duration that `fraction` of the calls do not exceed, cut to three significant digits. */
guint64 tha_durations_get_quantile(const ThaDurations *durations, double fraction);
