/* The report lists an entry's callers and callees after it. Here, as in gprof, the callers come first. */
#include "pages/pages.h"
#include "table/table-pane.h"

static gboolean is_caller(const ThaTable *table, guint row)
{
    return g_str_equal(tha_table_get(table, row, tha_table_find_column(table, "role", NULL)).text, "caller");
}

static gboolean is_entry(const ThaTable *table, guint row)
{
    return tha_table_row(table, row).depth == 0;
}

static void lift_callers(const ThaTable *table, GArray *rows)
{
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(guint)); /* an entry and its callees */
    guint placed = 0;
    for (guint i = 0; i < rows->len; i++) {
        guint row = g_array_index(rows, guint, i);
        if (is_caller(table, row))
            g_array_index(rows, guint, placed++) = row;
        else
            g_array_append_val(held, row);
        if (i + 1 == rows->len || is_entry(table, g_array_index(rows, guint, i + 1))) {
            memcpy(&g_array_index(rows, guint, placed), held->data, held->len * sizeof(guint));
            placed += held->len;
            g_array_set_size(held, 0);
        }
    }
}

static gboolean separates_entries(const ThaTable *table, guint above, guint below)
{
    return !is_caller(table, above) && (is_caller(table, below) || is_entry(table, below));
}

GtkWidget *tha_gprof_page_new(ThaSession *session, ThaScope glyph)
{
    static const ThaTableStyle style = {.reorder = lift_callers, .separates = separates_entries};
    GtkWidget *page = tha_report_pane_new(session, glyph, "Gprof Table", "gprof");
    tha_table_pane_set_style(page, &style);
    return page;
}
