/* A call tree with costs. It is first drafted in the order in which contexts turn up, then laid out depth-first.
 *
 * A million contexts have to fit in memory, so costs are shared by pointer wherever they are equal: a leaf's own
 * and inclusive costs, and a function's or arc's with those of its only context. */
#include "analysis/profile/breakdown.h"

#include "analysis/profile/attribution.h"
#include "trace/large.h"
#include "trace/numbers.h"

typedef struct Breakdown {
    ThaBreakdown breakdown;
    struct Breakdown *owner; /* for the sum of a single part: that part, whose are all the fields below */
    ThaCosts *own;           /* by draft */
    ThaCosts *incl;          /* of the contexts that have children */
    GPtrArray *sums;         /* of the functions and arcs that have several contexts */
    GHashTable *rows;        /* function -> its index in `functions` */
    GArray *links;           /* ThaNode, between this breakdown's contexts */
    GArray *arcs;
    gsize has_arcs;
    guint32 *places; /* one thread's: for each of its contexts, the one here */
    ThaTally *cut_tallies;
} Breakdown;

typedef struct {
    const ThaFunction *function;
    guint32 parent;
    guint32 size;  /* of its subtree, once laid out; before that, not 0 if it must stay */
    guint32 place; /* among the contexts (if left out, its nearest ancestor's); while measuring, its descendants */
    gboolean inclusive_estimated;
} Draft;

typedef struct {
    Breakdown *result;
    GArray *drafts;
    GHashTable *children; /* (parent, function) -> draft */
    guint32 tracer;       /* the draft that takes the tracer's costs */
} Drafting;

static const ThaCosts no_costs = {.counted = true};

static Drafting begin_drafting(const ThaTrace *trace)
{
    Drafting drafting = {g_new0(Breakdown, 1), g_array_new(FALSE, FALSE, sizeof(Draft)), tha_pair_table_new(), 0};
    Draft root = {.function = trace->root, .size = 1};

    g_array_append_val(drafting.drafts, root);
    drafting.result->links = g_array_new(FALSE, FALSE, sizeof(ThaNode));
    drafting.result->sums = g_ptr_array_new_with_free_func(g_free);
    drafting.result->rows = g_hash_table_new(NULL, NULL);
    return drafting;
}

static Draft *get_draft(const Drafting *drafting, guint32 index)
{
    return &g_array_index(drafting->drafts, Draft, index);
}

static guint32 draft_child(Drafting *drafting, guint32 parent, const ThaFunction *function)
{
    guint32 child =
        tha_index_table_intern(drafting->children, tha_pair(parent, function->index), drafting->drafts->len);
    Draft draft = {.function = function, .parent = parent};

    if (child == drafting->drafts->len)
        g_array_append_val(drafting->drafts, draft);
    return child;
}

static void draft_link(Drafting *drafting, guint32 caller, guint32 callee, guint64 calls)
{
    ThaNode link = {caller, callee, calls};

    g_array_append_val(drafting->result->links, link);
    get_draft(drafting, caller)->size = 1;
}

/* Finds the size of each subtree, leaving out those without costs. Parents come before their children. */
static void measure_drafts(const Drafting *drafting)
{
    for (guint32 i = drafting->drafts->len; i-- > 0;) {
        Draft *draft = get_draft(drafting, i);
        guint32 descendants = draft->place;

        if (descendants || draft->size ||
            memcmp(drafting->result->own[i].value, no_costs.value, sizeof no_costs.value) != 0)
            draft->size = 1 + descendants;
        if (i)
            get_draft(drafting, draft->parent)->place += draft->size;
    }
}

static ThaContextCosts *place_drafts(const Drafting *drafting, guint *n_parents)
{
    ThaContextCosts *contexts = tha_large_new0(ThaContextCosts, get_draft(drafting, 0)->size);

    /* While its children are placed, a context's `end` is where the next one goes. */
    for (guint32 i = 0; i < drafting->drafts->len; i++) {
        Draft *draft = get_draft(drafting, i);
        guint32 parent = i ? get_draft(drafting, draft->parent)->place : 0;

        draft->place = parent;
        if (!draft->size)
            continue;
        if (i) {
            draft->place = contexts[parent].end;
            contexts[parent].end += draft->size;
        }
        contexts[draft->place] = (ThaContextCosts){.function = draft->function,
                                                   .parent = parent,
                                                   .end = draft->place + 1,
                                                   .depth = i ? contexts[parent].depth + 1 : 0,
                                                   .own = &drafting->result->own[i]};
        *n_parents += draft->size > 1;
    }
    return contexts;
}

