#include "report/profile/graph.h"

#include "analysis/profile/series.h"

#define DEFAULT_POINTS 100
#define MOST_POINTS 100000

static gboolean get_points(const ThaRequest *request, guint *points, GError **error)
{
    const char *given = tha_request_option(request, "points");
    guint64 count = DEFAULT_POINTS;

    if ((given && !tha_parse_count(given, &count, NULL)) || count < 1 || count > MOST_POINTS) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "--points: '%s' is not a whole number from 1 to %d", given,
                    MOST_POINTS);
        return FALSE;
    }
    *points = count;
    return TRUE;
}

static void add_intervals(ThaTable *table, const ThaSeries *series)
{
    static const ThaColumn time = {"time", "Time", THA_UNIT_INSTANT, .help = "When the interval starts."};

    tha_table_add_columns(table, &time, 1);
    for (guint i = 0; i < series->n_buckets; i++) {
        guint64 start = tha_series_get_time(series, i);
        guint row = tha_table_add_row(table, THA_ROW(.start = start, .end = tha_series_get_time(series, i + 1)));
        tha_table_set(table, row, 0, tha_value_integer((gint64)start));
    }
}

static void add_metric(ThaTable *table, const ThaTrace *trace, const ThaMetric *metric, const ThaSeries *series)
{
    ThaColumn about = tha_metric_column(metric, 0);

    about.unit = tha_metric_graph_unit(metric);
    guint column = tha_table_add_columns(table, &about, 1);
    for (guint i = 0; tha_metric_is_measured(metric, trace) && i < series->n_buckets; i++) {
        const ThaCosts *costs = &series->buckets[i];
        ThaRow interval = tha_table_row(table, i);
        ThaValue value = tha_value_real(tha_metric_graph_value(metric, costs, interval.end - interval.start));

        tha_table_set(table, i, column, tha_value_estimated(value, tha_metric_is_estimate(metric, costs)));
    }
}

static ThaTable *build_graph(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(request->query, THA_GRAPH_DEFAULT_METRICS, error);
    g_autoptr(ThaTable) table = tha_table_new("Graph");
    g_autoptr(ThaSeries) own = NULL;
    g_autoptr(ThaSeries) inclusive = NULL;
    guint points = 0;

    if (!metrics || !get_points(request, &points, error))
        return NULL;
    for (guint i = 0; i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];
        gboolean with_callees = (metric->flags & THA_METRIC_INCLUSIVE) != 0;
        ThaSeries **series = with_callees ? &inclusive : &own;

        if (!*series)
            *series = tha_series_new(trace, request->query, with_callees, points, request->cancellable, error);
        if (!*series)
            return NULL;
        if (i == 0)
            add_intervals(table, *series);
        add_metric(table, trace, metric, *series);
    }
    tha_metric_note_unmeasured(table, trace, metrics);
    return g_steal_pointer(&table);
}

static const ThaOption graph_options[] = {
    {"points", 0, "N", "divide the time into N intervals; by default 100"},
    {"output", 'o', "FILE", "write to this file; .svg, .png or .pdf for a picture"},
    THA_PICTURE_OPTIONS,
    {0},
};

const ThaReport tha_graph_report = {
    .usage = {.name = "graph",
              .summary = "metrics against wall-clock time, as a plot or a picture",
              .example = "tha graph --metric cpu,mutex_wait --thread 2\ntha graph --metric read_bytes -o reads.svg",
              .options =
                  THA_OPTION_METRIC | THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_RANGE | THA_OPTION_HIDE,
              .own_options = graph_options},
    .build = build_graph,
    .write_text = tha_plot_write,
};
