#include "report/profile/function.h"

#include "analysis/calls/durations.h"
#include "report/profile/calls.h"
#include "report/profile/cost-table.h"
#include "report/profile/tree.h"
#include "report/table/columns.h"
#include "report/table/text.h"

#define MOST_FUNCTIONS 8
#define LONGEST_CHOICE 80
#define DEFAULT_SLOWEST 10
#define IF_ANY (THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR)

typedef struct {
    const ThaProfile *profile;
    const ThaBreakdown *merged;
    const ThaRequest *request;
    const ThaFunctionCosts *costs; /* in `merged` */
} Subject;

/* An arc or a stack. */
typedef struct {
    ThaCostRow row;
    guint64 calls;
    guint32 context;
} Link;

static int busiest_first(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const ThaCostRow *)first)->incl->value[THA_COST_CPU];
    guint64 b = ((const ThaCostRow *)second)->incl->value[THA_COST_CPU];

    return (a < b) - (a > b);
}

/* ---- Costs ---- */

static ThaTable *new_part(const Subject *subject, const char *title, GArray *rows, const char *placeholder)
{
    ThaTable *table = tha_cost_table_new(title, subject->profile, rows);

    g_array_sort(rows, busiest_first);
    tha_table_set_placeholder(table, placeholder);
    return table;
}

static void add_usual_metrics(ThaTable *table)
{
    static const ThaShownMetric shown[] = {
        {"calls", THA_COLUMN_OPTIONAL},
        {"samples_incl", THA_COLUMN_OPTIONAL},
        {"cpu_incl", 0},
        {"cpu", THA_COLUMN_MINOR},
        {"wall_incl", THA_COLUMN_MINOR},
        {"sync_wait_incl", IF_ANY},
        {0},
    };

    tha_cost_table_add_metrics(table, shown, THA_LEVEL_FUNCTION);
}

static ThaTable *build_overview(const Subject *subject)
{
    static const ThaColumn where = {"source", "Source", THA_UNIT_TEXT, THA_COLUMN_HIDDEN,
                                    .help = "The file and line where the function is defined."};
    const ThaFunctionCosts *costs = subject->costs;
    ThaCostRow row = tha_cost_row_of(subject->merged, costs->function, costs->own, costs->incl);
    g_autoptr(GArray) rows = g_array_append_val(g_array_new(FALSE, FALSE, sizeof row), row);
    ThaTable *table = tha_cost_table_new("Overview", subject->profile, rows);
    ThaSource source;

    tha_columns_add_function(table, subject->profile->trace, subject->request->query->names);
    guint column = tha_table_add_columns(table, &where, 1);
    if (tha_function_get_source(costs->function, &source))
        tha_table_set(table, 0, column, tha_value_text(tha_table_printf(table, "%s:%d", source.file, source.line)));
    for (guint i = 0; i < tha_metric_count(); i++)
        tha_cost_table_add_metric(table, tha_metric_at(i),
                                  tha_metric_at(i)->flags & THA_METRIC_RATE ? THA_COLUMN_HIDDEN
                                                                            : THA_COLUMN_OPTIONAL);
    tha_cost_table_add_estimated(table);
    return table;
}

static ThaTable *build_threads(const Subject *subject)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ThaCostRow));

    for (guint i = 0; i < subject->profile->n_threads; i++) {
        const ThaBreakdown *thread = subject->profile->threads[i];
        const ThaFunctionCosts *costs = tha_breakdown_find_function(thread, subject->costs->function);
        if (costs) {
            ThaCostRow row = tha_cost_row_of(thread, costs->function, costs->own, costs->incl);
            g_array_append_val(rows, row);
        }
    }

    ThaTable *table = new_part(subject, "Threads", rows, "None.");
    tha_columns_add_thread(table, subject->profile->trace, THA_COLUMN_LAST);
    add_usual_metrics(table);
    return table;
}

static ThaValue get_arc_calls(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item,
                              G_GNUC_UNUSED gconstpointer profile)
{
    const Link *link = item;

    return link->calls || link->row.own->counted ? tha_value_integer((gint64)link->calls) : THA_BLANK;
}

static ThaTable *build_arcs(const Subject *subject, gboolean callers)
{
    guint32 self = subject->costs - subject->merged->functions;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Link));
    guint n_arcs = 0;
    const ThaArcCosts *arcs = tha_breakdown_get_arcs(subject->merged, &n_arcs);

    for (const ThaArcCosts *arc = arcs; arc < arcs + n_arcs; arc++) {
        const ThaFunction *other = subject->merged->functions[callers ? arc->caller : arc->callee].function;
        if ((callers ? arc->callee : arc->caller) == self) {
            Link link = {.row = tha_cost_row_of(subject->merged, other, arc->own, arc->incl), .calls = arc->calls};
            g_array_append_val(rows, link);
        }
    }

    ThaTable *table = new_part(subject, callers ? "Callers" : "Callees", rows, "None.");
    ThaColumn calls = tha_metric_column(tha_metric_find("calls", NULL), THA_COLUMN_OPTIONAL);
    calls.get = get_arc_calls;
    tha_columns_add_function(table, subject->profile->trace, subject->request->query->names);
    tha_table_add_columns(table, &calls, 1);
    add_usual_metrics(table);
    return table;
}

