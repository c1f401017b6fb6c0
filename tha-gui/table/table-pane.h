/* The one table view: any ThaTable, with sorting, searching, a choice of columns, copying, and links from its rows.
 * Its ThaComputeFunc gives a ThaTable. */
#pragma once

#include "core/pane.h"
#include "table/listing.h"

#define THA_TYPE_TABLE_PANE (tha_table_pane_get_type())
G_DECLARE_FINAL_TYPE(ThaTablePane, tha_table_pane, THA, TABLE_PANE, ThaPane)

GtkWidget *tha_table_pane_new(ThaSession *session, ThaScope scope, const char *title, ThaComputeFunc compute,
                              gconstpointer recipe);
/* The table of the report with this name. */
GtkWidget *tha_report_pane_new(ThaSession *session, ThaScope scope, const char *title, const char *report);

/* `style` is static. */
void tha_table_pane_set_style(GtkWidget *pane, const ThaTableStyle *style);
/* Puts the cursor on the first row about this thread and function, when there is a table. */
void tha_table_pane_point_at(GtkWidget *pane, ThaScope scope);
/* Until the user asks for it. */
void tha_table_pane_hide_column(GtkWidget *pane, const char *key);
