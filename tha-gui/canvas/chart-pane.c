#include "canvas/chart-pane.h"

#include "canvas/gestures.h"
#include "chart/picture.h"
#include "core/file-chooser.h"

struct _ThaChartPane {
    ThaPane parent;
    const ThaChartKind *kind;
    ThaCanvas *canvas;
};

static guint shown_signal;

G_DEFINE_FINAL_TYPE(ThaChartPane, tha_chart_pane, THA_TYPE_PANE)

static void search(ThaChartPane *self)
{
    if (!tha_chart_pane_chart(self) || !self->kind->searches)
        return;
    tha_chart_search(tha_chart_pane_chart(self), gtk_editable_get_text(GTK_EDITABLE(tha_pane_search_entry(self))));
    tha_canvas_update(self->canvas);
}

static void show(ThaPane *pane, const ThaWork *work, gpointer chart)
{
    ThaChartPane *self = THA_CHART_PANE(pane);
    tha_canvas_set_chart(self->canvas, chart, self->kind->of_other_run ? work->other : work->trace);
    search(self);
    g_signal_emit(self, shown_signal, 0);
    tha_canvas_update(self->canvas);
}

static void save_as(gpointer pane, const char *path)
{
    ThaChartPane *self = pane;
    GtkWidget *canvas = GTK_WIDGET(self->canvas);
    g_autoptr(GError) error = NULL;
    if (tha_picture_save(tha_chart_pane_chart(self), path, gtk_widget_get_width(canvas),
                         gtk_widget_get_height(canvas), tha_current_theme(), &error))
        tha_session_say(tha_pane_session(self), THA_MESSAGE_NEWS, "Saved the picture as %s.", path);
    else
        tha_session_say(tha_pane_session(self), THA_MESSAGE_ERROR, "%s", error->message);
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
} tools[] = {
    {"zoom-out-symbolic", "Zoom out", "chart.zoom-out"},
    {"zoom-in-symbolic", "Zoom in", "chart.zoom-in"},
    {"zoom-fit-best-symbolic", "Reset the zoom", "chart.zoom-reset"},
    {"document-save-symbolic", "Save as a picture", "chart.save"},
};

static void tha_chart_pane_class_init(ThaChartPaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = (GDestroyNotify)tha_chart_free;
    for (guint i = 0; i < G_N_ELEMENTS(tools); i++)
        gtk_widget_class_install_action(widget_class, tools[i].action, NULL, act);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "chart.save", NULL);
    shown_signal =
        g_signal_new("shown", THA_TYPE_CHART_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tha_chart_pane_init(ThaChartPane *self)
{
    self->canvas = tha_canvas_new();
    tha_pane_set_content(self, tha_scrolled_new(GTK_WIDGET(self->canvas), GTK_POLICY_AUTOMATIC));
}

GtkWidget *tha_chart_pane_new(ThaSession *session, ThaScope scope, const ThaChartKind *kind)
{
    ThaChartPane *self = g_object_new(THA_TYPE_CHART_PANE, NULL);
    self->kind = kind;
    tha_pane_setup(self, session, scope, kind->title, kind->compute, NULL);
    tha_gestures_attach(self->canvas, THA_PANE(self), kind->help);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_LABEL, kind->title,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, kind->help, -1);
    if (kind->searches)
        tha_connect(tha_pane_add_search(self, "Highlight functions"), "search-changed", search, self);
    for (guint i = 0; i < G_N_ELEMENTS(tools); i++)
        tha_pane_add_tool(self, tha_icon_button_new(tools[i].icon, tools[i].name, tools[i].action));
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
