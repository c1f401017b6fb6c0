#include "report/profile/gprof.h"

#include "analysis/profile/cycles.h"
#include "report/table/columns.h"

/* A function of the breakdown, or after those, a cycle as a whole. */
typedef struct {
    ThaGprofLine line;
    guint64 amount; /* inclusive, to rank it */
    GArray *arcs;   /* of ThaGprofLine; NULL unless the entry is listed */
} Entry;

typedef struct {
    const ThaProfile *profile;
    const ThaQuery *query;
    const ThaMetric *metric;
    const guint8 *wanted;
    ThaTable *table;
    GArray *lines;

    /* Of the thread in hand. */
    const ThaBreakdown *breakdown;
    const ThaArcCosts *arcs;
    guint n_arcs;
    Entry *entries;
    guint n_entries;
    ThaCosts *cycle_costs; /* own and inclusive for each cycle */
} Builder;

/* ---- Entries ---- */

static Entry *cycle_entry(const Builder *builder, guint32 cycle)
{
    return &builder->entries[builder->breakdown->n_functions + cycle - 1];
}

static ThaCosts *cycle_costs(const Builder *builder, guint32 cycle, gboolean inclusive)
{
    return &builder->cycle_costs[2 * (cycle - 1) + (inclusive ? 1 : 0)];
}

static void start_entries(Builder *builder, const guint32 *cycles, guint n_cycles)
{
    const ThaBreakdown *breakdown = builder->breakdown;

    for (guint i = 0; i < breakdown->n_functions; i++) {
        const ThaFunctionCosts *function = &breakdown->functions[i];
        builder->entries[i].line = (ThaGprofLine){
            .row = tha_cost_row_of(breakdown, function->function, function->own, function->incl),
            .name = tha_function_get_name(function->function, builder->query->names),
            .role = THA_GPROF_FUNCTION,
            .cycle = cycles[i],
            .counted = function->own->counted && function->function->kind == THA_FUNCTION_CODE,
            .calls = function->own->value[THA_COST_CALLS],
        };
        if (cycles[i])
            tha_costs_add(cycle_costs(builder, cycles[i], FALSE), function->own);
    }
    for (guint32 cycle = 1; cycle <= n_cycles; cycle++) {
        const ThaCosts *own = cycle_costs(builder, cycle, FALSE);
        cycle_entry(builder, cycle)->line = (ThaGprofLine){
            .row = tha_cost_row_of(breakdown, NULL, own, cycle_costs(builder, cycle, TRUE)),
            .name = tha_table_printf(builder->table, "<cycle %u as a whole>", cycle),
            .role = THA_GPROF_CYCLE,
            .cycle = cycle,
            .counted = own->counted,
            .calls = own->value[THA_COST_CALLS],
        };
    }
}

/* A stack enters a cycle at most once, so the arcs into it add up to its inclusive costs. */
static void count_recursion(const Builder *builder)
{
    for (const ThaArcCosts *arc = builder->arcs; arc < builder->arcs + builder->n_arcs; arc++) {
        ThaGprofLine *callee = &builder->entries[arc->callee].line;

        if (arc->caller == arc->callee)
            callee->recursive += arc->calls;
        if (callee->cycle && callee->cycle == builder->entries[arc->caller].line.cycle)
            cycle_entry(builder, callee->cycle)->line.recursive += arc->calls;
        else if (callee->cycle)
            tha_costs_add(cycle_costs(builder, callee->cycle, TRUE), arc->incl);
    }
}

static int compare_entries(gconstpointer first, gconstpointer second)
{
    const Entry *a = *(const Entry *const *)first;
    const Entry *b = *(const Entry *const *)second;

    return (a->amount < b->amount) - (a->amount > b->amount);
}

