/* many-threads COUNT AT_ONCE: threads with the smallest stacks. Thread n calls step n % 7 + 1 times. */
#include "common.h"
#include <limits.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_alive;

static void step(void)
{
}

static void *worker(void *number)
{
    pthread_barrier_wait(&all_alive);
    pthread_mutex_lock(&mutex);
    REPEAT ((long)number % 7 + 1)
        step();
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(int argc, char **argv)
{
    long count = atol(argv[1]), at_once = atol(argv[2]);
    pthread_t *threads = calloc(at_once, sizeof *threads);
    pthread_attr_t smallest;
    pthread_attr_init(&smallest);
    pthread_attr_setstacksize(&smallest, PTHREAD_STACK_MIN);
    pthread_barrier_init(&all_alive, NULL, at_once);
    for (long made = 0; made < count;) {
        for (long i = 0; i < at_once; i++)
            CHECK(pthread_create(&threads[i], &smallest, worker, (void *)++made) == 0);
        for (long i = 0; i < at_once; i++)
            join(threads[i]);
    }
}