static void sum_subtrees(const Drafting *drafting, ThaContextCosts *contexts, guint n_parents)
{
    Breakdown *self = drafting->result;
    ThaCosts *next = self->incl = tha_large_new0(ThaCosts, n_parents);

    for (guint32 i = drafting->drafts->len; i-- > 0;) {
        const Draft *draft = get_draft(drafting, i);
        if (!draft->size)
            continue;
        ThaContextCosts *context = &contexts[draft->place];
        ThaCosts *incl = &self->own[i];

        if (draft->size > 1) {
            *next = *incl;
            incl = next++;
        }
        for (guint32 child = draft->place + 1; child < context->end; child = contexts[child].end)
            tha_costs_add(incl, contexts[child].incl);
        incl->estimated = draft->inclusive_estimated;
        incl->counted = self->own[i].counted;
        context->incl = incl;
    }
}

/* The own and inclusive costs of a set of contexts, which come in order. */
typedef struct {
    const ThaCosts *own;
    const ThaCosts *incl;
    guint32 covered; /* contexts below this index are inside one that `incl` already has */
    bool owns_own;
    bool owns_incl;
} Total;

static void add_shared(Breakdown *self, const ThaCosts **sum, bool *owned, const ThaCosts *costs)
{
    if (!*sum) {
        *sum = costs;
        return;
    }
    if (!*owned) {
        g_ptr_array_add(self->sums, g_memdup2(*sum, sizeof **sum));
        *sum = self->sums->pdata[self->sums->len - 1];
        *owned = true;
    }
    tha_costs_add((ThaCosts *)*sum, costs);
}

static void add_to_total(Breakdown *self, Total *total, guint32 index)
{
    const ThaContextCosts *context = &self->breakdown.contexts[index];

    add_shared(self, &total->own, &total->owns_own, context->own);
    if (index >= total->covered) {
        add_shared(self, &total->incl, &total->owns_incl, context->incl);
        total->covered = context->end;
    }
}

static void sum_functions(Breakdown *self, ThaContextCosts *contexts)
{
    for (guint32 i = 0; i < self->breakdown.n_contexts; i++)
        contexts[i].row = tha_index_table_intern(self->rows, contexts[i].function, g_hash_table_size(self->rows));

    guint count = g_hash_table_size(self->rows);
    g_autofree Total *totals = g_new0(Total, count);
    ThaFunctionCosts *functions = g_new(ThaFunctionCosts, count);
    for (guint32 i = 0; i < self->breakdown.n_contexts; i++) {
        Total *total = &totals[contexts[i].row];
        add_to_total(self, total, i);
        functions[contexts[i].row] = (ThaFunctionCosts){contexts[i].function, total->own, total->incl};
    }
    self->breakdown.functions = functions;
    self->breakdown.n_functions = count;
}

static ThaBreakdown *lay_out(Drafting *drafting)
{
    Breakdown *self = drafting->result;
    guint n_parents = 0;

    g_hash_table_unref(drafting->children);
    measure_drafts(drafting);
    ThaContextCosts *contexts = place_drafts(drafting, &n_parents);
    sum_subtrees(drafting, contexts, n_parents);
    self->breakdown.contexts = contexts;
    self->breakdown.n_contexts = contexts[0].end;
    self->breakdown.total = contexts[0].incl;
    sum_functions(self, contexts);

    for (guint i = 0; i < self->links->len; i++) {
        ThaNode *link = &g_array_index(self->links, ThaNode, i);
        link->caller = get_draft(drafting, link->caller)->place;
        link->callee = get_draft(drafting, link->callee)->place;
    }
    for (guint i = 0; self->places && i < self->breakdown.thread->n_contexts; i++)
        self->places[i] = get_draft(drafting, self->places[i])->place;
    g_array_unref(drafting->drafts);
    return &self->breakdown;
}

static void draft_thread(Drafting *drafting, const ThaThread *thread, const guint8 *hidden)
{
    Breakdown *self = drafting->result;
    g_autofree guint8 *estimated = tha_attribution_find_estimated(thread);
    const ThaFunction *tracer = thread->process->trace->tracer;

    self->breakdown.thread = thread;
    self->places = g_new0(guint32, thread->n_contexts);
    for (guint32 i = 1; i < thread->n_contexts; i++) {
        const ThaContext *context = &thread->contexts[i];
        guint32 parent = self->places[context->parent];
        self->places[i] =
            hidden[context->function->index] ? parent : draft_child(drafting, parent, context->function);
    }
    drafting->tracer = hidden[tracer->index] ? 0 : draft_child(drafting, 0, tracer);
    self->own = tha_large_new0(ThaCosts, drafting->drafts->len);
    self->own[drafting->tracer].counted = thread->contexts[0].counted;

    for (guint32 i = 0; i < thread->n_contexts; i++) {
        self->own[self->places[i]].estimated |= (estimated[i] & THA_ESTIMATED_OWN) != 0;
        if (hidden[thread->contexts[i].function->index])
            continue;
        self->own[self->places[i]].counted |= thread->contexts[i].counted;
        get_draft(drafting, self->places[i])->inclusive_estimated |= estimated[i] & THA_ESTIMATED_INCLUSIVE;
    }
}

