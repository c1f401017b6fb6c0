/* Controls that change a pane's query. */
#pragma once

#include "core/pane.h"

/* Program, Processes (if there are several), Threads, Functions. Starts at the query's level. */
void tha_add_level_control(GtkWidget *pane);
void tha_add_merge_control(GtkWidget *pane);

/* Chooses the value of one of the report's own options. Both lists end with NULL. The first label is for leaving
 * the option out, and has no value. */
void tha_add_option_control(GtkWidget *pane, const char *name, const char *option, const char *const *labels,
                            const char *const *values);
/* Chooses the query's one metric, starting at `key`. */
void tha_add_metric_control(GtkWidget *pane, const char *key);

/* Offers the metrics that add up, and starts at `key`. */
GtkWidget *tha_metric_drop_down_new(const char *key);
const ThaMetric *tha_metric_drop_down_get(gpointer drop_down);

void tha_query_set_metrics(ThaQuery *query, const char *const *keys);
