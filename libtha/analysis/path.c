#include "analysis/path.h"

#include "analysis/groups.h"

/* A walk back in time. Each wait and each creation is used once, so it ends whatever the trace says. */
typedef struct {
    const ThaSyncLog *log;
    guint *waits_left; /* by thread number */
    guint8 *created;
    GArray *segments; /* both latest first */
    GArray *handovers;
    const ThaThread *thread;
    guint64 time;
} Walk;

static const ThaSyncWait *get_open_wait(const ThaSyncLog *log, const ThaThread *thread)
{
    const GArray *waits = tha_sync_log_get_waits(log, thread);
    const ThaSyncWait *last = waits->len > 0 ? &g_array_index(waits, ThaSyncWait, waits->len - 1) : NULL;

    return last && last->open ? last : NULL;
}

/* Whom a thread still waited for at the end, or NULL. */
static const ThaThread *find_blocker(const ThaSyncLog *log, const ThaThread *thread)
{
    const ThaSyncWait *wait = get_open_wait(log, thread);

    if (!wait)
        return NULL;
    if (wait->kind == THA_TALLY_JOIN)
        return tha_sync_log_find_joined(log, thread, wait);

    const GArray *releases = tha_sync_log_get_signals(log, thread->process, THA_SYNC_RELEASES, wait->address);
    const ThaSyncSignal *last = releases ? &g_array_index(releases, ThaSyncSignal, releases->len - 1) : NULL;

    return last && last->open ? last->thread : NULL;
}

static guint64 get_last_activity(const ThaThread *thread)
{
    return thread->ended ? thread->end : thread->clocked;
}

/* The main thread, or what it waited for; if it had gone or was idle, the thread that was active last. */
static const ThaThread *find_last_thread(const ThaSyncLog *log, const ThaProcess *process)
{
    const ThaThread *thread = process->threads[0];

    for (guint step = 0; step < process->n_threads && find_blocker(log, thread); step++)
        thread = find_blocker(log, thread);
    if (find_blocker(log, thread) || (!thread->ended && !thread->state.wait_kind))
        return thread;
    for (guint i = 0; i < process->n_threads; i++)
        if (get_last_activity(process->threads[i]) > get_last_activity(thread))
            thread = process->threads[i];
    return thread;
}

static gboolean find_previous_handover(Walk *walk, ThaHandover *handover)
{
    const ThaThread *thread = walk->thread;
    const GArray *waits = tha_sync_log_get_waits(walk->log, thread);
    guint *left = &walk->waits_left[thread->number];

    while (*left > 0) {
        const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, --*left);

        if (wait->end <= walk->time && tha_handover_find(walk->log, thread, wait, handover))
            return TRUE;
    }
    if (walk->created[thread->number])
        return FALSE;
    walk->created[thread->number] = TRUE;
    return tha_handover_find_creation(thread, handover);
}

/* The time from a hand-over until the woken thread runs is that thread's. */
static void go_back(Walk *walk, guint64 time, const ThaThread *thread)
{
    if (time < walk->time) {
        ThaPathSegment segment = {walk->thread, time, walk->time};

        g_array_append_val(walk->segments, segment);
        walk->time = time;
    }
    walk->thread = thread;
}

static void append_reversed(GArray *to, GArray *from)
{
    for (gsize i = from->len; i-- > 0;)
        g_array_append_vals(to, from->data + i * g_array_get_element_size(from), 1);
}

static void add_process(ThaPath *path, const ThaSyncLog *log, const ThaProcess *process)
{
    g_autofree guint *waits_left = g_new(guint, process->n_threads);
    g_autofree guint8 *created = g_new0(guint8, process->n_threads);
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    g_autoptr(GArray) handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));
    const ThaThread *last = find_last_thread(log, process);
    Walk walk = {log, waits_left, created, segments, handovers, last, MAX(last->end, last->clocked)};
    ThaHandover handover;

    for (guint i = 0; i < process->n_threads; i++)
        waits_left[i] = tha_sync_log_get_waits(log, process->threads[i])->len;
    while (find_previous_handover(&walk, &handover)) {
        g_array_append_val(handovers, handover);
        go_back(&walk, handover.from_time, handover.from);
    }
    /* A thread whose creator was not seen is taken for the main thread's. */
    go_back(&walk, walk.thread->start, process->threads[0]);
    go_back(&walk, walk.thread->start, NULL);
    append_reversed(path->segments, segments);
    append_reversed(path->handovers, handovers);
}

ThaPath *tha_path_new_from_log(const ThaTrace *trace, const ThaSyncLog *log)
{
    ThaPath *path = g_new(ThaPath, 1);

    path->segments = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    path->handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));
    for (guint i = 0; i < trace->n_processes; i++)
        if (trace->processes[i]->n_threads > 0)
            add_process(path, log, trace->processes[i]);
    return path;
}

ThaPath *tha_path_new(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSyncLog) log = tha_sync_log_new(trace, cancellable, error);

    return log ? tha_path_new_from_log(trace, log) : NULL;
}

void tha_path_free(ThaPath *path)
{
    g_array_unref(path->segments);
    g_array_unref(path->handovers);
    g_free(path);
}
