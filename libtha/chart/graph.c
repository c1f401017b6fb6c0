#include "chart/graph.h"

#include <math.h>

#include "analysis/profile/series.h"
#include "chart/axes.h"
#include "chart/legend.h"
#include "chart/parts.h"
#include "chart/words.h"

#define N_BUCKETS 4096
#define STEP 5              /* pixels between the points of a line, at least */
#define LONGEST_CLIMB 12000 /* pixels up and down, of all lines in view */
#define HEADROOM 1.25
#define PANEL_GAP 18
#define AXIS_WIDTH 72
#define MAX_PANELS 3 /* percent, a count's rate, a rate of bytes */

typedef struct {
    const ThaMetric *metric;
    guint panel;
    double *values; /* for each bucket */
} Line;

/* Metrics of one unit share an axis. Panels stand above each other and share the time. */
typedef struct {
    ThaUnit unit;
    double highest; /* of all buckets */
    double reach;   /* of its axis, at this zoom */
} Panel;

typedef struct {
    ThaChart chart;
    ThaSeries *series;
    char *title;
    Line *lines;
    guint n_lines;
    Panel panels[MAX_PANELS];
    guint n_panels;
    double step; /* pixels between points, in this frame */
} Graph;

static guint line_dash(guint index)
{
    return index % THA_DASHES;
}

static GArray *new_legend(const Graph *self)
{
    GArray *legend = tha_legend_new();

    for (guint i = 0; i < self->n_lines; i++) {
        ThaKey key = {self->lines[i].metric->title, tha_palette_series(self->chart.palette, i), THA_KEY_LINE,
                      line_dash(i)};

        g_array_append_val(legend, key);
    }
    return legend;
}

static void measure(ThaChart *chart)
{
    g_autoptr(GArray) legend = new_legend((Graph *)chart);
    double top = THA_HEADING_HEIGHT + 8, below = THA_AXIS_HEIGHT + tha_legend_height(chart, legend);

    tha_chart_set_stretching(
        chart, (ThaBox){AXIS_WIDTH, top, chart->width - AXIS_WIDTH - 2 * THA_MARGIN, chart->height - top - below},
        0);
}

static ThaScale get_scale(const Graph *self, guint index)
{
    ThaBox plot = self->chart.plot;
    double pitch = (plot.height + PANEL_GAP) / self->n_panels;

    return tha_scale_new((ThaBox){plot.x, plot.y + index * pitch, plot.width, pitch - PANEL_GAP},
                         self->panels[index].unit, self->panels[index].reach);
}

static void draw_panel(Graph *self, guint index)
{
    ThaChart *chart = &self->chart;
    ThaScale scale = get_scale(self, index);

    if (index > 0)
        tha_draw_tile(chart->list, (ThaBox){0, scale.box.y - PANEL_GAP + 1, chart->width, PANEL_GAP - 1},
                      chart->palette->background);
    tha_draw_scale(chart, &scale);
}

static double x_at(Graph *self, guint bucket)
{
    return tha_chart_x_at(&self->chart, tha_series_get_time(self->series, MIN(bucket, self->series->n_buckets)));
}

/* Runs of `size` buckets, from `first` to `end`, cover the plot. They do not shift as it scrolls. */
typedef struct {
    guint first;
    guint end;
    guint size;
} Runs;

static Runs get_runs(const Graph *self, double pixels)
{
    const ThaChart *chart = &self->chart;
    double n_buckets = self->series->n_buckets, left = chart->origin[THA_AXIS_X] * n_buckets;
    guint size = (guint)ceil(pixels * n_buckets / chart->total[THA_AXIS_X]);

    return (Runs){(guint)MAX(left / size - 1, 0) * size,
                  (guint)MIN(left + n_buckets / chart->zoom + 2 * size, n_buckets), size};
}

static double mean(const Graph *self, const Line *line, guint first, guint size)
{
    guint end = MIN(first + size, self->series->n_buckets);
    double sum = 0;

    for (guint i = first; i < end; i++)
        sum += line->values[i];
    return sum / (end - first);
}

