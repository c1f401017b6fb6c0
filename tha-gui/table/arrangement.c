#include "table/arrangement.h"

typedef enum {
    COLUMN_AS_USUAL,
    COLUMN_SHOWN,
    COLUMN_HIDDEN,
} Choice;

struct ThaArrangement {
    ThaTable *table;
    const ThaTableStyle *style;
    ThaViewSpec spec;
    ThaFolds folds;
    guint8 *collapsed;
    Choice *choices; /* for each column */
    ThaArrangedFunc done;
    GArray *rows;
    GArray *columns;
};

void tha_table_prefs_init(ThaTablePrefs *prefs)
{
    *prefs =
        (ThaTablePrefs){.shown = g_hash_table_new(g_str_hash, g_str_equal), .search_folds.rule = THA_FOLD_NONE};
}

void tha_table_prefs_clear(ThaTablePrefs *prefs)
{
    g_clear_pointer(&prefs->shown, g_hash_table_unref);
    tha_folds_reset(&prefs->folds, THA_FOLD_NONE);
    tha_folds_reset(&prefs->search_folds, THA_FOLD_NONE);
}

ThaFolds *tha_table_prefs_folds(ThaTablePrefs *prefs, const char *search)
{
    return *search ? &prefs->search_folds : &prefs->folds;
}

void tha_table_prefs_cycle_sort(ThaTablePrefs *prefs, const ThaColumn *column)
{
    const char *key = g_intern_string(column->key);
    gboolean natural =
        column->unit != THA_UNIT_TEXT && column->unit != THA_UNIT_ID && column->unit != THA_UNIT_INSTANT;
    if (prefs->sort_key != key) {
        prefs->sort_key = key;
        prefs->descending = natural;
    } else if (prefs->descending == natural) {
        prefs->descending = !natural;
    } else {
        prefs->sort_key = NULL;
    }
}

void tha_table_prefs_show_column(ThaTablePrefs *prefs, const char *key, gboolean shown)
{
    g_hash_table_insert(prefs->shown, (char *)g_intern_string(key),
                        GINT_TO_POINTER(shown ? COLUMN_SHOWN : COLUMN_HIDDEN));
}

static void arrangement_free(gpointer data)
{
    ThaArrangement *self = data;
    tha_table_unref(self->table);
    g_free((char *)self->spec.search);
    tha_folds_reset(&self->folds, THA_FOLD_NONE);
    g_free(self->collapsed);
    g_free(self->choices);
    g_clear_pointer(&self->rows, g_array_unref);
    g_array_unref(self->columns);
    g_free(self);
}

static gpointer run(gpointer data, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    ThaArrangement *self = data;
    for (guint i = 0; i < tha_table_column_count(self->table); i++) {
        ThaListedColumn column = {.index = i};
        if (self->choices[i] == COLUMN_SHOWN ||
            (self->choices[i] == COLUMN_AS_USUAL && tha_table_column_is_shown(self->table, i)))
            g_array_append_val(self->columns, column);
    }
    if (tha_table_is_tree(self->table))
        self->spec.collapsed = self->collapsed =
            tha_folds_apply(&self->folds, self->table, self->style->weight_key);
    self->rows = tha_view_rows(self->table, &self->spec);
    if (self->style->reorder)
        self->style->reorder(self->table, self->rows);
    return self;
}

static void finish(gpointer owner, gpointer input, G_GNUC_UNUSED gpointer result, G_GNUC_UNUSED const GError *error)
{
    ThaArrangement *self = input;
    self->done(owner, self);
}

void tha_arrange(ThaJob *job, ThaTable *table, ThaTablePrefs *prefs, const char *search, const ThaTableStyle *style,
                 ThaArrangedFunc done, gpointer owner)
{
    static const ThaJobKind kind = {run, finish, arrangement_free, NULL};
    ThaArrangement *self = g_new0(ThaArrangement, 1);
    self->table = tha_table_ref(table);
    self->style = style;
    self->done = done;
    self->folds = tha_folds_copy(tha_table_prefs_folds(prefs, search));
    self->spec = (ThaViewSpec){
        .sort_column = prefs->sort_key ? tha_table_find_column(table, prefs->sort_key, NULL) : THA_VIEW_UNSORTED,
        .descending = prefs->descending,
        .search = *search ? g_strdup(search) : NULL,
    };
    self->columns = g_array_new(FALSE, FALSE, sizeof(ThaListedColumn));
    self->choices = g_new(Choice, tha_table_column_count(table));
    for (guint i = 0; i < tha_table_column_count(table); i++)
        self->choices[i] = GPOINTER_TO_INT(g_hash_table_lookup(prefs->shown, tha_table_column(table, i)->key));
    tha_job_start(job, &kind, self, owner);
}

void tha_arrangement_apply(ThaArrangement *self, ThaListing *listing)
{
    tha_listing_forget_table(listing);
    listing->table = tha_table_ref(self->table);
    listing->rows = g_array_ref(self->rows);
    listing->columns = g_array_ref(self->columns);
    listing->collapsed = g_steal_pointer(&self->collapsed);
    listing->sort_column = self->spec.sort_column;
    listing->descending = self->spec.descending;
}
