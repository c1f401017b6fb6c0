#include "report/prof.h"

#include <math.h>

#include "analysis/spread.h"
#include "report/columns.h"
#include "report/cost-table.h"
#include "report/transpose.h"

#define TERMINAL_ROWS 40
#define MOST_SIDE_BY_SIDE 3

/* ---- Rows ---- */

typedef struct {
    const ThaProfile *profile;
    const ThaQuery *query;
    ThaLevel level;
    GArray *rows; /* of ThaCostRow */
} Listing;

static void add_row(const Listing *listing, ThaCostRow row)
{
    if (tha_costs_reach_min_cpu(row.own, listing->profile, listing->query))
        g_array_append_val(listing->rows, row);
}

static gboolean add_functions(const Listing *listing, GError **error)
{
    g_autofree guint8 *wanted = tha_query_select_functions(listing->query, listing->profile->trace, error);
    g_autoptr(GPtrArray) breakdowns = tha_breakdowns_list(listing->profile, listing->query);

    for (guint i = 0; wanted && i < breakdowns->len; i++) {
        const ThaBreakdown *part = breakdowns->pdata[i];
        for (const ThaFunctionCosts *row = part->functions; row < part->functions + part->n_functions; row++)
            if (wanted[row->function->index])
                add_row(listing, tha_cost_row_of(part, row->function, row->own, row->incl));
    }
    return wanted != NULL;
}

static gboolean add_rows(const Listing *listing, GError **error)
{
    const ThaProfile *profile = listing->profile;

    if (listing->level == THA_LEVEL_FUNCTION)
        return add_functions(listing, error);
    for (guint i = 0; listing->level == THA_LEVEL_THREAD && i < profile->n_threads; i++)
        add_row(listing, tha_cost_row_of(profile->threads[i], NULL, profile->threads[i]->total, NULL));
    for (guint i = 0; listing->level == THA_LEVEL_PROCESS && i < profile->n_processes; i++) {
        const ThaProcessCosts *process = &profile->processes[i];
        add_row(listing, (ThaCostRow){THA_ROW(.process = process->process->index), &process->total, NULL});
    }
    if (listing->level == THA_LEVEL_PROGRAM)
        add_row(listing, (ThaCostRow){THA_ROW(.depth = 0), &profile->total, NULL});
    return TRUE;
}

typedef struct {
    double key;
    guint row;
} Ranked;

static int highest_first(gconstpointer first, gconstpointer second)
{
    const Ranked *a = first;
    const Ranked *b = second;

    return (a->key < b->key) - (a->key > b->key);
}

/* Sorts keys rather than rows, which would chase a pointer in each comparison. */
static GArray *rank_rows(const Listing *listing, const ThaMetric *metric)
{
    const ThaCostRow *rows = (const ThaCostRow *)listing->rows->data;
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(Ranked), listing->rows->len);
    GArray *ranked = g_array_sized_new(FALSE, FALSE, sizeof(ThaCostRow), listing->rows->len);

    for (guint i = 0; i < listing->rows->len; i++) {
        ThaSubject subject = tha_subject_of(listing->profile, rows[i].own, rows[i].incl);
        Ranked key = {tha_value_number(tha_metric_get(metric, &subject), metric->unit), i};
        g_array_append_val(keys, key);
    }
    g_array_sort(keys, highest_first);
    for (guint i = 0; i < keys->len; i++)
        g_array_append_val(ranked, rows[g_array_index(keys, Ranked, i).row]);
    return ranked;
}

/* ---- Columns ---- */

static ThaValue get_program(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const ThaTrace *trace = ((const ThaProfile *)profile)->trace;
    guint32 process = ((const ThaCostRow *)item)->identity.process;

    return tha_value_text(process == THA_ROW_NONE ? trace->name : trace->processes[process]->name);
}

static void add_identity(ThaTable *table, const Listing *listing)
{
    static const ThaColumn program = {.key = "program",
                                      .title = "Program",
                                      .flags = THA_COLUMN_NAME,
                                      .help = "The name of the executable.",
                                      .get = get_program};
    const ThaTrace *trace = listing->profile->trace;

    if (listing->level == THA_LEVEL_FUNCTION) {
        if (!listing->query->merge_threads)
            tha_columns_add_thread(table, trace, THA_COLUMN_LAST);
        tha_columns_add_function(table, trace, listing->query->names);
    } else if (listing->level == THA_LEVEL_THREAD) {
        tha_columns_add_thread(table, trace, THA_COLUMN_NAME);
    } else {
        if (listing->level == THA_LEVEL_PROCESS || trace->n_processes == 1)
            tha_columns_add_process(table, trace);
        tha_table_add_columns(table, &program, 1);
    }
}

static gboolean check_level(const ThaRequest *request, ThaLevel level, GError **error)
{
    static const char *const for_functions[] = {"function", "merge-threads"};

    for (guint i = 0; level != THA_LEVEL_FUNCTION && i < G_N_ELEMENTS(for_functions); i++) {
        if (tha_request_option(request, for_functions[i])) {
            g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "--%s goes with --level function, not with --level %s",
                        for_functions[i], tha_level_names[level]);
            return FALSE;
        }
    }
    return TRUE;
}

/* The level's rows by descending `order`, with the columns that identify them. */
static ThaTable *new_level_table(const char *title, const ThaTrace *trace, const ThaRequest *request,
                                 ThaLevel level, const ThaMetric *order, GError **error)
{
    if (!check_level(request, level, error))
        return NULL;

    g_autoptr(ThaProfile) profile = tha_profile_new(trace, request->query, request->cancellable, error);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ThaCostRow));
    Listing listing = {profile, request->query, level, rows};
    if (!profile || !add_rows(&listing, error))
        return NULL;

    g_autoptr(GArray) ranked = rank_rows(&listing, order);
    ThaTable *table = tha_cost_table_new(title, profile, ranked);
    add_identity(table, &listing);
    return table;
}

