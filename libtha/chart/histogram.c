#include "chart/histogram.h"

#include <math.h>

#include "analysis/calls/durations.h"
#include "chart/axes.h"
#include "chart/parts.h"
#include "chart/words.h"

#define MAX_BINS 60
#define AXIS_WIDTH 56
#define LABEL_SPACING 72
#define LOWEST_BAR 2 /* pixels: one slow call among a million is what people look for */

typedef struct {
    ThaChart chart;
    ThaDurations *durations;
    GArray *edges;  /* guint64: bin i runs from edge i up to edge i + 1 */
    GArray *counts; /* guint64 */
    guint64 highest;
} Histogram;

static guint64 get_edge(const Histogram *self, guint index)
{
    return g_array_index(self->edges, guint64, index);
}

static guint64 get_count(const Histogram *self, guint bin)
{
    return g_array_index(self->counts, guint64, bin);
}

static void measure(ThaChart *chart)
{
    double top = THA_HEADING_HEIGHT + 8;

    tha_chart_set_stretching(chart,
                             (ThaBox){AXIS_WIDTH, top, chart->width - AXIS_WIDTH - 3 * THA_MARGIN,
                                      chart->height - top - THA_AXIS_HEIGHT},
                             0);
}

static void draw_heading(Histogram *self)
{
    const ThaDurations *durations = self->durations;
    g_autofree char *title =
        g_strdup_printf("%s timed call%s", tha_format(THA_UNIT_COUNT, (double)durations->count).text,
                        durations->count == 1 ? "" : "s");
    g_autofree char *remark = g_strdup_printf("median %s · 99%% within %s · longest %s",
                                              tha_format_time(tha_durations_get_quantile(durations, 0.5)).text,
                                              tha_format_time(tha_durations_get_quantile(durations, 0.99)).text,
                                              tha_format_time(durations->longest).text);

    tha_draw_heading(&self->chart, title, remark);
}

static void draw_bin(Histogram *self, guint bin, const ThaScale *scale)
{
    ThaChart *chart = &self->chart;
    double width = chart->plot.width / self->counts->len, bottom = scale->box.y + scale->box.height;
    ThaBox column = tha_box_snap((ThaBox){chart->plot.x + bin * width, scale->box.y, width, scale->box.height});
    double height = MAX(bottom - tha_scale_y(scale, (double)get_count(self, bin)), LOWEST_BAR);

    if (get_count(self, bin) == 0)
        return;
    tha_draw_tile(chart->list, (ThaBox){column.x + 1, bottom - height, MAX(column.width - 1, 1), height},
                  tha_palette_series(chart->palette, 0));
    tha_draw_region(chart->list, &(ThaRegion){{THA_ITEM_INTERVAL, .id = bin}, .box = column});
}

/* Over a wide range only round edges get labels. */
static gboolean deserves_label(const Histogram *self, guint64 edge)
{
    double decades = log10((double)get_edge(self, self->counts->len) / (double)MAX(get_edge(self, 0), 1));

    while (edge > 0 && edge % 10 == 0)
        edge /= 10;
    if (decades < 1.7 || edge == 1)
        return TRUE;
    return (edge == 2 || edge == 5) && self->chart.plot.width / decades > 3.5 * LABEL_SPACING;
}

static void draw_durations(Histogram *self)
{
    ThaChart *chart = &self->chart;
    ThaTextStyle style = {chart->palette->dim_text, THA_SMALL_TEXT_SIZE, FALSE, 0.5};
    double bottom = round(chart->plot.y + chart->plot.height), free_from = 0;

    for (guint i = 0; i < self->edges->len; i++) {
        double x = round(chart->plot.x + i * chart->plot.width / self->counts->len);

        if (x < free_from || !deserves_label(self, get_edge(self, i)))
            continue;
        tha_draw_tile(chart->list, (ThaBox){x, bottom, 1, 4}, chart->palette->line);
        tha_draw_text(chart->list,
                      (ThaBox){x - LABEL_SPACING / 2.0, bottom + 2, LABEL_SPACING, THA_AXIS_HEIGHT - 2},
                      tha_format_tick(THA_UNIT_TIME, (double)get_edge(self, i)).text, style);
        free_from = x + LABEL_SPACING;
    }
}

static void layout(ThaChart *chart)
{
    Histogram *self = (Histogram *)chart;

    if (self->durations->count == 0) {
        tha_draw_message(chart, "No call was timed by itself");
        return;
    }

    ThaScale scale = tha_scale_new(chart->plot, THA_UNIT_COUNT, (double)self->highest);
    draw_heading(self);
    tha_draw_scale(chart, &scale);
    for (guint bin = 0; bin < self->counts->len; bin++)
        draw_bin(self, bin, &scale);
    draw_durations(self);
}

static void explain(ThaChart *chart, const ThaItem *item, GString *out)
{
    Histogram *self = (Histogram *)chart;
    double count = (double)get_count(self, item->id);

    g_string_append_printf(out, "%s up to %s\nCalls: %s (%s)", tha_format_time(get_edge(self, item->id)).text,
                           tha_format_time(get_edge(self, item->id + 1)).text,
                           tha_format(THA_UNIT_COUNT, count).text,
                           tha_format(THA_UNIT_PERCENT, 100 * count / (double)self->durations->count).text);
}

static void finalize(ThaChart *chart)
{
    Histogram *self = (Histogram *)chart;

    tha_durations_free(self->durations);
    g_array_unref(self->edges);
    g_array_unref(self->counts);
}

static const ThaChartKind histogram_kind = {measure, layout, explain, .finalize = finalize};

/* Edges of equal ratios, with two significant digits where that tells them apart, so that counts are exact. */
static guint64 edge_at(int step, int per_decade)
{
    double edge = pow(10, (double)step / per_decade);
    double unit = pow(10, MAX(floor(log10(edge)) - (per_decade > 20 ? 2 : 1), 0));

    return (guint64)(round(edge / unit) * unit);
}

static void make_bins(Histogram *self)
{
    static const int choices[] = {100, 40, 20, 10, 5, 3};
    const ThaDurations *durations = self->durations;
    double low = log10((double)MAX(durations->shortest, 1)), high = log10((double)MAX(durations->longest, 1));
    guint choice = 0;

    while (choice + 1 < G_N_ELEMENTS(choices) && (high - low) * choices[choice] > MAX_BINS)
        choice++;

    int step = (int)floor(low * choices[choice]) - 1;
    guint64 edge = durations->shortest > 0 ? edge_at(step, choices[choice]) : 0;
    g_array_append_val(self->edges, edge);
    while (edge <= durations->longest || self->counts->len < MAX_BINS / 5) {
        guint64 next = edge_at(++step, choices[choice]);

        if (next <= edge)
            continue;

        guint64 count = tha_durations_count_between(durations, edge, next);
        self->highest = MAX(self->highest, count);
        g_array_append_val(self->counts, count);
        g_array_append_val(self->edges, next);
        edge = next;
    }
}

ThaChart *tha_histogram_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    ThaDurations *durations = tha_durations_new(trace, query, 0, cancellable, error);

    if (!durations)
        return NULL;

    Histogram *self = tha_chart_new(&histogram_kind, sizeof *self, trace, query->names);
    self->durations = durations;
    self->edges = g_array_new(FALSE, FALSE, sizeof(guint64));
    self->counts = g_array_new(FALSE, FALSE, sizeof(guint64));
    make_bins(self);
    return &self->chart;
}
