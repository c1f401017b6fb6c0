#pragma once

#include "report/report.h"

#define THA_GRAPH_DEFAULT_METRICS "cpu"

/* A row for each interval: `time`, its start, then the metrics in their graph units. Its text is a plot. */
extern const ThaReport tha_graph_report;

/* A small plot for each metric of that table, one under the other. */
gboolean tha_plot_write(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error);
