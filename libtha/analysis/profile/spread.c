#include "analysis/profile/spread.h"

/* A function's sum in the rank that is being added up. */
typedef struct {
    guint64 amount;
    guint rank; /* counted from 1 */
} Pending;

static void settle(ThaSpread *spread, const Pending *pending)
{
    if (pending->rank == 0)
        return;
    spread->least = spread->ranks++ == 0 ? pending->amount : MIN(spread->least, pending->amount);
    spread->most = MAX(spread->most, pending->amount);
    spread->mean += (double)pending->amount;
}

static gboolean has_ranks(const ThaProfile *profile)
{
    for (guint i = 0; i < profile->n_processes; i++)
        if (profile->processes[i].process->rank >= 0)
            return TRUE;
    return FALSE;
}

ThaSpread *tha_spread_new(const ThaProfile *profile, ThaSpreadAmount amount, gconstpointer data)
{
    if (profile->n_processes < 2)
        return NULL;

    guint n_functions = profile->trace->n_functions;
    g_autofree ThaSpread *spreads = g_new0(ThaSpread, n_functions);
    g_autofree Pending *pending = g_new0(Pending, n_functions);
    gboolean ranked = has_ranks(profile);
    const ThaProcess *last = NULL;
    guint n_ranks = 0;

    /* Threads come by process, and processes by rank. */
    for (guint i = 0; i < profile->n_threads; i++) {
        const ThaBreakdown *thread = profile->threads[i];
        const ThaProcess *process = thread->thread->process;

        if (ranked && process->rank < 0)
            continue;
        n_ranks += !last || (ranked ? process->rank != last->rank : process != last);
        last = process;
        for (const ThaFunctionCosts *row = thread->functions; row < thread->functions + thread->n_functions;
             row++) {
            guint index = row->function->index;
            if (pending[index].rank != n_ranks) {
                settle(&spreads[index], &pending[index]);
                pending[index] = (Pending){0, n_ranks};
            }
            pending[index].amount += amount(row, data);
        }
    }
    if (n_ranks < 2)
        return NULL;

    for (guint i = 0; i < n_functions; i++) {
        settle(&spreads[i], &pending[i]);
        spreads[i].least = spreads[i].ranks < n_ranks ? 0 : spreads[i].least;
        spreads[i].mean /= n_ranks;
    }
    return g_steal_pointer(&spreads);
}
