#include "report/profile/tree.h"

#include "report/profile/cost-table.h"
#include "report/table/columns.h"

typedef struct {
    ThaCostRow row;
    const ThaBreakdown *breakdown;
    guint32 context;
} Node;

typedef struct {
    const ThaProfile *profile;
    const ThaQuery *query;
    const ThaMetric *metric;
    const guint8 *wanted; /* by function */
    GArray *nodes;
} Builder;

void tha_append_call_path(GString *out, const ThaBreakdown *breakdown, guint32 context, ThaNameStyle names)
{
    guint32 depth = MAX(breakdown->contexts[context].depth, 1); /* the root's path is its own name */
    g_autofree const ThaFunction **stack = g_new(const ThaFunction *, depth);

    for (guint32 i = depth; i-- > 0; context = breakdown->contexts[context].parent)
        stack[i] = breakdown->contexts[context].function;
    for (guint32 i = 0; i < depth; i++) {
        g_string_append(out, i ? ";" : "");
        g_string_append(out, tha_function_get_name(stack[i], names));
    }
}

/* A flag for each context: it is a wanted function, or above or below one. */
static guint8 *find_relevant(const Builder *builder, const ThaBreakdown *breakdown)
{
    const ThaContextCosts *contexts = breakdown->contexts;
    guint8 *relevant = g_new0(guint8, breakdown->n_contexts);

    for (guint32 i = 0; i < breakdown->n_contexts; i++)
        relevant[i] = builder->wanted[contexts[i].function->index] || relevant[contexts[i].parent];
    for (guint32 i = breakdown->n_contexts; i-- > 1;)
        relevant[contexts[i].parent] |= relevant[i];
    return relevant;
}

static gboolean passes(const Builder *builder, const ThaContextCosts *context)
{
    const ThaQuery *query = builder->query;
    guint64 time = builder->metric->unit == THA_UNIT_TIME ? tha_metric_amount(builder->metric, context->incl)
                                                          : context->incl->value[THA_COST_WALL];

    return (query->depth == 0 || context->depth <= query->depth) && time >= query->min_time &&
           tha_costs_reach_min_cpu(context->incl, builder->profile, query);
}

typedef struct {
    guint64 amount;
    guint32 context;
} Pending;

/* The next to be listed goes last: the greatest, and of equals the first called. */
static int compare_pending(gconstpointer first, gconstpointer second)
{
    const Pending *a = first;
    const Pending *b = second;

    if (a->amount != b->amount)
        return a->amount < b->amount ? -1 : 1;
    return a->context < b->context ? 1 : -1;
}

static void add_tree(const Builder *builder, const ThaBreakdown *breakdown)
{
    const ThaContextCosts *contexts = breakdown->contexts;
    g_autofree guint8 *relevant = find_relevant(builder, breakdown);
    g_autofree Pending *stack = g_new0(Pending, breakdown->n_contexts);
    guint count = relevant[0] && passes(builder, &contexts[0]);

    while (count > 0) {
        guint32 at = stack[--count].context;
        Node node = {tha_cost_row_of(breakdown, contexts[at].function, contexts[at].own, contexts[at].incl),
                     breakdown, at};
        guint first = count;

        node.row.identity.depth = contexts[at].depth;
        g_array_append_val(builder->nodes, node);
        for (guint32 child = at + 1; child < contexts[at].end; child = contexts[child].end)
            if (relevant[child] && passes(builder, &contexts[child]))
                stack[count++] = (Pending){tha_metric_amount(builder->metric, contexts[child].incl), child};
        qsort(stack + first, count - first, sizeof *stack, compare_pending);
    }
}

static ThaValue get_depth(G_GNUC_UNUSED const ThaColumn *column, const ThaRow *row)
{
    return tha_value_integer(row->depth);
}

static ThaValue get_path(const ThaColumn *column, gconstpointer item, G_GNUC_UNUSED gconstpointer profile)
{
    const Node *node = item;
    GString *path = tha_table_scratch();

    tha_append_call_path(path, node->breakdown, node->context, GPOINTER_TO_UINT(column->data));
    return tha_value_text(path->str);
}

