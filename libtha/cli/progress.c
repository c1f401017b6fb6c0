#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY (400 * G_TIME_SPAN_MILLISECOND)
#define INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE "\r\033[K"

static struct {
    GThread *painter;
    GMutex mutex;
    GCond ended;
    const char *task; /* NULL tells the painter to end */
    double fraction;  /* negative if unknown */
} progress;

/* FALSE once the work has ended. */
static gboolean rest_until(gint64 time)
{
    while (progress.task && g_cond_wait_until(&progress.ended, &progress.mutex, time))
        continue;
    return progress.task != NULL;
}

static gpointer paint(G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);
    gint64 start = g_get_monotonic_time();

    if (!rest_until(start + FIRST_DELAY))
        return NULL;
    do {
        if (progress.fraction >= 0)
            fprintf(stderr, ERASE_LINE "tha: %s, %.0f%%", progress.task, 100 * progress.fraction);
        else
            fprintf(stderr, ERASE_LINE "tha: %s, %.1f s", progress.task,
                    (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND);
    } while (rest_until(g_get_monotonic_time() + INTERVAL));
    fputs(ERASE_LINE, stderr);
    return NULL;
}

static void set_task(const char *task)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);

    progress.task = task;
    progress.fraction = -1;
    g_cond_signal(&progress.ended);
}

void tha_progress_show(const char *task)
{
    set_task(task);
    if (!progress.painter && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        progress.painter = g_thread_new("progress", paint, NULL);
}

void tha_progress_set_fraction(double fraction, G_GNUC_UNUSED gpointer unused)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);

    progress.fraction = fraction;
}

void tha_progress_hide(void)
{
    set_task(NULL);
    if (progress.painter)
        g_thread_join(g_steal_pointer(&progress.painter));
}
