/* A thread's tree of calling contexts, and the table of arcs by which the entry hook finds its way in it.
 *
 * An arc's key is the caller's context and the distance between the two stack pointers. The stack is checked once,
 * when an arc is added; after a jump that skipped exit hooks the distance is new, so it is checked again. */
#pragma once

#include "runtime/thread/recorder.h"

/* What the runtime keeps of a node outside the trace. Entries move, so they are for steps only. */
struct node_entry {
    struct tha_node_record *node;
    struct tha_tally_record *run; /* NULL until its first timed call */
    uint32_t set;         /* the outermost context on this one's path that has the same functions on its own */
    uint32_t window_time; /* of its last few timed calls */
    uint32_t window_calls;
};

ALWAYS_INLINE struct node_entry *contexts_entry(const struct recorder *recorder, uint32_t id)
{
    return &VECTOR_AT(recorder->nodes, struct node_entry, id);
}

ALWAYS_INLINE struct tha_node_record *contexts_node(const struct recorder *recorder, uint32_t id)
{
    return contexts_entry(recorder, id)->node;
}

ALWAYS_INLINE uint64_t contexts_arc_hash(uint64_t key, uintptr_t function)
{
    return (key ^ function) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

ALWAYS_INLINE struct tha_node_record *contexts_find_arc(const struct recorder *recorder, uint64_t key,
                                                        uintptr_t function)
{
    /* The mask first: an old mask fits a new table, if a signal handler grows it in between. */
    uint64_t mask = recorder->arc_mask;
    SIGNAL_FENCE();
    struct tha_node_record *const *arcs = recorder->arcs;
    for (uint64_t slot = contexts_arc_hash(key, function);; slot++) {
        struct tha_node_record *node = arcs[slot & mask];
        if (UNLIKELY(!node) || LIKELY(node->scratch_key == key && node->function == function))
            return node;
    }
}

/* An arc's key needs the caller's node, so in a chain of calls each lookup would wait for the cache misses of the
 * one before. A trail needs no node: with a guess by trail that the key only confirms, the misses overlap. */
ALWAYS_INLINE struct tha_node_record **contexts_guess(const struct recorder *recorder, uint32_t trail)
{
    uint64_t mask = recorder->arc_mask;
    SIGNAL_FENCE();
    return &recorder->guesses[contexts_arc_hash(0, trail) & mask];
}

/* Makes the root; false once recording has stopped. */
bool contexts_start(struct recorder *recorder);
void contexts_clear(struct recorder *recorder);

/* The node that counts calls from `parent` to `function`; NULL once recording has stopped. */
struct tha_node_record *contexts_child(struct recorder *recorder, uint32_t parent, uintptr_t function,
                                       enum tha_node_kind kind);
/* Lets the entry hook find `node`, or a twin of it, under `key`; returns the one to count in. */
struct tha_node_record *contexts_add_arc(struct recorder *recorder, struct tha_node_record *node, uint64_t key);
/* Drops the arcs into libraries that were unloaded, since others may take their addresses. */
void contexts_forget_unloaded(struct recorder *recorder);
