/* Which rows of a tree are collapsed. A row is known by the functions that lead to it, so the user's choices
 * outlast a change of metric or range, and a reload. */
#pragma once

#include "report/table/table.h"

typedef enum {
    THA_FOLD_SLIGHT, /* in a large tree, the rows that weigh under a hundredth */
    THA_FOLD_NONE,
    THA_FOLD_ALL,
} ThaFoldRule;

typedef struct {
    ThaFoldRule rule;
    GHashTable *toggled; /* the paths of the rows that go against the rule, or NULL */
} ThaFolds;

/* Also frees what it held. A zeroed ThaFolds is ready for use. */
void tha_folds_reset(ThaFolds *folds, ThaFoldRule rule);
ThaFolds tha_folds_copy(const ThaFolds *folds);
void tha_folds_toggle(ThaFolds *folds, const ThaTable *table, guint row);

/* A flag for each row of a tree. `weight_key` names a column of percentages, or is NULL. */
guint8 *tha_folds_apply(const ThaFolds *folds, const ThaTable *table, const char *weight_key);
