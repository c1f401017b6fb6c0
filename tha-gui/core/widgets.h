/* Small widgets that many views use, each with its accessible name. Text is plain, never markup. */
#pragma once

#include <adwaita.h>

#include "trace/query.h"

/* Calls `function(owner)` on the signal, for as long as the GObject `owner` lives. */
#define tha_connect(instance, signal, function, owner)                                                             \
    g_signal_connect_object(instance, signal, G_CALLBACK(function), owner, G_CONNECT_SWAPPED)

/* An action that calls `activate(owner, parameter)`. It replaces any of the same name. */
void tha_add_action(GActionMap *map, const char *name, const GVariantType *parameter, GCallback activate,
                    gpointer owner);

/* The first widget, from `root` down through those that are shown, that passes the test; or NULL. */
GtkWidget *tha_widget_find(GtkWidget *root, gboolean (*test)(GtkWidget *widget));
/* Focuses the first table or chart in it, else whatever comes first. */
void tha_widget_focus_content(GtkWidget *widget);
void tha_widget_set_name(gpointer widget, const char *name);
/* Help for the footer and for screen readers, without a tooltip that would cover the neighbours. */
void tha_widget_set_help(gpointer widget, const char *help);
void tha_widget_set_style(GtkWidget *widget, const char *style, gboolean on);
/* Adds the controller and returns it. */
gpointer tha_widget_add_controller(gpointer widget, gpointer controller);
/* Call once for each click of the gesture. It goes by the events' own times: GTK 4.8's count of presses misses a
 * double click that comes soon after a click elsewhere. */
gboolean tha_is_double_click(GtkGestureSingle *gesture, double x, double y);
void tha_widget_unparent_children(GtkWidget *widget);
/* A child's place, in size_allocate. It gets at least its minimum size. */
void tha_widget_place(GtkWidget *child, double x, double y, int width, int height);

/* `style` is a CSS class, or NULL. A box's children end with NULL. */
GtkWidget *tha_box_new(GtkOrientation orientation, int spacing, const char *style, ...) G_GNUC_NULL_TERMINATED;
void tha_box_clear(GtkWidget *box);
/* Start-aligned, on one line that is cut when there is no room. */
GtkWidget *tha_label_new(const char *text, const char *style);
/* Where a name that is too long is cut, so that the function itself stays. */
PangoEllipsizeMode tha_name_ellipsis(ThaNameStyle names);
GtkWidget *tha_paragraph_new(const char *text, const char *style);
/* By pointer only: GTK 4.8 reads freed memory when a label takes the focus from a widget that was removed. */
void tha_label_set_selectable(GtkWidget *label);
/* A centred label that stands in for missing content. */
GtkWidget *tha_placeholder_new(void);
GtkWidget *tha_scrolled_new(GtkWidget *child, GtkPolicyType horizontal);
GtkWidget *tha_paned_new(GtkOrientation orientation, GtkWidget *first, GtkWidget *second);
/* With a divider that first gives `share` of the room to `first`. */
GtkWidget *tha_split_new(GtkOrientation orientation, GtkWidget *first, GtkWidget *second, double share);

/* Flat, with `name` as the tooltip. `action` may be NULL. */
GtkWidget *tha_icon_button_new(const char *icon, const char *name, const char *action);
GtkWidget *tha_menu_button_new(const char *icon, const char *name);
/* Gives any menu button the same look. */
void tha_menu_button_finish(GtkWidget *button, const char *help);
GtkWidget *tha_toggle_new(const char *label, const char *help);
GtkWidget *tha_search_entry_new(const char *name);
/* `choices` ends with NULL. */
GtkWidget *tha_drop_down_new(const char *name, const char *const *choices);

/* Shows a filter that is in force; a click clears it. Hidden while its text is NULL. */
GtkWidget *tha_chip_new(const char *help);
void tha_chip_set_text(GtkWidget *chip, const char *text);
