/* Metrics against wall-clock time. */
#pragma once

#include "chart/chart.h"

/* `metrics` holds ThaMetrics. They are summed over the query's threads, or over its function in them, across its
 * range. The title names what is measured. */
ThaChart *tha_graph_new(const ThaTrace *trace, const ThaQuery *query, const GPtrArray *metrics,
                        GCancellable *cancellable, GError **error);
