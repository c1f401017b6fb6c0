#include "report/blocking/wait-text.h"

#include "analysis/blocking/files.h"
#include "analysis/blocking/sync-log.h"
#include "report/table/columns.h"

static char *describe_thread(const ThaThread *thread)
{
    return tha_describe_thread(thread->process->trace, thread->index);
}

char *tha_describe_awaited(ThaNamer *namer, const ThaDeadlocks *deadlocks, const ThaThread *thread)
{
    const ThaThreadState *state = &thread->state;
    const GArray *blockers = deadlocks->blockers[thread->index];

    if (state->wait_kind == THA_TALLY_JOIN)
        return blockers ? describe_thread(g_array_index(blockers, ThaBlocker, 0).thread) : NULL;
    if (tha_sync_is_wait(state->wait_kind))
        return g_strdup(tha_namer_get_lock(namer, thread->process, state->wait_object, state->wait_kind)->name);
    return state->wait_kind && state->wait_object ? g_strdup(tha_file_get_name(thread->process, state->wait_object))
                                                  : NULL;
}

char *tha_describe_deadlock_link(ThaNamer *namer, ThaNameStyle names, const ThaDeadlockLink *link)
{
    const ThaBlocker *blocker = &link->blocker;
    g_autofree char *waiter = describe_thread(link->thread);
    g_autofree char *holder =
        blocker->thread == link->thread ? g_strdup("itself") : describe_thread(blocker->thread);
    const char *function =
        tha_function_get_name(tha_namer_get_user(namer, link->thread, link->thread->state.context), names);

    if (!blocker->lock)
        return g_strdup_printf("%s waits in %s to join %s", waiter, function, holder);
    return g_strdup_printf(
        "%s waits in %s for %s, which %s%s took in %s", waiter, function,
        tha_namer_get_lock(namer, link->thread->process, blocker->lock->object, THA_TALLY_HOLD)->name,
        blocker->thread == link->thread ? "it " : "", holder,
        tha_function_get_name(tha_namer_get_user(namer, blocker->thread, blocker->lock->context), names));
}
