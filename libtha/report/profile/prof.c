#include "report/profile/prof.h"

#include "report/profile/level-table.h"
#include "report/table/text.h"
#include "report/table/transpose.h"

#define TERMINAL_ROWS 40
#define MOST_SIDE_BY_SIDE 3
#define KEY_WIDTH 21 /* the most that a list needs */
#define VALUE_WIDTH 12

/* ---- prof ---- */

#define IF_ANY (THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR)

static const ThaShownMetric last_metrics[] = {
    {"calls", IF_ANY}, {"samples", IF_ANY}, {"io_bytes", IF_ANY}, {"allocs", IF_ANY}, {"alloc_bytes", IF_ANY}, {0},
};

static ThaValue get_top_wait(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item,
                             G_GNUC_UNUSED gconstpointer profile)
{
    const guint64 *times = ((const ThaCostRow *)item)->own->value;
    ThaCost top = THA_COST_CPU + 1;

    for (ThaCost wait = top; wait <= THA_COST_LAST_STATE; wait++)
        top = times[wait] > times[top] ? wait : top;
    return tha_value_text(times[top] ? tha_metric_for_cost(top)->key : NULL);
}

/* There is no room for a column for each kind of wait, and most functions have one kind. */
static void add_function_columns(ThaTable *table)
{
    static const ThaColumn top_wait = {
        "top_wait",         "Top wait", THA_UNIT_TEXT, IF_ANY, "The greatest part of the time off the processor.",
        .get = get_top_wait};

    tha_cost_table_add_metric(table, tha_metric_find("cpu_incl", NULL), THA_COLUMN_MINOR);
    tha_cost_table_add_metric(table, tha_metric_find("calls", NULL), THA_COLUMN_OPTIONAL);
    tha_cost_table_add_metric(table, tha_metric_find("samples", NULL), THA_COLUMN_OPTIONAL);
    tha_cost_table_add_metric(table, tha_metric_find("samples_incl", NULL), IF_ANY);
    tha_cost_table_add_metric(table, tha_metric_find("off_cpu", NULL), IF_ANY);
    tha_table_add_columns(table, &top_wait, 1);
    tha_cost_table_add_metric(table, tha_metric_find("wall_incl", NULL), THA_COLUMN_MINOR);
}

static int longest_first(gconstpointer first, gconstpointer second, gpointer total)
{
    guint64 a = tha_metric_amount(*(const ThaMetric *const *)first, total);
    guint64 b = tha_metric_amount(*(const ThaMetric *const *)second, total);

    return (a < b) - (a > b);
}

/* The longest kind of wait comes first, so that a narrow terminal loses the least. */
static void add_thread_columns(ThaTable *table)
{
    const ThaProfile *profile = tha_table_data(table);
    g_autoptr(GPtrArray) waits = g_ptr_array_new();

    for (ThaCost wait = THA_COST_CPU + 1; wait <= THA_COST_LAST_STATE; wait++)
        g_ptr_array_add(waits, (gpointer)tha_metric_for_cost(wait));
    g_ptr_array_sort_with_data(waits, longest_first, (gpointer)&profile->total);

    tha_cost_table_add_metric(table, tha_metric_find("wall", NULL), 0);
    for (guint i = 0; i < waits->len; i++)
        tha_cost_table_add_metric(table, waits->pdata[i], IF_ANY);
}

static void add_plain_metrics(ThaTable *table, ThaLevel level, ThaColumnFlags flags)
{
    for (guint i = 0; i < tha_metric_count(); i++)
        if (tha_metric_applies(tha_metric_at(i), level))
            tha_cost_table_add_metric(table, tha_metric_at(i), flags);
    tha_cost_table_add_estimated(table);
}

