/* A few wide rows read better as a list. */
#pragma once

#include "report/table/table.h"

/* A table with a row for each shown column of amounts, and a column of formatted text for each of `rows` (guint),
 * titled with that row's names. */
ThaTable *tha_table_transpose(const ThaTable *table, const GArray *rows);
