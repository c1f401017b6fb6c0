/* GLib's locks are bare futexes. */
#include "common.h"
#include <glib.h>

static GMutex mutex;
static GCond condition;

static void *take_mutex(void *unused)
{
    EXPECT_WAIT("futex_wait", g_mutex_lock(&mutex));
    g_mutex_unlock(&mutex);
    return unused;
}

static void time_out(void)
{
    EXPECT_WAIT("futex_wait", g_cond_wait_until(&condition, &mutex, g_get_monotonic_time() + 400000));
}

int main(void)
{
    g_mutex_lock(&mutex);
    time_out();
    pthread_t thread = spawn(take_mutex, NULL);
    nap(400);
    g_mutex_unlock(&mutex);
    join(thread);
}
