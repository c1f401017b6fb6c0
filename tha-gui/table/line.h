/* One line of a table on screen: the column titles, or the cells of a row with their bars. */
#pragma once

#include "table/listing.h"

#define THA_TYPE_TABLE_LINE (tha_table_line_get_type())
G_DECLARE_FINAL_TYPE(ThaTableLine, tha_table_line, THA, TABLE_LINE, GtkWidget)

/* The listing outlives the widget. A click on a title activates "table.sort" with the column's index. */
GtkWidget *tha_table_header_new(const ThaListing *listing);
void tha_table_header_update(GtkWidget *header);

GtkWidget *tha_table_line_new(const ThaListing *listing);
void tha_table_line_show(GtkWidget *line, guint position);
