#include "report/table/view.h"

#include <string.h>

#include "report/table/text.h"

/* A row among its siblings. Keys are read once, as a cell may be computed. */
typedef struct {
    ThaValue key;
    guint row;
    guint parent; /* its row + 1, or 0 */
} Entry;

typedef struct {
    ThaUnit unit;
    gboolean descending;
} Order;

static int compare_entries(gconstpointer first, gconstpointer second, gpointer data)
{
    const Entry *a = first;
    const Entry *b = second;
    const Order *order = data;

    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return tha_value_compare(a->key, b->key, order->unit, order->descending);
}

static void sort_entries(GArray *entries, const ThaTable *table, const ThaViewSpec *spec)
{
    Order order = {tha_table_column(table, spec->sort_column)->unit, spec->descending};
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);

    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);

        entry->key = tha_table_get(table, entry->row, spec->sort_column);
        if (order.unit == THA_UNIT_TEXT && entry->key.known)
            entry->key.text = g_string_chunk_insert_const(texts, entry->key.text);
    }
    g_array_sort_with_data(entries, compare_entries, &order);
}

/* For each row its parent's row + 1, or 0. */
static guint *find_parents(const ThaTable *table)
{
    guint count = tha_table_row_count(table);
    guint *parents = g_new0(guint, count);

    for (guint row = 1; row < count && tha_table_is_tree(table); row++) {
        guint32 depth = tha_table_row(table, row).depth;
        guint parent = row;

        while (parent > 0 && tha_table_row(table, parent - 1).depth >= depth)
            parent = parents[parent - 1];
        parents[row] = parent;
    }
    return parents;
}

static gboolean text_matches(const char *text, const char *search, const char *folded_search)
{
    if (g_str_is_ascii(search))
        return strcasestr(text, search) != NULL;

    g_autofree char *safe = tha_text_safe(text);
    g_autofree char *folded = g_utf8_casefold(safe, -1);
    return strstr(folded, folded_search) != NULL;
}

/* A flag for each row: it or a descendant matches in a column that is not hidden. */
static guint8 *find_matches(const ThaTable *table, const guint *parents, const char *search)
{
    guint count = tha_table_row_count(table);
    guint8 *matches = g_new0(guint8, count);
    g_autofree char *folded = g_utf8_casefold(search, -1);

    for (guint column = 0; column < tha_table_column_count(table); column++) {
        const ThaColumn *about = tha_table_column(table, column);
        if (about->unit != THA_UNIT_TEXT || (about->flags & THA_COLUMN_HIDDEN))
            continue;
        for (guint row = 0; row < count; row++) {
            ThaValue value = matches[row] ? THA_BLANK : tha_table_get(table, row, column);
            matches[row] |= value.known && text_matches(value.text, search, folded);
        }
    }
    for (guint row = count; row-- > 0;)
        if (matches[row] && parents[row])
            matches[parents[row] - 1] = TRUE;
    return matches;
}

/* The rows that the search and the collapsed rows leave, in the table's order. */
static GArray *list_entries(const ThaTable *table, const ThaViewSpec *spec)
{
    guint count = tha_table_row_count(table);
    g_autofree guint *parents = find_parents(table);
    g_autofree guint8 *matches = spec->search && *spec->search ? find_matches(table, parents, spec->search) : NULL;
    g_autofree guint8 *open = g_new0(guint8, count);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));

    for (guint row = 0; row < count; row++) {
        if ((matches && !matches[row]) || (parents[row] && !open[parents[row] - 1]))
            continue;

        Entry entry = {.row = row, .parent = parents[row]};
        g_array_append_val(entries, entry);
        open[row] = !spec->collapsed || !spec->collapsed[row];
    }
    return entries;
}

/* Entries that are grouped by parent, put back in preorder. */
static void append_preorder(GArray *rows, const GArray *entries, guint row_count)
{
    const Entry *all = (const Entry *)entries->data;
    g_autofree guint *first_child = g_new0(guint, row_count + 1); /* by parent; 0 if none, as entry 0 is a root */
    g_autoptr(GArray) pending = g_array_new(FALSE, TRUE, sizeof(guint));

    for (guint i = entries->len; i-- > 0;)
        first_child[all[i].parent] = i;
    g_array_set_size(pending, entries->len > 0);
    while (pending->len > 0) {
        guint at = g_array_index(pending, guint, pending->len - 1);
        guint next = at + 1;

        g_array_set_size(pending, pending->len - 1);
        g_array_append_val(rows, all[at].row);
        if (next < entries->len && all[next].parent == all[at].parent)
            g_array_append_val(pending, next);
        if (first_child[all[at].row + 1])
            g_array_append_val(pending, first_child[all[at].row + 1]);
    }
}

GArray *tha_view_rows(const ThaTable *table, const ThaViewSpec *spec)
{
    guint count = tha_table_row_count(table);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(guint), count);
    gboolean sorted = spec->sort_column != THA_VIEW_UNSORTED;

    if (!sorted && !spec->search && !spec->collapsed) {
        g_array_set_size(rows, count);
        for (guint row = 0; row < count; row++)
            g_array_index(rows, guint, row) = row;
        return rows;
    }

    g_autoptr(GArray) entries = list_entries(table, spec);
    if (sorted)
        sort_entries(entries, table, spec);
    if (sorted && tha_table_is_tree(table)) {
        append_preorder(rows, entries, count);
        return rows;
    }
    g_array_set_size(rows, entries->len);
    for (guint i = 0; i < entries->len; i++)
        g_array_index(rows, guint, i) = g_array_index(entries, Entry, i).row;
    return rows;
}

gboolean tha_view_row_has_children(const ThaTable *table, guint row)
{
    return tha_table_is_tree(table) && row + 1 < tha_table_row_count(table) &&
           tha_table_row(table, row + 1).depth > tha_table_row(table, row).depth;
}

gboolean tha_view_parse_sort(ThaViewSpec *spec, const ThaTable *table, const char *sort, GError **error)
{
    static const char *const directions[] = {"asc", "desc", NULL};
    char sign = *sort == '-' || *sort == '+' ? *sort : 0;
    g_auto(GStrv) parts = g_strsplit(sort + (sign != 0), ":", 2);

    spec->sort_column = tha_table_find_column(table, parts[0] ? parts[0] : "", error);
    if (spec->sort_column < 0)
        return FALSE;

    ThaUnit unit = tha_table_column(table, spec->sort_column)->unit;
    int direction = sign ? sign == '-' : unit != THA_UNIT_TEXT && unit != THA_UNIT_ID && unit != THA_UNIT_INSTANT;
    if (parts[0] && parts[1])
        direction = tha_parse_choice(parts[1], "direction", directions, error);
    spec->descending = direction;
    return direction >= 0;
}
