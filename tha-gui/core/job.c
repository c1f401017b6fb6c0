#include "core/job.h"

typedef struct {
    ThaJob *job;
    ThaJobKind kind;
    gpointer input;
    gpointer owner;
} Ticket;

static guint running;

static void run(GTask *task, G_GNUC_UNUSED gpointer source, gpointer data, GCancellable *cancellable)
{
    Ticket *ticket = data;
    GError *error = NULL;
    gpointer result = ticket->kind.run(ticket->input, cancellable, &error);
    if (result)
        g_task_return_pointer(task, result, ticket->kind.free_result);
    else
        g_task_return_error(task, error);
}

static void finish(G_GNUC_UNUSED GObject *source, GAsyncResult *outcome, gpointer data)
{
    g_autofree Ticket *ticket = data;
    GTask *task = G_TASK(outcome);
    running--;
    if (!g_cancellable_is_cancelled(g_task_get_cancellable(task))) {
        g_autoptr(GError) error = NULL;
        gpointer result = g_task_propagate_pointer(task, &error);
        g_clear_object(&ticket->job->cancellable);
        ticket->kind.done(ticket->owner, ticket->input, result, error);
    }
    ticket->kind.free_input(ticket->input);
}

void tha_job_start(ThaJob *job, const ThaJobKind *kind, gpointer input, gpointer owner)
{
    tha_job_cancel(job);
    job->cancellable = g_cancellable_new();

    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){job, *kind, input, owner};
    g_autoptr(GTask) task = g_task_new(NULL, job->cancellable, finish, ticket);
    g_task_set_task_data(task, ticket, NULL);
    running++;
    g_task_run_in_thread(task, run);
}

void tha_job_cancel(ThaJob *job)
{
    g_cancellable_cancel(job->cancellable);
    g_clear_object(&job->cancellable);
}

gboolean tha_jobs_are_running(void)
{
    return running > 0;
}
