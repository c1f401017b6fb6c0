/* deaths HOW: dies two frames deep, after a known number of calls, while another thread waits. */
#include "common.h"

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static sem_t holding;

static void step(void)
{
}

static void *blocked(void *unused)
{
    pthread_mutex_lock(&second);
    sem_post(&holding);
    pthread_mutex_lock(&first);
    return unused;
}

static NOINLINE int overflow(volatile char *previous)
{
    volatile char frame[512] = {1};
    return *previous ? overflow(frame) + frame[1] : 0;
}

static void die(const char *how)
{
    if (is(how, "abort"))
        abort();
    if (is(how, "_exit"))
        _exit(3);
    if (is(how, "exit"))
        exit(4);
    if (is(how, "overflow"))
        overflow("x");
    if (is(how, "deadlock")) {
        say_ready();
        pthread_mutex_lock(&second);
    }
    signal(atoi(how), SIG_DFL);
    raise(atoi(how));
}

int main(int argc, char **argv)
{
    sem_init(&holding, 0, 0);
    pthread_mutex_lock(&first);
    spawn(blocked, NULL);
    sem_wait(&holding);
    nap(200);
    REPEAT (123456)
        step();
    die(argv[1]);
}
