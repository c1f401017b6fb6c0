/* The base of widgets that are as large as their viewport and scroll their own content. */
#pragma once

#include <gtk/gtk.h>

#define THA_TYPE_SCROLLABLE (tha_scrollable_get_type())
G_DECLARE_DERIVABLE_TYPE(ThaScrollable, tha_scrollable, THA, SCROLLABLE, GtkWidget)

struct _ThaScrollableClass {
    GtkWidgetClass parent;
    /* An offset changed, other than by tha_scrollable_configure. */
    void (*scrolled)(ThaScrollable *self, GtkOrientation orientation, double offset);
};

double tha_scrollable_offset(gpointer self, GtkOrientation orientation);
/* In pixels. The offset is clamped. */
void tha_scrollable_configure(gpointer self, GtkOrientation orientation, double offset, double page, double total);
/* In place of gtk_widget_queue_allocate, and never while being allocated. */
void tha_scrollable_relayout(gpointer self);