/* A spike that would flatten the lines runs off the top instead. */
static void set_reaches(Graph *self)
{
    guint size = get_runs(self, self->step).size;

    for (guint i = 0; i < self->n_panels; i++)
        self->panels[i].reach = 0;
    for (guint i = 0; i < self->n_lines; i++) {
        Panel *panel = &self->panels[self->lines[i].panel];

        for (guint first = 0; first < self->series->n_buckets; first += size)
            panel->reach = CLAMP(HEADROOM * mean(self, &self->lines[i], first, size), panel->reach, panel->highest);
    }
}

static double measure_climb(const Graph *self)
{
    Runs runs = get_runs(self, self->step);
    double climb = 0;

    for (const Line *line = self->lines; line < self->lines + self->n_lines; line++) {
        ThaScale scale = get_scale(self, line->panel);

        for (guint first = runs.first; first + runs.size < runs.end; first += runs.size)
            climb += fabs(tha_scale_y(&scale, mean(self, line, first, runs.size)) -
                          tha_scale_y(&scale, mean(self, line, first + runs.size, runs.size)));
    }
    return climb;
}

/* Lines that zigzag across the plot are unreadable and slow to paint, so they take longer means. */
static void choose_step(Graph *self)
{
    self->step = STEP;
    set_reaches(self);
    while (self->step < self->chart.plot.width / 16 && measure_climb(self) > LONGEST_CLIMB) {
        self->step *= 1.5;
        set_reaches(self);
    }
}

/* The line is a mean, which hides spikes: behind it go the least and the most in each pixel. */
static void draw_extremes(Graph *self, const Line *line, const ThaScale *scale, ThaColor color)
{
    Runs runs = get_runs(self, 1);

    for (guint first = runs.first; first < runs.end; first += runs.size) {
        double least = line->values[first], most = least, left = x_at(self, first);

        for (guint i = first + 1; i < MIN(first + runs.size + 1, self->series->n_buckets); i++) {
            least = MIN(least, line->values[i]);
            most = MAX(most, line->values[i]);
        }
        tha_draw_tile(self->chart.list,
                      (ThaBox){left, tha_scale_y(scale, most), x_at(self, first + runs.size) - left,
                               tha_scale_y(scale, least) - tha_scale_y(scale, most)},
                      tha_color_fade(color, 0.11));
    }
}

static void draw_line(Graph *self, guint index)
{
    ThaChart *chart = &self->chart;
    const Line *line = &self->lines[index];
    ThaScale scale = get_scale(self, line->panel);
    ThaColor color = tha_palette_series(chart->palette, index);
    Runs runs = get_runs(self, self->step);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(ThaPoint));

    if (runs.size > 1)
        draw_extremes(self, line, &scale, color);
    for (guint first = runs.first; first < runs.end; first += runs.size) {
        double left = x_at(self, first), right = x_at(self, first + runs.size);
        ThaPoint point = {(left + right) / 2, tha_scale_y(&scale, mean(self, line, first, runs.size))};

        if (first == 0)
            g_array_append_vals(points, &(ThaPoint){left, point.y}, 1);
        g_array_append_val(points, point);
        if (first + runs.size >= self->series->n_buckets)
            g_array_append_vals(points, &(ThaPoint){right, point.y}, 1);
        if (chart->hovered.kind != THA_ITEM_NONE && chart->hovered.id == ((guint64)runs.size << 32 | first))
            tha_draw_box(chart->list, (ThaBox){point.x - 4, point.y - 4, 8, 8}, 4, color);
    }
    tha_draw_line(chart->list, (const ThaPoint *)points->data, points->len, 1.75, line_dash(index), color);
}

static void add_regions(Graph *self)
{
    Runs runs = get_runs(self, self->step);
    ThaBox plot = self->chart.plot;

    for (guint first = runs.first; first < runs.end; first += runs.size) {
        guint end = MIN(first + runs.size, self->series->n_buckets);
        ThaItem item = {
            THA_ITEM_INTERVAL, .id = (guint64)runs.size << 32 | first,
            .range = {tha_series_get_time(self->series, first), tha_series_get_time(self->series, end)}};
        double left = x_at(self, first);

        tha_draw_region(self->chart.list,
                        &(ThaRegion){item, .box = {left, plot.y, x_at(self, end) - left, plot.height}});
    }
}

