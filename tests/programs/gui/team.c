/* Five threads with set shares of the CPU time, one after another so that each has its own stretch of the run:
 * busy 60%, steady 24%, modest 12%, slight 4%, and patient, which waits much for a mutex and a little for a
 * semaphore. team PERCENT gives `polish` that percentage of its usual time. */
#include "runtime/common.h"

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static sem_t bell, ready;
static long polish_ms = 20;

NOINLINE static void crunch(void)
{
    burn(10);
}

NOINLINE static void polish(void)
{
    burn(polish_ms);
}

static void *busy(void *unused)
{
    REPEAT (24)
        crunch();
    REPEAT (3)
        polish();
    return unused;
}

static void *steady(void *unused)
{
    REPEAT (12)
        crunch();
    return unused;
}

static void *modest(void *unused)
{
    REPEAT (6)
        crunch();
    return unused;
}

static void *slight(void *unused)
{
    REPEAT (2)
        crunch();
    return unused;
}

static void *patient(void *unused)
{
    sem_post(&ready);
    sem_wait(&bell);
    sem_post(&ready);
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused;
}

NOINLINE static void keep_waiting(void)
{
    pthread_mutex_lock(&gate);
    pthread_t thread = spawn(patient, NULL);
    sem_wait(&ready);
    long long start = now(CLOCK_MONOTONIC);
    nap(60);
    sem_post(&bell);
    sem_wait(&ready);
    /* However long the machine made the first wait, the second is longer. */
    nap(8 * (now(CLOCK_MONOTONIC) - start) / 1000000);
    pthread_mutex_unlock(&gate);
    join(thread);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        polish_ms = polish_ms * atol(argv[1]) / 100;
    sem_init(&bell, 0, 0);
    sem_init(&ready, 0, 0);
    join(spawn(busy, NULL));
    join(spawn(steady, NULL));
    join(spawn(modest, NULL));
    join(spawn(slight, NULL));
    keep_waiting();
    CHECK(write(STDOUT_FILENO, "done\n", 5) == 5);
}
