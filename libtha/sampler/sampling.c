#include "sampler/sampling.h"

#include <sys/resource.h>
#include <unistd.h>

#include "sampler/perf-sampler.h"
#include "sampler/ptrace-sampler.h"
#include "sampler/sample-writer.h"

struct ThaSampling {
    ThaRecorder *recorder; /* NULL after the stop */
    ThaPerfSampler *perf;
    ThaPtraceSampler *ptrace;
    gint64 flushed_at;
    guint64 n_samples;
};

/* Attaching takes a descriptor for each thread and processor. */
static void allow_most_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static gboolean choose_sampler(ThaSampling *sampling, const ThaTarget *target, GError **error)
{
    g_autoptr(GError) perf_error = NULL;
    sampling->perf = tha_perf_sampler_new(target->period, &perf_error);
    if (sampling->perf && target->kind == THA_TARGET_CHILD &&
        !tha_perf_sampler_watch_from_exec(sampling->perf, target->pid, &perf_error))
        g_clear_pointer(&sampling->perf, tha_perf_sampler_free);
    if (sampling->perf)
        return TRUE;

    if (target->kind != THA_TARGET_CHILD) {
        g_propagate_error(error, g_steal_pointer(&perf_error));
        return FALSE;
    }
    sampling->ptrace = tha_ptrace_sampler_new(target->pid, target->period, error);
    if (!sampling->ptrace)
        g_prefix_error(error, "%s; nor is there another way: ", perf_error->message);
    return sampling->ptrace != NULL;
}

static guint32 describe(const ThaSampling *sampling, const ThaTarget *target)
{
    guint32 flags = target->kind == THA_TARGET_CHILD ? THA_SAMPLES_LAUNCHED : 0;
    if (sampling->ptrace)
        return flags | THA_SAMPLES_PTRACE;
    return flags | (tha_perf_sampler_sees_kernel(sampling->perf) ? 0 : THA_SAMPLES_USER_ONLY);
}

static gboolean attach(ThaSampling *sampling, const ThaTarget *target, GError **error)
{
    if (target->kind == THA_TARGET_PROCESS)
        return tha_perf_sampler_watch_process(sampling->perf, target->pid, sampling->recorder, error);
    if (target->kind == THA_TARGET_MACHINE)
        return tha_perf_sampler_watch_machine(sampling->perf, target->cgroup, error);
    return TRUE;
}

ThaSampling *tha_sampling_start(const ThaTarget *target, const char *directory, GError **error)
{
    g_autoptr(ThaSampling) sampling = g_new0(ThaSampling, 1);
    allow_most_descriptors();
    if (!choose_sampler(sampling, target, error))
        return NULL;
    sampling->recorder = tha_recorder_new(directory, target->period, describe(sampling, target), error);
    if (!sampling->recorder)
        return NULL;
    if (attach(sampling, target, error) && tha_recorder_flush(sampling->recorder, FALSE, error))
        return g_steal_pointer(&sampling);

    g_autofree char *path = g_build_filename(directory, THA_SAMPLES_FILE, NULL);
    unlink(path);
    return NULL;
}

static void close_file(ThaSampling *sampling)
{
    if (sampling->recorder)
        sampling->n_samples = tha_recorder_count_hits(sampling->recorder);
    g_clear_pointer(&sampling->perf, tha_perf_sampler_free);
    g_clear_pointer(&sampling->recorder, tha_recorder_free);
}

void tha_sampling_free(ThaSampling *sampling)
{
    close_file(sampling);
    g_clear_pointer(&sampling->ptrace, tha_ptrace_sampler_free);
    g_free(sampling);
}

int tha_sampling_get_fd(const ThaSampling *sampling)
{
    if (!sampling->recorder)
        return -1;
    return sampling->perf ? tha_perf_sampler_get_fd(sampling->perf) : tha_ptrace_sampler_get_fd(sampling->ptrace);
}

static gboolean flush(ThaSampling *sampling, gboolean finished, GError **error)
{
    sampling->flushed_at = g_get_monotonic_time();
    gboolean written = tha_recorder_flush(sampling->recorder, finished, error);
    if (!written)
        g_prefix_error(error, "sampling stops early: ");
    if (finished || !written)
        close_file(sampling);
    return written;
}

gboolean tha_sampling_work(ThaSampling *sampling, GError **error)
{
    if (!sampling->recorder)
        return TRUE;
    if (sampling->perf)
        tha_perf_sampler_read(sampling->perf, sampling->recorder);
    else
        tha_ptrace_sampler_tick(sampling->ptrace);
    return g_get_monotonic_time() - sampling->flushed_at < THA_SAMPLING_INTERVAL_MS * G_TIME_SPAN_MILLISECOND ||
           flush(sampling, FALSE, error);
}

void tha_sampling_handle_wait(ThaSampling *sampling, guint32 tid, int status)
{
    if (sampling->ptrace)
        tha_ptrace_sampler_handle(sampling->ptrace, sampling->recorder, tid, status);
}

gboolean tha_sampling_stop(ThaSampling *sampling, GError **error)
{
    if (!sampling->recorder)
        return TRUE;
    if (sampling->perf)
        tha_perf_sampler_finish(sampling->perf, sampling->recorder);
    return flush(sampling, TRUE, error);
}

guint64 tha_sampling_count_samples(const ThaSampling *sampling)
{
    return sampling->n_samples;
}