static char *get_remark(const Graph *self)
{
    ThaRange range = self->series->range;
    double interval = (double)(range.to - range.from) * get_runs(self, self->step).size / self->series->n_buckets;
    guint n_percent = 0;

    for (guint i = 0; i < self->n_panels; i++)
        n_percent += self->panels[i].unit == THA_UNIT_PERCENT;
    return g_strdup_printf("%s%s%s · means over %s", n_percent ? "percent of elapsed time" : "",
                           n_percent && self->n_panels > 1 ? ", and " : "",
                           self->n_panels > n_percent ? "amounts per second" : "",
                           tha_format(THA_UNIT_TIME, interval).text);
}

static void layout(ThaChart *chart)
{
    Graph *self = (Graph *)chart;
    g_autoptr(GArray) legend = new_legend(self);

    choose_step(self);

    g_autofree char *remark = get_remark(self);
    tha_draw_heading(chart, self->title, remark);
    tha_legend_draw(chart, legend);
    tha_draw_time_axis(chart, chart->plot.y + chart->plot.height);
    for (guint i = 0; i < self->n_panels; i++)
        draw_panel(self, i);
    tha_draw_clip(chart->list, tha_box_inset(chart->plot, 0, -4));
    for (guint i = 0; i < self->n_lines; i++)
        draw_line(self, i);
    add_regions(self);
}

static void explain(ThaChart *chart, const ThaItem *item, GString *out)
{
    Graph *self = (Graph *)chart;
    guint first = (guint32)item->id, end = MIN(first + (guint)(item->id >> 32), self->series->n_buckets);

    tha_explain_range(out, item->range);
    for (guint i = 0; i < self->n_lines; i++) {
        const Line *line = &self->lines[i];
        double value = mean(self, line, first, end - first);

        g_string_append_printf(out, "\n%s: %s", line->metric->title,
                               tha_format(self->panels[line->panel].unit, value).text);
    }
}

static void finalize(ThaChart *chart)
{
    Graph *self = (Graph *)chart;

    for (guint i = 0; i < self->n_lines; i++)
        g_free(self->lines[i].values);
    g_free(self->lines);
    g_free(self->title);
    tha_series_free(self->series);
}

static const ThaChartKind graph_kind = {measure, layout, explain, .finalize = finalize};

static guint find_panel(Graph *self, ThaUnit unit)
{
    guint index = 0;

    while (index < self->n_panels && self->panels[index].unit != unit)
        index++;
    if (index == self->n_panels)
        self->panels[self->n_panels++].unit = unit;
    return index;
}

static void add_line(Graph *self, const ThaMetric *metric, const ThaSeries *series)
{
    Line *line = &self->lines[self->n_lines++];

    *line = (Line){metric, find_panel(self, tha_metric_graph_unit(metric)), g_new(double, series->n_buckets)};
    for (guint i = 0; i < series->n_buckets; i++) {
        guint64 interval = tha_series_get_time(series, i + 1) - tha_series_get_time(series, i);

        line->values[i] = tha_metric_graph_value(metric, &series->buckets[i], interval);
        self->panels[line->panel].highest = MAX(self->panels[line->panel].highest, line->values[i]);
    }
}

ThaChart *tha_graph_new(const ThaTrace *trace, const ThaQuery *query, const GPtrArray *metrics,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSeries) own = tha_series_new(trace, query, FALSE, N_BUCKETS, cancellable, error);
    g_autoptr(ThaSeries) inclusive = NULL;

    if (!own)
        return NULL;
    for (guint i = 0; i < metrics->len && query->function && !inclusive; i++)
        if (((const ThaMetric *)metrics->pdata[i])->flags & THA_METRIC_INCLUSIVE &&
            !(inclusive = tha_series_new(trace, query, TRUE, N_BUCKETS, cancellable, error)))
            return NULL;

    Graph *self = tha_chart_new(&graph_kind, sizeof *self, trace, query->names);
    self->title = tha_subject_caption(trace, query);
    self->lines = g_new(Line, metrics->len);
    for (guint i = 0; i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];

        add_line(self, metric, inclusive && metric->flags & THA_METRIC_INCLUSIVE ? inclusive : own);
    }
    self->series = g_steal_pointer(&own);
    self->chart.extent = self->series->range;
    self->chart.max_zoom = MAX(self->series->n_buckets / 32.0, 1);
    return &self->chart;
}
