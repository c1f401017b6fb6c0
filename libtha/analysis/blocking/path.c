#include "analysis/blocking/path.h"

#include "analysis/namer.h"

/* See is_farewell. */
#define BRIEF_JOIN 0.05

/* A walk back in time. Each wait and each creation is used once, so it ends whatever the trace says. */
typedef struct {
    const ThaSyncLog *log;
    gboolean stays_at_locks;
    guint *waits_left; /* by thread number */
    guint8 *created;
    guint *team_starts; /* by thread number: 1 + the first wait of the run of joins last looked at */
    GArray *segments;   /* both latest first */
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

static const ThaFunction *get_role(const ThaThread *thread)
{
    guint32 outermost = tha_thread_find_outermost(thread);

    return outermost != 0 && thread->contexts[outermost].counted ? tha_thread_get_function(thread, outermost)
                                                                 : thread->routine;
}

/* When a thread began to join, one after another, the threads that run the same function as `joined`. */
static guint64 find_team_join_start(Walk *walk, guint index, const ThaThread *joined)
{
    const ThaSyncWait *waits = (const ThaSyncWait *)tha_sync_log_get_waits(walk->log, walk->thread)->data;
    guint *known = &walk->team_starts[walk->thread->number];
    const ThaFunction *role = get_role(joined);

    if (*known == 0 || *known - 1 > index) {
        for (; index > 0 && waits[index - 1].kind == THA_TALLY_JOIN; index--) {
            const ThaThread *earlier = tha_sync_log_find_joined(walk->log, walk->thread, &waits[index - 1]);

            if (!earlier || get_role(earlier) != role || waits[index - 1].end < joined->start)
                break;
        }
        *known = index + 1;
    }
    return waits[*known - 1].start;
}

/* Threads that all end just after their joiner came to wait were most likely told to, by a flag that no event
 * shows: they did not delay it. But one that was woken just before leads to whoever did. */
static gboolean is_farewell(Walk *walk, guint index, const ThaHandover *handover)
{
    if (handover->kind != THA_HANDOVER_JOIN)
        return FALSE;

    const ThaThread *joined = handover->from;
    const GArray *waits = tha_sync_log_get_waits(walk->log, joined);
    const ThaSyncWait *last = waits->len > 0 ? &g_array_index(waits, ThaSyncWait, waits->len - 1) : NULL;
    guint64 joining = handover->from_time - MIN(find_team_join_start(walk, index, joined), handover->from_time);
    ThaHandover woken;

    if (joining >= BRIEF_JOIN * (joined->end - joined->start))
        return FALSE;
    return !last || last->end + 2 * joining < handover->from_time ||
           !tha_handover_find(walk->log, joined, last, &woken) || get_role(woken.from) == get_role(joined);
}

static gboolean find_previous_handover(Walk *walk, ThaHandover *handover)
{
    const ThaThread *thread = walk->thread;
    const GArray *waits = tha_sync_log_get_waits(walk->log, thread);
    guint *left = &walk->waits_left[thread->number];

    while (*left > 0) {
        const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, --*left);

        if (wait->end > walk->time || (walk->stays_at_locks && tha_sync_is_lock_wait(wait->kind)))
            continue;
        if (tha_handover_find(walk->log, thread, wait, handover) && !is_farewell(walk, *left, handover))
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

static void add_process(ThaPath *path, const ThaSyncLog *log, const ThaThread *last, gboolean stays_at_locks)
{
    const ThaProcess *process = last->process;
    g_autofree guint *team_starts = g_new0(guint, process->n_threads);
    g_autofree guint *waits_left = g_new(guint, process->n_threads);
    g_autofree guint8 *created = g_new0(guint8, process->n_threads);
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    g_autoptr(GArray) handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));
    Walk walk = {log,       stays_at_locks, waits_left,
                 created,   team_starts,    segments,
                 handovers, last,           MAX(last->end, last->clocked)};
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

ThaPath *tha_path_new_from_log(const ThaTrace *trace, const ThaSyncLog *log, const ThaThread *const *ends,
                               gboolean stays_at_locks)
{
    ThaPath *path = g_new(ThaPath, 1);

    path->segments = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    path->handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));
    for (guint i = 0; i < trace->n_processes; i++)
        if (trace->processes[i]->n_threads > 0)
            add_process(path, log, ends && ends[i] ? ends[i] : find_last_thread(log, trace->processes[i]),
                        stays_at_locks);
    return path;
}

ThaPath *tha_path_new(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSyncLog) log = tha_sync_log_new(trace, cancellable, error);

    return log ? tha_path_new_from_log(trace, log, NULL, FALSE) : NULL;
}

void tha_path_free(ThaPath *path)
{
    g_array_unref(path->segments);
    g_array_unref(path->handovers);
    g_free(path);
}