/* Of equals, callers stay ahead of their callees, as that is the order in which functions appear. */
static GPtrArray *rank_entries(const Builder *builder)
{
    GPtrArray *ranked = g_ptr_array_sized_new(builder->n_entries);
    g_autofree guint8 *placed = g_new0(guint8, builder->n_entries + 1); /* by cycle */

    for (Entry *entry = builder->entries; entry < builder->entries + builder->n_entries; entry++) {
        entry->amount = tha_metric_amount(builder->metric, entry->line.row.incl);
        if (entry->line.role == THA_GPROF_CYCLE)
            continue;
        if (entry->line.cycle && !placed[entry->line.cycle])
            g_ptr_array_add(ranked, cycle_entry(builder, entry->line.cycle));
        placed[entry->line.cycle] = TRUE;
        g_ptr_array_add(ranked, entry);
    }
    g_ptr_array_sort(ranked, compare_entries);
    for (guint i = 0; i < ranked->len; i++) {
        ThaGprofLine *line = &((Entry *)ranked->pdata[i])->line;
        line->index = i + 1;
        line->entry = line->name;
        line->whole = tha_metric_amount(builder->metric, builder->breakdown->total);
    }
    return ranked;
}

static void choose_entries(const Builder *builder, const GPtrArray *ranked)
{
    const ThaQuery *query = builder->query;
    guint chosen = 0;

    for (guint i = 0; i < ranked->len && (query->limit == 0 || chosen < query->limit); i++) {
        Entry *entry = ranked->pdata[i];
        gboolean wanted = entry->line.role == THA_GPROF_CYCLE ? !query->function
                                                              : builder->wanted[entry->line.row.identity.function];

        if (wanted && tha_costs_reach_min_cpu(entry->line.row.incl, builder->profile, query)) {
            entry->arcs = g_array_new(FALSE, FALSE, sizeof(ThaGprofLine));
            chosen++;
        }
    }
}

/* ---- Arcs ---- */

static void add_line(Entry *entry, ThaGprofRole role, ThaGprofLine line)
{
    line.role = role;
    line.entry = entry->line.name;
    line.row.identity.depth = 1;
    if (entry->arcs)
        g_array_append_val(entry->arcs, line);
}

/* The line for an arc, naming `other`, which is either end of it. */
static ThaGprofLine line_for_arc(const ThaArcCosts *arc, const Entry *other, const Entry *callee, gboolean inner)
{
    ThaGprofLine line = other->line;

    line.row.own = inner ? NULL : arc->own;
    line.row.incl = inner ? NULL : arc->incl;
    line.counted = callee->line.counted;
    line.calls = arc->calls;
    line.recursive = 0;
    line.of = inner ? 0 : callee->line.calls - MIN(callee->line.recursive, callee->line.calls);
    return line;
}

static void add_arcs(const Builder *builder)
{
    for (guint i = 0; i < builder->breakdown->n_functions; i++)
        if (builder->entries[i].line.cycle)
            add_line(cycle_entry(builder, builder->entries[i].line.cycle), THA_GPROF_MEMBER,
                     builder->entries[i].line);

    for (const ThaArcCosts *arc = builder->arcs; arc < builder->arcs + builder->n_arcs; arc++) {
        Entry *caller = &builder->entries[arc->caller];
        Entry *callee = &builder->entries[arc->callee];
        gboolean inner = caller == callee || (caller->line.cycle && caller->line.cycle == callee->line.cycle);

        add_line(callee, THA_GPROF_CALLER, line_for_arc(arc, caller, callee, inner));
        add_line(caller, THA_GPROF_CALLEE, line_for_arc(arc, callee, callee, inner));
        if (!inner && callee->line.cycle) {
            Entry *cycle = cycle_entry(builder, callee->line.cycle);
            add_line(cycle, THA_GPROF_CALLER, line_for_arc(arc, caller, cycle, FALSE));
        }
        if (!inner && caller->line.cycle)
            add_line(cycle_entry(builder, caller->line.cycle), THA_GPROF_CALLEE,
                     line_for_arc(arc, callee, callee, FALSE));
    }
}

/* The costliest arcs lie next to the entry's own line, and those without costs farthest from it. */
static int compare_lines(gconstpointer first, gconstpointer second, gpointer metric)
{
    const ThaGprofLine *a = first;
    const ThaGprofLine *b = second;

    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;

    double a_amount = a->row.incl ? (double)tha_metric_amount(metric, a->row.incl) : -1;
    double b_amount = b->row.incl ? (double)tha_metric_amount(metric, b->row.incl) : -1;
    int rising = (a_amount > b_amount) - (a_amount < b_amount);
    return a->role == THA_GPROF_CALLER ? rising : -rising;
}

