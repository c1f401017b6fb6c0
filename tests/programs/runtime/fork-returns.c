/* A child that returns through the frames, and releases the lock, that it inherited. */
#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void step(void)
{
}

static pid_t split(void)
{
    pthread_mutex_lock(&mutex);
    pid_t child = fork();
    pthread_mutex_unlock(&mutex);
    return child;
}

int main(void)
{
    REPEAT (100000)
        step();
    pid_t child = split();
    REPEAT (child ? 1 : 50000)
        step();
    if (child) {
        reap(child);
        printf("{\"parent\": %d, \"child\": %d}\n", getpid(), child);
    }
}