/* Calls come with the links, as a hidden function's are not its parent's. */
static void charge_draft(guint32 context, ThaCost cost, guint64 amount, gpointer data)
{
    const Drafting *drafting = data;
    Breakdown *self = drafting->result;

    if (amount && cost != THA_COST_CALLS)
        tha_costs_charge(&self->own[context == THA_TRACER_CONTEXT ? drafting->tracer : self->places[context]], cost,
                         amount);
}

static ThaTally *cut_tallies(const ThaThread *thread, const ThaSlice *portion)
{
    ThaTally *tallies = g_memdup2(thread->tallies, MAX(thread->n_tallies, 1) * sizeof *tallies);

    for (guint i = 0; i < thread->n_tallies; i++)
        tallies[i].count = tallies[i].wall = tallies[i].off = tallies[i].amount = tallies[i].longest = 0;
    for (guint i = 0; i < portion->n_tallies; i++) {
        const ThaGrowth *growth = &portion->tallies[i];
        ThaTally *tally = &tallies[growth->index];

        tally->count = growth->count;
        tally->wall = growth->wall;
        tally->off = MIN(growth->off, growth->wall);
        tally->amount = growth->amount;
        tally->longest = MIN(thread->tallies[growth->index].longest, growth->wall);
    }
    return tallies;
}

ThaBreakdown *tha_breakdown_new(const ThaThread *thread, const ThaSlice *portion, const guint8 *hidden)
{
    Drafting drafting = begin_drafting(thread->process->trace);
    Breakdown *self = drafting.result;
    g_autoptr(ThaAttribution) attribution = tha_attribution_new(thread);

    draft_thread(&drafting, thread, hidden);
    tha_attribution_charge(attribution, portion, charge_draft, &drafting);
    for (guint i = 0; i < portion->n_nodes; i++) {
        const ThaNode *node = &thread->nodes[portion->nodes[i].index];
        if (hidden[tha_thread_get_function(thread, node->callee)->index] || !portion->nodes[i].count)
            continue;
        self->own[self->places[node->callee]].value[THA_COST_CALLS] += portion->nodes[i].count;
        draft_link(&drafting, self->places[node->caller], self->places[node->callee], portion->nodes[i].count);
    }
    if (portion->start != thread->start || portion->end != thread->end)
        self->cut_tallies = cut_tallies(thread, portion);
    return lay_out(&drafting);
}

static ThaBreakdown *add_up(const ThaTrace *trace, const ThaBreakdown *const *parts, guint n_parts)
{
    Drafting drafting = begin_drafting(trace);
    GArray *own = g_array_new(FALSE, TRUE, sizeof(ThaCosts));

    g_array_set_size(own, 1);
    for (guint part = 0; part < n_parts; part++) {
        const Breakdown *from = (const Breakdown *)parts[part];
        g_autofree guint32 *drafts = g_new0(guint32, from->breakdown.n_contexts);

        for (guint32 i = 0; i < from->breakdown.n_contexts; i++) {
            const ThaContextCosts *context = &from->breakdown.contexts[i];
            drafts[i] = i ? draft_child(&drafting, drafts[context->parent], context->function) : 0;
            g_array_set_size(own, drafting.drafts->len);
            tha_costs_add(&g_array_index(own, ThaCosts, drafts[i]), context->own);
            get_draft(&drafting, drafts[i])->inclusive_estimated |= context->incl->estimated;
        }
        for (guint i = 0; i < from->links->len; i++) {
            const ThaNode *link = &g_array_index(from->links, ThaNode, i);
            draft_link(&drafting, drafts[link->caller], drafts[link->callee], link->calls);
        }
    }
    drafting.result->own = (ThaCosts *)g_array_free(own, FALSE);
    return lay_out(&drafting);
}

ThaBreakdown *tha_breakdown_new_sum(const ThaTrace *trace, const ThaBreakdown *const *parts, guint n_parts)
{
    if (n_parts != 1)
        return add_up(trace, parts, n_parts);

    Breakdown *self = g_new0(Breakdown, 1);
    self->owner = (Breakdown *)parts[0];
    self->breakdown = *parts[0];
    self->breakdown.thread = NULL;
    return &self->breakdown;
}

static Breakdown *get_owner(const ThaBreakdown *breakdown)
{
    Breakdown *self = (Breakdown *)breakdown;

    return self->owner ? self->owner : self;
}

