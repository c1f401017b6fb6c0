#include "analysis/blocking/deadlocks.h"

#include "analysis/blocking/sync-log.h"

/* A running program's threads are read one after another, so only waits that outlast the reading are certain. */
#define SETTLED (50 * 1000 * 1000)

/* The holders of a lock, or the thread that has a handle. */
typedef struct {
    struct OwnersKey {
        guint64 address;
        guint32 process;
        guint32 is_handle;
    } key;
    GArray *blockers;
} Owners;

typedef enum {
    UNVISITED,
    ON_STACK,
    DONE,
} Mark;

typedef struct {
    const ThaThread *thread;
    guint next; /* blocker */
} Visit;

static void add_owner(ThaDeadlocks *deadlocks, const ThaThread *thread, const ThaHeldLock *lock)
{
    Owners *owners = tha_groups_get(deadlocks->owners, &(struct OwnersKey){lock ? lock->address : thread->handle,
                                                                           thread->process->index, !lock});

    if (!owners->blockers)
        owners->blockers = g_array_new(FALSE, FALSE, sizeof(ThaBlocker));
    g_array_append_vals(owners->blockers, (&(ThaBlocker){thread, lock}), 1);
}

/* Signalled or timed out, a condition wait cannot end before its mutex is free. */
static const GArray *find_blockers(const ThaDeadlocks *deadlocks, const ThaThread *thread)
{
    const ThaThreadState *state = &thread->state;
    gboolean joins = state->wait_kind == THA_TALLY_JOIN;
    gboolean retakes = state->wait_kind == THA_TALLY_CONDITION;
    const Owners *owners =
        tha_groups_find(deadlocks->owners, &(struct OwnersKey){retakes ? state->wait_mutex : state->wait_address,
                                                               thread->process->index, joins});

    if (!owners || (retakes && g_array_index(owners->blockers, ThaBlocker, 0).thread == thread))
        return NULL;
    return joins || retakes || tha_sync_is_lock_wait(state->wait_kind) ? owners->blockers : NULL;
}

static gboolean has_settled(const ThaThread *thread)
{
    return thread->process->fate != THA_FATE_RUNNING || thread->end >= thread->clocked + SETTLED;
}

static gboolean waits_for_good(const ThaThread *thread)
{
    return tha_sync_is_wait(thread->state.wait_kind) && !thread->state.wait_has_timeout && has_settled(thread);
}

static const ThaBlocker *get_followed(const ThaDeadlocks *deadlocks, const Visit *visit)
{
    return &g_array_index(deadlocks->blockers[visit->thread->index], ThaBlocker, visit->next - 1);
}

/* Of cycles that share a thread, one is enough to tell. */
static void add_cycle(ThaDeadlocks *deadlocks, const GArray *stack, const ThaThread *first)
{
    guint start = stack->len;

    do {
        if (deadlocks->cycle_of[g_array_index(stack, Visit, --start).thread->index] != 0)
            return;
    } while (g_array_index(stack, Visit, start).thread != first);

    GArray *cycle = g_array_new(FALSE, FALSE, sizeof(ThaDeadlockLink));

    g_ptr_array_add(deadlocks->cycles, cycle);
    for (guint i = start; i < stack->len; i++) {
        const Visit *visit = &g_array_index(stack, Visit, i);
        ThaDeadlockLink link = {visit->thread, *get_followed(deadlocks, visit)};

        g_array_append_val(cycle, link);
        deadlocks->cycle_of[visit->thread->index] = deadlocks->cycles->len;
    }
}

static void search(ThaDeadlocks *deadlocks, guint8 *marks, const ThaThread *root)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));

    g_array_append_vals(stack, &(Visit){.thread = root}, 1);
    while (stack->len > 0) {
        Visit *visit = &g_array_index(stack, Visit, stack->len - 1);
        guint index = visit->thread->index;
        gboolean retakes = visit->thread->state.wait_kind == THA_TALLY_CONDITION && has_settled(visit->thread);
        const GArray *blockers = retakes || waits_for_good(visit->thread) ? deadlocks->blockers[index] : NULL;

        marks[index] = ON_STACK;
        if (visit->next > 0)
            deadlocks->stuck[index] |= deadlocks->stuck[get_followed(deadlocks, visit)->thread->index];
        if (!blockers || visit->next == blockers->len) {
            marks[index] = DONE;
            g_array_set_size(stack, stack->len - 1);
            continue;
        }

        const ThaThread *next = g_array_index(blockers, ThaBlocker, visit->next++).thread;

        if (marks[next->index] == ON_STACK) {
            deadlocks->stuck[index] = TRUE;
            add_cycle(deadlocks, stack, next);
        } else if (marks[next->index] == UNVISITED) {
            g_array_append_vals(stack, &(Visit){.thread = next}, 1);
        }
    }
}

ThaDeadlocks *tha_deadlocks_find(const ThaTrace *trace)
{
    ThaDeadlocks *deadlocks = g_new(ThaDeadlocks, 1);
    g_autofree guint8 *marks = g_new0(guint8, trace->n_threads);

    *deadlocks = (ThaDeadlocks){
        .blockers = g_new(const GArray *, trace->n_threads),
        .stuck = g_new0(guint8, trace->n_threads),
        .cycle_of = g_new0(guint, trace->n_threads),
        .cycles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .owners = THA_GROUPS_NEW(Owners),
    };
    for (guint i = 0; i < trace->n_threads; i++) {
        const ThaThread *thread = trace->threads[i];

        if (!thread->ended)
            add_owner(deadlocks, thread, NULL);
        for (guint h = 0; h < thread->state.n_held; h++)
            add_owner(deadlocks, thread, &thread->state.held[h]);
    }
    for (guint i = 0; i < trace->n_threads; i++)
        deadlocks->blockers[i] = find_blockers(deadlocks, trace->threads[i]);
    for (guint i = 0; i < trace->n_threads; i++)
        if (marks[i] == UNVISITED && deadlocks->blockers[i])
            search(deadlocks, marks, trace->threads[i]);
    return deadlocks;
}

void tha_deadlocks_free(ThaDeadlocks *deadlocks)
{
    for (guint i = 0; i < deadlocks->owners->items->len; i++)
        g_array_unref(((Owners *)deadlocks->owners->items->pdata[i])->blockers);
    tha_groups_free(deadlocks->owners);
    g_ptr_array_unref(deadlocks->cycles);
    g_free(deadlocks->cycle_of);
    g_free(deadlocks->stuck);
    g_free(deadlocks->blockers);
    g_free(deadlocks);
}

gboolean tha_process_is_stalled(const ThaProcess *process)
{
    guint waiting = 0;

    for (guint i = 0; i < process->n_threads; i++) {
        if (waits_for_good(process->threads[i]))
            waiting++;
        else if (!process->threads[i]->ended)
            return FALSE;
    }
    return waiting > 0 && (process->fate == THA_FATE_KILLED || process->fate == THA_FATE_RUNNING);
}
