/* A run with one of everything that a timeline draws. The argument, if any, is the name of thread 1 and of a mark.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <time.h>

#include "tha.h"

#define NOINLINE __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;
static volatile unsigned long sink;

UNTRACED static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

UNTRACED static long cpu_milliseconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

NOINLINE static void tiny(void)
{
    sink++;
}

NOINLINE static void hot_loop(void)
{
    for (int i = 0; i < 300000; i++)
        tiny();
}

NOINLINE static void mix(void)
{
    for (int i = 0; i < 100; i++)
        sink += i;
}

NOINLINE static void churn(void)
{
    for (long until = cpu_milliseconds() + 60; cpu_milliseconds() < until;)
        for (int i = 0; i < 1000; i++)
            mix();
}

NOINLINE static void step(void)
{
    nap(30);
}

NOINLINE static void three_steps(void)
{
    for (int i = 0; i < 3; i++)
        step();
}

NOINLINE static void pass_gate(void)
{
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
}

NOINLINE static void *waiter(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), name);
    pthread_barrier_wait(&ready);
    pass_gate();
    churn();
    return NULL;
}

int main(int argc, char **argv)
{
    char *name = argc > 1 ? argv[1] : NULL;
    pthread_t thread;

    pthread_barrier_init(&ready, NULL, 2);
    pthread_mutex_lock(&gate);
    pthread_create(&thread, NULL, waiter, name);
    pthread_barrier_wait(&ready);
    hot_loop();
    tha_mark(name ? name : "steps begin");
    three_steps();
    nap(100);
    pthread_mutex_unlock(&gate);
    pthread_join(thread, NULL);
    tha_pause();
    nap(50);
    tha_resume();
    nap(10);
    return 0;
}
