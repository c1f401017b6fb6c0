#include "canvas/chart-pane.h"

#include "canvas/gestures.h"
#include "chart/picture.h"
#include "core/file-chooser.h"
#include "core/job.h"

struct _ThaChartPane {
    ThaPane parent;
    const ThaChartStyle *style;
    ThaCanvas *canvas;
    ThaJob saving;
};

static guint shown_signal;

G_DEFINE_FINAL_TYPE(ThaChartPane, tha_chart_pane, THA_TYPE_PANE)

static void search(ThaChartPane *self)
{
    if (!tha_chart_pane_chart(self) || !self->style->searches)
        return;
    tha_chart_search(tha_chart_pane_chart(self), gtk_editable_get_text(GTK_EDITABLE(tha_pane_search_entry(self))));
    tha_canvas_update(self->canvas);
}

static void show(ThaPane *pane, const ThaWork *work, gpointer chart)
{
    ThaChartPane *self = THA_CHART_PANE(pane);
    tha_canvas_set_chart(self->canvas, chart, self->style->of_other_run ? work->other : work->trace);
    search(self);
    g_signal_emit(self, shown_signal, 0);
    tha_canvas_update(self->canvas);
}

static gpointer write_picture(gpointer picture, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
    return tha_picture_write(picture, error) ? picture : NULL;
}

static void picture_written(gpointer session, gpointer picture, gpointer result, const GError *error)
{
    if (result)
        tha_session_say(session, THA_MESSAGE_NEWS, "Saved the picture as %s.", tha_picture_get_path(picture));
    else
        tha_session_say(session, THA_MESSAGE_ERROR, "%s", error->message);
}

/* Waits for the detail that a timeline is still reading. */
static gboolean save_when_whole(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock, gpointer path)
{
    static const ThaJobKind kind = {write_picture, picture_written, (GDestroyNotify)tha_picture_free, NULL};
    ThaChartPane *self = THA_CHART_PANE(widget);
    if (tha_chart_is_loading(tha_chart_pane_chart(self)))
        return G_SOURCE_CONTINUE;
    g_autoptr(GError) error = NULL;
    ThaPicture *picture = tha_picture_take(tha_chart_pane_chart(self), path, tha_current_theme(), &error);
    if (picture)
        tha_job_start(&self->saving, &kind, picture, tha_pane_session(self));
    else
        picture_written(tha_pane_session(self), NULL, NULL, error);
    return G_SOURCE_REMOVE;
}

static void save_as(gpointer pane, const char *path)
{
    gtk_widget_add_tick_callback(pane, save_when_whole, g_strdup(path), g_free);
}

static void act(GtkWidget *widget, const char *action, G_GNUC_UNUSED GVariant *parameter)
{
    ThaChartPane *self = THA_CHART_PANE(widget);
    if (!tha_chart_pane_chart(self))
        return;
    if (g_str_equal(action, "chart.save"))
        tha_choose_new_file(self, "Save as PNG, SVG or PDF", tha_pane_title(self), ".png", save_as);
    else if (g_str_equal(action, "chart.zoom-reset"))
        tha_canvas_zoom(self->canvas, 0);
    else
        tha_canvas_zoom(self->canvas, g_str_equal(action, "chart.zoom-in") ? THA_ZOOM_STEP : 1 / THA_ZOOM_STEP);
}

static const struct {
    const char *icon, *name, *action;
} zoom_tools[] = {
    {"zoom-out-symbolic", "Zoom out", "chart.zoom-out"},
    {"zoom-in-symbolic", "Zoom in", "chart.zoom-in"},
    {"zoom-fit-best-symbolic", "Reset the zoom", "chart.zoom-reset"},
};

static void dispose(GObject *object)
{
    tha_job_cancel(&THA_CHART_PANE(object)->saving);
    G_OBJECT_CLASS(tha_chart_pane_parent_class)->dispose(object);
}

static void tha_chart_pane_class_init(ThaChartPaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = (GDestroyNotify)tha_chart_free;
    for (guint i = 0; i < G_N_ELEMENTS(zoom_tools); i++)
        gtk_widget_class_install_action(widget_class, zoom_tools[i].action, NULL, act);
    gtk_widget_class_install_action(widget_class, "chart.save", NULL, act);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "chart.save", NULL);
    shown_signal =
        g_signal_new("shown", THA_TYPE_CHART_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tha_chart_pane_init(ThaChartPane *self)
{
    self->canvas = tha_canvas_new();
    tha_pane_set_content(self, tha_scrolled_new(GTK_WIDGET(self->canvas), GTK_POLICY_AUTOMATIC));
}

GtkWidget *tha_chart_pane_new(ThaSession *session, ThaScope scope, const ThaChartStyle *style)
{
    ThaChartPane *self = g_object_new(THA_TYPE_CHART_PANE, NULL);
    self->style = style;
    tha_pane_setup(self, session, scope, style->title, style->compute, NULL);
    tha_gestures_attach(self->canvas, THA_PANE(self), style->help);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_LABEL, style->title,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, style->help, -1);
    if (style->searches)
        tha_connect(tha_pane_add_search(self, "Highlight functions"), "search-changed", search, self);
    for (guint i = 0; i < G_N_ELEMENTS(zoom_tools) && !style->never_zooms; i++)
        tha_pane_add_tool(self, tha_icon_button_new(zoom_tools[i].icon, zoom_tools[i].name, zoom_tools[i].action));
    tha_pane_add_tool(self, tha_icon_button_new("document-save-symbolic", "Save as a picture", "chart.save"));
    return GTK_WIDGET(self);
}

ThaCanvas *tha_chart_pane_canvas(gpointer pane)
{
    return THA_CHART_PANE(pane)->canvas;
}

ThaChart *tha_chart_pane_chart(gpointer pane)
{
    return tha_canvas_chart(THA_CHART_PANE(pane)->canvas);
}
