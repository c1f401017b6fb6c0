#include "table/folds.h"

#include "report/table/view.h"

#define FEW_ROWS 100
#define SLIGHT_PERCENT 1
#define HASH_FACTOR G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

void tha_folds_reset(ThaFolds *folds, ThaFoldRule rule)
{
    g_clear_pointer(&folds->toggled, g_hash_table_unref);
    folds->rule = rule;
}

static void add_path(gpointer path, G_GNUC_UNUSED gpointer value, gpointer set)
{
    g_hash_table_add(set, path);
}

ThaFolds tha_folds_copy(const ThaFolds *folds)
{
    ThaFolds copy = {folds->rule, folds->toggled ? g_hash_table_new(NULL, NULL) : NULL};
    if (folds->toggled)
        g_hash_table_foreach(folds->toggled, add_path, copy.toggled);
    return copy;
}

/* Takes each row in turn, and gives a hash of its path. `above` holds those of the last row and its ancestors. */
static gpointer next_path(GArray *above, ThaRow row)
{
    g_array_set_size(above, row.depth + 1);
    guint64 path = row.depth ? g_array_index(above, guint64, row.depth - 1) : row.thread;
    path = (path * HASH_FACTOR + row.function + 1) * HASH_FACTOR;
    path ^= path >> 32;
    g_array_index(above, guint64, row.depth) = path;
    return GSIZE_TO_POINTER(path);
}

void tha_folds_toggle(ThaFolds *folds, const ThaTable *table, guint row)
{
    g_autoptr(GArray) above = g_array_new(FALSE, TRUE, sizeof(guint64));
    gpointer path = NULL;
    for (guint i = 0; i <= row; i++)
        path = next_path(above, tha_table_row(table, i));
    if (!folds->toggled)
        folds->toggled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_remove(folds->toggled, path))
        g_hash_table_add(folds->toggled, path);
}

guint8 *tha_folds_apply(const ThaFolds *folds, const ThaTable *table, const char *weight_key)
{
    guint count = tha_table_row_count(table);
    gboolean weighed = folds->rule == THA_FOLD_SLIGHT && weight_key && count > FEW_ROWS;
    int weight = weighed ? tha_table_find_column(table, weight_key, NULL) : -1;
    g_autoptr(GArray) above = g_array_new(FALSE, TRUE, sizeof(guint64));
    guint8 *collapsed = g_malloc(count);
    for (guint row = 0; row < count; row++) {
        collapsed[row] = folds->rule == THA_FOLD_ALL ||
                         (weighed && tha_view_row_has_children(table, row) &&
                          tha_value_number(tha_table_get(table, row, weight), THA_UNIT_PERCENT) < SLIGHT_PERCENT);
        if (folds->toggled)
            collapsed[row] ^= g_hash_table_contains(folds->toggled, next_path(above, tha_table_row(table, row)));
    }
    return collapsed;
}