static ThaValue get_share(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const Node *node = item;
    const ThaMetric *metric = column->data;
    ThaSubject subject = tha_subject_of(profile, node->row.own, node->row.incl);

    return tha_value_share(tha_metric_get(metric, &subject),
                           (double)tha_metric_amount(metric, node->breakdown->total));
}

static void add_amount(ThaTable *table, const ThaMetric *metric, const char *title)
{
    tha_table_edit_column(table, tha_cost_table_add_metric(table, metric, 0))->title = title;
}

static void add_columns(ThaTable *table, const Builder *builder)
{
    static const ThaShownMetric others[] = {{"cpu_incl", THA_COLUMN_MINOR}, {0}};
    const ThaMetric *net = builder->metric;
    const ThaMetric *total = tha_metric_inclusive(net);
    const ThaColumn place[] = {
        {"depth", "Depth", THA_UNIT_ID, THA_COLUMN_HIDDEN, "1 for an outermost call, such as main.",
         .describe = get_depth},
        {"path", "Path", THA_UNIT_TEXT, THA_COLUMN_HIDDEN, "The calls that lead here, outermost first.",
         .get = get_path, .data = GUINT_TO_POINTER(builder->query->names)},
    };
    const ThaColumn shares[] = {
        {"total_pct", "Total %", THA_UNIT_PERCENT, 0, "Share of the thread's whole, with callees.",
         .get = get_share, .data = total},
        {"net_pct", "Net %", THA_UNIT_PERCENT, 0, "Share of the thread's whole, without callees.", .get = get_share,
         .data = net},
    };

    if (!builder->query->merge_threads)
        tha_columns_add_thread(table, builder->profile->trace, THA_COLUMN_HEADING);
    tha_columns_add_function(table, builder->profile->trace, builder->query->names);
    tha_table_add_columns(table, place, G_N_ELEMENTS(place));
    if (net != tha_metric_find("calls", NULL))
        tha_cost_table_add_metric(table, tha_metric_find("calls", NULL), THA_COLUMN_OPTIONAL);

    gboolean wall = net == tha_metric_find("wall", NULL);
    add_amount(table, total, wall ? "Total" : tha_table_printf(table, "Total %s", net->key));
    add_amount(table, net, wall ? "Net" : tha_table_printf(table, "Net %s", net->key));
    tha_table_add_columns(table, shares, G_N_ELEMENTS(shares));
    tha_cost_table_add_metrics(table, others, THA_LEVEL_FUNCTION);
}

static ThaTable *build_tree(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const ThaQuery *query = request->query;
    /* Samples say where a thread ran, and not where it waited. */
    const ThaMetric *metric =
        tha_metric_select_plain(query, trace->sampled && !trace->instrumented ? "cpu" : "wall", error);
    g_autofree guint8 *wanted = metric ? tha_query_select_functions(query, trace, error) : NULL;
    g_autoptr(ThaProfile) profile = wanted ? tha_profile_new(trace, query, request->cancellable, error) : NULL;

    if (!profile)
        return NULL;

    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GPtrArray) breakdowns = tha_breakdowns_list(profile, query);
    Builder builder = {profile, query, metric, wanted, nodes};
    for (guint i = 0; i < breakdowns->len; i++)
        add_tree(&builder, breakdowns->pdata[i]);

    ThaTable *table = tha_cost_table_new("Call tree", profile, nodes);
    tha_table_set_tree(table);
    add_columns(table, &builder);
    return table;
}

static const ThaOption tree_options[] = {
    {"metric", 0, "M", "what Total and Net measure; by default wall"},
    {0},
};

const ThaReport tha_tree_report = {
    .usage = {.name = "tree",
              .summary = "each thread's call tree, with total and net time",
              .example = "tha tree --depth 4 --min-time 1ms --hide 'std::*'",
              .options = THA_OPTIONS_QUERY | THA_OPTION_MERGE_THREADS | THA_OPTION_METRIC | THA_OPTION_DEPTH |
                         THA_OPTION_MIN_TIME,
              .own_options = tree_options},
    .build = build_tree,
};
