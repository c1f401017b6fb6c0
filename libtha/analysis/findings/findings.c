#include "analysis/findings/findings.h"

#include "analysis/blocking/deadlocks.h"
#include "analysis/blocking/delays.h"

/* A finding takes at least this part of the run, and this many nanoseconds. */
#define MIN_SHARE 0.10
#define MIN_TIME 10e6

double tha_findings_get_threshold(const ThaBlocking *blocking)
{
    return MAX(MIN_TIME, MIN_SHARE * tha_blocking_get_length(blocking));
}

/* With several processes, one may well be waiting for another. */
static void add_stall(GArray *findings, const ThaBlocking *blocking)
{
    const ThaProcess *process = blocking->trace->processes[0];
    guint64 since = 0;

    if (blocking->trace->n_processes > 1 || !tha_process_is_stalled(process))
        return;
    for (guint i = 0; i < process->n_threads; i++)
        since = MAX(since, process->threads[i]->ended ? process->threads[i]->end : process->threads[i]->clocked);

    ThaFinding finding = {THA_FINDING_DEADLOCK, tha_range_overlap(blocking->profile->range, since, process->end),
                          .cycle = NULL};

    if (finding.time >= tha_findings_get_threshold(blocking))
        g_array_append_val(findings, finding);
}

static void add_deadlocks(GArray *findings, const ThaBlocking *blocking)
{
    g_autoptr(ThaDeadlocks) deadlocks = tha_deadlocks_find(blocking->trace);

    for (guint c = 0; c < deadlocks->cycles->len; c++) {
        GArray *cycle = deadlocks->cycles->pdata[c];
        guint64 closed = 0;
        gboolean selected = FALSE;
        const ThaThread *thread = NULL;

        for (guint i = 0; i < cycle->len; i++) {
            thread = g_array_index(cycle, ThaDeadlockLink, i).thread;
            closed = MAX(closed, thread->clocked);
            selected |= tha_profile_get_thread(blocking->profile, thread) != NULL;
        }
        if (selected && closed <= blocking->profile->range.to) {
            ThaFinding finding = {THA_FINDING_DEADLOCK,
                                  tha_range_overlap(blocking->profile->range, closed, thread->end),
                                  .cycle = g_array_ref(cycle)};

            g_array_append_val(findings, finding);
        }
    }
    if (deadlocks->cycles->len == 0)
        add_stall(findings, blocking);
}

/* A wait for a condition or a semaphore is mostly a thread with nothing to do. But a semaphore whose posts all come
 * from threads that also take it is a lock. */
static gboolean is_used_as_lock(const ThaBlocking *blocking, const ThaLock *lock)
{
    if (lock->kind != THA_OBJECT_SEMAPHORE)
        return lock->kind >= THA_OBJECT_MUTEX && lock->kind <= THA_OBJECT_SPINLOCK;

    const ThaObject *object = tha_process_get_object(lock->process, lock->object);
    const GArray *posts =
        object && object->instances <= 1
            ? tha_sync_log_get_signals(blocking->log, lock->process, THA_SYNC_WAKES, object->address)
            : NULL;
    g_autoptr(GHashTable) takers = g_hash_table_new(NULL, NULL);

    for (guint t = 0; posts && t < lock->process->n_threads; t++) {
        ThaThread *thread = lock->process->threads[t];

        for (guint i = 0; i < thread->n_tallies; i++)
            if (thread->tallies[i].kind == THA_TALLY_HOLD && thread->tallies[i].object == lock->object)
                g_hash_table_add(takers, thread);
    }
    for (guint i = 0; posts && i < posts->len; i++)
        if (!g_hash_table_contains(takers, g_array_index(posts, ThaSyncSignal, i).site->thread))
            return FALSE;
    return posts != NULL;
}

static gboolean is_in_deadlock(const GArray *findings, const ThaBlocking *blocking, const ThaLock *family)
{
    for (guint f = 0; f < findings->len && g_array_index(findings, ThaFinding, f).kind == THA_FINDING_DEADLOCK;
         f++) {
        const GArray *cycle = g_array_index(findings, ThaFinding, f).cycle;

        for (guint i = 0; cycle && i < cycle->len; i++) {
            const ThaThread *thread = g_array_index(cycle, ThaDeadlockLink, i).thread;

            if (tha_namer_get_lock(blocking->namer, thread->process, thread->state.wait_object,
                                   thread->state.wait_kind)
                    ->family == family)
                return TRUE;
        }
    }
    return FALSE;
}

static void add_locks(GArray *findings, const ThaBlocking *blocking)
{
    g_autoptr(ThaGroups) delays = tha_delays_measure(blocking, THA_DELAYS_IN_CALLS);

    for (guint i = 0; i < delays->items->len; i++) {
        const ThaDelay *delay = delays->items->pdata[i];
        ThaFinding finding = {THA_FINDING_LOCK, delay->time, .family = delay->key};

        if (delay->time >= tha_findings_get_threshold(blocking) && is_used_as_lock(blocking, delay->key) &&
            !is_in_deadlock(findings, blocking, delay->key))
            g_array_append_val(findings, finding);
    }
}

static int compare_findings(gconstpointer a, gconstpointer b)
{
    const ThaFinding *first = a;
    const ThaFinding *second = b;
    int deadlocks_first = (second->kind == THA_FINDING_DEADLOCK) - (first->kind == THA_FINDING_DEADLOCK);

    return deadlocks_first != 0 ? deadlocks_first : THA_COMPARE(second->time, first->time);
}

/* Each process of a job finds the same for itself. */
static gboolean is_repeat(const ThaFinding *finding, const ThaFinding *earlier)
{
    if (finding->kind != earlier->kind)
        return FALSE;
    if (finding->kind == THA_FINDING_TINY_IO)
        return finding->io.function == earlier->io.function && finding->io.writes == earlier->io.writes;
    if (finding->kind == THA_FINDING_IMBALANCE)
        return finding->imbalance.barrier == earlier->imbalance.barrier;
    return finding->kind == THA_FINDING_SERIAL || finding->kind == THA_FINDING_CORES;
}

static void clear_finding(gpointer data)
{
    ThaFinding *finding = data;

    if (finding->kind == THA_FINDING_DEADLOCK)
        g_clear_pointer(&finding->cycle, g_array_unref);
}

static gboolean is_worth_telling(const ThaFinding *finding, const GArray *told, double threshold)
{
    if (finding->kind == THA_FINDING_DEADLOCK)
        return TRUE;
    for (guint i = 0; i < told->len; i++)
        if (is_repeat(finding, &g_array_index(told, ThaFinding, i)))
            return FALSE;
    return finding->time >= threshold;
}

GArray *tha_findings_list(ThaBlocking *blocking, GError **error)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ThaFinding));

    tha_blocking_look_past_timers(blocking);
    if (!tha_findings_add_tiny_io(all, blocking, error))
        return NULL;
    add_deadlocks(all, blocking);
    g_array_sort(all, compare_findings);
    add_locks(all, blocking);
    tha_findings_add_imbalance(all, blocking);
    tha_findings_add_parallelism(all, blocking);
    g_array_sort(all, compare_findings);

    GArray *findings = g_array_new(FALSE, FALSE, sizeof(ThaFinding));

    g_array_set_clear_func(findings, clear_finding);
    for (guint i = 0; i < all->len; i++)
        if (is_worth_telling(&g_array_index(all, ThaFinding, i), findings, tha_findings_get_threshold(blocking)))
            g_array_append_vals(findings, &g_array_index(all, ThaFinding, i), 1);
    return findings;
}
