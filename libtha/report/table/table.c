#include "report/table/table.h"

#include <math.h>

#include "report/metric.h"
#include "trace/numbers.h"

typedef struct {
    ThaColumn column;
    GArray *cells; /* of ThaValue, up to the last that is set; NULL until one is */
} Column;

typedef struct {
    gpointer data;
    GDestroyNotify destroy;
} Kept;

struct ThaTable {
    const char *title;
    const char *placeholder;
    gboolean tree;
    GArray *columns; /* of Column */
    GArray *items;
    guint item_size;
    ThaRow (*identify)(gconstpointer item, gconstpointer table_data);
    gconstpointer data;
    GPtrArray *notes;
    GStringChunk *strings;
    GArray *kept; /* of Kept */
    ThaTableFeed feed;
    GHashFunc hash;
    GEqualFunc equal;
    ThaLikeness *likeness;
};

static void clear_column(gpointer data)
{
    Column *column = data;

    g_clear_pointer(&column->cells, g_array_unref);
}

static void clear_kept(gpointer data)
{
    Kept *kept = data;

    kept->destroy(kept->data);
}

ThaTable *tha_table_new_over(const char *title, GArray *items,
                             ThaRow (*identify)(gconstpointer item, gconstpointer table_data),
                             gconstpointer table_data)
{
    ThaTable *table = g_atomic_rc_box_new0(ThaTable);

    table->strings = g_string_chunk_new(1024);
    table->title = tha_table_intern(table, title);
    table->placeholder = "Nothing matches.";
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(table->columns, clear_column);
    table->items = g_array_ref(items);
    table->item_size = g_array_get_element_size(items);
    table->identify = identify;
    table->data = table_data;
    table->notes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    table->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    g_array_set_clear_func(table->kept, clear_kept);
    return table;
}

static ThaRow item_is_identity(gconstpointer item, G_GNUC_UNUSED gconstpointer table_data)
{
    return *(const ThaRow *)item;
}

ThaTable *tha_table_new(const char *title)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ThaRow));

    return tha_table_new_over(title, rows, item_is_identity, NULL);
}

