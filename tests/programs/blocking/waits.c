/* Waits whose holders and wakers are known. Holds are sleeps, so that a busy machine changes little. */
#include "scene.h"

#include <semaphore.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t posted, returned;
static int ready;

UNTRACED static void await(int count)
{
    while (__atomic_load_n(&ready, __ATOMIC_ACQUIRE) < count)
        nap(1);
}

UNTRACED static void announce(void)
{
    __atomic_fetch_add(&ready, 1, __ATOMIC_RELEASE);
}

static void compress(void)
{
    MEASURE("run", nap(150));
}

static void flush(void)
{
    MEASURE("run", nap(50));
}

static void *first_holder(void *unused)
{
    pthread_mutex_lock(&lock);
    announce();
    MEASURE("hold", (await(4), nap(20), compress(), flush()));
    pthread_mutex_unlock(&lock);
    return unused;
}

#define QUEUER(name, ms)                                                                                           \
    static void *name(void *unused)                                                                                \
    {                                                                                                              \
        await(1);                                                                                                  \
        announce();                                                                                                \
        MEASURE("wait", pthread_mutex_lock(&lock));                                                                \
        MEASURE("hold", nap(ms));                                                                                  \
        pthread_mutex_unlock(&lock);                                                                               \
        return unused;                                                                                             \
    }

QUEUER(short_holder, 60)
QUEUER(medium_holder, 120)
QUEUER(long_holder, 180)

static void queue(void)
{
    start(first_holder, 0);
    start(short_holder, 0);
    start(medium_holder, 0);
    start(long_holder, 0);
}

#define READER(name, ms)                                                                                           \
    static void *name(void *unused)                                                                                \
    {                                                                                                              \
        pthread_rwlock_rdlock(&rwlock);                                                                            \
        announce();                                                                                                \
        MEASURE("hold", (await(7), nap(ms)));                                                                      \
        pthread_rwlock_unlock(&rwlock);                                                                            \
        return unused;                                                                                             \
    }

READER(quick_reader, 200)
READER(slow_reader, 400)

static void readers(void)
{
    for (int i = 0; i < 6; i++)
        start(i < 5 ? quick_reader : slow_reader, 0);
    await(6);
    announce();
    MEASURE("wait", pthread_rwlock_wrlock(&rwlock));
    pthread_rwlock_unlock(&rwlock);
}

static void *sleeper(void *unused)
{
    pthread_mutex_lock(&lock);
    announce();
    MEASURE("wait", pthread_cond_wait(&changed, &lock));
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *signaller(void *unused)
{
    await(2);
    nap(200);
    MEASURE("signal", pthread_cond_signal(&changed));
    announce();
    return unused;
}

/* It has the mutex from before the signal until well after. */
static void condition(void)
{
    start(sleeper, 0);
    start(signaller, 0);
    await(1);
    pthread_mutex_lock(&lock);
    announce();
    MEASURE("hold", (await(3), nap(300)));
    pthread_mutex_unlock(&lock);
}

static void *poster(void *unused)
{
    nap(100);
    sem_post(&posted);
    nap(100);
    return unused;
}

static void *latecomer(void *unused)
{
    nap(300);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void wakers(void)
{
    struct timespec soon;

    sem_init(&posted, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    start(poster, 0);
    MEASURE("semaphore", sem_wait(&posted));
    MEASURE("join", join_all());
    start(latecomer, 0);
    MEASURE("barrier", pthread_barrier_wait(&barrier));
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_sec += (soon.tv_nsec + 100000000) / 1000000000;
    soon.tv_nsec = (soon.tv_nsec + 100000000) % 1000000000;
    pthread_mutex_lock(&lock);
    MEASURE("condition", pthread_cond_timedwait(&changed, &lock, &soon));
    pthread_mutex_unlock(&lock);
}

static void *spinner(void *unused)
{
    while (__atomic_load_n(&ready, __ATOMIC_ACQUIRE) < 2)
        continue;
    return unused;
}

static void *stage_one(void *unused)
{
    pthread_mutex_lock(&lock);
    announce();
    MEASURE("path", nap(200));
    pthread_mutex_unlock(&lock);
    nap(20);
    return unused;
}

static void *stage_two(void *unused)
{
    await(1);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    MEASURE("path", nap(300));
    sem_post(&posted);
    return unused;
}

static void *stage_three(void *unused)
{
    sem_wait(&posted);
    MEASURE("path", nap(150));
    return unused;
}

static void prepare(void)
{
    MEASURE("path", nap(100));
}

/* The path runs through a creation, a release, a post and a join, and never through the spinner. */
static void relay(void)
{
    pthread_t background;

    sem_init(&posted, 0, 0);
    pthread_create(&background, NULL, spinner, NULL);
    pthread_detach(background);
    prepare();
    start(stage_one, 0);
    start(stage_two, 0);
    start(stage_three, 0);
    join_all();
    announce();
}

/* The spinner is told to stop and joined, but only ever waited for the main thread. */
static void farewell(void)
{
    start(spinner, 0);
    for (int i = 0; i < 6; i++)
        prepare();
    announce();
    announce();
}

UNTRACED static void hold_briefly(int steps, int pauses)
{
    pthread_mutex_lock(&lock);
    if (pauses)
        usleep(100);
    for (volatile int i = 0; i < steps; i++)
        continue;
    pthread_mutex_unlock(&lock);
}

static void light(void)
{
    hold_briefly(100, 0);
}

static void heavy(int round)
{
    hold_briefly(1000, round % 20 == 0);
}

static void *fighter(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        light();
        heavy(i);
    }
    return unused;
}

static void flood(void)
{
    for (int i = 0; i < 3; i++)
        start(fighter, 0);
}

static void *returner(void *unused)
{
    for (int i = 0; i < 40000; i++) {
        sem_wait(&returned);
        sem_post(&posted);
    }
    return unused;
}

static void rally(void)
{
    sem_init(&posted, 0, 0);
    sem_init(&returned, 0, 0);
    start(returner, 0);
    for (int i = 0; i < 40000; i++) {
        sem_post(&returned);
        sem_wait(&posted);
    }
}

/* More events than the analyses keep, and then a few that matter. */
static void deluge(void)
{
    pthread_barrier_init(&barrier, NULL, 1);
    for (int i = 0; i < 2000000; i++)
        pthread_barrier_wait(&barrier);
    queue();
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"queue", queue}, {"readers", readers}, {"condition", condition}, {"wakers", wakers},     {"relay", relay},
        {"flood", flood}, {"rally", rally},     {"deluge", deluge},       {"farewell", farewell}, {NULL, NULL}};

    return play(scenes, argc > 1 ? argv[1] : NULL);
}