static ThaValue get_path(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    GString *path = tha_table_scratch();

    tha_append_call_path(path, tha_profile_get_merged(profile, NULL), ((const Link *)item)->context,
                         GPOINTER_TO_UINT(column->data));
    return tha_value_text(path->str);
}

static ThaTable *build_stacks(const Subject *subject)
{
    const ThaContextCosts *contexts = subject->merged->contexts;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Link));

    for (guint32 i = 0; i < subject->merged->n_contexts; i++) {
        if (contexts[i].function == subject->costs->function) {
            const ThaFunction *caller = contexts[contexts[i].parent].function;
            Link link = {.row = tha_cost_row_of(subject->merged, caller, contexts[i].own, contexts[i].incl),
                         .context = i};
            g_array_append_val(rows, link);
        }
    }

    ThaTable *table = new_part(subject, "Stacks", rows, "None.");
    const ThaColumn path = {"path",
                            "Stack",
                            THA_UNIT_TEXT,
                            THA_COLUMN_NAME | THA_COLUMN_LAST,
                            "The calls that lead to the function, outermost first.",
                            .get = get_path,
                            .data = GUINT_TO_POINTER(subject->request->query->names)};
    tha_table_add_columns(table, &path, 1);
    add_usual_metrics(table);
    return table;
}

/* ---- Durations ---- */

#define NONE_TIMED "No call was timed."

static ThaTable *build_durations(const Subject *subject, const ThaDurations *durations)
{
    static const ThaColumn columns[] = {
        {"timed_calls", "Timed calls", THA_UNIT_COUNT, .help = "Hot, short calls are counted and not timed."},
        {"min", "Min", THA_UNIT_TIME, .help = "The shortest timed call."},
        {"median", "Median", THA_UNIT_TIME, .help = "Half of the timed calls took at most this long."},
        {"p90", "90%", THA_UNIT_TIME, .help = "Nine in ten of the timed calls took at most this long."},
        {"p99", "99%", THA_UNIT_TIME, .help = "99 in 100 of the timed calls took at most this long."},
        {"max", "Max", THA_UNIT_TIME, .help = "The longest timed call."},
    };
    const guint64 values[G_N_ELEMENTS(columns)] = {
        durations->count,
        durations->shortest,
        tha_durations_get_quantile(durations, 0.5),
        tha_durations_get_quantile(durations, 0.9),
        tha_durations_get_quantile(durations, 0.99),
        durations->longest,
    };
    guint64 calls = subject->costs->own->value[THA_COST_CALLS];
    g_autofree char *of_some =
        g_strdup_printf("Durations, without %s hot, short calls that were only counted",
                        tha_format(THA_UNIT_COUNT, (double)calls - (double)durations->count).text);
    ThaTable *table = tha_table_new(calls > durations->count ? of_some : "Durations");

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, NONE_TIMED);
    if (durations->count == 0)
        return table;
    tha_table_add_row(table, THA_ROW(.depth = 0));
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
        tha_table_set(table, 0, i, tha_value_integer((gint64)values[i]));
    return table;
}

/* Ranges that end at 1, 2, 5, 10... nanoseconds. Those with no calls are left out. */
static ThaTable *build_spread(const ThaDurations *durations)
{
    const ThaColumn columns[] = {
        {"from", "From", THA_UNIT_TIME, .help = "The calls took at least this long."},
        {"to", "To", THA_UNIT_TIME, .help = "They took less than this."},
        {"timed_calls", "Timed calls", THA_UNIT_COUNT, THA_COLUMN_BAR, "Calls in this range.",
         .total = (double)durations->count},
    };
    ThaTable *table = tha_table_new("Spread of durations");

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, NONE_TIMED);
    for (guint64 from = 0, to = 1; from <= durations->longest && from < G_MAXINT64 / 3;) {
        const guint64 values[G_N_ELEMENTS(columns)] = {from, to, tha_durations_count_between(durations, from, to)};
        guint row = values[2] ? tha_table_add_row(table, THA_ROW(.depth = 0)) : 0;

        for (guint i = 0; values[2] && i < G_N_ELEMENTS(columns); i++)
            tha_table_set(table, row, i, tha_value_integer((gint64)values[i]));
        from = to;
        to = (guint64)tha_round_step(1.5 * (double)to);
    }
    return table;
}

static ThaTable *build_slowest(const Subject *subject, const ThaDurations *durations)
{
    const ThaTrace *trace = subject->profile->trace;
    ThaTable *table = tha_calls_table_new("Slowest calls", trace, subject->request->query, durations->slowest);

    for (guint i = 0; i < tha_table_column_count(table); i++) {
        ThaColumn *column = tha_table_edit_column(table, i);
        if (g_str_equal(column->key, "function"))
            column->flags |= THA_COLUMN_HIDDEN; /* the same in every row */
    }
    tha_table_set_placeholder(table, NONE_TIMED);
    tha_table_keep(table, tha_trace_ref(trace), (GDestroyNotify)tha_trace_unref);
    return table;
}

