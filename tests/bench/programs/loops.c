/* loops NAME COUNT [THREADS]: one operation, many times over. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 64

static long count;
static long threads = 1;
/* Aligned, or each build would share other cache lines in a fight. */
static _Alignas(64) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(64) volatile long shared;
static pthread_mutex_t recursive_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

__attribute__((noinline)) static void empty(void)
{
    __asm__ volatile("");
}

static void *nothing(void *unused)
{
    return unused;
}

static void *calls(void *unused)
{
    for (long i = count; i > 0; i--)
        empty();
    return unused;
}

static void *lock(void *unused)
{
    for (long i = count / threads; i > 0; i--) {
        pthread_mutex_lock(&mutex);
        shared++;
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void *lock_recursive(void *unused)
{
    for (long i = count; i > 0; i--) {
        pthread_mutex_lock(&recursive_mutex);
        shared++;
        pthread_mutex_unlock(&recursive_mutex);
    }
    return unused;
}

static void *lock_to_read(void *unused)
{
    for (long i = count; i > 0; i--) {
        pthread_rwlock_rdlock(&rwlock);
        shared++;
        pthread_rwlock_unlock(&rwlock);
    }
    return unused;
}

static void *take_semaphore(void *unused)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 1);
    for (long i = count; i > 0; i--) {
        sem_wait(&semaphore);
        shared++;
        sem_post(&semaphore);
    }
    return unused;
}

static void *write_bytes(void *unused)
{
    int null = open("/dev/null", O_WRONLY);
    for (long i = count; i > 0; i--)
        if (write(null, "x", 1) != 1)
            abort();
    return unused;
}

static void *allocate(void *unused)
{
    for (long i = count; i > 0; i--) {
        void *volatile block = malloc(32);
        free(block);
    }
    return unused;
}

static void *spawn(void *unused)
{
    for (long i = count; i > 0; i--) {
        pthread_t thread;
        pthread_create(&thread, NULL, nothing, NULL);
        pthread_join(thread, NULL);
    }
    return unused;
}

static void *idle(void *unused)
{
    usleep(count * 1000);
    return unused;
}

static const struct {
    const char *name;
    void *(*run)(void *);
    int on_threads;
} loops[] = {
    {"calls", calls, 0},         {"busy", calls, 1},
    {"lock", lock, 0},           {"lock-threaded", lock, 1},
    {"fight", lock, 1},          {"write", write_bytes, 0},
    {"malloc", allocate, 0},     {"spawn", spawn, 0},
    {"idle", idle, 1},           {"recursive", lock_recursive, 1},
    {"rwlock", lock_to_read, 1}, {"semaphore", take_semaphore, 1},
};

static void run_on_threads(void *(*run)(void *))
{
    pthread_t handles[MAX_THREADS];
    for (long i = 0; i < threads; i++)
        pthread_create(&handles[i], NULL, run, NULL);
    for (long i = 0; i < threads; i++)
        pthread_join(handles[i], NULL);
}

int main(int argc, char **argv)
{
    count = atol(argv[2]);
    if (argc > 3)
        threads = atol(argv[3]);
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        if (strcmp(argv[1], loops[i].name) != 0)
            continue;
        if (loops[i].on_threads)
            run_on_threads(loops[i].run);
        else
            loops[i].run(NULL);
        return 0;
    }
    return 2;
}
