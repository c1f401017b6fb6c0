/* Threads that end without returning: by pthread_exit, and cancelled in a wait. */
#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t waiting, empty;
static int ends[2], cleaned;

static void inner(void)
{
    pthread_exit((void *)42);
}

static void outer(void)
{
    inner();
}

static void *exiter(void *unused)
{
    outer();
    return unused;
}

static void clean_up(void *held)
{
    pthread_mutex_lock(&other);
    cleaned++;
    pthread_mutex_unlock(&other);
    if (held)
        CHECK(pthread_mutex_unlock(held) == 0);
}

static void *in_condition(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(clean_up, &mutex);
    sem_post(&waiting);
    for (;;)
        pthread_cond_wait(&never, &mutex);
    pthread_cleanup_pop(0);
}

static void *in_read(void *unused)
{
    char byte;
    pthread_cleanup_push(clean_up, NULL);
    sem_post(&waiting);
    CHECK(read(ends[0], &byte, 1) == 1);
    pthread_cleanup_pop(0);
    return unused;
}

static void *in_semaphore(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    sem_post(&waiting);
    sem_wait(&empty);
    pthread_cleanup_pop(0);
    return unused;
}

static void cancel(void *(*routine)(void *))
{
    pthread_t thread = spawn(routine, NULL);
    sem_wait(&waiting);
    nap(200);
    pthread_cancel(thread);
    CHECK(join(thread) == PTHREAD_CANCELED);
}

static void late_work(void)
{
}

static void *survivor(void *main_thread)
{
    join((pthread_t)main_thread);
    REPEAT (1000)
        late_work();
    puts("survived");
    return NULL;
}

int main(void)
{
    sem_init(&waiting, 0, 0);
    sem_init(&empty, 0, 0);
    CHECK(pipe(ends) == 0);
    CHECK(join(spawn(exiter, NULL)) == (void *)42);
    cancel(in_condition);
    cancel(in_read);
    cancel(in_semaphore);
    CHECK(cleaned == 3);
    spawn(survivor, (void *)pthread_self());
    pthread_exit(NULL);
}
