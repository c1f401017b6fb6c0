/* Two threads that use CPU time 3:1, for a number of rounds of 40 ms. They block every signal. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "burn.h"

static pthread_barrier_t round_end;
static long rounds;

static FUNCTION void heavy(void)
{
    burn(30);
}

static FUNCTION void light(void)
{
    burn(10);
}

static FUNCTION void *work(void *is_heavy)
{
    pthread_setname_np(pthread_self(), is_heavy ? "three" : "one");
    for (long i = 0; i < rounds; i++) {
        (is_heavy ? heavy : light)();
        pthread_barrier_wait(&round_end);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    sigset_t all;
    pthread_t threads[2];
    rounds = atol(argv[argc - 1]);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pthread_barrier_init(&round_end, NULL, 2);
    pthread_create(&threads[0], NULL, work, &rounds);
    pthread_create(&threads[1], NULL, work, NULL);
    puts("started");
    fflush(stdout);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return 0;
}
