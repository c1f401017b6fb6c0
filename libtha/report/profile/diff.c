#include "report/profile/diff.h"

#include <math.h>
#include <string.h>

#include "report/profile/diff-scale.h"

const char *const tha_diff_by_names[] = {"function", "thread", "module", "lock", NULL};

/* By ThaLockAmount. */
static const char *const lock_keys[] = {"wait", "hold", "acquisitions", "contended", NULL};

typedef struct {
    const char *key;
    ThaUnit unit;
    const ThaMetric *metric; /* or NULL for `amount` of a lock */
    ThaLockAmount amount;
} Measure;

typedef struct {
    const ThaComparedPair *pair;
    ThaValue values[THA_RUNS]; /* the new one is scaled */
    double delta;
} Row;

/* What the table's cells are computed from. */
typedef struct {
    ThaProfile *profiles[THA_RUNS];
    ThaCompareBy by;
    Measure measure;
    GArray *pairs;
    GArray *rows;
    double totals[THA_RUNS]; /* the new one is scaled */
    ThaDiffScale scale;
    const char *headline;
} Comparison;

static void comparison_free(Comparison *comparison)
{
    g_clear_pointer(&comparison->rows, g_array_unref);
    g_clear_pointer(&comparison->pairs, g_array_unref);
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++)
        g_clear_pointer(&comparison->profiles[run], tha_profile_unref);
    g_free(comparison);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* ---- What is compared ---- */

static gboolean choose_lock_measure(Measure *measure, const char *key, GError **error)
{
    const ThaMetric *metric = tha_metric_find(key, NULL);
    if (metric && metric->base == metric &&
        (metric->flags & THA_METRIC_SYNC || g_str_equal(metric->key, "sync_wait"))) {
        *measure = (Measure){.key = metric->key, .unit = metric->unit, .metric = metric};
        return TRUE;
    }
    int amount = tha_parse_choice(key, "metric of a lock", lock_keys, error);
    if (amount < 0)
        return FALSE;
    gboolean is_time = amount == THA_LOCK_AMOUNT_WAIT || amount == THA_LOCK_AMOUNT_HOLD;
    *measure =
        (Measure){.key = lock_keys[amount], .unit = is_time ? THA_UNIT_TIME : THA_UNIT_COUNT, .amount = amount};
    return TRUE;
}

static gboolean choose_measure(Comparison *comparison, const ThaRequest *request, GError **error)
{
    const char *by_name = tha_request_option(request, "by");
    int by = by_name ? tha_parse_choice(by_name, "--by", tha_diff_by_names, error) : THA_COMPARE_FUNCTIONS;
    if (by < 0)
        return FALSE;
    comparison->by = by;

    GStrv keys = request->query->metrics;
    const char *key = keys ? keys[0] : NULL;
    const char *fault = NULL;
    if (key && keys[1])
        fault = "runs are compared by one metric at a time";
    else if (request->query->function && by != THA_COMPARE_FUNCTIONS)
        fault = "--function picks rows of --by function";
    if (fault) {
        g_set_error_literal(error, THA_ERROR, THA_ERROR_USAGE, fault);
        return FALSE;
    }
    if (by == THA_COMPARE_LOCKS)
        return choose_lock_measure(&comparison->measure, key ? key : "wait", error);
    const ThaMetric *metric = tha_metric_find(key ? key : "cpu", error);
    if (metric)
        comparison->measure = (Measure){.key = metric->key, .unit = metric->unit, .metric = metric};
    return metric != NULL;
}

/* A part that a run lacks amounts to nothing there. */
static ThaValue measure_part(const Comparison *comparison, const ThaComparedPart *part, ThaRun run)
{
    const Measure *measure = &comparison->measure;
    if (!part->name)
        return (ThaValue){.known = TRUE};
    if (!measure->metric)
        return tha_value_estimated(tha_value_integer((gint64)part->lock[measure->amount]),
                                   measure->amount == THA_LOCK_AMOUNT_HOLD && part->own.estimated);
    ThaSubject subject = tha_subject_of(comparison->profiles[run], &part->own, &part->incl);
    return tha_metric_get(measure->metric, &subject);
}

/* What the parts add up to; for a rate, the whole program's. NAN if the run did not measure it. */
static double measure_total(const Comparison *comparison, ThaRun run)
{
    ThaComparedPart sum = {.name = ""};
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const ThaComparedPart *part = &g_array_index(comparison->pairs, ThaComparedPair, i).parts[run];
        tha_costs_add(&sum.own, &part->own);
        sum.lock[comparison->measure.amount] += part->lock[comparison->measure.amount];
    }
    const ThaMetric *metric = comparison->measure.metric;
    sum.incl = sum.own = metric && metric->flags & THA_METRIC_RATE ? comparison->profiles[run]->total : sum.own;
    ThaValue total = measure_part(comparison, &sum, run);
    return total.known ? tha_value_number(total, comparison->measure.unit) : NAN;
}

