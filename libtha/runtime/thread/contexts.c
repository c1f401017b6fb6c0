#include "runtime/thread/contexts.h"

#include "runtime/process/modules.h"
#include "runtime/process/store.h"
#include "runtime/thread/shelves.h"
#include "runtime/thread/timing.h"

/* Limits on a thread's nodes. Past the first, what a folded function calls is folded from the start. Past the
 * second, recursion always returns to the nearest context of the function. Past the third, contexts merge. */
#define MANY_NODES 1024
#define MAX_NODES_WITH_EXACT_RECURSION 100000
#define MAX_NODES 500000
/* A caller that uses alloca calls from ever new distances. */
#define MAX_TWINS 64
#define NEW_CONTEXT UINT32_MAX
/* Collisions cost mispredicted branches. */
#define SLOTS_PER_ARC 8

static bool is_crowded(const struct recorder *recorder)
{
    return recorder->nodes.count >= MAX_NODES || LOAD(store_pressure) >= PRESSURE_TOTALS_ONLY;
}

/* `model.context` may be NEW_CONTEXT, and `set` too. */
static struct tha_node_record *add_node(struct recorder *recorder, struct tha_node_record model, uint32_t set)
{
    uint32_t id = (uint32_t)recorder->nodes.count;
    struct tha_node_record *node =
        shelf_take(recorder, &recorder->now.node_shelf, THA_BLOCK_NODES, sizeof *node, id);
    struct node_entry entry = {.node = node, .set = set == NEW_CONTEXT ? id : set};
    if (!node || !vector_push(&recorder->nodes, &entry, sizeof entry)) {
        process_stop(ENOMEM);
        return NULL;
    }
    *node = (struct tha_node_record){.function = model.function,
                                     .calls = COUNT_CLEAN | (model.calls & COUNT_TIMED),
                                     .context = model.context == NEW_CONTEXT ? id : model.context,
                                     .parent = model.parent,
                                     .id = id,
                                     .module = model.module};
    PUBLISH(node->kind, model.kind);
    return node;
}

static struct tha_node_record *remember(struct recorder *recorder, uint64_t key, struct tha_node_record *node)
{
    if (node && !map_put(&recorder->index, key, node->function, (uintptr_t)node))
        process_stop(ENOMEM);
    return node;
}

static uint64_t key_under(enum index_kind kind, uint32_t context, uint16_t module)
{
    return INDEX_KEY(kind, (uint64_t)module << 32 | context);
}

bool contexts_start(struct recorder *recorder)
{
    recorder->arc_mask = FIRST_ARC_SLOTS - 1;
    recorder->arcs = recorder->first_arcs;
    recorder->guesses = recorder->first_arcs + FIRST_ARC_SLOTS;
    struct tha_node_record root = {.kind = THA_NODE_ROOT, .context = NEW_CONTEXT, .calls = COUNT_TIMED};
    return add_node(recorder, root, NEW_CONTEXT);
}

static size_t grown_arcs_size(size_t index)
{
    return (FIRST_ARC_SLOTS * sizeof(void *)) << (index + 2);
}

void contexts_clear(struct recorder *recorder)
{
    for (size_t i = 0; i < COUNT_OF(recorder->grown_arcs); i++) {
        pages_free(recorder->grown_arcs[i], grown_arcs_size(i));
        recorder->grown_arcs[i] = NULL;
    }
    memset(recorder->first_arcs, 0, sizeof recorder->first_arcs);
    vector_clear(&recorder->nodes);
}

static bool same_function(const struct tha_node_record *a, const struct tha_node_record *b)
{
    return a->function == b->function && a->module == b->module;
}

/* One context for each function, and from those an arc for each callee: no more than the call graph has. */
static struct tha_node_record *add_merged(struct recorder *recorder, struct tha_node_record model)
{
    process_flag(THA_PROCESS_MERGED_CONTEXTS);
    if (!recorder->now.merged_context) {
        struct tha_node_record merged = {.kind = THA_NODE_MERGED, .context = NEW_CONTEXT, .calls = COUNT_TIMED};
        const struct tha_node_record *node = add_node(recorder, merged, NEW_CONTEXT);
        if (!node)
            return NULL;
        recorder->now.merged_context = node->id;
    }
    uint32_t caller = model.parent;
    model.parent = recorder->now.merged_context;
    uint64_t key = key_under(INDEX_CHILD, model.parent, model.module);
    struct tha_node_record *context = (void *)map_get(&recorder->index, key, model.function);
    if (!context)
        context = remember(recorder, key, add_node(recorder, model, NEW_CONTEXT));
    if (!context || contexts_node(recorder, caller)->parent != model.parent ||
        recorder->nodes.count >= 2 * (size_t)MAX_NODES)
        return context;
    model.parent = caller;
    model.context = context->id;
    return remember(recorder, key_under(INDEX_CHILD, caller, model.module), add_node(recorder, model, 0));
}