static ThaTable *build_prof(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    static const char *const also_spread[] = {"cpu_incl", "wall", "wall_incl", "sync_wait", "calls"};
    const ThaMetric *cpu = tha_metric_find("cpu", NULL);
    ThaLevel level = request->query->level;
    ThaTable *table = tha_level_table_new("Prof table", trace, request, level, cpu, error);

    if (!table)
        return NULL;
    if (level == THA_LEVEL_PROGRAM) {
        add_plain_metrics(table, level, THA_COLUMN_OPTIONAL);
        return table;
    }

    tha_cost_table_add_metric(table, tha_metric_find("cpu_pct", NULL), THA_COLUMN_BAR);
    tha_cost_table_add_metric(table, cpu, 0);
    tha_level_table_add_spread(table, request->query, cpu, 0);
    if (level == THA_LEVEL_FUNCTION)
        add_function_columns(table);
    else
        add_thread_columns(table);
    tha_cost_table_add_metrics(table, last_metrics, level);
    for (guint i = 0; i < G_N_ELEMENTS(also_spread); i++)
        tha_level_table_add_spread(table, request->query, tha_metric_find(also_spread[i], NULL), THA_COLUMN_HIDDEN);
    return table;
}

static gboolean fits(const ThaWriter *writer, const ThaTable *list)
{
    guint width = KEY_WIDTH;

    for (guint i = 1; i < tha_table_column_count(list); i++)
        width += 2 + MAX(tha_text_width(tha_table_column(list, i)->title), VALUE_WIDTH);
    return width <= writer->width;
}

static gboolean write_rows(ThaWriter *writer, const ThaTable *table, const GArray *rows, gboolean as_list,
                           GError **error)
{
    g_autoptr(ThaTable) list = as_list ? tha_table_transpose(table, rows) : NULL;

    if (list && (rows->len == 1 || fits(writer, list)))
        return tha_write_table(writer, list, NULL, THA_FORMAT_TEXT, error);
    return tha_write_table(writer, table, &(ThaSelection){.rows = rows}, THA_FORMAT_TEXT, error);
}

static gboolean write_prof(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    gboolean program = rows->len == 1 && tha_table_row(table, 0).process == THA_ROW_NONE &&
                       tha_table_row(table, 0).function == THA_ROW_NONE;

    return write_rows(writer, table, rows, program, error);
}

const ThaReport tha_prof_report = {
    .usage = {.name = "prof",
              .summary = "functions, threads or processes by CPU time",
              .example = "tha prof --merge-threads --limit 10\ntha prof --level thread --sort sync_wait",
              .options = THA_OPTIONS_QUERY | THA_OPTION_LEVEL | THA_OPTION_MERGE_THREADS},
    .build = build_prof,
    .write_text = write_prof,
    .text_limit = TERMINAL_ROWS,
};

/* ---- sorted ---- */

/* The program's and a process's wall time is elapsed time, so their rows are not parts of the threads' sum. */
static double sum_of_level(const ThaTable *table, guint column, ThaLevel level)
{
    const ThaProfile *profile = tha_table_data(table);
    const ThaColumn *about = tha_table_column(table, column);
    double sum = 0;

    if (level == THA_LEVEL_PROGRAM)
        return (double)tha_metric_amount(about->data, &profile->total);
    for (guint i = 0; level == THA_LEVEL_PROCESS && i < profile->n_processes; i++)
        sum += (double)tha_metric_amount(about->data, &profile->processes[i].total);
    return level == THA_LEVEL_PROCESS ? sum : about->total;
}

static ThaValue get_share(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const ThaColumn *amount = column->data;

    return tha_value_share(amount->get(amount, item, profile), amount->total);
}