static ThaValue with_number(ThaValue value, double number, ThaUnit unit)
{
    if (tha_unit_is_real(unit))
        value.real = number;
    else
        value.integer = llround(CLAMP(number, -0x1p62, 0x1p62));
    return value;
}

/* ---- Rows ---- */

static gboolean is_listed(const Comparison *comparison, const ThaComparedPair *pair, const ThaQuery *query,
                          guint8 *const selected[THA_RUNS])
{
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++) {
        const ThaComparedPart *part = &pair->parts[run];
        gboolean named = !part->function || (selected[run] && selected[run][part->function->index]);
        double least = query->min_cpu / 100 * (double)comparison->profiles[run]->program_cpu;
        if (part->name && named &&
            (comparison->by == THA_COMPARE_LOCKS || (double)part->own.value[THA_COST_CPU] >= least))
            return TRUE;
    }
    return FALSE;
}

/* The new run's, unless only the base has it. */
static const ThaComparedPart *named_part(const Row *row)
{
    return &row->pair->parts[row->pair->parts[THA_RUN_NEW].name ? THA_RUN_NEW : THA_RUN_BASE];
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const Row *first = a;
    const Row *second = b;
    if (first->delta != second->delta)
        return first->delta < second->delta ? 1 : -1;
    return strcmp(named_part(first)->name, named_part(second)->name);
}

static Row make_row(const Comparison *comparison, const ThaComparedPair *pair)
{
    ThaUnit unit = comparison->measure.unit;
    ThaValue base = measure_part(comparison, &pair->parts[THA_RUN_BASE], THA_RUN_BASE);
    ThaValue other = measure_part(comparison, &pair->parts[THA_RUN_NEW], THA_RUN_NEW);
    other = with_number(other, tha_value_number(other, unit) * comparison->scale.factor, unit);
    double delta = base.known && other.known ? tha_value_number(other, unit) - tha_value_number(base, unit) : 0;
    return (Row){pair, {base, other}, delta};
}

static gboolean list_rows(Comparison *comparison, const ThaQuery *query, GError **error)
{
    /* The function need only be in one of the runs. */
    g_autofree guint8 *in_base = tha_query_select_functions(query, comparison->profiles[THA_RUN_BASE]->trace, NULL);
    g_autofree guint8 *in_new =
        tha_query_select_functions(query, comparison->profiles[THA_RUN_NEW]->trace, in_base ? NULL : error);
    if (!in_base && !in_new)
        return FALSE;

    comparison->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const ThaComparedPair *pair = &g_array_index(comparison->pairs, ThaComparedPair, i);
        if (is_listed(comparison, pair, query, (guint8 *[]){in_base, in_new})) {
            Row row = make_row(comparison, pair);
            g_array_append_val(comparison->rows, row);
        }
    }
    g_array_sort(comparison->rows, compare_rows);
    return TRUE;
}

/* ---- The table ---- */

typedef enum {
    CELL_NAME,
    CELL_THREAD_NAME,
    CELL_BASE,
    CELL_NEW,
    CELL_DELTA,
    CELL_DELTA_PCT,
    CELL_CHANGE_PCT,
    CELL_ONLY_IN,
    CELL_MODULE,
    CELLS,
} Cell;

static ThaValue get_delta(const Comparison *comparison, const Row *row, Cell cell)
{
    if (!row->values[THA_RUN_BASE].known || !row->values[THA_RUN_NEW].known)
        return THA_BLANK;
    const double *totals = comparison->totals;
    ThaValue value = with_number((ThaValue){.known = TRUE}, row->delta, comparison->measure.unit);
    if (cell == CELL_DELTA_PCT)
        value = tha_value_percent(row->delta, totals[THA_RUN_BASE]);
    else if (cell == CELL_CHANGE_PCT)
        value = tha_value_percent(row->delta, totals[THA_RUN_NEW] - totals[THA_RUN_BASE]);
    return tha_value_estimated(value, row->values[THA_RUN_BASE].estimate || row->values[THA_RUN_NEW].estimate);
}

