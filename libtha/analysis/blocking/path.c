#include "analysis/blocking/path.h"

#include "analysis/blocking/pauses.h"
#include <string.h>

#include "analysis/namer.h"

/* See is_farewell. */
#define BRIEF_JOIN 0.05

/* A walk back in time. Each wait and each creation is used once, so it ends whatever the trace says. */
typedef struct {
    const ThaSyncLog *log;
    ThaPathRule rule;
    guint *waits_left; /* by thread number */
    guint8 *created;
    guint *team_starts; /* by thread number: 1 + the first wait of the run of joins last looked at */
    GArray *segments;   /* latest first */
    GArray *handovers;  /* likewise, or NULL if they are not wanted */
    const ThaThread *thread;
    guint64 time;
} Walk;

static const ThaSyncWait *get_open_wait(const ThaSyncLog *log, const ThaThread *thread)
{
    const GArray *waits = tha_sync_log_get_waits(log, thread);
    const ThaSyncWait *last = waits->len > 0 ? &g_array_index(waits, ThaSyncWait, waits->len - 1) : NULL;

    return last && last->site->open ? last : NULL;
}

/* Whom a thread still waited for at the end, or NULL. */
static const ThaThread *find_blocker(const ThaSyncLog *log, const ThaThread *thread)
{
    const ThaSyncWait *wait = get_open_wait(log, thread);

    if (!wait)
        return NULL;
    if (wait->site->kind == THA_TALLY_JOIN)
        return tha_sync_wait_get_ender(wait);

    const GArray *signals = wait->site->signals;
    const ThaSignalSite *last = signals ? g_array_index(signals, ThaSyncSignal, signals->len - 1).site : NULL;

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
        for (; index > 0 && waits[index - 1].site->kind == THA_TALLY_JOIN; index--) {
            const ThaThread *earlier = tha_sync_wait_get_ender(&waits[index - 1]);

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
    return !last || last->end + 2 * joining < handover->from_time || !tha_handover_find(last, &woken) ||
           get_role(woken.from) == get_role(joined);
}

static gboolean find_previous_handover(Walk *walk, ThaHandover *handover)
{
    const ThaThread *thread = walk->thread;
    const GArray *waits = tha_sync_log_get_waits(walk->log, thread);
    guint *left = &walk->waits_left[thread->number];

    while (*left > 0) {
        const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, --*left);

        if (wait->end > walk->time ||
            (walk->rule == THA_PATH_STAYS_WITH_WAITERS && tha_sync_is_lock_wait(wait->site->kind)))
            continue;
        if (tha_handover_find(wait, handover) && !is_farewell(walk, *left, handover))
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

static void walk_process(Walk walk, const ThaThread *last)
{
    const ThaProcess *process = last->process;
    g_autofree guint *team_starts = g_new0(guint, process->n_threads);
    g_autofree guint *waits_left = g_new(guint, process->n_threads);
    g_autofree guint8 *created = g_new0(guint8, process->n_threads);
    ThaHandover handover;

    walk.team_starts = team_starts;
    walk.waits_left = waits_left;
    walk.created = created;
    walk.thread = last;
    walk.time = MAX(last->end, last->clocked);
    for (guint i = 0; i < process->n_threads; i++)
        waits_left[i] = tha_sync_log_get_waits(walk.log, process->threads[i])->len;
    while (find_previous_handover(&walk, &handover)) {
        if (walk.handovers)
            g_array_append_val(walk.handovers, handover);
        go_back(&walk, handover.from_time, handover.from);
    }
    /* A thread whose creator was not seen is taken for the main thread's. */
    go_back(&walk, walk.thread->start, process->threads[0]);
    go_back(&walk, walk.thread->start, NULL);
}

static void reverse(GArray *array)
{
    gsize size = g_array_get_element_size(array);
    g_autofree char *spare = g_malloc(size);

    for (gsize i = 0; i < array->len / 2; i++) {
        char *early = array->data + i * size;
        char *late = array->data + (array->len - 1 - i) * size;

        memcpy(spare, early, size);
        memcpy(early, late, size);
        memcpy(late, spare, size);
    }
}

static GArray *walk_processes(Walk walk, const ThaTrace *trace, const ThaThread *const *ends)
{
    walk.segments = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    for (guint i = trace->n_processes; i-- > 0;)
        if (trace->processes[i]->n_threads > 0)
            walk_process(walk, ends && ends[i] ? ends[i] : find_last_thread(walk.log, trace->processes[i]));
    reverse(walk.segments);
    return tha_path_cut_pauses(trace, walk.segments);
}

GArray *tha_path_find_segments(const ThaTrace *trace, const ThaSyncLog *log, const ThaThread *const *ends,
                               ThaPathRule rule)
{
    return walk_processes((Walk){.log = log, .rule = rule}, trace, ends);
}

ThaPath *tha_path_new(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSyncLog) log = tha_sync_log_new(trace, cancellable, error);

    if (!log)
        return NULL;

    ThaPath *path = g_new(ThaPath, 1);

    path->handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));
    path->segments = walk_processes((Walk){.log = log, .handovers = path->handovers}, trace, NULL);
    reverse(path->handovers);
    return path;
}

void tha_path_free(ThaPath *path)
{
    g_array_unref(path->segments);
    g_array_unref(path->handovers);
    g_free(path);
}