static void add_graph(Builder *builder, const ThaBreakdown *breakdown)
{
    guint n_cycles = 0;
    g_autofree guint32 *cycles = tha_cycles_find(breakdown, &n_cycles);
    g_autofree Entry *entries = g_new0(Entry, breakdown->n_functions + n_cycles);

    builder->breakdown = breakdown;
    builder->arcs = tha_breakdown_get_arcs(breakdown, &builder->n_arcs);
    builder->entries = entries;
    builder->n_entries = breakdown->n_functions + n_cycles;
    builder->cycle_costs = g_new0(ThaCosts, 2 * (gsize)n_cycles);
    tha_table_keep(builder->table, builder->cycle_costs, g_free);
    start_entries(builder, cycles, n_cycles);
    count_recursion(builder);

    g_autoptr(GPtrArray) ranked = rank_entries(builder);
    choose_entries(builder, ranked);
    add_arcs(builder);
    for (guint i = 0; i < ranked->len; i++) {
        Entry *entry = ranked->pdata[i];
        g_autoptr(GArray) arcs = entry->arcs;

        if (!arcs)
            continue;
        g_array_sort_with_data(arcs, compare_lines, (gpointer)builder->metric);
        g_array_append_val(builder->lines, entry->line);
        g_array_append_vals(builder->lines, arcs->data, arcs->len);
    }
}

/* ---- Columns ---- */

typedef enum {
    FIELD_ENTRY,
    FIELD_ROLE,
    FIELD_NAME,
    FIELD_INDEX,
    FIELD_CYCLE,
    FIELD_CALLS,
    FIELD_RECURSIVE,
    FIELD_OF,
} Field;

static ThaValue unless_zero(guint64 number)
{
    return number ? tha_value_integer((gint64)number) : THA_BLANK;
}

static ThaValue get_field(const ThaColumn *column, gconstpointer item, G_GNUC_UNUSED gconstpointer profile)
{
    static const char *const roles[] = {"caller", "function", "cycle", "member", "callee"};
    const ThaGprofLine *line = item;
    gboolean arc = line->role == THA_GPROF_CALLER || line->role == THA_GPROF_CALLEE;

    switch ((Field)GPOINTER_TO_UINT(column->data)) {
    case FIELD_ENTRY:
        return tha_value_text(line->entry);
    case FIELD_ROLE:
        return tha_value_text(roles[line->role]);
    case FIELD_NAME:
        return tha_value_text(line->name);
    case FIELD_INDEX:
        return tha_value_integer(line->index);
    case FIELD_CYCLE:
        return unless_zero(line->cycle);
    case FIELD_CALLS:
        return line->counted ? tha_value_integer((gint64)line->calls) : THA_BLANK;
    case FIELD_RECURSIVE:
        return line->counted && !arc ? tha_value_integer((gint64)line->recursive) : THA_BLANK;
    case FIELD_OF:
        return unless_zero(line->counted ? line->of : 0);
    }
    return THA_BLANK;
}

static ThaValue get_inclusive(const ThaMetric *metric, const ThaGprofLine *line, const ThaProfile *profile)
{
    if (!line->row.own)
        return THA_BLANK;

    ThaSubject subject = tha_subject_of(profile, line->row.own, line->row.incl);
    return tha_metric_get(tha_metric_inclusive(metric), &subject);
}

static ThaValue get_share(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const ThaGprofLine *line = item;
    ThaValue value = get_inclusive(column->data, line, profile);

    return tha_value_share(value, (double)line->whole);
}

static ThaValue get_children(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const ThaGprofLine *line = item;
    ThaValue value = get_inclusive(column->data, line, profile);

    if (value.known)
        value.integer -= MIN(value.integer, (gint64)tha_metric_amount(column->data, line->row.own));
    return tha_value_estimated(value, value.estimate && value.integer > 0);
}

#define FIELD(field) .get = get_field, .data = GUINT_TO_POINTER(field)

