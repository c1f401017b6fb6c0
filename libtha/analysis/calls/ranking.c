#include "analysis/calls/ranking.h"

/* Candidates pile up until there are twice as many as needed, and this many more; then the worse half goes. */
#define SLACK 256

typedef struct {
    GArray *candidates;
    gboolean has_bar;   /* the candidate at `count - 1` is one that a call has to beat */
    guint64 least_wall; /* in a ranking by time, shorter calls cannot: CPU time is at most wall time */
} Worker;

struct ThaRanking {
    guint count;
    GCompareDataFunc compare;
    gpointer data;
    guint n_workers;
    Worker *workers;
};

ThaRanking *tha_ranking_new(guint count, GCompareDataFunc compare, gpointer data)
{
    guint n_workers = g_get_num_processors();
    ThaRanking ranking = {count, compare, data, n_workers, g_new0(Worker, n_workers)};

    for (guint i = 0; i < n_workers; i++)
        ranking.workers[i].candidates = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    return g_memdup2(&ranking, sizeof ranking);
}

static guint64 get_time(const ThaCall *call, gconstpointer cpu)
{
    return cpu ? call->cpu : call->wall;
}

static int longest_first(gconstpointer a, gconstpointer b, gpointer cpu)
{
    return THA_COMPARE(get_time(b, cpu), get_time(a, cpu));
}

ThaRanking *tha_ranking_new_by_time(guint count, gboolean cpu)
{
    return tha_ranking_new(count, longest_first, GINT_TO_POINTER(cpu));
}

void tha_ranking_free(ThaRanking *ranking)
{
    for (guint i = 0; i < ranking->n_workers; i++)
        g_array_unref(ranking->workers[i].candidates);
    g_free(ranking->workers);
    g_free(ranking);
}

static int compare_calls(gconstpointer a, gconstpointer b, gpointer data)
{
    const ThaRanking *self = data;
    int order = self->compare(a, b, self->data);

    return order ? order : tha_call_compare_starts(a, b);
}

static void keep_first(const ThaRanking *self, GArray *calls)
{
    g_array_sort_with_data(calls, compare_calls, (gpointer)self);
    g_array_set_size(calls, MIN(calls->len, self->count));
}

static void consider(ThaRanking *self, Worker *worker, const ThaCall *call)
{
    GArray *candidates = worker->candidates;

    if (worker->has_bar && compare_calls(call, &g_array_index(candidates, ThaCall, self->count - 1), self) > 0)
        return;
    g_array_append_vals(candidates, call, 1);
    if (candidates->len <= 2 * (guint64)self->count + SLACK)
        return;
    keep_first(self, candidates);
    worker->has_bar = TRUE;
    if (self->compare == longest_first)
        worker->least_wall = get_time(&g_array_index(candidates, ThaCall, self->count - 1), self->data);
}

void tha_ranking_add(const ThaCall *calls, guint n_calls, guint worker, gpointer ranking)
{
    ThaRanking *self = ranking;
    Worker *own = &self->workers[worker];

    for (const ThaCall *call = calls; self->count > 0 && call < calls + n_calls; call++)
        if (call->wall >= own->least_wall)
            consider(self, own, call);
}

void tha_ranking_list(const ThaRanking *ranking, GArray *calls)
{
    for (guint i = 0; i < ranking->n_workers; i++)
        g_array_append_vals(calls, ranking->workers[i].candidates->data, ranking->workers[i].candidates->len);
    keep_first(ranking, calls);
}
