#include "window/sheet.h"

static void apply_clicked(GtkWidget *sheet)
{
    ThaApplyFunc apply = g_object_get_data(G_OBJECT(sheet), "apply");
    if (apply(sheet))
        gtk_window_destroy(GTK_WINDOW(sheet));
}

static void add_buttons(GtkWidget *sheet, AdwHeaderBar *header, ThaApplyFunc apply)
{
    GtkWidget *cancel = gtk_button_new_with_label("Cancel");
    gtk_actionable_set_action_name(GTK_ACTIONABLE(cancel), "window.close");
    GtkWidget *button = gtk_button_new_with_label("Apply");
    gtk_widget_add_css_class(button, "suggested-action");
    g_object_set_data(G_OBJECT(sheet), "apply", apply);
    tha_connect(button, "clicked", apply_clicked, sheet);
    adw_header_bar_pack_start(header, cancel);
    adw_header_bar_pack_end(header, button);
    g_object_set(header, "show-start-title-buttons", FALSE, "show-end-title-buttons", FALSE, NULL);
    gtk_window_set_default_widget(GTK_WINDOW(sheet), button);
}

GtkWidget *tha_sheet_new(gpointer parent, const char *title, const char *subtitle, GtkWidget *content,
                         ThaApplyFunc apply)
{
    GtkWidget *header =
        g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", adw_window_title_new(title, subtitle), NULL);
    gtk_widget_add_css_class(content, "sheet-content");
    GtkWidget *sheet = g_object_new(ADW_TYPE_WINDOW, "title", title, "transient-for", gtk_widget_get_root(parent),
                                    "modal", TRUE, "destroy-with-parent", TRUE, "resizable", FALSE, "content",
                                    tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, header, content, NULL), NULL);
    if (apply)
        add_buttons(sheet, ADW_HEADER_BAR(header), apply);
    GtkShortcutController *keys = tha_widget_add_controller(sheet, gtk_shortcut_controller_new());
    gtk_shortcut_controller_add_shortcut(
        keys, gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0), gtk_named_action_new("window.close")));
    return sheet;
}

void tha_sheet_set_ready(GtkWidget *sheet, gboolean ready)
{
    gtk_widget_set_sensitive(gtk_window_get_default_widget(GTK_WINDOW(sheet)), ready);
}

void tha_sheets_close(GtkWindow *window)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (const GList *item = windows; item; item = item->next)
        if (ADW_IS_WINDOW(item->data) && gtk_window_get_transient_for(item->data) == window)
            gtk_window_destroy(item->data);
}
