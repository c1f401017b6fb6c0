#include "analysis/blocking/handovers.h"

#include "analysis/groups.h"

/* A signaller that unlocks the mutex this soon has made one hand-over, not two. */
#define PROMPT_UNLOCK 100000

const char *tha_handover_kind_get_name(ThaHandoverKind kind)
{
    static const char *const names[] = {"create", "release", "wake", "join"};

    return names[kind];
}

gboolean tha_handover_find_creation(const ThaThread *thread, ThaHandover *handover)
{
    *handover = (ThaHandover){
        .kind = THA_HANDOVER_CREATE,
        .from = thread->creator,
        .to = thread,
        .from_context = thread->creator_context,
        .from_time = thread->start,
        .to_time = thread->start,
    };
    return thread->creator != NULL && thread->creator != thread;
}

static gboolean come_from(ThaHandover *handover, ThaHandoverKind kind, const ThaSyncSignal *signal)
{
    if (!signal || signal->thread == handover->to)
        return FALSE;
    handover->kind = kind;
    handover->from = signal->thread;
    handover->from_context = signal->context;
    handover->from_time = MIN(signal->time, handover->to_time);
    return TRUE;
}

static const ThaSyncSignal *find_release(const ThaSyncLog *log, const ThaThread *thread, guint64 address,
                                         guint64 from, guint64 to)
{
    return tha_sync_signals_find_last(tha_sync_log_get_signals(log, thread->process, THA_SYNC_RELEASES, address),
                                      from, to, thread);
}

static gboolean find_wake(const ThaSyncLog *log, const ThaSyncWait *wait, ThaHandover *handover)
{
    const ThaSyncSignal *wake = tha_sync_log_find_wake(log, handover->to, wait);

    if (wake && wait->kind == THA_TALLY_CONDITION) {
        guint64 woken = CLAMP(wake->time, wait->start, wait->end);
        const ThaSyncSignal *release = find_release(log, handover->to, wait->mutex, woken, wait->end);

        if (release && (release->thread != wake->thread || release->time - woken > PROMPT_UNLOCK)) {
            handover->object = release->object;
            handover->waited = wait->end - woken;
            return come_from(handover, THA_HANDOVER_RELEASE, release);
        }
    }
    return come_from(handover, THA_HANDOVER_WAKE, wake);
}

static gboolean find_join(const ThaSyncLog *log, const ThaSyncWait *wait, ThaHandover *handover)
{
    const ThaThread *joined = tha_sync_log_find_joined(log, handover->to, wait);
    guint64 end = joined ? MAX(joined->end, joined->clocked) : 0;

    return end > wait->start &&
           come_from(handover, THA_HANDOVER_JOIN, &(ThaSyncSignal){.time = end, .thread = joined});
}

gboolean tha_handover_find(const ThaSyncLog *log, const ThaThread *thread, const ThaSyncWait *wait,
                           ThaHandover *handover)
{
    *handover = (ThaHandover){
        .object = wait->object,
        .to = thread,
        .to_context = wait->context,
        .to_time = wait->end,
        .waited = wait->end - wait->start,
    };
    if (wait->failed || wait->open)
        return FALSE;
    if (wait->kind == THA_TALLY_JOIN)
        return find_join(log, wait, handover);
    if (!tha_sync_is_lock_wait(wait->kind))
        return find_wake(log, wait, handover);
    return come_from(
        handover, THA_HANDOVER_RELEASE,
        find_release(log, thread, wait->address, wait->start - MIN(wait->start, THA_SYNC_LEAD), wait->end));
}

static int compare_arrivals(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaHandover *)a)->to_time, ((const ThaHandover *)b)->to_time);
}

GArray *tha_handovers_list(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSyncLog) log = tha_sync_log_new(trace, cancellable, error);

    if (!log)
        return NULL;

    GArray *handovers = g_array_new(FALSE, FALSE, sizeof(ThaHandover));

    for (guint t = 0; t < trace->n_threads; t++) {
        const ThaThread *thread = trace->threads[t];
        const GArray *waits = tha_sync_log_get_waits(log, thread);
        ThaHandover handover;

        if (tha_handover_find_creation(thread, &handover))
            g_array_append_val(handovers, handover);
        for (guint i = 0; i < waits->len; i++)
            if (tha_handover_find(log, thread, &g_array_index(waits, ThaSyncWait, i), &handover))
                g_array_append_val(handovers, handover);
    }
    g_array_sort(handovers, compare_arrivals);
    return handovers;
}
