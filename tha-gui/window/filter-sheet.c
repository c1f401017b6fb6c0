#include "window/sheet.h"

typedef struct {
    gpointer parent;
    ThaLevel level;
    ThaFilterFunc typed;
    GtkWidget *entry, *problem;
} Filter;

static gboolean apply(GtkWidget *sheet)
{
    const Filter *self = g_object_get_data(G_OBJECT(sheet), "filter");
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    g_autoptr(GError) error = NULL;
    double percent = 0;
    if (*text && !tha_parse_percent(text, &percent, &error)) {
        gtk_label_set_text(GTK_LABEL(self->problem), error->message);
        gtk_widget_set_visible(self->problem, TRUE);
        gtk_widget_grab_focus(self->entry);
        return FALSE;
    }
    self->typed(self->parent, self->level, percent);
    return TRUE;
}

void tha_ask_filter(gpointer parent, ThaLevel level, double percent, ThaFilterFunc typed)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    Filter *self = g_new(Filter, 1);
    *self = (Filter){parent, level, typed, NULL, tha_paragraph_new(NULL, "error")};
    g_object_set(self->problem, "visible", FALSE, "max-width-chars", 40, NULL);
    self->entry = g_object_new(GTK_TYPE_ENTRY, "text",
                               percent > 0 ? g_ascii_formatd(number, sizeof number, "%g", percent) : "",
                               "placeholder-text", "0", "max-width-chars", 6, "xalign", 1.0, "activates-default",
                               TRUE, "input-purpose", GTK_INPUT_PURPOSE_NUMBER, NULL);
    tha_widget_set_name(self->entry, "Percentage of CPU time");

    gboolean threads = level == THA_LEVEL_THREAD;
    GtkWidget *sentence =
        tha_box_new(GTK_ORIENTATION_HORIZONTAL, 8, NULL,
                    gtk_label_new(threads ? "Keep threads with at least" : "Keep functions with at least"),
                    self->entry, gtk_label_new("% of the program's CPU time"), NULL);
    GtkWidget *sheet =
        tha_sheet_new(parent, threads ? "Filter Threads by CPU" : "Filter Functions by CPU", NULL,
                      tha_box_new(GTK_ORIENTATION_VERTICAL, 10, NULL, sentence, self->problem, NULL), apply);
    g_object_set_data_full(G_OBJECT(sheet), "filter", self, g_free);
    gtk_widget_grab_focus(self->entry);
    gtk_window_present(GTK_WINDOW(sheet));
}
