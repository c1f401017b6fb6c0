#include "analysis/profile/profile.h"

#include "analysis/profile/attribution.h"
#include "analysis/profile/breakdown.h"
#include "analysis/profile/portions.h"
#include "trace/parallel.h"

typedef struct {
    ThaProfile profile;
    ThaBreakdown **by_thread; /* by ThaThread.index; NULL for those not in the profile */
    ThaBreakdown **merged;    /* for each of the profile's processes, then for all */
    GPtrArray *threads;
    GArray *processes;
} Profile;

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

    tha_portions_foreach(job->thread, measuring->range, 1, take_portion, job, measuring->cancellable);
}

static guint64 measure_overlap(ThaRange range, guint64 start, guint64 end)
{
    return tha_excess(MIN(end, range.to), MAX(start, range.from));
}

/* Adds the process if any of its threads is in the profile. Gives how long it was paused. */
static guint64 add_process(Profile *self, const ThaProcess *process, const Job *jobs)
{
    ThaProcessCosts costs = {.process = process};
    guint64 paused = 0;

    for (guint i = 0; i < process->n_threads; i++) {
        const Job *job = &jobs[process->threads[i]->index];

        self->profile.program_cpu += job->cpu;
        paused = MAX(paused, job->paused);
        if (!job->breakdown)
            continue;
        g_ptr_array_add(self->threads, job->breakdown);
        self->by_thread[job->thread->index] = job->breakdown;
        tha_costs_add(&costs.total, job->breakdown->total);
        costs.n_threads++;
    }
    if (!costs.n_threads)
        return G_MAXUINT64;
    costs.total.value[THA_COST_WALL] =
        tha_excess(measure_overlap(self->profile.range, process->start, process->end), paused);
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
    profile->total.value[THA_COST_WALL] = tha_excess(measure_overlap(profile->range, start, end), paused);
    self->merged = g_new0(ThaBreakdown *, profile->n_processes + 1);
}

ThaProfile *tha_profile_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    Measuring measuring = {.cancellable = cancellable};
    g_autoptr(GPtrArray) selected = tha_query_select_threads(query, trace, error);

    if (!selected || !tha_query_get_range(query, trace, &measuring.range, error))
        return NULL;

    g_autofree guint8 *hidden = tha_query_select_hidden(query, trace);
    g_autofree Job *jobs = g_new0(Job, trace->n_threads);
    measuring.jobs = jobs;
    for (guint i = 0; i < trace->n_threads; i++)
        jobs[i].thread = trace->threads[i];
    for (guint i = 0; i < selected->len; i++)
        jobs[((const ThaThread *)selected->pdata[i])->index].hidden = hidden;
    gboolean done = tha_parallel_for(trace->n_threads, measure_thread, &measuring, cancellable, error);

    Profile *self = g_atomic_rc_box_new0(Profile);
    g_autoptr(ThaProfile) profile = &self->profile;
    profile->trace = tha_trace_ref(trace);
    profile->range = measuring.range;
    self->by_thread = g_new0(ThaBreakdown *, trace->n_threads);
    self->threads = g_ptr_array_new_with_free_func((GDestroyNotify)tha_breakdown_free);
    self->processes = g_array_new(FALSE, FALSE, sizeof(ThaProcessCosts));
    add_processes(self, jobs);
    return done ? g_steal_pointer(&profile) : NULL;
}

static void profile_clear(gpointer data)
{
    Profile *self = data;

    for (guint i = 0; i <= self->profile.n_processes; i++)
        g_clear_pointer(&self->merged[i], tha_breakdown_free);
    g_free(self->merged);
    g_free(self->by_thread);
    g_ptr_array_unref(self->threads);
    g_array_unref(self->processes);
    tha_trace_unref((ThaTrace *)self->profile.trace);
}

ThaProfile *tha_profile_ref(const ThaProfile *profile)
{
    return g_atomic_rc_box_acquire((ThaProfile *)profile);
}

void tha_profile_unref(ThaProfile *profile)
{
    g_atomic_rc_box_release_full(profile, profile_clear);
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
