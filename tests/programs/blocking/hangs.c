/* Programs that never end. */
#include "scene.h"

#include <semaphore.h>

static pthread_mutex_t locks[3];
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t all_hold;

static void take_first(long seat)
{
    pthread_mutex_lock(&locks[seat]);
}

static void take_second(long seat)
{
    pthread_mutex_lock(&locks[(seat + 1) % 3]);
}

static void *diner(void *seat)
{
    take_first((long)seat);
    pthread_barrier_wait(&all_hold);
    take_second((long)seat);
    return NULL;
}

static void ring(void)
{
    pthread_barrier_init(&all_hold, NULL, 3);
    for (long seat = 0; seat < 3; seat++)
        start(diner, seat);
}

static void relock(void)
{
    take_first(1);
    take_second(0);
}

static void *writer(void *unused)
{
    pthread_rwlock_wrlock(&rwlock);
    return unused;
}

static void join_writer(void)
{
    pthread_rwlock_rdlock(&rwlock);
    start(writer, 0);
    join_all();
}

static void *latecomer(void *unused)
{
    take_second(0);
    return unused;
}

/* No deadlock: the holder only sleeps. */
static void slow_holder(void)
{
    take_first(1);
    start(latecomer, 0);
    sleep(1000);
}

static pthread_cond_t closing = PTHREAD_COND_INITIALIZER;

static void *sleeper(void *unused)
{
    take_first(0);
    pthread_barrier_wait(&all_hold);
    pthread_cond_wait(&closing, &locks[0]);
    return unused;
}

static void join_sleeper(void)
{
    pthread_barrier_init(&all_hold, NULL, 2);
    start(sleeper, 0);
    pthread_barrier_wait(&all_hold);
    take_second(2);
    pthread_cond_signal(&closing);
    join_all();
}

static void never_posted(void)
{
    static sem_t never;

    sem_init(&never, 0, 0);
    sem_wait(&never);
}

static void *spinner(void *unused)
{
    for (;;)
        burn(1000);
    return unused;
}

static void busy(void)
{
    start(spinner, 0);
    sleep(1000);
}

static void leave_busy(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, spinner, NULL);
    nap(50);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"ring", ring},
                                          {"relock", relock},
                                          {"busy", busy},
                                          {"leave_busy", leave_busy},
                                          {"join_writer", join_writer},
                                          {"slow_holder", slow_holder},
                                          {"join_sleeper", join_sleeper},
                                          {"never_posted", never_posted},
                                          {NULL, NULL}};

    return play(scenes, argc > 1 ? argv[1] : NULL);
}
