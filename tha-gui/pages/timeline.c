#include "chart/timeline.h"

#include "canvas/chart-pane.h"
#include "pages/pages.h"

/* The largest number of lanes that fit on a screen with their calls showing. */
#define FEW_THREADS 2

typedef struct {
    GtkWidget *calls, *path;
    ThaScope wanted; /* to reveal once there is a chart of its trace */
    ThaRange wanted_range;
} Timeline;

static Timeline *state_of(GtkWidget *page)
{
    return g_object_get_data(G_OBJECT(page), "timeline");
}

static void state_free(gpointer data)
{
    Timeline *self = data;
    tha_scope_clear(&self->wanted);
    g_free(self);
}

static gpointer compute(const ThaWork *work, GError **error)
{
    return tha_timeline_new(work->trace, work->request.query, work->request.cancellable, error);
}

static void reveal_wanted(GtkWidget *page)
{
    Timeline *self = state_of(page);
    ThaCanvas *canvas = tha_chart_pane_canvas(page);
    if (!self->wanted.trace || !tha_canvas_chart(canvas))
        return;
    if (tha_scope_move(&self->wanted, tha_canvas_scope_of(canvas, &(ThaItem){0}).trace)) {
        const ThaThread *thread = self->wanted.thread;
        ThaRange range = self->wanted_range.to ? self->wanted_range : (ThaRange){thread->start, thread->end};
        tha_timeline_reveal(tha_canvas_chart(canvas), thread, self->wanted.function, range);
    }
    tha_scope_clear(&self->wanted);
}

/* Makes the chart agree with the controls and the session. */
static void update(GtkWidget *page)
{
    ThaChart *chart = tha_chart_pane_chart(page);
    if (!chart)
        return;
    if (!tha_pane_is_on_other_run(page))
        tha_chart_mark_range(chart, tha_session_range(tha_pane_session(page)));
    tha_timeline_show_path(chart, gtk_check_button_get_active(GTK_CHECK_BUTTON(state_of(page)->path)));
    reveal_wanted(page);
    tha_canvas_update(tha_chart_pane_canvas(page));
}

static void open_lanes(GtkWidget *page)
{
    if (tha_chart_pane_chart(page))
        tha_timeline_set_open(tha_chart_pane_chart(page),
                              gtk_check_button_get_active(GTK_CHECK_BUTTON(state_of(page)->calls)));
    update(page);
}

static void shown_first(GtkWidget *page)
{
    g_signal_handlers_disconnect_by_func(page, shown_first, NULL);
    open_lanes(page);
}

static GtkWidget *add_check(GtkWidget *page, const char *label, const char *help, gboolean active)
{
    GtkWidget *check =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "label", label, "tooltip-text", help, "active", active, NULL);
    tha_pane_add_control(page, check);
    return check;
}

GtkWidget *tha_timeline_page_new(ThaSession *session, ThaScope scope)
{
    static const ThaChartStyle style = {
        .title = "Timeline",
        .help =
            "Drag to select a range for every view. Ctrl+scroll zooms, Shift+drag pans, and right click opens a "
            "lane.",
        .compute = compute,
        .searches = TRUE,
    };
    GtkWidget *page = tha_chart_pane_new(session, (ThaScope){.trace = scope.trace}, &style);
    tha_pane_ignore_range(page);
    Timeline *self = g_new0(Timeline, 1);
    g_object_set_data_full(G_OBJECT(page), "timeline", self, state_free);
    self->calls = add_check(page, "Calls", "Open every lane into its calls", scope.trace->n_threads <= FEW_THREADS);
    self->path = add_check(page, "Critical path", "Draw the critical path, with arrows for its hand-overs", FALSE);
    tha_connect(self->calls, "toggled", open_lanes, page);
    tha_connect(self->path, "toggled", update, page);
    tha_connect(session, "changed", update, page);
    g_signal_connect(page, "shown", G_CALLBACK(shown_first), NULL);
    g_signal_connect(page, "shown", G_CALLBACK(update), NULL);
    return page;
}

void tha_timeline_page_reveal(GtkWidget *page, ThaScope scope, ThaRange range)
{
    tha_scope_set(&state_of(page)->wanted, scope);
    state_of(page)->wanted_range = range;
    update(page);
}

void tha_timeline_page_show_path(GtkWidget *page)
{
    gtk_check_button_set_active(GTK_CHECK_BUTTON(state_of(page)->path), TRUE);
}
