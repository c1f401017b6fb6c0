/* shapes NAME SIZE: a run that is large in one way. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "functions.h"

#define CALLEES 1000
#define FRAME_ROOM 128

static long size;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t ping, pong;

void call_function(long index)
{
    if (index >= 0)
        functions[index](-1);
}

static void leaf(void)
{
}

static void *work(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < 100; i++)
        leaf();
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void many_calls(void)
{
    for (long i = 0; i < size; i++)
        leaf();
}

static void many_threads(void)
{
    pthread_t batch[10];
    for (long done = 0; done < size; done += 10) {
        for (int i = 0; i < 10; i++)
            pthread_create(&batch[i], NULL, work, NULL);
        for (int i = 0; i < 10; i++)
            pthread_join(batch[i], NULL);
    }
}

static void many_functions(void)
{
    for (long i = 0; i < size * 20; i++)
        call_function(i % size % FUNCTION_COUNT);
}

static void many_contexts(void)
{
    for (long i = 0; i < size; i++)
        functions[CALLEES + i / CALLEES](i % CALLEES);
}

static void *descend(void *depth)
{
    return depth ? descend((char *)depth - 1) : NULL;
}

static void great_depth(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size * FRAME_ROOM + (1 << 20));
    pthread_create(&thread, &attributes, descend, (void *)size);
    pthread_join(thread, NULL);
}

static void many_locks(void)
{
    pthread_mutex_t *locks = calloc(size, sizeof *locks);
    for (long i = 0; i < size; i++) {
        pthread_mutex_init(&locks[i], NULL);
        pthread_mutex_lock(&locks[i]);
        pthread_mutex_unlock(&locks[i]);
    }
    free(locks);
}

static void *answer(void *unused)
{
    for (long i = 0; i < size; i++) {
        sem_wait(&ping);
        sem_post(&pong);
    }
    return unused;
}

static void many_waits(void)
{
    pthread_t thread;
    sem_init(&ping, 0, 0);
    sem_init(&pong, 0, 0);
    pthread_create(&thread, NULL, answer, NULL);
    for (long i = 0; i < size; i++) {
        sem_post(&ping);
        sem_wait(&pong);
    }
    pthread_join(thread, NULL);
}

static void many_files(void)
{
    for (long i = 0; i < size; i++) {
        char name[32];
        snprintf(name, sizeof name, "file-%ld", i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(file, "x", 1) != 1)
            abort();
        close(file);
        unlink(name);
    }
}

static void long_run(void)
{
    for (long i = 0; i < size; i++) {
        for (int j = 0; j < 100; j++)
            work(NULL);
        usleep(850);
    }
}

static void many_processes(void)
{
    for (long i = 0; i < size; i++) {
        if (fork() == 0) {
            work(NULL);
            exit(0);
        }
        wait(NULL);
    }
}

static const struct {
    const char *name;
    void (*run)(void);
} shapes[] = {
    {"calls", many_calls},         {"threads", many_threads}, {"functions", many_functions},
    {"contexts", many_contexts},   {"depth", great_depth},    {"locks", many_locks},
    {"waits", many_waits},         {"files", many_files},     {"milliseconds", long_run},
    {"processes", many_processes}, {"names", many_functions},
};

int main(int argc, char **argv)
{
    size = atol(argv[2]);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].run();
            return 0;
        }
    }
    return 2;
}
