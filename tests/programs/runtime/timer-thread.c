/* A thread that libc makes by itself. */
#include "common.h"

static sem_t fired;

static void on_timer(union sigval value)
{
    sem_post(&fired);
}

int main(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    sem_init(&fired, 0, 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REPEAT (3) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, MS}}, NULL);
        sem_wait(&fired);
    }
}
