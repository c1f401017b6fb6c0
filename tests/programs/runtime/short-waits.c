/* Two threads that wait for each other thousands of times, never for long. */
#include "common.h"

#define ROUNDS 3000

static sem_t turns[2];
static int pipes[2][2];
static pthread_barrier_t barrier;

static void pass_turn(long me)
{
    sem_post(&turns[!me]);
    sem_wait(&turns[me]);
}

static void pass_byte(long me)
{
    char byte = 0;
    CHECK(write(pipes[!me][1], &byte, 1) == 1 && read(pipes[me][0], &byte, 1) == 1);
}

static void meet(long me)
{
    pthread_barrier_wait(&barrier);
}

static void doze(long me)
{
    usleep(20);
}

static void repeat(void (*step)(long), const char *name, long me)
{
    long long cpu = cpu_time(), off = off_time();
    REPEAT (ROUNDS)
        step(me);
    printf("{\"thread\": %ld, \"function\": \"%s\", \"cpu\": %lld, \"off\": %lld}\n", me + 1, name,
           cpu_time() - cpu, off_time() - off);
}

static void *partner(void *me)
{
    repeat(pass_turn, "pass_turn", (long)me);
    repeat(pass_byte, "pass_byte", (long)me);
    repeat(meet, "meet", (long)me);
    repeat(doze, "doze", (long)me);
    return NULL;
}

int main(void)
{
    for (int i = 0; i < 2; i++)
        CHECK(sem_init(&turns[i], 0, 0) == 0 && pipe(pipes[i]) == 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t first = spawn(partner, (void *)0), second = spawn(partner, (void *)1);
    join(first);
    join(second);
}
