#include "analysis/blocking/handovers.h"

#include "analysis/time-search.h"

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
        .from_time = thread->start,
        .to_time = thread->start,
    };
    return thread->creator != NULL && thread->creator != thread;
}

static gboolean come_from(ThaHandover *handover, ThaHandoverKind kind, const ThaThread *from, guint64 time)
{
    handover->kind = kind;
    handover->from = from;
    handover->from_time = MIN(time, handover->to_time);
    return from != handover->to;
}

gboolean tha_handover_find(const ThaSyncWait *wait, ThaHandover *handover)
{
    const ThaWaitSite *site = wait->site;
    const ThaThread *ender = tha_sync_wait_get_ender(wait);

    if (!ender || site->failed || site->open)
        return FALSE;
    *handover = (ThaHandover){
        .object = site->object,
        .to = site->thread,
        .to_time = wait->end,
        .waited = wait->end - wait->start,
    };
    if (site->kind == THA_TALLY_JOIN) {
        guint64 end = MAX(ender->end, ender->clocked);

        return end > wait->start && come_from(handover, THA_HANDOVER_JOIN, ender, end);
    }
    if (tha_sync_is_lock_wait(site->kind))
        return come_from(handover, THA_HANDOVER_RELEASE, ender, wait->ender->time);

    const ThaSyncSignal *release = tha_sync_wait_find_mutex_release(wait);
    guint64 woken = CLAMP(wait->ender->time, wait->start, wait->end);

    if (!release || (release->site->thread == ender && release->time - woken <= PROMPT_UNLOCK))
        return come_from(handover, THA_HANDOVER_WAKE, ender, wait->ender->time);
    handover->object = release->site->object;
    handover->waited = wait->end - woken;
    return come_from(handover, THA_HANDOVER_RELEASE, release->site->thread, release->time);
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
            if (tha_handover_find(&g_array_index(waits, ThaSyncWait, i), &handover))
                g_array_append_val(handovers, handover);
    }
    tha_time_sort(handovers, offsetof(ThaHandover, to_time));
    return handovers;
}
