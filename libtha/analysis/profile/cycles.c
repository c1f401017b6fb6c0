/* Tarjan's strongly connected components, with the depth-first search's stack threaded through the vertices. */
#include "analysis/profile/cycles.h"

#define NONE G_MAXUINT32

typedef struct {
    guint32 next_arc;
    guint32 order;  /* of its visit, from 1; NONE once its component is complete */
    guint32 lowest; /* order that it reaches */
    guint32 parent;
} Vertex;

typedef struct {
    const ThaArcCosts *arcs;
    guint n_arcs;
    Vertex *vertices;
    GArray *open; /* visited, and in no complete component */
    guint32 visits;
    guint32 *cycles;
    guint n_cycles;
} Search;

static void visit(Search *search, guint32 function, guint32 parent)
{
    Vertex *vertex = &search->vertices[function];

    vertex->order = vertex->lowest = ++search->visits;
    vertex->parent = parent;
    g_array_append_val(search->open, function);
}

static void complete_component(Search *search, guint32 first)
{
    GArray *open = search->open;
    guint32 cycle = g_array_index(open, guint32, open->len - 1) == first ? 0 : ++search->n_cycles;
    guint32 member = NONE;

    while (member != first) {
        member = g_array_index(open, guint32, open->len - 1);
        g_array_set_size(open, open->len - 1);
        search->cycles[member] = cycle;
        search->vertices[member].order = NONE;
    }
}

/* Follows one arc from a function, or leaves it. Returns the function to go on from. */
static guint32 step(Search *search, guint32 function)
{
    Vertex *vertex = &search->vertices[function];

    if (vertex->next_arc < search->n_arcs && search->arcs[vertex->next_arc].caller == function) {
        guint32 callee = search->arcs[vertex->next_arc++].callee;
        if (search->vertices[callee].order == 0) {
            visit(search, callee, function);
            return callee;
        }
        vertex->lowest = MIN(vertex->lowest, search->vertices[callee].order);
        return function;
    }
    if (vertex->lowest == vertex->order)
        complete_component(search, function);
    else
        search->vertices[vertex->parent].lowest = MIN(search->vertices[vertex->parent].lowest, vertex->lowest);
    return vertex->parent;
}

guint32 *tha_cycles_find(const ThaBreakdown *breakdown, guint *n_cycles)
{
    g_autofree Vertex *vertices = g_new0(Vertex, breakdown->n_functions);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint32));
    Search search = {.vertices = vertices, .open = open, .cycles = g_new0(guint32, breakdown->n_functions)};

    search.arcs = tha_breakdown_get_arcs(breakdown, &search.n_arcs);
    for (guint i = search.n_arcs; i-- > 0;)
        vertices[search.arcs[i].caller].next_arc = i;
    for (guint32 root = 0; root < breakdown->n_functions; root++) {
        if (vertices[root].order != 0)
            continue;
        visit(&search, root, NONE);
        for (guint32 at = root; at != NONE;)
            at = step(&search, at);
    }
    *n_cycles = search.n_cycles;
    return search.cycles;
}
