/* The frames of a flame graph, in rows. Within a row they are in order from left to right, so that finding what is
 * at a place takes a binary search. */
#pragma once

#include "analysis/profile/comparison.h"
#include "report/metric.h"

typedef struct {
    const ThaFunction *function; /* NULL for the root and for a thread */
    const ThaThread *thread;     /* NULL if the frame sums several */
    double left;
    double width;
    double own[THA_RUNS]; /* a graph of one run uses THA_RUN_NEW */
    double incl[THA_RUNS];
    guint32 parent;
    guint32 first_child; /* its children follow one another, the widest first */
    guint32 n_children;
    guint32 row;
    bool estimated;
    bool only_base; /* `function` belongs to the base run's trace */
} ThaFlameFrame;

typedef struct {
    GArray *frames;     /* the root first, and none without width but that */
    GArray *row_starts; /* guint32: the first frame of each row, then the number of frames */
    GArray *widest;     /* double: the width of each row's widest frame */
} ThaFlameTree;

void tha_flame_tree_init(ThaFlameTree *tree, const ThaProfile *profile, const ThaMetric *metric,
                         gboolean by_thread);
void tha_flame_tree_init_differential(ThaFlameTree *tree, const ThaProfile *const profiles[THA_RUNS],
                                      const ThaMetric *metric, double scale);
void tha_flame_tree_clear(ThaFlameTree *tree);

/* The first frame from `first` to `end`, which are in one row, that reaches past `place`; `end` if none does. */
guint32 tha_flame_tree_search(const ThaFlameTree *tree, guint32 first, guint32 end, double place);

static inline const ThaFlameFrame *tha_flame_tree_get(const ThaFlameTree *tree, guint32 index)
{
    return &g_array_index(tree->frames, ThaFlameFrame, index);
}

static inline guint32 tha_flame_tree_row_start(const ThaFlameTree *tree, guint32 row)
{
    return g_array_index(tree->row_starts, guint32, row);
}