static ThaValue get_cell(const ThaColumn *column, gconstpointer item, gconstpointer table_data)
{
    const Row *row = item;
    const ThaComparedPart *part = named_part(row);
    Cell cell = GPOINTER_TO_UINT(column->data);
    switch (cell) {
    case CELL_NAME:
        return tha_value_text(part->name);
    case CELL_THREAD_NAME:
        return tha_value_text(part->thread->name);
    case CELL_MODULE:
        return tha_value_text(part->function->module ? part->function->module->name : NULL);
    case CELL_BASE:
        return row->values[THA_RUN_BASE];
    case CELL_NEW:
        return row->values[THA_RUN_NEW];
    case CELL_ONLY_IN:
        if (!row->pair->parts[THA_RUN_BASE].name)
            return tha_value_text("new");
        return tha_value_text(row->pair->parts[THA_RUN_NEW].name ? NULL : "base");
    default:
        return get_delta(table_data, row, cell);
    }
}

static ThaRow identify_row(gconstpointer item, G_GNUC_UNUSED gconstpointer table_data)
{
    const ThaComparedPart *part = &((const Row *)item)->pair->parts[THA_RUN_NEW];
    return THA_ROW(.function = part->function ? part->function->index : THA_ROW_NONE,
                   .thread = part->thread ? part->thread->index : THA_ROW_NONE);
}

static const ThaColumn columns[CELLS] = {
    [CELL_NAME] = {.flags = THA_COLUMN_NAME | THA_COLUMN_LAST, .help = "What is compared, matched by name."},
    [CELL_THREAD_NAME] = {"thread_name", "Name", THA_UNIT_TEXT, THA_COLUMN_LAST,
                          .help = "What the program named the thread, else its start routine."},
    [CELL_BASE] = {"base", "Base", .help = "The amount in the first run."},
    [CELL_NEW] = {"new", "New", .help = "The amount in the second run, after any scaling."},
    [CELL_DELTA] = {"delta", "Delta", .help = "New less base: positive is an increase."},
    [CELL_DELTA_PCT] = {"delta_pct", "Of base", THA_UNIT_PERCENT,
                        .help = "The delta as a percentage of the first run's total."},
    [CELL_CHANGE_PCT] = {"change_pct", "Of change", THA_UNIT_PERCENT, THA_COLUMN_OPTIONAL,
                         .help = "The delta as a percentage of the change in the total."},
    [CELL_ONLY_IN] = {"only_in", "Only in", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR,
                      .help = "The run that has it, if the other does not."},
    [CELL_MODULE] = {"module", "Module", THA_UNIT_TEXT, THA_COLUMN_HIDDEN,
                     .help = "The executable or library that holds the function."},
};

static void add_columns(ThaTable *table, const Comparison *comparison)
{
    static const char *const titles[] = {"Function", "Thread", "Module", "Lock"};
    for (Cell cell = 0; cell < CELLS; cell++) {
        if ((cell == CELL_THREAD_NAME && comparison->by != THA_COMPARE_THREADS) ||
            (cell == CELL_MODULE && comparison->by != THA_COMPARE_FUNCTIONS))
            continue;
        ThaColumn column = columns[cell];
        column.get = get_cell;
        column.data = GUINT_TO_POINTER(cell);
        if (cell == CELL_NAME) {
            column.key = tha_diff_by_names[comparison->by];
            column.title = titles[comparison->by];
        } else if (cell >= CELL_BASE && cell <= CELL_DELTA) {
            column.unit = comparison->measure.unit;
            column.total = MAX(comparison->totals[THA_RUN_BASE], comparison->totals[THA_RUN_NEW]);
        }
        tha_table_add_columns(table, &column, 1);
    }
}

static void add_notes(ThaTable *table, const Comparison *comparison)
{
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++) {
        for (const char *const *note = comparison->profiles[run]->trace->notes; *note; note++)
            tha_table_add_note(table, "%s run: %s", run == THA_RUN_BASE ? "First" : "Second", *note);
    }
}

static const char *write_headline(ThaTable *table, const Comparison *comparison)
{
    const double *totals = comparison->totals;
    ThaUnit unit = comparison->measure.unit;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s went from %s to %s", comparison->measure.key,
                    tha_format(unit, totals[THA_RUN_BASE]).text, tha_format(unit, totals[THA_RUN_NEW]).text);
    double change = totals[THA_RUN_NEW] - totals[THA_RUN_BASE];
    if (change != 0 && totals[THA_RUN_BASE] > 0) {
        g_string_append_printf(text, ", %s %s", change > 0 ? "up" : "down",
                               tha_format(THA_UNIT_PERCENT, 100 * fabs(change) / totals[THA_RUN_BASE]).text);
    }
    if (comparison->scale.basis) {
        g_string_append_printf(text, ", with the second run multiplied by %s for equal %s",
                               tha_format(THA_UNIT_NUMBER, comparison->scale.factor).text, comparison->scale.basis);
    }
    return tha_table_printf(table, "%s.", text->str);
}

