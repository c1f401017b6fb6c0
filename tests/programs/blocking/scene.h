/* A program of several scenes, chosen by its argument. It prints, as JSON, the spans of time that it notes. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function, unused))
#define MAX_THREADS 64

typedef void *Routine(void *);

struct scene {
    const char *name;
    void (*play)(void);
};

static struct span {
    const char *what, *function;
    long long start, end;
} spans[4096];
static int n_spans;
static pthread_t threads[MAX_THREADS];
static int n_threads;

UNTRACED static long long read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

UNTRACED static void note(const char *what, const char *function, long long start)
{
    spans[__atomic_fetch_add(&n_spans, 1, __ATOMIC_RELAXED)] =
        (struct span){what, function, start, read_clock(CLOCK_MONOTONIC)};
}

#define MEASURE(what, statement)                                                                                   \
    do {                                                                                                           \
        long long start_ = read_clock(CLOCK_MONOTONIC);                                                            \
        statement;                                                                                                 \
        note(what, __func__, start_);                                                                              \
    } while (0)

UNTRACED static void nap(int ms)
{
    usleep(ms * 1000);
}

UNTRACED static void burn(int ms)
{
    for (long long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000LL;
         read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

UNTRACED static void start(Routine *routine, long argument)
{
    pthread_create(&threads[n_threads++], NULL, routine, (void *)argument);
}

UNTRACED static void join_all(void)
{
    for (int i = 0; i < n_threads; i++)
        pthread_join(threads[i], NULL);
    n_threads = 0;
}

/* `scenes` ends with a NULL name. */
UNTRACED static int play(const struct scene *scenes, const char *name)
{
    while (scenes->name && (!name || strcmp(scenes->name, name) != 0))
        scenes++;
    if (!scenes->name)
        return 2;
    scenes->play();
    join_all();
    printf("[");
    for (int i = 0; i < n_spans; i++)
        printf("%s{\"what\": \"%s\", \"function\": \"%s\", \"start\": %lld, \"end\": %lld}", i > 0 ? ", " : "",
               spans[i].what, spans[i].function, spans[i].start, spans[i].end);
    printf("]\n");
    return 0;
}
