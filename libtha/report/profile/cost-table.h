/* Tables whose rows are parts of a profile, with a column for each metric. */
#pragma once

#include "report/report.h"

/* What such a table's items begin with. */
typedef struct {
    ThaRow identity;
    const ThaCosts *own; /* NULL leaves the metrics blank */
    const ThaCosts *incl;
} ThaCostRow;

/* The table keeps the profile, which is its data. */
ThaTable *tha_cost_table_new(const char *title, const ThaProfile *profile, GArray *items);

/* Returns the column's number. */
guint tha_cost_table_add_metric(ThaTable *table, const ThaMetric *metric, ThaColumnFlags flags);

typedef struct {
    const char *key;
    ThaColumnFlags flags;
} ThaShownMetric;

/* Those of `shown`, which ends with a zeroed one; then, hidden, the level's other metrics that the table lacks, and
 * `estimated`. */
void tha_cost_table_add_metrics(ThaTable *table, const ThaShownMetric *shown, ThaLevel level);

/* `estimated`: 1 where text has a `~`. */
void tha_cost_table_add_estimated(ThaTable *table);

/* Whether it has the share of the CPU time that the query asks for. */
gboolean tha_costs_reach_min_cpu(const ThaCosts *costs, const ThaProfile *profile, const ThaQuery *query);

/* Of ThaBreakdown: the profile's threads, or if the query merges them, their sum. */
GPtrArray *tha_breakdowns_list(const ThaProfile *profile, const ThaQuery *query);

/* A row for one of a breakdown's functions. */
ThaCostRow tha_cost_row_of(const ThaBreakdown *breakdown, const ThaFunction *function, const ThaCosts *own,
                           const ThaCosts *incl);
