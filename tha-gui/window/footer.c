#include "window/footer.h"

#include "canvas/canvas.h"

struct _ThaFooter {
    GtkBox parent;
    GtkWidget *icon, *label, *loading, *progress;
    char *message; /* what comes back when a hint ends */
    gboolean is_error;
    char *hint;
};

G_DEFINE_FINAL_TYPE(ThaFooter, tha_footer, GTK_TYPE_BOX)

static void show_text(ThaFooter *self, const char *text, gboolean is_error)
{
    gtk_label_set_text(GTK_LABEL(self->label), text);
    gtk_widget_set_visible(self->icon, is_error);
    tha_widget_set_style(self->label, "error", is_error);
}

/* A message stays in sight until the pointer reaches something else. */
static void show_message(ThaFooter *self, ThaMessageKind kind, const char *text)
{
    if (kind == THA_MESSAGE_HINT && g_strcmp0(text, self->hint) == 0)
        return;
    char **kept = kind == THA_MESSAGE_HINT ? &self->hint : &self->message;
    g_free(*kept);
    *kept = g_strdup(text);
    if (kind != THA_MESSAGE_HINT)
        self->is_error = kind == THA_MESSAGE_ERROR;
    if (kind == THA_MESSAGE_HINT && *text)
        show_text(self, text, FALSE);
    else
        show_text(self, self->message, self->is_error);
}

static void pointer_moved(ThaFooter *self, double x, double y, GtkEventController *controller)
{
    GtkWidget *widget = gtk_widget_pick(gtk_event_controller_get_widget(controller), x, y, GTK_PICK_INSENSITIVE);
    if (THA_IS_CANVAS(widget))
        return;
    while (widget && !gtk_widget_get_tooltip_text(widget))
        widget = gtk_widget_get_parent(widget);
    g_autofree char *help = g_strdup(widget ? gtk_widget_get_tooltip_text(widget) : "");
    show_message(self, THA_MESSAGE_HINT, g_strdelimit(help, "\n", ' '));
}

static void show_progress(ThaFooter *self, ThaSession *session)
{
    double progress = tha_session_progress(session);
    gtk_widget_set_visible(self->loading, progress >= 0);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->progress), MAX(progress, 0));
}

static void finalize(GObject *object)
{
    g_free(THA_FOOTER(object)->message);
    g_free(THA_FOOTER(object)->hint);
    G_OBJECT_CLASS(tha_footer_parent_class)->finalize(object);
}

static void tha_footer_class_init(ThaFooterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "footer");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_STATUS);
}

static void tha_footer_init(ThaFooter *self)
{
    self->message = g_strdup("");
    self->icon = g_object_new(GTK_TYPE_IMAGE, "icon-name", "dialog-warning-symbolic", "visible", FALSE, NULL);
    gtk_widget_add_css_class(self->icon, "error");
    self->label = tha_label_new(NULL, NULL);
    gtk_widget_set_hexpand(self->label, TRUE);
    self->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
    tha_widget_set_name(self->progress, "Loading");
    self->loading = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 8, NULL, gtk_label_new("Loading…"), self->progress,
                                tha_icon_button_new("process-stop-symbolic", "Cancel loading", "win.cancel"), NULL);
    gtk_widget_set_visible(self->loading, FALSE);
    tha_widget_set_name(self, "Footer");
    gtk_box_set_spacing(GTK_BOX(self), 6);
    gtk_box_append(GTK_BOX(self), self->icon);
    gtk_box_append(GTK_BOX(self), self->label);
    gtk_box_append(GTK_BOX(self), self->loading);
}

GtkWidget *tha_footer_new(ThaSession *session, GtkWidget *window)
{
    ThaFooter *self = g_object_new(THA_TYPE_FOOTER, NULL);
    tha_connect(session, "message", show_message, self);
    tha_connect(session, "status", show_progress, self);
    tha_connect(tha_widget_add_controller(window, gtk_event_controller_motion_new()), "motion", pointer_moved,
                self);
    return GTK_WIDGET(self);
}
