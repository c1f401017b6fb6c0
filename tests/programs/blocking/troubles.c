/* Programs with one problem each, and healthy ones that look a little like them. */
#define _GNU_SOURCE
#include "scene.h"

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <tha.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t step_done;
static sem_t gate;
static int tasks, closing;

static void relax(long ms)
{
    nap((int)ms);
}

static void *stepper(void *ms)
{
    for (int step = 0; step < 5; step++) {
        relax((long)ms);
        pthread_barrier_wait(&step_done);
    }
    return NULL;
}

static void uneven(void)
{
    pthread_barrier_init(&step_done, NULL, 3);
    start(stepper, 10);
    start(stepper, 80);
    start(stepper, 10);
}

static void even(void)
{
    pthread_barrier_init(&step_done, NULL, 3);
    for (int i = 0; i < 3; i++)
        start(stepper, 80);
}

static void *burner(void *ms)
{
    burn((int)(long)ms);
    return NULL;
}

static void merge(void)
{
    burn(300);
}

static void serial(void)
{
    start(burner, 100);
    start(burner, 100);
    join_all();
    merge();
}

static void crowd(void)
{
    cpu_set_t cores;

    sched_getaffinity(0, sizeof cores, &cores);
    for (int i = 0; i < 8 * CPU_COUNT(&cores) && i < MAX_THREADS; i++)
        start(burner, 30);
}

static void *gate_user(void *unused)
{
    sem_wait(&gate);
    relax(80);
    sem_post(&gate);
    return unused;
}

static void semaphore_lock(void)
{
    sem_init(&gate, 0, 1);
    for (int i = 0; i < 3; i++)
        start(gate_user, 0);
}

static void *worker(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!closing) {
        if (tasks > 0)
            tasks--;
        else
            pthread_cond_wait(&has_work, &lock);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static void idle_pool(void)
{
    for (int i = 0; i < 8; i++)
        start(worker, 0);
    for (int round = 0; round <= 10; round++) {
        burn(10);
        relax(20);
        pthread_mutex_lock(&lock);
        tasks++;
        closing = round == 10;
        pthread_mutex_unlock(&lock);
        pthread_cond_broadcast(&has_work);
    }
}

static void *quarreller(void *unused)
{
    pthread_mutex_lock(&lock);
    relax(60);
    pthread_mutex_unlock(&lock);
    return unused;
}

/* The threads fight over a lock, but are done before anybody needs them. */
static void harmless_quarrel(void)
{
    for (int i = 0; i < 3; i++)
        start(quarreller, 0);
    relax(500);
}

static void *contender(void *unused)
{
    while (!__atomic_load_n(&closing, __ATOMIC_RELAXED)) {
        pthread_mutex_lock(&lock);
        relax(5);
        pthread_mutex_unlock(&lock);
        nap(1);
    }
    return unused;
}

/* The run is as long as the main thread sleeps, but less gets done in it. */
static void timed_quarrel(void)
{
    for (int i = 0; i < 3; i++)
        start(contender, 0);
    relax(400);
    __atomic_store_n(&closing, 1, __ATOMIC_RELAXED);
}

/* Most of the run is not recorded. */
static void paused_quarrel(void)
{
    tha_pause();
    relax(1500);
    tha_resume();
    for (int i = 0; i < 3; i++)
        start(quarreller, 0);
}

static void work_briefly(void)
{
    burn(1);
}

/* Pauses that are shorter than the slices of a run this long. */
static void flicker(void)
{
    tha_pause();
    relax(1000);
    for (int i = 0; i < 200; i++) {
        tha_resume();
        work_briefly();
        tha_pause();
        relax(2);
    }
}

static void save(int file)
{
    for (int i = 0; i < 100; i++)
        write(file, "0123456789", 10);
}

static void add_footer(int file)
{
    write(file, "end", 3);
}

static void load(int file, int size)
{
    char buffer[64];

    read(file, buffer, size);
}

static void files(void)
{
    int file = open("=out put.txt", O_CREAT | O_RDWR, 0600);
    int ends[2];

    save(file);
    add_footer(file);
    lseek(file, 0, SEEK_SET);
    load(file, 40);
    pipe(ends);
    save(ends[1]);
    load(ends[0], 25);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    add_footer(ends[0]);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"uneven", uneven},
                                          {"even", even},
                                          {"serial", serial},
                                          {"crowd", crowd},
                                          {"semaphore_lock", semaphore_lock},
                                          {"idle_pool", idle_pool},
                                          {"alone", merge},
                                          {"harmless_quarrel", harmless_quarrel},
                                          {"timed_quarrel", timed_quarrel},
                                          {"paused_quarrel", paused_quarrel},
                                          {"flicker", flicker},
                                          {"files", files},
                                          {NULL, NULL}};

    return play(scenes, argc > 1 ? argv[1] : NULL);
}
