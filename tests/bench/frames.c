/* Scrolls and zooms each chart of a trace as the viewer would, and prints as CSV the milliseconds that the main
 * thread spends: in the median and the worst frame, and in the worst action. Usage: frames DIR */
#include <stdio.h>

#include "chart/flame.h"
#include "chart/glyphs.h"
#include "chart/graph.h"
#include "chart/timeline.h"

#define WIDTH 1280
#define HEIGHT 800
#define STEPS 24

typedef struct {
    ThaChart *chart;
    cairo_t *cr;
    GArray *frames; /* of double */
    double worst_action;
    gboolean dirty;
} Run;

/* CPU time, since the workers may share a core with this thread. */
static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void mark_dirty(gpointer data)
{
    ((Run *)data)->dirty = TRUE;
}

/* Paints, and again as the detail comes in. */
static void show(Run *run)
{
    do {
        double start = now();

        run->dirty = FALSE;
        tha_chart_paint(run->chart, run->cr, THA_THEME_LIGHT);
        g_array_append_vals(run->frames, &(double){now() - start}, 1);
        while (tha_chart_is_loading(run->chart) && !run->dirty)
            g_main_context_iteration(NULL, TRUE);
    } while (run->dirty);
}

static void expand_threads(Run *run)
{
    g_autoptr(GArray) items = tha_chart_visible_items(run->chart);

    for (guint i = 0; i < items->len; i++) {
        const ThaItem *item = &g_array_index(items, ThaItem, i);
        double start = now();

        if (item->kind == THA_ITEM_THREAD)
            tha_chart_act(run->chart, item, THA_ACTION_TOGGLE);
        run->worst_action = MAX(run->worst_action, now() - start);
    }
}

/* Scrolls at first, then also zooms in, then out. */
static void browse(Run *run)
{
    static const double zooms[] = {1, 1.6, 1 / 1.6};

    for (guint step = 0; step < G_N_ELEMENTS(zooms) * STEPS; step++) {
        ThaAxis axis = step % 2 ? THA_AXIS_X : THA_AXIS_Y;

        show(run);
        tha_chart_zoom(run->chart, zooms[step / STEPS], WIDTH / 2.0, HEIGHT / 2.0);

        ThaScroll scroll = tha_chart_scroll(run->chart, axis);
        tha_chart_scroll_to(run->chart, axis, scroll.offset + scroll.page / 3);
    }
    tha_chart_zoom_reset(run->chart);
}

static int compare(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *name, ThaChart *chart, cairo_t *cr)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(double));
    Run run = {chart, cr, .frames = frames};

    tha_chart_set_repaint_func(chart, mark_dirty, &run);
    tha_chart_resize(chart, WIDTH, HEIGHT);
    /* The first frame loads the fonts, which a viewer has done by then. */
    show(&run);
    g_array_set_size(frames, 0);
    browse(&run);
    expand_threads(&run);
    browse(&run);
    g_array_sort(frames, compare);
    printf("%s,%.2f,%.2f,%.2f\n", name, g_array_index(frames, double, frames->len / 2),
           g_array_index(frames, double, frames->len - 1), run.worst_action);
    tha_chart_free(chart);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ThaTrace) trace = tha_trace_load((const char *const *)argv + 1, NULL, NULL, &error);
    ThaQuery query = {0};

    if (!trace) {
        fprintf(stderr, "frames: %s\n", error->message);
        return 1;
    }

    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &query, NULL, NULL);
    g_autoptr(GPtrArray) metrics = tha_metric_select(&query, "cpu,sync_wait,other_wait,calls", NULL);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    ThaChart *timeline = tha_timeline_new(trace, &query, NULL, NULL);

    tha_timeline_show_path(timeline, TRUE);
    puts("chart,median,worst,action");
    measure("glyphs", tha_glyphs_new(profile, query.names), cr);
    measure("graph", tha_graph_new(trace, &query, metrics, NULL, NULL), cr);
    measure("flame", tha_flame_new(profile, tha_metric_find("calls", NULL), TRUE, query.names), cr);
    measure("timeline", timeline, cr);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return 0;
}