/* A rate or a percentage is no part of a sum, so the share is that of its plain amount. */
static void add_share(ThaTable *table, const ThaMetric *metric, ThaLevel level)
{
    const ThaMetric *plain =
        metric->flags & THA_METRIC_INCLUSIVE ? tha_metric_inclusive(metric->base) : metric->base;
    guint column = tha_table_column_count(table) - 1;

    if (plain != metric)
        column = tha_cost_table_add_metric(table, plain, 0);
    tha_table_edit_column(table, column)->total = sum_of_level(table, column, level);

    ThaColumn *amount = g_memdup2(tha_table_column(table, column), sizeof(ThaColumn));
    ThaColumn share = {.key = "pct",
                       .title = "Share",
                       .unit = THA_UNIT_PERCENT,
                       .flags = THA_COLUMN_BAR,
                       .help = tha_table_printf(table, "Share of all %s in the chosen threads.", metric->base->key),
                       .get = get_share,
                       .data = amount};
    tha_table_keep(table, amount, g_free);
    tha_table_add_columns(table, &share, 1);
}

static ThaTable *build_sorted(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(request->query, "cpu", error);

    if (!metrics)
        return NULL;
    if (metrics->len > 1) {
        g_set_error_literal(error, THA_ERROR, THA_ERROR_USAGE,
                            "sorted takes one metric; for several, use tha metrics with --level and --sort");
        return NULL;
    }

    const ThaMetric *metric = metrics->pdata[0];
    ThaLevel level = request->query->level;
    ThaTable *table = tha_level_table_new("Sorted metric profile", trace, request, level, metric, error);
    if (!table)
        return NULL;
    tha_cost_table_add_metric(table, metric, 0);
    add_share(table, metric, level);
    tha_level_table_add_spread(table, request->query, metric, 0);
    tha_cost_table_add_estimated(table);
    tha_metric_note_unmeasured(table, trace, metrics);
    return table;
}

static const ThaOption sorted_options[] = {
    {"metric", 0, "M", "by default cpu; see man tha-metrics"},
    {0},
};

const ThaReport tha_sorted_report = {
    .usage = {.name = "sorted",
              .summary = "one metric over a whole level, with each row's share",
              .example = "tha sorted --metric mutex_wait --level function",
              .options = THA_OPTIONS_QUERY | THA_OPTION_LEVEL | THA_OPTION_MERGE_THREADS | THA_OPTION_METRIC,
              .own_options = sorted_options},
    .build = build_sorted,
    .text_limit = TERMINAL_ROWS,
};

/* ---- metrics ---- */

static ThaLevel narrowest_level(const ThaRequest *request)
{
    const ThaQuery *query = request->query;

    if (query->level != THA_LEVEL_FUNCTION || query->function || query->merge_threads ||
        tha_request_option(request, "level"))
        return query->level;
    if (query->threads)
        return THA_LEVEL_THREAD;
    return query->processes ? THA_LEVEL_PROCESS : THA_LEVEL_PROGRAM;
}

static ThaTable *build_metrics(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(request->query, "", error);
    ThaLevel level = narrowest_level(request);

    if (!metrics)
        return NULL;
    ThaTable *table =
        tha_level_table_new("Metric table", trace, request, level, tha_metric_find("cpu", NULL), error);
    if (!table)
        return NULL;
    if (metrics->len == 0) {
        add_plain_metrics(table, level, IF_ANY);
        return table;
    }

    for (guint i = 0; i < metrics->len; i++) {
        tha_cost_table_add_metric(table, metrics->pdata[i], 0);
        tha_level_table_add_spread(table, request->query, metrics->pdata[i], 0);
    }
    tha_cost_table_add_estimated(table);
    tha_metric_note_unmeasured(table, trace, metrics);
    return table;
}

static gboolean write_metrics(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    return write_rows(writer, table, rows, rows->len > 0 && rows->len <= MOST_SIDE_BY_SIDE, error);
}

const ThaReport tha_metrics_report = {
    .usage = {.name = "metrics",
              .summary = "several metrics of the program, a thread or a function",
              .example = "tha metrics --thread 1 --function parse --metric calls,cpu,read_bytes_rate",
              .options = THA_OPTIONS_QUERY | THA_OPTION_LEVEL | THA_OPTION_MERGE_THREADS | THA_OPTION_METRIC},
    .build = build_metrics,
    .write_text = write_metrics,
    .text_limit = TERMINAL_ROWS,
};
