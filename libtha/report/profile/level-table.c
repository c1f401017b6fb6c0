#include "report/profile/level-table.h"

#include <math.h>

#include "analysis/profile/spread.h"
#include "report/table/columns.h"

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

ThaTable *tha_level_table_new(const char *title, const ThaTrace *trace, const ThaRequest *request, ThaLevel level,
                              const ThaMetric *order, GError **error)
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

void tha_level_table_add_spread(ThaTable *table, const ThaQuery *query, const ThaMetric *metric,
                                ThaColumnFlags flags)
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
