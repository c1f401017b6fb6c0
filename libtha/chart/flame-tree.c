#include "chart/flame-tree.h"

/* Frames are first gathered in a draft, each after its parent and with only its own amounts. */
typedef struct {
    GArray *frames;
    const ThaMetric *metric;
    GHashTable *paths; /* in a comparison: a parent and a name, to the frame */
} Draft;

static ThaFlameFrame *frame_at(GArray *frames, guint32 index)
{
    return &g_array_index(frames, ThaFlameFrame, index);
}

static guint32 add_frame(Draft *draft, ThaFlameFrame frame)
{
    g_array_append_val(draft->frames, frame);
    return draft->frames->len - 1;
}

static guint32 match_frame(Draft *draft, ThaFlameFrame frame)
{
    if (!draft->paths)
        return add_frame(draft, frame);

    char *path = g_strdup_printf("%u %s", frame.parent, tha_function_get_name(frame.function, THA_NAME_FULL));
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(draft->paths, path));

    if (!index)
        index = add_frame(draft, frame);
    g_hash_table_insert(draft->paths, path, GUINT_TO_POINTER(index));
    return index;
}

static void add_breakdown(Draft *draft, const ThaBreakdown *breakdown, guint32 top, ThaRun run, double scale)
{
    g_autofree guint32 *places = g_new(guint32, breakdown->n_contexts);

    for (guint i = 0; i < breakdown->n_contexts; i++) {
        const ThaContextCosts *context = &breakdown->contexts[i];

        if (tha_metric_amount(draft->metric, context->incl) == 0) {
            i = context->end - 1;
            continue;
        }
        places[i] = i == 0 ? top
                           : match_frame(draft, (ThaFlameFrame){context->function, breakdown->thread,
                                                                .parent = places[context->parent],
                                                                .only_base = run == THA_RUN_BASE});

        ThaFlameFrame *frame = frame_at(draft->frames, places[i]);
        ThaSubject subject = {.own = context->incl};
        frame->own[run] += scale * (double)tha_metric_amount(draft->metric, context->own);
        frame->estimated |= tha_metric_get(draft->metric->base, &subject).estimate;
    }
}

static void add_up(GArray *frames)
{
    for (guint32 i = frames->len; i-- > 0;) {
        ThaFlameFrame *frame = frame_at(frames, i), *parent = frame_at(frames, frame->parent);

        for (ThaRun run = 0; run < THA_RUNS; run++) {
            frame->incl[run] += frame->own[run];
            frame->width += frame->incl[run];
            if (i > 0)
                parent->incl[run] += frame->incl[run];
        }
    }
}

/* Threads keep their order, which people know. */
static int compare_siblings(gconstpointer a, gconstpointer b, gpointer frames)
{
    const ThaFlameFrame *x = frame_at(frames, *(const guint32 *)a), *y = frame_at(frames, *(const guint32 *)b);

    return x->function ? (x->width < y->width) - (x->width > y->width) : 0;
}

/* The draft's frames but the root, those of one parent together. Sets first_child and n_children to match. */
static guint32 *group_by_parent(GArray *frames)
{
    guint32 *grouped = g_new(guint32, frames->len);
    guint32 start = 0;

    for (guint32 i = 1; i < frames->len; i++)
        frame_at(frames, frame_at(frames, i)->parent)->n_children++;
    for (guint32 i = 0; i < frames->len; i++) {
        frame_at(frames, i)->first_child = start;
        start += frame_at(frames, i)->n_children;
        frame_at(frames, i)->n_children = 0;
    }
    for (guint32 i = 1; i < frames->len; i++) {
        ThaFlameFrame *parent = frame_at(frames, frame_at(frames, i)->parent);

        grouped[parent->first_child + parent->n_children++] = i;
    }
    return grouped;
}

static void arrange(ThaFlameTree *tree, GArray *draft)
{
    add_up(draft);

    g_autofree guint32 *grouped = group_by_parent(draft);
    tree->frames = g_array_sized_new(FALSE, FALSE, sizeof(ThaFlameFrame), draft->len);
    tree->row_starts = g_array_new(FALSE, FALSE, sizeof(guint32));
    tree->widest = g_array_new(FALSE, FALSE, sizeof(double));
    g_array_append_vals(tree->frames, frame_at(draft, 0), 1);
    for (guint32 i = 0; i < tree->frames->len; i++) {
        ThaFlameFrame parent = *frame_at(tree->frames, i);
        guint32 *children = grouped + parent.first_child;
        double left = parent.left;

        if (parent.row == tree->row_starts->len) {
            g_array_append_val(tree->row_starts, i);
            g_array_append_val(tree->widest, parent.width);
        } else if (parent.width > g_array_index(tree->widest, double, parent.row)) {
            g_array_index(tree->widest, double, parent.row) = parent.width;
        }
        frame_at(tree->frames, i)->first_child = tree->frames->len;
        g_qsort_with_data(children, (int)parent.n_children, sizeof *children, compare_siblings, draft);
        for (guint32 c = 0; c < parent.n_children; c++) {
            ThaFlameFrame child = *frame_at(draft, children[c]);

            child.parent = i;
            child.row = parent.row + 1;
            child.left = left;
            left += child.width;
            g_array_append_val(tree->frames, child);
        }
    }
    g_array_append_val(tree->row_starts, tree->frames->len);
    g_array_unref(draft);
}

static Draft start_draft(const ThaMetric *metric)
{
    Draft draft = {g_array_new(FALSE, TRUE, sizeof(ThaFlameFrame)), metric, NULL};

    g_array_set_size(draft.frames, 1);
    return draft;
}

void tha_flame_tree_init(ThaFlameTree *tree, const ThaProfile *profile, const ThaMetric *metric, gboolean by_thread)
{
    Draft draft = start_draft(metric);

    if (profile->n_threads == 1) {
        frame_at(draft.frames, 0)->thread = profile->threads[0]->thread;
        add_breakdown(&draft, profile->threads[0], 0, THA_RUN_NEW, 1);
    } else if (!by_thread) {
        add_breakdown(&draft, tha_profile_get_merged(profile, NULL), 0, THA_RUN_NEW, 1);
    } else {
        for (guint i = 0; i < profile->n_threads; i++) {
            const ThaBreakdown *thread = profile->threads[i];

            if (tha_metric_amount(metric, thread->contexts[0].incl) > 0)
                add_breakdown(&draft, thread, add_frame(&draft, (ThaFlameFrame){.thread = thread->thread}),
                              THA_RUN_NEW, 1);
        }
    }
    arrange(tree, draft.frames);
}

void tha_flame_tree_init_differential(ThaFlameTree *tree, const ThaProfile *const profiles[THA_RUNS],
                                      const ThaMetric *metric, double scale)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Draft draft = start_draft(metric);

    draft.paths = paths;
    add_breakdown(&draft, tha_profile_get_merged(profiles[THA_RUN_NEW], NULL), 0, THA_RUN_NEW, scale);
    add_breakdown(&draft, tha_profile_get_merged(profiles[THA_RUN_BASE], NULL), 0, THA_RUN_BASE, 1);
    arrange(tree, draft.frames);
}

void tha_flame_tree_clear(ThaFlameTree *tree)
{
    g_array_unref(tree->frames);
    g_array_unref(tree->row_starts);
    g_array_unref(tree->widest);
}

guint32 tha_flame_tree_search(const ThaFlameTree *tree, guint32 first, guint32 end, double place)
{
    while (first < end) {
        guint32 middle = first + (end - first) / 2;
        const ThaFlameFrame *frame = tha_flame_tree_get(tree, middle);

        if (frame->left + frame->width > place)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}
