#include "analysis/profile/profile.h"

#include "analysis/profile/attribution.h"
#include "analysis/profile/breakdown.h"
#include "analysis/profile/portions.h"
#include "trace/parallel.h"

#define CANCEL_CHECK_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    ThaProfile profile;
    GBytes *key;              /* all that it depends on */
    grefcount references;     /* under `sharing` */
    ThaBreakdown **by_thread; /* by ThaThread.index; NULL for those not in the profile */
    ThaBreakdown **merged;    /* for each of the profile's processes, then for all */
    GPtrArray *threads;
    GArray *processes;
} Profile;

/* The viewer's pages, and the parts of one report, ask for the same profile, which can be large. So those that are
 * in use are shared. */
static struct {
    GMutex mutex;
    GCond settled;
    GHashTable *profiles; /* key -> Profile, or NULL while it is being made */
} sharing;

/* The work on one thread. */
typedef struct {
    const ThaThread *thread;
    const guint8 *hidden; /* NULL if the thread is not selected: then only its CPU time is wanted */
    ThaBreakdown *breakdown;
    guint64 cpu;
    guint64 paused;
} Job;

typedef struct {
    Job *jobs;
    ThaRange range;
    GCancellable *cancellable;
} Measuring;

static void take_portion(guint bucket G_GNUC_UNUSED, const ThaSlice *portion, gpointer data)
{
    Job *job = data;
    ThaCosts sum = {0};

    if (job->hidden) {
        job->breakdown = tha_breakdown_new(job->thread, portion, job->hidden);
        sum = *job->breakdown->total;
    } else {
        tha_attribution_sum(job->thread, portion, &sum);
    }
    job->cpu = sum.value[THA_COST_CPU];
    for (guint i = 0; i < portion->n_tallies; i++)
        if (job->thread->tallies[portion->tallies[i].index].kind == THA_TALLY_PAUSED)
            job->paused += portion->tallies[i].wall;
}

static void measure_thread(guint index, gpointer data)
{
    const Measuring *measuring = data;
    Job *job = &measuring->jobs[index];

    tha_portions_foreach(job->thread, measuring->range, 1, TRUE, take_portion, job, measuring->cancellable);
}

static guint64 measure_overlap(ThaRange range, guint64 start, guint64 end)
{
    return tha_excess(MIN(end, range.to), MAX(start, range.from));
}

/* Adds the process if any of its threads is in the profile. Gives how long it was paused. */
static guint64 add_process(Profile *self, const ThaProcess *process, const Job *jobs)
{
    ThaProcessCosts costs = {.process = process};
    guint64 elapsed = measure_overlap(self->profile.range, process->start, process->end), paused = 0, longest = 0;

    for (guint i = 0; i < process->n_threads; i++) {
        const Job *job = &jobs[process->threads[i]->index];

        self->profile.program_cpu += job->cpu;
        paused = MAX(paused, job->paused);
        longest =
            MAX(longest, tha_excess(measure_overlap(self->profile.range, job->thread->start, job->thread->end),
                                    job->paused));
        if (!job->breakdown)
            continue;
        g_ptr_array_add(self->threads, job->breakdown);
        self->by_thread[job->thread->index] = job->breakdown;
        tha_costs_add(&costs.total, job->breakdown->total);
        costs.n_threads++;
    }
    if (!costs.n_threads)
        return G_MAXUINT64;
    /* In a range, each thread's pauses are prorated differently; none may outlast its process. */
    paused = MIN(paused, tha_excess(elapsed, longest));
    costs.total.value[THA_COST_WALL] = elapsed - paused;
    g_array_append_val(self->processes, costs);
    return paused;
}

static void add_processes(Profile *self, const Job *jobs)
{
    ThaProfile *profile = &self->profile;
    guint64 start = G_MAXUINT64, end = 0, paused = G_MAXUINT64;

    for (guint i = 0; i < profile->trace->n_processes; i++) {
        guint64 process_paused = add_process(self, profile->trace->processes[i], jobs);
        paused = MIN(paused, process_paused);
    }
    profile->threads = (const ThaBreakdown *const *)self->threads->pdata;
    profile->processes = (const ThaProcessCosts *)self->processes->data;
    profile->n_processes = self->processes->len;
    for (guint i = 0; i < profile->n_processes; i++) {
        ThaProcessCosts *costs = &g_array_index(self->processes, ThaProcessCosts, i);

        costs->threads = profile->threads + profile->n_threads;
        profile->n_threads += costs->n_threads;
        tha_costs_add(&profile->total, &costs->total);
        start = MIN(start, costs->process->start);
        end = MAX(end, costs->process->end);
    }
    guint64 elapsed = measure_overlap(profile->range, start, end);
    profile->paused = MIN(paused, elapsed);
    profile->total.value[THA_COST_WALL] = elapsed - profile->paused;
    self->merged = g_new0(ThaBreakdown *, profile->n_processes + 1);
}

static void profile_free(Profile *self)
{
    for (guint i = 0; i <= self->profile.n_processes; i++)
        g_clear_pointer(&self->merged[i], tha_breakdown_free);
    g_free(self->merged);
    g_free(self->by_thread);
    g_ptr_array_unref(self->threads);
    g_array_unref(self->processes);
    g_bytes_unref(self->key);
    tha_trace_unref((ThaTrace *)self->profile.trace);
    g_free(self);
}

