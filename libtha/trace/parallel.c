#include "trace/parallel.h"

typedef struct {
    guint count;
    guint next;
    ThaParallelFunc func;
    gpointer data;
    GCancellable *cancellable;
} Loop;

/* Helpers at work in all loops, less the callers that only wait for theirs. Counting them across loops lets an
 * inner loop take over the cores that an outer one no longer needs. */
static gint busy_helpers;

static gboolean claim_core(void)
{
    static gsize cores;

    if (g_once_init_enter(&cores))
        g_once_init_leave(&cores, g_get_num_processors());
    gint busy = g_atomic_int_get(&busy_helpers);
    return busy + 1 < (gint)cores && g_atomic_int_compare_and_exchange(&busy_helpers, busy, busy + 1);
}

static gboolean take_index(Loop *loop, guint *index)
{
    *index = g_atomic_int_add(&loop->next, 1);
    return *index < loop->count && !g_cancellable_is_cancelled(loop->cancellable);
}

static gpointer help(gpointer data)
{
    Loop *loop = data;

    for (guint index; take_index(loop, &index);)
        loop->func(index, loop->data);
    g_atomic_int_add(&busy_helpers, -1);
    return NULL;
}

gboolean tha_parallel_for(guint count, ThaParallelFunc func, gpointer data, GCancellable *cancellable,
                          GError **error)
{
    Loop loop = {count, 0, func, data, cancellable};
    GSList *helpers = NULL;

    for (guint index; take_index(&loop, &index);) {
        for (guint wanted = count - index - 1; wanted > 0 && claim_core(); wanted--) {
            GThread *helper = g_thread_try_new("tha-helper", help, &loop, NULL);
            if (helper)
                helpers = g_slist_prepend(helpers, helper);
            else
                g_atomic_int_add(&busy_helpers, -1);
        }
        func(index, data);
    }
    if (helpers) {
        g_atomic_int_add(&busy_helpers, -1);
        for (GSList *helper = helpers; helper; helper = helper->next)
            g_thread_join(helper->data);
        g_atomic_int_add(&busy_helpers, 1);
        g_slist_free(helpers);
    }
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