/* ---- The whole ---- */

static void free_detail(gpointer data)
{
    ThaFunctionDetail *detail = data;

    for (guint i = 0; i < THA_PARTS; i++)
        g_clear_pointer(&detail->parts[i], tha_table_unref);
    g_free(detail);
}

static ThaTable *build_part(const Subject *subject, ThaFunctionPart part, const ThaDurations *durations)
{
    switch (part) {
    case THA_PART_OVERVIEW:
        return build_overview(subject);
    case THA_PART_THREADS:
        return build_threads(subject);
    case THA_PART_CALLERS:
    case THA_PART_CALLEES:
        return build_arcs(subject, part == THA_PART_CALLERS);
    case THA_PART_STACKS:
        return build_stacks(subject);
    case THA_PART_DURATIONS:
        return build_durations(subject, durations);
    case THA_PART_SPREAD:
        return build_spread(durations);
    default:
        return build_slowest(subject, durations);
    }
}

static ThaDurations *measure_durations(const Subject *subject, GError **error)
{
    g_autoptr(ThaQuery) query = tha_query_copy(subject->request->query);

    tha_query_set_function(query, subject->costs->function);
    return tha_durations_new(subject->profile->trace, query, query->limit ? query->limit : DEFAULT_SLOWEST,
                             subject->request->cancellable, error);
}

static ThaFunctionDetail *new_detail(const Subject *subject, guint parts, GError **error)
{
    gboolean timed = parts >= THA_PART_BIT(THA_PART_DURATIONS);
    g_autoptr(ThaDurations) durations = timed ? measure_durations(subject, error) : NULL;
    ThaFunctionDetail detail = {.function = subject->costs->function};

    if (timed && !durations)
        return NULL;
    for (ThaFunctionPart part = 0; part < THA_PARTS; part++)
        if (parts & THA_PART_BIT(part))
            detail.parts[part] = build_part(subject, part, durations);
    return g_memdup2(&detail, sizeof detail);
}

/* What to give --function. Nobody types a name with all its template arguments. */
static void append_choice(GString *out, const ThaFunction *function)
{
    g_autofree char *name = tha_text_safe(tha_function_get_name(function, THA_NAME_UNIQUE));

    if (tha_text_width(name) > LONGEST_CHOICE)
        g_string_append_printf(out, "'#%u' for ", function->index);
    tha_text_append_fitted(out, name, LONGEST_CHOICE);
}

static void refuse_functions(const ThaTrace *trace, const ThaQuery *query, const GArray *rows, GError **error)
{
    g_autoptr(GString) busiest = g_string_new(NULL);

    for (guint i = 0, listed = 0; i < rows->len && listed < MOST_FUNCTIONS; i++) {
        const ThaFunction *function = trace->functions[g_array_index(rows, ThaCostRow, i).identity.function];
        if (function->kind == THA_FUNCTION_CODE)
            append_choice(g_string_append(busiest, listed++ ? ", " : "; the busiest are "), function);
    }
    if (query->function)
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' names %u functions, and at most %d can be shown%s",
                    query->function, rows->len, MOST_FUNCTIONS, busiest->str);
    else
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "name a function with --function%s", busiest->str);
}

GPtrArray *tha_function_details_new(const ThaTrace *trace, const ThaRequest *request, guint parts, GError **error)
{
    g_autofree guint8 *wanted = tha_query_select_functions(request->query, trace, error);
    g_autoptr(ThaProfile) profile =
        wanted ? tha_profile_new(trace, request->query, request->cancellable, error) : NULL;

    if (!profile)
        return NULL;

    const ThaBreakdown *merged = tha_profile_get_merged(profile, NULL);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ThaCostRow));
    for (const ThaFunctionCosts *costs = merged->functions; costs < merged->functions + merged->n_functions;
         costs++) {
        ThaCostRow row = tha_cost_row_of(merged, costs->function, costs->own, costs->incl);
        if (wanted[costs->function->index])
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, busiest_first);
    if (!request->query->function || rows->len > MOST_FUNCTIONS) {
        refuse_functions(trace, request->query, rows, error);
        return NULL;
    }

    g_autoptr(GPtrArray) details = g_ptr_array_new_with_free_func(free_detail);
    for (guint i = 0; i < rows->len; i++) {
        const ThaFunction *function = trace->functions[g_array_index(rows, ThaCostRow, i).identity.function];
        Subject subject = {profile, merged, request, tha_breakdown_find_function(merged, function)};
        ThaFunctionDetail *detail = new_detail(&subject, parts, error);

        if (!detail)
            return NULL;
        g_ptr_array_add(details, detail);
    }
    return g_steal_pointer(&details);
}
