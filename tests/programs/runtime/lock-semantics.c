/* Prints what the locks return in their corner cases, for comparing with a run that is not traced. */
#include "common.h"
#include <sys/mman.h>

#define SHOW(call) printf("%s = %d\n", #call, call)
#define SHOW_ERRNO(call) printf("%s: %d\n", #call, (call) == 0 ? 0 : errno)
#define SOON ((struct timespec[]){in_ms(CLOCK_REALTIME, 10)})

static const struct timespec invalid = {0, -1}, past = {1, 0};

static void make(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    set(&attributes, value);
    CHECK(pthread_mutex_init(mutex, &attributes) == 0);
}

static void relock(int type)
{
    pthread_mutex_t mutex;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    make(&mutex, pthread_mutexattr_settype, type);
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_cond_timedwait(&condition, &mutex, SOON));
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &invalid));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_trylock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, &past));
    SHOW(pthread_mutex_destroy(&mutex));
    REPEAT (5)
        SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_destroy(&mutex));
}

static void *die_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

static void robust(void)
{
    pthread_mutex_t mutex;
    make(&mutex, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    join(spawn(die_holding, &mutex));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_consistent(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    join(spawn(die_holding, &mutex));
    SHOW(pthread_mutex_timedlock(&mutex, SOON));
    SHOW(pthread_mutex_unlock(&mutex));
    REPEAT (2)
        SHOW(pthread_mutex_lock(&mutex));
}

static void between_processes(void)
{
    struct {
        pthread_mutex_t mutex;
        int count;
    } *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    make(&shared->mutex, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
    pid_t child = fork();
    REPEAT (100000) {
        pthread_mutex_lock(&shared->mutex);
        shared->count++;
        pthread_mutex_unlock(&shared->mutex);
    }
    if (child == 0)
        _exit(0);
    reap(child);
    SHOW(shared->count);
}

static void *write_once(void *rwlock)
{
    CHECK(pthread_rwlock_wrlock(rwlock) == 0);
    pthread_rwlock_unlock(rwlock);
    return NULL;
}

static void prefer_writers(void)
{
    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    SHOW(pthread_rwlock_timedrdlock(&rwlock, &invalid));
    SHOW(pthread_rwlock_timedwrlock(&rwlock, &invalid));
    SHOW(pthread_rwlock_rdlock(&rwlock));
    pthread_t writer = spawn(write_once, &rwlock);
    while (pthread_rwlock_tryrdlock(&rwlock) == 0) {
        pthread_rwlock_unlock(&rwlock);
        nap(1);
    }
    SHOW(pthread_rwlock_timedrdlock(&rwlock, SOON));
    SHOW(pthread_rwlock_unlock(&rwlock));
    join(writer);
    SHOW(pthread_rwlock_wrlock(&rwlock));
    SHOW(pthread_rwlock_wrlock(&rwlock));
    SHOW(pthread_rwlock_rdlock(&rwlock));
    SHOW(pthread_rwlock_unlock(&rwlock));
}

/* sem_wait acts on a pending cancellation even if it need not wait, and pthread_mutex_lock never does. */
static void *cancel_self(void *semaphore)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cancel(pthread_self());
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    sem_post(semaphore);
    sem_wait(semaphore);
    return NULL;
}

static void semaphores(void)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 1);
    SHOW_ERRNO(sem_timedwait(&semaphore, &invalid));
    SHOW_ERRNO(sem_timedwait(&semaphore, &past));
    SHOW_ERRNO(sem_timedwait(&semaphore, SOON));
    SHOW_ERRNO(sem_trywait(&semaphore));
    SHOW(join(spawn(cancel_self, &semaphore)) == PTHREAD_CANCELED);
    SHOW_ERRNO(sem_trywait(&semaphore));
}

int main(void)
{
    relock(PTHREAD_MUTEX_ERRORCHECK);
    relock(PTHREAD_MUTEX_RECURSIVE);
    robust();
    between_processes();
    prefer_writers();
    semaphores();
    SHOW(pthread_join(pthread_self(), NULL));
}
