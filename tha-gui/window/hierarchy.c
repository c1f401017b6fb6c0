#include "window/hierarchy.h"

#include "canvas/chart-pane.h"
#include "chart/glyphs.h"

#define PROBE_HEIGHT 100
#define FILTERS (THA_LEVEL_THREAD + 1)

typedef struct {
    double filters[FILTERS]; /* by ThaLevel */
    GtkWidget *chips[FILTERS];
    GtkWidget *hidden, *by_cpu;
} Hierarchy;

static Hierarchy *state_of(GtkWidget *pane)
{
    return g_object_get_data(G_OBJECT(pane), "hierarchy");
}

static gpointer compute(const ThaWork *work, GError **error)
{
    g_autoptr(ThaProfile) profile =
        tha_profile_new(work->trace, work->request.query, work->request.cancellable, error);
    return profile ? tha_glyphs_new(profile, work->request.query->names) : NULL;
}

static void glyphs_changed(GtkWidget *pane)
{
    ThaCanvas *canvas = tha_chart_pane_canvas(pane);
    ThaChart *chart = tha_canvas_chart(canvas);
    tha_session_select(tha_pane_session(pane), tha_canvas_scope_of(canvas, tha_chart_selected(chart)));

    guint count = tha_glyphs_count_hidden(chart);
    g_autofree char *text = count ? g_strdup_printf("%u hidden", count) : NULL;
    tha_chip_set_text(state_of(pane)->hidden, text);
}

static void apply_controls(GtkWidget *pane)
{
    const Hierarchy *self = state_of(pane);
    ThaChart *chart = tha_chart_pane_chart(pane);
    if (!chart)
        return;
    gboolean by_cpu = gtk_check_button_get_active(GTK_CHECK_BUTTON(self->by_cpu));
    tha_glyphs_set_order(chart, by_cpu ? THA_GLYPHS_BY_CPU : THA_GLYPHS_BY_NAME);
    tha_glyphs_set_filters(chart, self->filters[THA_LEVEL_THREAD], self->filters[THA_LEVEL_FUNCTION]);
    tha_canvas_changed(tha_chart_pane_canvas(pane));
}

double tha_hierarchy_filter(GtkWidget *pane, ThaLevel level)
{
    return state_of(pane)->filters[level];
}

void tha_hierarchy_set_filter(GtkWidget *pane, ThaLevel level, double percent)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text = g_strdup_printf("%s ≥ %s%% CPU", level == THA_LEVEL_THREAD ? "Threads" : "Functions",
                                            g_ascii_formatd(number, sizeof number, "%g", percent));
    state_of(pane)->filters[level] = percent;
    tha_chip_set_text(state_of(pane)->chips[level], percent > 0 ? text : NULL);
    apply_controls(pane);
}

static void clear_filter(GtkWidget *pane, GtkWidget *chip)
{
    gboolean threads = chip == state_of(pane)->chips[THA_LEVEL_THREAD];
    tha_hierarchy_set_filter(pane, threads ? THA_LEVEL_THREAD : THA_LEVEL_FUNCTION, 0);
}

static void show_hidden(GtkWidget *pane)
{
    tha_glyphs_show_hidden(tha_chart_pane_chart(pane));
    tha_canvas_changed(tha_chart_pane_canvas(pane));
}

static void hide_selected(GtkWidget *pane)
{
    ThaChart *chart = tha_chart_pane_chart(pane);
    if (!chart)
        return;
    ThaItem item = *tha_chart_selected(chart);
    if (!tha_chart_act(chart, &item, THA_ACTION_HIDE))
        tha_session_say(tha_pane_session(pane), THA_MESSAGE_NEWS, "Select the thread or function to hide.");
    tha_canvas_changed(tha_chart_pane_canvas(pane));
}

int tha_hierarchy_content_height(GtkWidget *pane)
{
    ThaChart *chart = tha_chart_pane_chart(pane);
    GtkWidget *canvas = GTK_WIDGET(tha_chart_pane_canvas(pane));
    if (!chart)
        return 0;
    /* Content that fits is reported as filling the viewport, so ask with a viewport that is too low. */
    tha_chart_resize(chart, gtk_widget_get_width(canvas), PROBE_HEIGHT);
    ThaScroll scroll = tha_chart_scroll(chart, THA_AXIS_Y);
    tha_chart_resize(chart, gtk_widget_get_width(canvas), gtk_widget_get_height(canvas));
    return gtk_widget_get_height(pane) - gtk_widget_get_height(canvas) + PROBE_HEIGHT +
           (int)ceil(scroll.total - scroll.page);
}

static GtkWidget *add_chip(GtkWidget *pane, const char *help, GCallback clicked)
{
    GtkWidget *chip = tha_chip_new(help);
    tha_connect(chip, "clicked", clicked, pane);
    tha_pane_add_control(pane, chip);
    return chip;
}

GtkWidget *tha_hierarchy_new(ThaSession *session)
{
    static const ThaChartStyle style = {
        .title = "Hierarchy",
        .help = "Click selects a glyph for the View menu, right click expands it, and middle click hides it.",
        .compute = compute,
        .searches = TRUE,
    };
    GtkWidget *pane = tha_chart_pane_new(session, (ThaScope){.trace = tha_session_trace(session)}, &style);
    Hierarchy *self = g_new0(Hierarchy, 1);
    g_object_set_data_full(G_OBJECT(pane), "hierarchy", self, g_free);

    self->by_cpu = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", "Order by CPU", "tooltip-text",
                                "Put the busiest functions first, not in alphabetical order", NULL);
    tha_connect(self->by_cpu, "toggled", apply_controls, pane);
    tha_pane_add_control(pane, self->by_cpu);
    self->chips[THA_LEVEL_THREAD] = add_chip(pane, "Clear the filter", G_CALLBACK(clear_filter));
    self->chips[THA_LEVEL_FUNCTION] = add_chip(pane, "Clear the filter", G_CALLBACK(clear_filter));
    self->hidden = add_chip(pane, "Bring the hidden glyphs back", G_CALLBACK(show_hidden));
    GtkWidget *hide = tha_icon_button_new("view-conceal-symbolic", "Hide the selected glyph", NULL);
    tha_connect(hide, "clicked", hide_selected, pane);
    tha_pane_add_tool(pane, hide);

    g_signal_connect(pane, "shown", G_CALLBACK(apply_controls), NULL);
    tha_connect(tha_chart_pane_canvas(pane), "changed", glyphs_changed, pane);
    return pane;
}
