#pragma once

#include "report/report.h"

#define THA_GRAPH_DEFAULT_METRICS "cpu"

/* For the ThaOption list of whatever can be drawn. */
#define THA_PICTURE_OPTIONS                                                                                        \
    {"size", 0, "WxH", "of a picture, such as 1600 or 1600x900"},                                                  \
    {                                                                                                              \
        "theme", 0, "light|dark", "of a picture"                                                                   \
    }

/* A row for each interval: `time`, its start, then the metrics in their graph units. Its text is a plot. */
extern const ThaReport tha_graph_report;

/* A small plot for each metric of that table, one under the other. */
gboolean tha_plot_write(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error);
