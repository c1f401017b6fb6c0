/* Controls that change a pane's query. */
#pragma once

#include "core/pane.h"

/* Program, Processes (if there are several), Threads, Functions. Starts at the query's level. */
void tha_add_level_control(GtkWidget *pane);
void tha_add_merge_control(GtkWidget *pane);

/* Offers the metrics that add up, and starts at CPU time. */
GtkWidget *tha_metric_drop_down_new(void);
const ThaMetric *tha_metric_drop_down_get(gpointer drop_down);

void tha_query_set_metrics(ThaQuery *query, const char *const *keys);