/* The growth of the total, or of the functions that the query names. Where the scaling evens the totals out, it
 * is the greatest growth of a row, as a share of the total. */
static double measure_regression(const Comparison *comparison, const ThaQuery *query)
{
    const Row *rows = (const Row *)comparison->rows->data;
    double base = comparison->totals[THA_RUN_BASE];
    double growth = comparison->totals[THA_RUN_NEW] - base;
    if (query->function) {
        base = growth = 0;
        for (guint i = 0; i < comparison->rows->len; i++) {
            base += tha_value_number(rows[i].values[THA_RUN_BASE], comparison->measure.unit);
            growth += rows[i].delta;
        }
    } else if (comparison->scale.evens_out) {
        growth = comparison->rows->len > 0 ? rows[0].delta : 0;
    }
    return growth == 0 ? 0 : 100 * growth / base;
}

static gboolean compare(Comparison *comparison, const ThaTrace *const traces[THA_RUNS], const ThaRequest *request,
                        GError **error)
{
    if (!choose_measure(comparison, request, error))
        return FALSE;
    ThaDiffSizes sizes;
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++) {
        comparison->profiles[run] = tha_profile_new(traces[run], request->query, request->cancellable, error);
        if (!comparison->profiles[run])
            return FALSE;
        sizes.elapsed[run] = (double)comparison->profiles[run]->total.value[THA_COST_WALL];
    }
    comparison->pairs = tha_comparison_match((const ThaProfile *const *)comparison->profiles, comparison->by,
                                             request->query, request->cancellable, error);
    if (!comparison->pairs)
        return FALSE;
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++) {
        sizes.total[run] = comparison->totals[run] = measure_total(comparison, run);
        if (isnan(sizes.total[run])) {
            g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                        "the %s run did not measure %s; man tha-metrics says what it takes",
                        run == THA_RUN_BASE ? "first" : "second", comparison->measure.key);
            return FALSE;
        }
    }
    if (!tha_diff_scale_parse(&comparison->scale, tha_request_option(request, "normalize"), &sizes, error))
        return FALSE;
    comparison->totals[THA_RUN_NEW] = comparison->scale.new_total;
    return list_rows(comparison, request->query, error);
}

ThaDiff *tha_diff_new(const ThaTrace *base, const ThaTrace *other, const ThaRequest *request, GError **error)
{
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    if (!compare(comparison, (const ThaTrace *[]){base, other}, request, error))
        return NULL;

    g_autofree char *title =
        g_strdup_printf("Change in %s by %s", comparison->measure.key, tha_diff_by_names[comparison->by]);
    ThaDiff *diff = g_new0(ThaDiff, 1);
    diff->table = tha_table_new_over(title, comparison->rows, identify_row, comparison);
    add_columns(diff->table, comparison);
    add_notes(diff->table, comparison);
    tha_table_set_placeholder(diff->table, "Neither run has any.");
    diff->headline = comparison->headline = write_headline(diff->table, comparison);
    memcpy(diff->profiles, comparison->profiles, sizeof diff->profiles);
    diff->metric = comparison->by == THA_COMPARE_LOCKS ? NULL : comparison->measure.metric;
    diff->scale = comparison->scale.factor;
    diff->regression = measure_regression(comparison, request->query);
    tha_table_keep(diff->table, g_steal_pointer(&comparison), (GDestroyNotify)comparison_free);
    return diff;
}

void tha_diff_free(ThaDiff *diff)
{
    tha_table_unref(diff->table);
    g_free(diff);
}

const ThaComparedPair *tha_diff_get_pair(const ThaTable *table, guint row)
{
    return ((const Row *)tha_table_item(table, row))->pair;
}

gboolean tha_diff_write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    const Comparison *comparison = tha_table_data(table);
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", comparison->headline);
    g_string_append_c(writer->buffer, '\n');
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = tha_table_item(table, g_array_index(rows, guint, i));
        if (row->delta != 0 || tha_value_number(row->values[THA_RUN_BASE], comparison->measure.unit) != 0)
            g_array_append_val(shown, g_array_index(rows, guint, i));
    }
    return tha_write_table(writer, table, &(ThaSelection){.rows = shown}, THA_FORMAT_TEXT, error);
}
