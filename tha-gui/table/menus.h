/* The menus of a table pane. Their items activate its "table." actions. */
#pragma once

#include "core/scope.h"
#include "table/listing.h"

typedef void (*ThaColumnToggledFunc)(gpointer data, const char *key, gboolean shown);

/* Opens a check box for each column of the listing, which outlives it. */
GtkWidget *tha_columns_button_new(const ThaListing *listing, ThaColumnToggledFunc toggled, gpointer data);
GtkWidget *tha_export_button_new(void);
GMenuModel *tha_row_menu_new(ThaScope row);
