/* Work off the main thread. A job is a slot for one piece of work: starting another, or cancelling, drops the
 * result of the one before. Its owner must cancel it before going away. */
#pragma once

#include <gio/gio.h>

typedef struct {
    GCancellable *cancellable; /* NULL while idle */
} ThaJob;

typedef struct {
    /* On a worker. NULL, with the error set, is a failure. */
    gpointer (*run)(gpointer input, GCancellable *cancellable, GError **error);
    /* On the main thread, unless dropped. Takes the result. */
    void (*done)(gpointer owner, gpointer input, gpointer result, const GError *error);
    GDestroyNotify free_input;
    GDestroyNotify free_result;
} ThaJobKind;

void tha_job_start(ThaJob *job, const ThaJobKind *kind, gpointer input, gpointer owner);
void tha_job_cancel(ThaJob *job);

static inline gboolean tha_job_is_running(const ThaJob *job)
{
    return job->cancellable != NULL;
}

/* Whether any work, wanted or dropped, still occupies a worker. */
gboolean tha_jobs_are_running(void);
