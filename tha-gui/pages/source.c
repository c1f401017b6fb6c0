#include "pages/source.h"

#include <glib/gstdio.h>
#include <gtksourceview/gtksource.h>

#include "canvas/canvas.h"
#include "report/table/text.h"

#define LARGEST_SOURCE (32 << 20)
#define CURSOR_HEIGHT 0.15 /* from the top of the view */

#define THA_TYPE_SOURCE_PANE (tha_source_pane_get_type())
G_DECLARE_FINAL_TYPE(ThaSourcePane, tha_source_pane, THA, SOURCE_PANE, ThaPane)

struct _ThaSourcePane {
    ThaPane parent;
    GtkSourceBuffer *buffer;
    GtkWidget *view, *place;
};

typedef struct {
    char *file;
    int line;
    char *text;
} Source;

G_DEFINE_FINAL_TYPE(ThaSourcePane, tha_source_pane, THA_TYPE_PANE)

static void source_free(gpointer data)
{
    Source *source = data;
    g_free(source->file);
    g_free(source->text);
    g_free(source);
}

static gpointer compute(const ThaWork *work, GError **error)
{
    ThaSource place;
    if (!tha_function_get_source(work->scope.function, &place)) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s has no debug information. Compile it with -g.",
                    work->scope.function->name);
        return NULL;
    }
    /* The path comes from the trace, and could name a device or a pipe. */
    GStatBuf status;
    if (g_stat(place.file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                    "%s is not a source file on this machine. If it has moved, start with --source-map OLD=NEW.",
                    place.file);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(place.file, &bytes, &size, error))
        return NULL;
    Source source = {tha_text_safe(place.file), place.line, g_utf8_make_valid(bytes, (gssize)size)};
    return g_memdup2(&source, sizeof source);
}

/* The view measures its lines in an idle handler that comes first. Any sooner, it would stop short of the cursor.
 */
static gboolean scroll_to_cursor(gpointer view)
{
    GtkTextMark *cursor = gtk_text_buffer_get_insert(gtk_text_view_get_buffer(view));
    gtk_text_view_scroll_to_mark(view, cursor, 0, TRUE, 0, CURSOR_HEIGHT);
    return G_SOURCE_REMOVE;
}

static void show(ThaPane *pane, G_GNUC_UNUSED const ThaWork *work, gpointer result)
{
    ThaSourcePane *self = THA_SOURCE_PANE(pane);
    Source *source = result;
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self->buffer);
    g_autofree char *place = g_strdup_printf("%s:%d", source->file, source->line);
    if (!g_str_equal(place, gtk_label_get_text(GTK_LABEL(self->place)))) {
        gtk_label_set_text(GTK_LABEL(self->place), place);
        gtk_source_buffer_set_language(
            self->buffer, gtk_source_language_manager_guess_language(gtk_source_language_manager_get_default(),
                                                                     source->file, NULL));
        gtk_text_buffer_set_text(buffer, source->text, -1);
        GtkTextIter start;
        gtk_text_buffer_get_iter_at_line(buffer, &start, MAX(source->line - 1, 0));
        gtk_text_buffer_place_cursor(buffer, &start);
        g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, scroll_to_cursor, g_object_ref(self->view), g_object_unref);
    }
    source_free(source);
}

static void follow_theme(ThaSourcePane *self)
{
    const char *name = tha_current_theme() == THA_THEME_DARK ? "Adwaita-dark" : "Adwaita";
    gtk_source_buffer_set_style_scheme(self->buffer, gtk_source_style_scheme_manager_get_scheme(
                                                         gtk_source_style_scheme_manager_get_default(), name));
}

static void tha_source_pane_class_init(ThaSourcePaneClass *class)
{
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = source_free;
    gtk_source_init();
}

static void tha_source_pane_init(ThaSourcePane *self)
{
    self->view = g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE, "show-line-numbers", TRUE,
                              "highlight-current-line", TRUE, "left-margin", 6, NULL);
    tha_widget_set_name(self->view, "Source code");
    self->buffer = GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view)));
    gtk_text_buffer_set_enable_undo(GTK_TEXT_BUFFER(self->buffer), FALSE);
    tha_connect(adw_style_manager_get_default(), "notify::dark", follow_theme, self);
    follow_theme(self);
    self->place = tha_label_new(NULL, "dim-label");
    gtk_label_set_ellipsize(GTK_LABEL(self->place), PANGO_ELLIPSIZE_START);
    tha_label_set_selectable(self->place);
    tha_pane_add_control(self, self->place);
    tha_pane_set_content(self, tha_scrolled_new(self->view, GTK_POLICY_AUTOMATIC));
}

GtkWidget *tha_source_pane_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *pane = g_object_new(THA_TYPE_SOURCE_PANE, NULL);
    tha_pane_setup(pane, session, scope, "Source", compute, NULL);
    tha_pane_ignore_range(pane);
    return pane;
}
