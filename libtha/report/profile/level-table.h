/* A table with a row for each function, thread or process, or one for the program. */
#pragma once

#include "report/profile/cost-table.h"

/* A cost table of the level's rows by descending `order`, with only the columns that identify them. */
ThaTable *tha_level_table_new(const char *title, const ThaTrace *trace, const ThaRequest *request, ThaLevel level,
                              const ThaMetric *order, GError **error);

/* KEY_min, KEY_mean and KEY_max, if the rows are sums over several processes. */
void tha_level_table_add_spread(ThaTable *table, const ThaQuery *query, const ThaMetric *metric,
                                ThaColumnFlags flags);
