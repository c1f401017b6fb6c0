/* The only thread takes locks until that folds, and still holds them when it starts a second that wants them. */
#include "common.h"

#define ROUNDS 200000

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static sem_t semaphore;
static volatile int holders;

static NOINLINE void take_all(void)
{
    pthread_mutex_lock(&plain);
    REPEAT (2)
        pthread_mutex_lock(&recursive);
    sem_wait(&semaphore);
    CHECK(++holders == 1);
}

static NOINLINE void drop_all(void)
{
    holders--;
    sem_post(&semaphore);
    REPEAT (2)
        pthread_mutex_unlock(&recursive);
    pthread_mutex_unlock(&plain);
}

static void *latecomer(void *unused)
{
    take_all();
    drop_all();
    return unused;
}

int main(void)
{
    pthread_t thread = 0;
    sem_init(&semaphore, 0, 1);
    for (int round = 1; round <= ROUNDS; round++) {
        take_all();
        if (round == ROUNDS) {
            thread = spawn(latecomer, NULL);
            while (__atomic_load_n(&plain.__data.__lock, __ATOMIC_RELAXED) != 2)
                usleep(1000);
        }
        drop_all();
    }
    join(thread);
}
