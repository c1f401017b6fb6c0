/* Which rows of a table are shown, and in what order. */
#pragma once

#include "report/table/table.h"

#define THA_VIEW_UNSORTED (-1)

typedef struct {
    int sort_column; /* or THA_VIEW_UNSORTED for the table's own order. A tree sorts siblings */
    gboolean descending;
    const char *search; /* keeps the rows with this in a text cell, in any case, and their ancestors; or NULL */
    const guint8 *collapsed; /* for each row of a tree, whether its descendants are left out; or NULL */
} ThaViewSpec;

/* Row numbers, as guint. The sort is stable, puts blanks last, and orders "2" before "10". */
GArray *tha_view_rows(const ThaTable *table, const ThaViewSpec *spec);

gboolean tha_view_row_has_children(const ThaTable *table, guint row);

/* Sets the order from "KEY", "KEY:asc" or "+KEY", or "KEY:desc" or "-KEY". Amounts fall by default; names, ids and
 * instants rise. */
gboolean tha_view_parse_sort(ThaViewSpec *spec, const ThaTable *table, const char *sort, GError **error);