static struct tha_node_record *add_recursive(struct recorder *recorder, struct tha_node_record model,
                                             uint32_t nearest)
{
    uint32_t set = contexts_entry(recorder, model.parent)->set;
    uint64_t key = key_under(INDEX_REENTRY, set, model.module);
    const struct tha_node_record *known = same_function(contexts_node(recorder, set), &model)
                                              ? contexts_node(recorder, set)
                                              : (void *)map_get(&recorder->index, key, model.function);
    if (!known && recorder->nodes.count < MAX_NODES_WITH_EXACT_RECURSION)
        return remember(recorder, key, add_node(recorder, model, set));
    if (!known)
        process_flag(THA_PROCESS_MERGED_RECURSION);
    model.context = known ? known->id : nearest;
    return add_node(recorder, model, 0);
}

static struct tha_node_record *add_child(struct recorder *recorder, struct tha_node_record model)
{
    if (recorder->nodes.count < MANY_NODES || contexts_node(recorder, model.parent)->calls & COUNT_TIMED)
        model.calls = COUNT_TIMED;
    if (is_crowded(recorder))
        return add_merged(recorder, model);

    uint32_t ancestor = model.kind == THA_NODE_CALL ? model.parent : 0;
    while (ancestor && !same_function(contexts_node(recorder, ancestor), &model))
        ancestor = contexts_node(recorder, ancestor)->parent;
    return remember(recorder, key_under(INDEX_CHILD, model.parent, model.module),
                    ancestor ? add_recursive(recorder, model, ancestor) : add_node(recorder, model, NEW_CONTEXT));
}

struct tha_node_record *contexts_child(struct recorder *recorder, uint32_t parent, uintptr_t function,
                                       enum tha_node_kind kind)
{
    uint16_t module = modules_of_code(function);
    struct tha_node_record *node =
        (void *)map_get(&recorder->index, key_under(INDEX_CHILD, parent, module), function);
    uint32_t merged = recorder->now.merged_context;
    if (!node && merged && contexts_node(recorder, parent)->parent != merged)
        node = (void *)map_get(&recorder->index, key_under(INDEX_CHILD, merged, module), function);
    if (node)
        return node;

    uint64_t began = timing_work_begin(recorder);
    node = add_child(
        recorder,
        (struct tha_node_record){
            .function = function, .context = NEW_CONTEXT, .parent = parent, .module = module, .kind = kind});
    timing_work_end(recorder, began);
    return node;
}

static void insert_arc(struct recorder *recorder, struct tha_node_record *node)
{
    uint64_t slot = contexts_arc_hash(node->scratch_key, node->function);
    while (recorder->arcs[slot & recorder->arc_mask])
        slot++;
    recorder->arcs[slot & recorder->arc_mask] = node;
    recorder->now.arc_count++;
}

static void refill_arcs(struct recorder *recorder)
{
    recorder->now.arc_count = 0;
    for (uint32_t id = 0; id < recorder->nodes.count; id++)
        if (contexts_node(recorder, id)->scratch_key)
            insert_arc(recorder, contexts_node(recorder, id));
}

static bool make_room_for_arc(struct recorder *recorder)
{
    uint64_t slots = recorder->arc_mask + 1;
    /* A table that has outgrown the processor's cache gains more from being small. */
    if ((uint64_t)recorder->now.arc_count * (slots < 65536 ? SLOTS_PER_ARC : SLOTS_PER_ARC / 2) < slots)
        return true;
    size_t index = (size_t)__builtin_ctzll(slots / FIRST_ARC_SLOTS);
    struct tha_node_record **arcs = pages_alloc(grown_arcs_size(index));
    if (!arcs)
        return false;
    recorder->arcs = recorder->grown_arcs[index] = arcs;
    recorder->guesses = arcs + 2 * slots;
    recorder->arc_mask = 2 * slots - 1;
    refill_arcs(recorder);
    return true;
}

struct tha_node_record *contexts_add_arc(struct recorder *recorder, struct tha_node_record *node, uint64_t key)
{
    uint64_t twins_key = INDEX_KEY(INDEX_ALIASES, node->id);
    uint64_t twins = node->scratch_key ? map_get(&recorder->index, twins_key, 0) : 0;
    if (node->scratch_key && (twins >= MAX_TWINS || is_crowded(recorder)))
        return node;

    uint64_t began = timing_work_begin(recorder);
    struct tha_node_record *arc = make_room_for_arc(recorder) ? node : NULL;
    if (arc && arc->scratch_key)
        arc = map_put(&recorder->index, twins_key, 0, twins + 1) ? add_node(recorder, *node, 0) : NULL;
    if (arc) {
        arc->scratch_key = key;
        insert_arc(recorder, arc);
    }
    timing_work_end(recorder, began);
    return arc ? arc : node;
}

void contexts_forget_unloaded(struct recorder *recorder)
{
    uint64_t began = timing_work_begin(recorder);
    recorder->now.unloads_seen = ACQUIRE(modules_unloads);
    for (uint32_t id = 0; id < recorder->nodes.count; id++)
        if (!modules_is_loaded(contexts_node(recorder, id)->module))
            contexts_node(recorder, id)->scratch_key = 0;
    memset(recorder->arcs, 0, (recorder->arc_mask + 1) * sizeof(void *));
    refill_arcs(recorder);
    timing_work_end(recorder, began);
}
