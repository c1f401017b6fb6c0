/* Sorting, searching and choosing columns can read every cell, so they are done on a worker. */
#pragma once

#include "core/job.h"
#include "table/folds.h"
#include "table/listing.h"

/* The user's choices, by column key, so that they outlast a table. Keys are interned. */
typedef struct {
    const char *sort_key; /* NULL for the table's own order */
    gboolean descending;
    GHashTable *shown; /* key to boolean, for the columns that were switched */
    ThaFolds folds;
    ThaFolds search_folds; /* in their place during a search, which must show all that it finds */
} ThaTablePrefs;

void tha_table_prefs_init(ThaTablePrefs *prefs);
void tha_table_prefs_clear(ThaTablePrefs *prefs);
/* Sorts in the column's natural direction, then in reverse, then not at all. */
void tha_table_prefs_cycle_sort(ThaTablePrefs *prefs, const ThaColumn *column);
void tha_table_prefs_show_column(ThaTablePrefs *prefs, const char *key, gboolean shown);
ThaFolds *tha_table_prefs_folds(ThaTablePrefs *prefs, const char *search);

typedef struct ThaArrangement ThaArrangement;
typedef void (*ThaArrangedFunc)(gpointer owner, ThaArrangement *arrangement);

void tha_arrange(ThaJob *job, ThaTable *table, ThaTablePrefs *prefs, const char *search, const ThaTableStyle *style,
                 ThaArrangedFunc done, gpointer owner);
void tha_arrangement_apply(ThaArrangement *arrangement, ThaListing *listing);
