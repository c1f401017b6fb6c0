#include "pages/pages.h"
#include "table/table-pane.h"

/* A deadlock's sentence is too long for a cell, so it goes above the table. */
static gpointer compute(const ThaWork *work, GError **error)
{
    ThaTable *table = tha_report_build(tha_report_find("stacks"), work->trace, &work->request, error);
    if (!table)
        return NULL;
    int column = tha_table_find_column(table, "deadlock", NULL);
    for (guint row = 0; row < tha_table_row_count(table); row++) {
        ThaValue sentence = tha_table_get(table, row, column);
        if (sentence.known && g_str_has_prefix(sentence.text, "deadlock"))
            tha_table_add_note(table, "%s", sentence.text);
    }
    tha_table_edit_column(table, column)->flags |= THA_COLUMN_HIDDEN;
    return table;
}

static gboolean separates_threads(const ThaTable *table, guint above, guint below)
{
    return tha_table_row(table, above).thread != tha_table_row(table, below).thread;
}

GtkWidget *tha_stacks_page_new(ThaSession *session, ThaScope scope)
{
    static const ThaTableStyle style = {.separates = separates_threads, .notes_first = TRUE};
    GtkWidget *page = tha_table_pane_new(session, scope, "Stacks", compute, NULL);
    tha_table_pane_set_style(page, &style);
    tha_pane_ignore_range(page);
    return page;
}