/* NULL if cancelled. */
static Profile *measure(const ThaTrace *trace, GBytes *key, const GPtrArray *selected, const guint8 *hidden,
                        Measuring measuring)
{
    g_autofree Job *jobs = g_new0(Job, trace->n_threads);
    Profile *self = g_new0(Profile, 1);

    measuring.jobs = jobs;
    for (guint i = 0; i < trace->n_threads; i++)
        jobs[i].thread = trace->threads[i];
    for (guint i = 0; i < selected->len; i++)
        jobs[((const ThaThread *)selected->pdata[i])->index].hidden = hidden;
    gboolean done = tha_parallel_for(trace->n_threads, measure_thread, &measuring, measuring.cancellable, NULL);

    self->profile.trace = tha_trace_ref(trace);
    self->profile.range = measuring.range;
    self->key = g_bytes_ref(key);
    g_ref_count_init(&self->references);
    self->by_thread = g_new0(ThaBreakdown *, trace->n_threads);
    self->threads = g_ptr_array_new_with_free_func((GDestroyNotify)tha_breakdown_free);
    self->processes = g_array_new(FALSE, FALSE, sizeof(ThaProcessCosts));
    add_processes(self, jobs);
    if (!done)
        g_clear_pointer(&self, profile_free);
    return self;
}

static GBytes *make_key(const ThaTrace *trace, const GPtrArray *selected, const guint8 *hidden, ThaRange range)
{
    GByteArray *key = g_byte_array_new();

    g_byte_array_append(key, (const guint8 *)&trace, sizeof trace);
    g_byte_array_append(key, (const guint8 *)&range, sizeof range);
    g_byte_array_append(key, hidden, trace->n_functions);
    g_byte_array_append(key, (const guint8 *)selected->pdata, selected->len * sizeof(gpointer));
    return g_byte_array_free_to_bytes(key);
}

/* The profile with this key, once whoever is making it is done. If there is none, *claimed says that the caller
 * is to make it, and then to call `settle`; it is FALSE if the wait was cancelled. */
static Profile *find_or_claim(GBytes *key, GCancellable *cancellable, gboolean *claimed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sharing.mutex);
    gpointer found = NULL;

    if (!sharing.profiles)
        sharing.profiles = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    while (!g_cancellable_is_cancelled(cancellable)) {
        if (!g_hash_table_lookup_extended(sharing.profiles, key, NULL, &found)) {
            *claimed = g_hash_table_insert(sharing.profiles, key, NULL);
            return NULL;
        }
        if (found) {
            g_ref_count_inc(&((Profile *)found)->references);
            return found;
        }
        g_cond_wait_until(&sharing.settled, &sharing.mutex, g_get_monotonic_time() + CANCEL_CHECK_INTERVAL);
    }
    return NULL;
}

static void settle(GBytes *key, Profile *made)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sharing.mutex);

    if (made)
        g_hash_table_insert(sharing.profiles, key, made);
    else
        g_hash_table_remove(sharing.profiles, key);
    g_cond_broadcast(&sharing.settled);
}

ThaProfile *tha_profile_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    Measuring measuring = {.cancellable = cancellable};
    g_autoptr(GPtrArray) selected = tha_query_select_threads(query, trace, error);

    if (!selected || !tha_query_get_range(query, trace, &measuring.range, error))
        return NULL;

    g_autofree guint8 *hidden = tha_query_select_hidden(query, trace);
    g_autoptr(GBytes) key = make_key(trace, selected, hidden, measuring.range);
    gboolean claimed = FALSE;
    Profile *self = find_or_claim(key, cancellable, &claimed);
    if (claimed) {
        self = measure(trace, key, selected, hidden, measuring);
        settle(key, self);
    }
    if (!self)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "cancelled");
    return (ThaProfile *)self;
}

ThaProfile *tha_profile_ref(const ThaProfile *profile)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sharing.mutex);

    g_ref_count_inc(&((Profile *)profile)->references);
    return (ThaProfile *)profile;
}

void tha_profile_unref(ThaProfile *profile)
{
    Profile *self = (Profile *)profile;

    g_mutex_lock(&sharing.mutex);
    gboolean last = g_ref_count_dec(&self->references);
    if (last)
        g_hash_table_remove(sharing.profiles, self->key);
    g_mutex_unlock(&sharing.mutex);
    if (last)
        profile_free(self);
}

const ThaBreakdown *tha_profile_get_thread(const ThaProfile *profile, const ThaThread *thread)
{
    return ((const Profile *)profile)->by_thread[thread->index];
}

const ThaBreakdown *tha_profile_get_merged(const ThaProfile *profile, const ThaProcessCosts *process)
{
    if (profile->n_processes == 1)
        process = profile->processes;
    ThaBreakdown **merged =
        &((const Profile *)profile)->merged[process ? process - profile->processes : profile->n_processes];

    if (g_once_init_enter(merged))
        g_once_init_leave(merged,
                          tha_breakdown_new_sum(profile->trace, process ? process->threads : profile->threads,
                                                process ? process->n_threads : profile->n_threads));
    return *merged;
}
