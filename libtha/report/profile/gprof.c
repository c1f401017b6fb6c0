#include "report/profile/gprof.h"

#include "analysis/profile/cycles.h"
#include "report/table/columns.h"
#include "trace/numbers.h"

/* A line below an entry, before it is in its place. */
typedef struct {
    guint64 order;
    guint32 source; /* an arc, or for a member its entry */
    ThaGprofRole role;
} Link;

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
    ThaGprofEntry *entries; /* the breakdown's functions, then the cycles */
    guint n_entries;
    GArray **links;        /* of Link, for each entry; NULL unless it is listed */
    ThaCosts *cycle_costs; /* own and inclusive for each cycle */
} Builder;

/* ---- Entries ---- */

static guint32 cycle_entry(const Builder *builder, guint32 cycle)
{
    return builder->breakdown->n_functions + cycle - 1;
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
        builder->entries[i] = (ThaGprofEntry){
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
        builder->entries[cycle_entry(builder, cycle)] = (ThaGprofEntry){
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
        ThaGprofEntry *callee = &builder->entries[arc->callee];

        if (arc->caller == arc->callee)
            callee->recursive += arc->calls;
        if (callee->cycle && callee->cycle == builder->entries[arc->caller].cycle)
            builder->entries[cycle_entry(builder, callee->cycle)].recursive += arc->calls;
        else if (callee->cycle)
            tha_costs_add(cycle_costs(builder, callee->cycle, TRUE), arc->incl);
    }
}

static int compare_links(gconstpointer first, gconstpointer second)
{
    const Link *a = first, *b = second;

    return a->role != b->role ? THA_COMPARE(a->role, b->role) : THA_COMPARE(a->order, b->order);
}

/* The costliest arcs lie next to the entry's own line, and those without costs farthest from it. */
static Link make_link(const Builder *builder, ThaGprofRole role, guint32 source, const ThaCosts *incl)
{
    guint64 rising = incl ? tha_metric_amount(builder->metric, incl) + 1 : 0;

    return (Link){role == THA_GPROF_CALLER ? rising : ~rising, source, role};
}

static void add_ranked(const Builder *builder, GArray *ranked, guint32 entry)
{
    Link link = make_link(builder, THA_GPROF_FUNCTION, entry, builder->entries[entry].row.incl);

    g_array_append_val(ranked, link);
}

/* A Link for each entry. Of equals, callers stay ahead of their callees, as that is the order in which functions
 * appear. */
static GArray *rank_entries(const Builder *builder)
{
    GArray *ranked = g_array_sized_new(FALSE, FALSE, sizeof(Link), builder->n_entries);
    g_autofree guint8 *placed = g_new0(guint8, builder->n_entries + 1); /* by cycle */

    for (guint32 i = 0; i < builder->breakdown->n_functions; i++) {
        guint32 cycle = builder->entries[i].cycle;

        if (cycle && !placed[cycle])
            add_ranked(builder, ranked, cycle_entry(builder, cycle));
        placed[cycle] = TRUE;
        add_ranked(builder, ranked, i);
    }
    g_array_sort(ranked, compare_links);
    for (guint i = 0; i < ranked->len; i++) {
        ThaGprofEntry *entry = &builder->entries[g_array_index(ranked, Link, i).source];
        entry->index = i + 1;
        entry->whole = tha_metric_amount(builder->metric, builder->breakdown->total);
    }
    return ranked;
}

static void choose_entries(const Builder *builder, const GArray *ranked)
{
    const ThaQuery *query = builder->query;
    guint chosen = 0;

    for (guint i = 0; i < ranked->len && (query->limit == 0 || chosen < query->limit); i++) {
        guint32 index = g_array_index(ranked, Link, i).source;
        const ThaGprofEntry *entry = &builder->entries[index];
        gboolean wanted =
            entry->role == THA_GPROF_CYCLE ? !query->function : builder->wanted[entry->row.identity.function];

        if (wanted && tha_costs_reach_min_cpu(entry->row.incl, builder->profile, query)) {
            builder->links[index] = g_array_new(FALSE, FALSE, sizeof(Link));
            chosen++;
        }
    }
}

/* ---- Lines ---- */

static gboolean is_inner(const Builder *builder, const ThaArcCosts *arc)
{
    guint32 cycle = builder->entries[arc->caller].cycle;

    return arc->caller == arc->callee || (cycle && cycle == builder->entries[arc->callee].cycle);
}

static void add_link(const Builder *builder, guint32 entry, ThaGprofRole role, guint32 source, const ThaCosts *incl)
{
    if (builder->links[entry]) {
        Link link = make_link(builder, role, source, incl);
        g_array_append_val(builder->links[entry], link);
    }
}

static void add_links(const Builder *builder)
{
    const ThaGprofEntry *entries = builder->entries;

    for (guint32 i = 0; i < builder->breakdown->n_functions; i++)
        if (entries[i].cycle)
            add_link(builder, cycle_entry(builder, entries[i].cycle), THA_GPROF_MEMBER, i, entries[i].row.incl);

    for (guint32 i = 0; i < builder->n_arcs; i++) {
        const ThaArcCosts *arc = &builder->arcs[i];
        const ThaCosts *incl = is_inner(builder, arc) ? NULL : arc->incl;

        add_link(builder, arc->callee, THA_GPROF_CALLER, i, incl);
        add_link(builder, arc->caller, THA_GPROF_CALLEE, i, incl);
        if (incl && entries[arc->callee].cycle)
            add_link(builder, cycle_entry(builder, entries[arc->callee].cycle), THA_GPROF_CALLER, i, incl);
        if (incl && entries[arc->caller].cycle)
            add_link(builder, cycle_entry(builder, entries[arc->caller].cycle), THA_GPROF_CALLEE, i, incl);
    }
}

static ThaGprofLine make_line(const Builder *builder, const ThaGprofEntry *entry, const Link *link)
{
    const ThaArcCosts *arc = link->role == THA_GPROF_MEMBER ? NULL : &builder->arcs[link->source];
    const ThaGprofEntry *named = &builder->entries[!arc                             ? link->source
                                                   : link->role == THA_GPROF_CALLER ? arc->caller
                                                                                    : arc->callee];
    ThaGprofLine line = {named->row, entry, named, arc ? arc->calls : named->calls, link->role};

    line.row.identity.depth = 1;
    if (arc) {
        line.row.own = is_inner(builder, arc) ? NULL : arc->own;
        line.row.incl = line.row.own ? arc->incl : NULL;
    }
    return line;
}

/* Takes the links over. */
static void add_lines(const Builder *builder, const ThaGprofEntry *entry, GArray *links)
{
    guint first = builder->lines->len;
    ThaGprofLine *lines =
        &g_array_index(g_array_set_size(builder->lines, first + 1 + links->len), ThaGprofLine, first);

    g_array_sort(links, compare_links);
    lines[0] = (ThaGprofLine){entry->row, entry, entry, entry->calls, entry->role};
    for (guint i = 0; i < links->len; i++)
        lines[1 + i] = make_line(builder, entry, &g_array_index(links, Link, i));
    g_array_unref(links);
}

static void add_graph(Builder *builder, const ThaBreakdown *breakdown)
{
    guint n_cycles = 0;
    g_autofree guint32 *cycles = tha_cycles_find(breakdown, &n_cycles);
    g_autofree GArray **links = g_new0(GArray *, breakdown->n_functions + n_cycles);

    builder->breakdown = breakdown;
    builder->arcs = tha_breakdown_get_arcs(breakdown, &builder->n_arcs);
    builder->n_entries = breakdown->n_functions + n_cycles;
    builder->entries = g_new0(ThaGprofEntry, builder->n_entries);
    builder->links = links;
    builder->cycle_costs = g_new0(ThaCosts, 2 * (gsize)n_cycles);
    tha_table_keep(builder->table, builder->entries, g_free);
    tha_table_keep(builder->table, builder->cycle_costs, g_free);
    start_entries(builder, cycles, n_cycles);
    count_recursion(builder);

    g_autoptr(GArray) ranked = rank_entries(builder);
    choose_entries(builder, ranked);
    add_links(builder);
    for (guint i = 0; i < ranked->len; i++) {
        guint32 index = g_array_index(ranked, Link, i).source;
        if (links[index])
            add_lines(builder, &builder->entries[index], links[index]);
    }
}

static gboolean is_arc(const ThaGprofLine *line)
{
    return line->role == THA_GPROF_CALLER || line->role == THA_GPROF_CALLEE;
}

ThaGprofCalls tha_gprof_line_get_calls(const ThaGprofLine *line)
{
    const ThaGprofEntry *callee = line->role == THA_GPROF_CALLER ? line->entry : line->named;

    if (!is_arc(line))
        return (ThaGprofCalls){callee->counted, line->calls, .recursive = callee->recursive};
    return (ThaGprofCalls){callee->counted, line->calls,
                           .of = line->row.own ? tha_excess(callee->calls, callee->recursive) : 0};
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
    ThaGprofCalls called = tha_gprof_line_get_calls(line);

    switch ((Field)GPOINTER_TO_UINT(column->data)) {
    case FIELD_ENTRY:
        return tha_value_text(line->entry->name);
    case FIELD_ROLE:
        return tha_value_text(roles[line->role]);
    case FIELD_NAME:
        return tha_value_text(line->named->name);
    case FIELD_INDEX:
        return tha_value_integer(line->named->index);
    case FIELD_CYCLE:
        return unless_zero(line->named->cycle);
    case FIELD_CALLS:
        return called.known ? tha_value_integer((gint64)called.calls) : THA_BLANK;
    case FIELD_RECURSIVE:
        return called.known && !is_arc(line) ? tha_value_integer((gint64)called.recursive) : THA_BLANK;
    case FIELD_OF:
        return unless_zero(called.known ? called.of : 0);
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

    return tha_value_share(value, (double)line->entry->whole);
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
    .build = build_gprof,
    .write_text = tha_gprof_write_text,
    .limits_itself = TRUE,
};
