/* A wait and a hold that span a pause, and a wait that begins in one pause and is still open in the next. */
#include "common.h"
#include <tha.h>

#define RECORDED_MS 100
#define PAUSED_MS 600

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static sem_t never;

static void *waiter(void *unused)
{
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused;
}

static void *idler(void *unused)
{
    sem_wait(&never);
    return unused;
}

int main(void)
{
    sem_init(&never, 0, 0);
    pthread_mutex_lock(&gate);
    pthread_t thread = spawn(waiter, NULL);
    while (__atomic_load_n(&gate.__data.__lock, __ATOMIC_RELAXED) != 2)
        nap(1);
    nap(RECORDED_MS);
    tha_pause();
    spawn(idler, NULL);
    nap(PAUSED_MS);
    tha_resume();
    nap(RECORDED_MS);
    pthread_mutex_unlock(&gate);
    join(thread);
    tha_pause();
    nap(PAUSED_MS);
}
