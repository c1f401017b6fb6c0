// Calls before main, after main, and after a thread's start routine has returned.
#include "common.h"

extern "C" void library_work();

void work()
{
}

struct Static {
    Static()
    {
        work();
    }
    ~Static()
    {
        work();
    }
} instance;

struct PerThread {
    ~PerThread()
    {
        work();
    }
};

static pthread_key_t key;
static sem_t exiting, finished;

// Setting the key again asks for another round, up to libc's last.
void key_destructor(void *rounds)
{
    work();
    pthread_setspecific(key, (char *)rounds - 1);
}

void *worker(void *)
{
    thread_local PerThread local;
    pthread_setspecific(key, (void *)4);
    return nullptr;
}

void during_exit()
{
}

void *detached(void *)
{
    sem_wait(&exiting);
    REPEAT (1000)
        during_exit();
    sem_post(&finished);
    for (;;)
        work();
}

void at_exit()
{
    sem_post(&exiting);
    sem_wait(&finished);
}

int main()
{
    sem_init(&exiting, 0, 0);
    sem_init(&finished, 0, 0);
    pthread_key_create(&key, key_destructor);
    join(spawn(worker, nullptr));
    pthread_detach(spawn(detached, nullptr));
    atexit(at_exit);
    library_work();
    fputs("flushed last", stdout);
}