ThaTable *tha_table_ref(ThaTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

static void clear_table(gpointer data)
{
    ThaTable *table = data;

    g_array_unref(table->columns);
    g_array_unref(table->items);
    g_ptr_array_unref(table->notes);
    g_string_chunk_free(table->strings);
    g_array_unref(table->kept);
    if (table->likeness) {
        g_array_unref(table->likeness->first_rows);
        g_free(table->likeness->set_of_row);
        g_free(table->likeness);
    }
}

void tha_table_unref(ThaTable *table)
{
    g_atomic_rc_box_release_full(table, clear_table);
}

void tha_table_keep(ThaTable *table, gpointer data, GDestroyNotify destroy)
{
    Kept kept = {data, destroy};

    g_array_append_val(table->kept, kept);
}

void tha_table_set_data(ThaTable *table, gpointer data, GDestroyNotify destroy)
{
    table->data = data;
    tha_table_keep(table, data, destroy);
}

guint tha_table_add_columns(ThaTable *table, const ThaColumn *columns, guint count)
{
    for (guint i = 0; i < count; i++) {
        Column column = {.column = columns[i]};
        g_array_append_val(table->columns, column);
    }
    return table->columns->len - count;
}

static Column *column_at(const ThaTable *table, guint column)
{
    return &g_array_index(table->columns, Column, column);
}

ThaColumn *tha_table_edit_column(ThaTable *table, guint column)
{
    return &column_at(table, column)->column;
}

guint tha_table_add_row(ThaTable *table, ThaRow identity)
{
    g_array_append_val(table->items, identity);
    return table->items->len - 1;
}

void tha_table_set(ThaTable *table, guint row, guint column, ThaValue value)
{
    Column *stored = column_at(table, column);

    if (!stored->cells)
        stored->cells = g_array_new(FALSE, TRUE, sizeof(ThaValue));
    if (row >= stored->cells->len)
        g_array_set_size(stored->cells, row + 1);
    g_array_index(stored->cells, ThaValue, row) = value;
}

void tha_table_set_formatted(ThaTable *table, guint row, guint column, ThaValue value, ThaUnit unit)
{
    g_autofree char *text = value.known ? tha_value_format(tha_value_estimated(value, FALSE), unit) : NULL;

    tha_table_set(table, row, column,
                  tha_value_estimated(tha_value_text(tha_table_intern(table, text)), value.estimate));
}

const char *tha_table_intern(ThaTable *table, const char *text)
{
    return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

const char *tha_table_printf(ThaTable *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return tha_table_intern(table, text);
}

void tha_table_add_note(ThaTable *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(table->notes, note, g_str_equal, NULL))
        g_ptr_array_add(table->notes, g_steal_pointer(&note));
}

void tha_table_set_tree(ThaTable *table)
{
    table->tree = TRUE;
}

void tha_table_set_placeholder(ThaTable *table, const char *sentence)
{
    table->placeholder = tha_table_intern(table, sentence);
}

void tha_table_set_likeness(ThaTable *table, GHashFunc hash, GEqualFunc equal)
{
    table->hash = hash;
    table->equal = equal;
}

void tha_table_set_feed(ThaTable *table, ThaTableFeed feed)
{
    table->feed = feed;
}

const char *tha_table_title(const ThaTable *table)
{
    return table->title;
}

const char *tha_table_placeholder(const ThaTable *table)
{
    return table->placeholder;
}

const GPtrArray *tha_table_notes(const ThaTable *table)
{
    return table->notes;
}

gboolean tha_table_is_tree(const ThaTable *table)
{
    return table->tree;
}

gconstpointer tha_table_data(const ThaTable *table)
{
    return table->data;
}

guint tha_table_row_count(const ThaTable *table)
{
    return table->items->len;
}

guint tha_table_column_count(const ThaTable *table)
{
    return table->columns->len;
}

const ThaColumn *tha_table_column(const ThaTable *table, guint column)
{
    return &column_at(table, column)->column;
}

/* A table can have seventy metric columns. An error names only their plain forms. */
static void refuse_column(const ThaTable *table, const char *key, const char *const *keys, GError **error)
{
    g_autoptr(GString) listed = g_string_new(NULL);
    gboolean abridged = FALSE;

    for (guint i = 0; keys[i]; i++) {
        const ThaMetric *metric = tha_metric_find(keys[i], NULL);
        if (table->columns->len > 40 && metric && (metric->flags & (THA_METRIC_INCLUSIVE | THA_METRIC_RATE)))
            abridged = TRUE;
        else
            g_string_append_printf(listed, "%s%s", listed->len ? ", " : "", keys[i]);
    }
    if (abridged)
        g_string_append(listed, ", and their _incl and _rate forms");
    tha_refuse_choice(key, "column", keys, listed->str, error);
}

int tha_table_find_column(const ThaTable *table, const char *key, GError **error)
{
    g_autofree const char **keys = g_new0(const char *, table->columns->len + 1);

    for (guint i = 0; i < table->columns->len; i++)
        keys[i] = tha_table_column(table, i)->key;
    int found = tha_parse_choice(key, "column", keys, NULL);

    /* Text shows titles, so people type those too. */
    for (guint i = 0; found < 0 && i < table->columns->len; i++)
        if (g_ascii_strcasecmp(key, tha_table_column(table, i)->title) == 0)
            found = (int)i;
    if (found < 0 && error)
        refuse_column(table, key, keys, error);
    return found;
}

const GArray *tha_table_get_distinct_rows(const ThaTable *table, guint column)
{
    if (!table->hash || (tha_table_column(table, column)->flags & THA_COLUMN_INDIVIDUAL))
        return NULL;
    return tha_table_get_likeness(table)->first_rows;
}

static gboolean varies(const ThaTable *table, guint column)
{
    const GArray *rows = tha_table_get_distinct_rows(table, column);
    g_autofree char *first = NULL;

    for (guint i = 0; i < tha_selected_count(rows, table->items->len); i++) {
        ThaValue value = tha_table_get(table, tha_selected_at(rows, i), column);

        if (value.known && !first)
            first = g_strdup(value.text);
        else if (value.known && !g_str_equal(first, value.text))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_content(const ThaTable *table, guint column)
{
    const GArray *rows = tha_table_get_distinct_rows(table, column);
    ThaUnit unit = tha_table_column(table, column)->unit;

    for (guint i = 0; i < tha_selected_count(rows, table->items->len); i++) {
        ThaValue value = tha_table_get(table, tha_selected_at(rows, i), column);
        if (value.known && (unit == THA_UNIT_TEXT ? *value.text != 0 : tha_value_number(value, unit) != 0))
            return TRUE;
    }
    return FALSE;
}

gboolean tha_table_column_is_shown(const ThaTable *table, guint column)
{
    ThaColumnFlags flags = tha_table_column(table, column)->flags;

    if (flags & THA_COLUMN_HIDDEN)
        return FALSE;
    if (flags & THA_COLUMN_VARIED)
        return varies(table, column);
    return !(flags & THA_COLUMN_OPTIONAL) || has_content(table, column);
}

gconstpointer tha_table_item(const ThaTable *table, guint row)
{
    return table->items->data + (gsize)row * table->item_size;
}

static ThaRow identify_item(const ThaTable *table, gconstpointer item)
{
    return table->identify ? table->identify(item, table->data) : THA_ROW(.depth = 0);
}

ThaRow tha_table_row(const ThaTable *table, guint row)
{
    return identify_item(table, tha_table_item(table, row));
}

ThaValue tha_table_get_for_item(const ThaTable *table, gconstpointer item, guint column)
{
    const ThaColumn *about = tha_table_column(table, column);

    if (about->get)
        return about->get(about, item, table->data);

    ThaRow identity = identify_item(table, item);
    return about->describe(about, &identity);
}

ThaValue tha_table_get(const ThaTable *table, guint row, guint column)
{
    const Column *stored = column_at(table, column);

    if (stored->column.get)
        return stored->column.get(&stored->column, tha_table_item(table, row), table->data);
    if (stored->column.describe)
        return tha_table_get_for_item(table, tha_table_item(table, row), column);
    return stored->cells && row < stored->cells->len ? g_array_index(stored->cells, ThaValue, row) : THA_BLANK;
}

static void free_scratch(gpointer scratch)
{
    g_string_free(scratch, TRUE);
}

GString *tha_table_scratch(void)
{
    static GPrivate scratch = G_PRIVATE_INIT(free_scratch);

    if (!g_private_get(&scratch))
        g_private_set(&scratch, g_string_new(NULL));
    return g_string_truncate(g_private_get(&scratch), 0);
}

double tha_table_share(const ThaTable *table, guint row, guint column)
{
    const ThaColumn *about = tha_table_column(table, column);
    double total = about->total == 0 && about->unit == THA_UNIT_PERCENT ? 100 : about->total;

    if (total == 0)
        return NAN;

    ThaValue value = tha_table_get(table, row, column);
    return value.known ? tha_value_number(value, about->unit) / total : NAN;
}

static ThaLikeness *find_likeness(const ThaTable *table)
{
    g_autoptr(GHashTable) sets = g_hash_table_new(table->hash, table->equal);
    ThaLikeness likeness = {g_array_new(FALSE, FALSE, sizeof(guint)), g_new(guint, table->items->len)};

    for (guint row = 0; row < table->items->len; row++) {
        likeness.set_of_row[row] =
            tha_index_table_intern(sets, tha_table_item(table, row), likeness.first_rows->len);
        if (likeness.set_of_row[row] == likeness.first_rows->len)
            g_array_append_val(likeness.first_rows, row);
    }
    return g_memdup2(&likeness, sizeof likeness);
}

const ThaLikeness *tha_table_get_likeness(const ThaTable *table)
{
    ThaLikeness **likeness = &((ThaTable *)table)->likeness;

    if (table->hash && g_once_init_enter(likeness))
        g_once_init_leave(likeness, find_likeness(table));
    return *likeness;
}

gboolean tha_table_has_feed(const ThaTable *table)
{
    return table->feed != NULL;
}

ThaTable *tha_table_take_piece(const ThaTable *table)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, table->item_size);

    table->feed(items, table->data);
    if (items->len == 0)
        return NULL;

    ThaTable *piece = tha_table_new_over(table->title, items, table->identify, table->data);
    for (guint i = 0; i < table->columns->len; i++)
        tha_table_add_columns(piece, tha_table_column(table, i), 1);
    tha_table_set_likeness(piece, table->hash, table->equal);
    return piece;
}
