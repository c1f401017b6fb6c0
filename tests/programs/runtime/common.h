/* Helpers for the runtime's test programs. They are not instrumented, so their time is their caller's. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))
#define NOINLINE __attribute__((noinline))
#define HELPER static inline UNTRACED
#define MS 1000000LL
#define REPEAT(count) for (long repeats_left = (count); repeats_left > 0; repeats_left--)
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

HELPER __attribute__((noreturn)) void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s (errno %d)\n", file, line, condition, errno);
    _exit(99);
}

HELPER int is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

HELPER long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

HELPER long long cpu_time(void)
{
    return now(CLOCK_THREAD_CPUTIME_ID);
}

/* Grows only while the thread is off the processor. */
HELPER long long off_time(void)
{
    long long cpu = cpu_time();
    return now(CLOCK_MONOTONIC) - cpu;
}

HELPER struct timespec in_ms(clockid_t clock, long ms)
{
    long long then = now(clock) + ms * MS;
    struct timespec time = {(time_t)(then / (1000 * MS)), (long)(then % (1000 * MS))};
    return time;
}

/* Uses this much CPU time, and returns how much exactly. */
HELPER long long burn(long ms)
{
    long long start = cpu_time();
    while (cpu_time() - start < ms * MS)
        for (volatile int i = 0; i < 2000; i = i + 1)
            continue;
    return cpu_time() - start;
}

HELPER void nap(long ms)
{
    CHECK(usleep(ms * 1000) == 0);
}

HELPER pthread_t spawn(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

HELPER void *join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

HELPER void reap(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Tells the test, which reads our output, that it can go on. */
HELPER void say_ready(void)
{
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
}

/* A line of JSON that says what a function's metric should be. */
HELPER void expect(const char *function, const char *metric, long long value)
{
    printf("{\"function\": \"%s\", \"metric\": \"%s\", \"value\": %lld}\n", function, metric, value);
}

/* Runs a statement that blocks, and expects the time off the processor in this function's metric. */
#define EXPECT_WAIT(metric, statement)                                                                             \
    do {                                                                                                           \
        long long off_before = off_time();                                                                         \
        statement;                                                                                                 \
        expect(__func__, metric, off_time() - off_before);                                                         \
    } while (0)