static void add_columns(ThaTable *table, const Builder *builder)
{
    static const ThaShownMetric none[] = {{0}};
    static const ThaColumn places[] = {
        {"role", "Role", THA_UNIT_TEXT, 0,
         "An entry is a function or a cycle; its callers, members and callees follow.", FIELD(FIELD_ROLE)},
        {"entry", "Entry", THA_UNIT_TEXT, THA_COLUMN_HIDDEN, "The entry that the row is in.", FIELD(FIELD_ENTRY)},
        {"index", "Index", THA_UNIT_ID, 0, "The number of this function's entry in its thread.",
         FIELD(FIELD_INDEX)},
        {"cycle", "Cycle", THA_UNIT_ID, THA_COLUMN_OPTIONAL, "Functions that call one another share a number.",
         FIELD(FIELD_CYCLE)},
    };
    static const ThaColumn counts[] = {
        {"calls", "Calls", THA_UNIT_COUNT, 0, "All calls of an entry, or those along an arc.", FIELD(FIELD_CALLS)},
        {"recursive_calls", "Recursive", THA_UNIT_COUNT, THA_COLUMN_OPTIONAL,
         "Those of the calls that came from the function itself, or from within the cycle.",
         FIELD(FIELD_RECURSIVE)},
        {"callee_calls", "Of", THA_UNIT_COUNT, 0, "All calls of the arc's callee, but for recursive ones.",
         FIELD(FIELD_OF)},
    };
    const ThaMetric *metric = builder->metric;
    const ThaColumn share = {"pct",
                             "% time",
                             THA_UNIT_PERCENT,
                             0,
                             "Share of the thread's whole, with callees.",
                             .get = get_share,
                             .data = metric};
    const ThaColumn children = {
        "children",          "Children",    metric->unit, 0, "What its callees took, as measured.",
        .get = get_children, .data = metric};

    if (!builder->query->merge_threads)
        tha_columns_add_thread(table, builder->profile->trace, THA_COLUMN_HEADING);

    /* A cycle has a name and is no function. */
    ThaColumn *name = tha_columns_add_function(table, builder->profile->trace, builder->query->names);
    name->get = get_field;
    name->data = GUINT_TO_POINTER(FIELD_NAME);
    tha_table_add_columns(table, places, G_N_ELEMENTS(places));

    /* In the order of ThaGprofAmount. */
    tha_table_add_columns(table, &share, 1);
    tha_table_edit_column(table, tha_cost_table_add_metric(table, metric, 0))->title = "Self";
    tha_table_add_columns(table, &children, 1);

    tha_table_add_columns(table, counts, G_N_ELEMENTS(counts));
    tha_cost_table_add_metrics(table, none, THA_LEVEL_FUNCTION);
}

static ThaTable *build_gprof(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const ThaQuery *query = request->query;
    const ThaMetric *metric = tha_metric_select_plain(query, "cpu", error);

    if (metric == tha_metric_find("calls", NULL)) {
        g_set_error_literal(
            error, THA_ERROR, THA_ERROR_USAGE,
            "gprof always shows calls; for --metric choose another, such as cpu, wall or sync_wait");
        return NULL;
    }
    g_autofree guint8 *wanted = metric ? tha_query_select_functions(query, trace, error) : NULL;
    g_autoptr(ThaProfile) profile = wanted ? tha_profile_new(trace, query, request->cancellable, error) : NULL;
    if (!profile)
        return NULL;

    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(ThaGprofLine));
    g_autoptr(GPtrArray) breakdowns = tha_breakdowns_list(profile, query);
    ThaTable *table = tha_cost_table_new("Gprof table", profile, lines);
    Builder builder = {
        .profile = profile, .query = query, .metric = metric, .wanted = wanted, .table = table, .lines = lines};
    for (guint i = 0; i < breakdowns->len; i++)
        add_graph(&builder, breakdowns->pdata[i]);
    tha_table_set_tree(table);
    add_columns(table, &builder);
    return table;
}

static const ThaOption gprof_options[] = {
    {"metric", 0, "M", "what self and children measure; by default cpu"},
    {"limit", 0, "N|all", "only each thread's first N entries"},
    {0},
};

const ThaReport tha_gprof_report = {
    .usage = {.name = "gprof",
              .summary = "each thread's call graph, in gprof's layout",
              .example = "tha gprof --thread 1 --min-cpu 2",
              .options = THA_OPTIONS_QUERY | THA_OPTION_MERGE_THREADS | THA_OPTION_METRIC,
              .own_options = gprof_options},
    .title = "Gprof Table",
    .build = build_gprof,
    .write_text = tha_gprof_write_text,
    .limits_itself = TRUE,
};