void tha_breakdown_free(ThaBreakdown *breakdown)
{
    Breakdown *self = (Breakdown *)breakdown;

    if (self->owner) {
        g_free(self);
        return;
    }
    g_free((ThaContextCosts *)breakdown->contexts);
    g_free((ThaFunctionCosts *)breakdown->functions);
    g_free(self->own);
    g_free(self->incl);
    g_ptr_array_unref(self->sums);
    g_hash_table_unref(self->rows);
    g_array_unref(self->links);
    g_clear_pointer(&self->arcs, g_array_unref);
    g_free(self->places);
    g_free(self->cut_tallies);
    g_free(self);
}

const ThaFunctionCosts *tha_breakdown_find_function(const ThaBreakdown *breakdown, const ThaFunction *function)
{
    gpointer row;

    if (!g_hash_table_lookup_extended(get_owner(breakdown)->rows, function, NULL, &row))
        return NULL;
    return &breakdown->functions[GPOINTER_TO_UINT(row)];
}

guint32 tha_breakdown_map_context(const ThaBreakdown *breakdown, guint32 thread_context)
{
    return ((const Breakdown *)breakdown)->places[thread_context];
}

const ThaTally *tha_breakdown_get_tallies(const ThaBreakdown *breakdown)
{
    const Breakdown *self = (const Breakdown *)breakdown;

    return self->cut_tallies ? self->cut_tallies : breakdown->thread->tallies;
}

/* A context or a link, on its way to the arc that it is part of. */
typedef struct {
    guint32 ends[2]; /* the rows of the caller and the callee */
    guint32 source;  /* a context, or n_contexts + a link */
} Step;

/* A stable counting sort by one end. Takes the steps over. */
static Step *sort_steps(Step *steps, guint n_steps, guint n_rows, guint end)
{
    g_autofree guint *next = g_new0(guint, n_rows + 1);
    Step *sorted = tha_large_new0(Step, n_steps);

    for (guint i = 0; i < n_steps; i++)
        next[steps[i].ends[end] + 1]++;
    for (guint row = 1; row < n_rows; row++)
        next[row] += next[row - 1];
    for (guint i = 0; i < n_steps; i++)
        sorted[next[steps[i].ends[end]]++] = steps[i];
    g_free(steps);
    return sorted;
}

/* By caller, then callee, then source. */
static Step *list_steps(const Breakdown *self, guint n_steps)
{
    const ThaContextCosts *contexts = self->breakdown.contexts;
    guint n_contexts = self->breakdown.n_contexts, n_rows = self->breakdown.n_functions;
    Step *steps = tha_large_new0(Step, n_steps), *step = steps;

    for (guint32 i = 1; i < n_contexts; i++)
        *step++ = (Step){{contexts[contexts[i].parent].row, contexts[i].row}, i};
    for (guint32 i = 0; i < self->links->len; i++) {
        const ThaNode *link = &g_array_index(self->links, ThaNode, i);
        *step++ = (Step){{contexts[link->caller].row, contexts[link->callee].row}, n_contexts + i};
    }
    return sort_steps(sort_steps(steps, n_steps, n_rows, 1), n_steps, n_rows, 0);
}

static void sum_arcs(Breakdown *self)
{
    guint n_contexts = self->breakdown.n_contexts, n_steps = n_contexts - 1 + self->links->len;
    g_autofree Step *steps = list_steps(self, n_steps);

    self->arcs = g_array_sized_new(FALSE, FALSE, sizeof(ThaArcCosts), 1);
    for (guint i = 0; i < n_steps;) {
        ThaArcCosts arc = {.caller = steps[i].ends[0], .callee = steps[i].ends[1]};
        Total total = {0};

        for (; i < n_steps && steps[i].ends[0] == arc.caller && steps[i].ends[1] == arc.callee; i++) {
            if (steps[i].source < n_contexts)
                add_to_total(self, &total, steps[i].source);
            else
                arc.calls += g_array_index(self->links, ThaNode, steps[i].source - n_contexts).calls;
        }
        arc.own = total.own ? total.own : &no_costs;
        arc.incl = total.incl ? total.incl : &no_costs;
        g_array_append_val(self->arcs, arc);
    }
}

const ThaArcCosts *tha_breakdown_get_arcs(const ThaBreakdown *breakdown, guint *n_arcs)
{
    Breakdown *self = get_owner(breakdown);

    if (g_once_init_enter(&self->has_arcs)) {
        sum_arcs(self);
        g_once_init_leave(&self->has_arcs, 1);
    }
    *n_arcs = self->arcs->len;
    return (const ThaArcCosts *)self->arcs->data;
}
