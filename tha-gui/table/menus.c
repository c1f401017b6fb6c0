#include "table/menus.h"

#include "core/widgets.h"

#define TALLEST_MENU 420

typedef struct {
    const ThaListing *listing;
    ThaColumnToggledFunc toggled;
    gpointer data;
} ColumnMenu;

static void check_toggled(GtkCheckButton *check, ColumnMenu *menu)
{
    menu->toggled(menu->data, g_object_get_data(G_OBJECT(check), "key"), gtk_check_button_get_active(check));
}

static gboolean is_listed(const ThaListing *listing, guint index)
{
    for (guint i = 0; i < listing->columns->len; i++)
        if (tha_listing_column(listing, i)->index == index)
            return TRUE;
    return FALSE;
}

static void fill_columns(GtkMenuButton *button, gpointer data)
{
    ColumnMenu *menu = data;
    const ThaTable *table = menu->listing->table;
    GtkWidget *checks = tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, NULL);
    for (guint i = 0; table && i < tha_table_column_count(table); i++) {
        const ThaColumn *column = tha_table_column(table, i);
        GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", column->title, "tooltip-text", column->help,
                                        "active", is_listed(menu->listing, i), NULL);
        g_object_set_data(G_OBJECT(check), "key", (char *)g_intern_string(column->key));
        g_signal_connect(check, "toggled", G_CALLBACK(check_toggled), menu);
        gtk_box_append(GTK_BOX(checks), check);
    }
    GtkWidget *scrolled = tha_scrolled_new(checks, GTK_POLICY_NEVER);
    g_object_set(scrolled, "propagate-natural-height", TRUE, "max-content-height", TALLEST_MENU, NULL);
    gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", scrolled, "accessible-role",
                                                     GTK_ACCESSIBLE_ROLE_MENU, NULL));
}

GtkWidget *tha_columns_button_new(const ThaListing *listing, ThaColumnToggledFunc toggled, gpointer data)
{
    ColumnMenu *menu = g_new(ColumnMenu, 1);
    *menu = (ColumnMenu){listing, toggled, data};
    GtkWidget *button = tha_menu_button_new("tha-columns-symbolic", "Columns");
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill_columns, menu, g_free);
    return button;
}

static GMenu *export_items(void)
{
    GMenu *menu = g_menu_new();
    g_menu_append(menu, "_Copy Table", "table.copy");
    g_menu_append(menu, "Copy Table as C_SV", "table.copy-csv");
    g_menu_append(menu, "_Export CSV…", "table.export");
    return menu;
}

static void fill_export(GtkMenuButton *button, G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GMenu) menu = export_items();
    if (!gtk_menu_button_get_menu_model(button))
        gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

GtkWidget *tha_export_button_new(void)
{
    GtkWidget *button = tha_menu_button_new("document-save-symbolic", "Copy or export");
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill_export, NULL, NULL);
    return button;
}

GMenuModel *tha_row_menu_new(ThaScope row)
{
    GMenu *menu = g_menu_new();
    if (row.function)
        g_menu_append(menu, "Function _Detail", "table.detail");
    if (row.thread)
        g_menu_append(menu, "Show on _Timeline", "table.timeline");
    g_autoptr(GMenu) exports = export_items();
    g_menu_prepend(exports, "Copy _Row", "table.copy-row");
    g_menu_append_section(menu, NULL, G_MENU_MODEL(exports));
    return G_MENU_MODEL(menu);
}
