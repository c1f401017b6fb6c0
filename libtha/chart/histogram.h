/* The spread of a function's durations. */
#pragma once

#include "chart/chart.h"

/* Of the single calls of the query's function, in its threads and range, on a logarithmic axis. */
ThaChart *tha_histogram_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                            GError **error);