/* ---- Across ranks ---- */

typedef enum {
    SPREAD_MIN,
    SPREAD_MEAN,
    SPREAD_MAX,
    SPREAD_PARTS,
} SpreadPart;

typedef struct {
    const ThaSpread *spreads;
    const ThaMetric *metric;
    SpreadPart part;
} SpreadColumn;

static guint64 get_amount(const ThaFunctionCosts *function, gconstpointer data)
{
    const ThaMetric *metric = data;

    return tha_metric_amount(metric, metric->flags & THA_METRIC_INCLUSIVE ? function->incl : function->own);
}

static ThaValue get_spread(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const SpreadColumn *about = column->data;
    const ThaCostRow *row = item;
    const ThaSpread *spread = &about->spreads[row->identity.function];
    ThaSubject subject = tha_subject_of(profile, row->own, row->incl);
    ThaValue value = tha_metric_get(about->metric, &subject); /* blank or an estimate if the sum is */

    if (tha_unit_is_real(column->unit))
        value.real = spread->mean;
    else if (about->part == SPREAD_MEAN)
        value.integer = llround(spread->mean);
    else
        value.integer = (gint64)(about->part == SPREAD_MIN ? spread->least : spread->most);
    return value;
}

/* KEY_min, KEY_mean and KEY_max, if the rows are sums over several processes. */
static void add_spread(ThaTable *table, const ThaQuery *query, const ThaMetric *metric, ThaColumnFlags flags)
{
    static const char *const endings[SPREAD_PARTS] = {"min", "mean", "max"};
    static const char *const words[SPREAD_PARTS] = {"least", "mean", "most"};

    if (!query->merge_threads || query->level != THA_LEVEL_FUNCTION ||
        (metric->flags & (THA_METRIC_RATE | THA_METRIC_SHARE)))
        return;
    ThaSpread *spreads = tha_spread_new(tha_table_data(table), get_amount, metric);
    if (!spreads)
        return;

    SpreadColumn *parts = g_new(SpreadColumn, SPREAD_PARTS);
    tha_table_keep(table, spreads, g_free);
    tha_table_keep(table, parts, g_free);
    for (SpreadPart part = 0; part < SPREAD_PARTS; part++) {
        parts[part] = (SpreadColumn){spreads, metric, part};
        ThaColumn column = {
            .key = tha_table_printf(table, "%s_%s", metric->key, endings[part]),
            .title = tha_table_printf(table, "%s %s", metric->title, endings[part]),
            .unit = part == SPREAD_MEAN && metric->unit == THA_UNIT_COUNT ? THA_UNIT_NUMBER : metric->unit,
            .flags = flags,
            .help = tha_table_printf(
                table, "The %s across ranks or processes; one without the function counts as 0.", words[part]),
            .get = get_spread,
            .data = &parts[part],
        };
        tha_table_add_columns(table, &column, 1);
    }
}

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
    ThaTable *table = new_level_table("Prof table", trace, request, level, cpu, error);

    if (!table)
        return NULL;
    if (level == THA_LEVEL_PROGRAM) {
        add_plain_metrics(table, level, THA_COLUMN_OPTIONAL);
        return table;
    }

    tha_cost_table_add_metric(table, tha_metric_find("cpu_pct", NULL), THA_COLUMN_BAR);
    tha_cost_table_add_metric(table, cpu, 0);
    add_spread(table, request->query, cpu, 0);
    if (level == THA_LEVEL_FUNCTION)
        add_function_columns(table);
    else
        add_thread_columns(table);
    tha_cost_table_add_metrics(table, last_metrics, level);
    for (guint i = 0; i < G_N_ELEMENTS(also_spread); i++)
        add_spread(table, request->query, tha_metric_find(also_spread[i], NULL), THA_COLUMN_HIDDEN);
    return table;
}

static gboolean write_rows(ThaWriter *writer, const ThaTable *table, const GArray *rows, gboolean transposed,
                           GError **error)
{
    if (!transposed)
        return tha_write_table(writer, table, &(ThaSelection){.rows = rows}, THA_FORMAT_TEXT, error);

    g_autoptr(ThaTable) list = tha_table_transpose(table, rows);
    return tha_write_table(writer, list, NULL, THA_FORMAT_TEXT, error);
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
    .title = "Prof Table",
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
    ThaValue value = amount->get(amount, item, profile);

    if (!value.known || amount->total == 0)
        return THA_BLANK;
    return tha_value_estimated(tha_value_percent((double)value.integer, amount->total), value.estimate);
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
    ThaTable *table = new_level_table("Sorted metric profile", trace, request, level, metric, error);
    if (!table)
        return NULL;
    tha_cost_table_add_metric(table, metric, 0);
    add_share(table, metric, level);
    add_spread(table, request->query, metric, 0);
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
    .title = "Sorted Metric Profile Table",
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
    ThaTable *table = new_level_table("Metric table", trace, request, level, tha_metric_find("cpu", NULL), error);
    if (!table)
        return NULL;
    if (metrics->len == 0) {
        add_plain_metrics(table, level, IF_ANY);
        return table;
    }

    for (guint i = 0; i < metrics->len; i++) {
        tha_cost_table_add_metric(table, metrics->pdata[i], 0);
        add_spread(table, request->query, metrics->pdata[i], 0);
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
    .title = "Metric Table",
    .build = build_metrics,
    .write_text = write_metrics,
    .text_limit = TERMINAL_ROWS,
};
