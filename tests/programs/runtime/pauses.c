/* Pauses in one call and resumes in another, while a second thread goes on. */
#include "common.h"
#include <tha.h>

static sem_t go, done;

static void seen(void)
{
}

static void unseen(void)
{
}

static void *follower(void *unused)
{
    sem_wait(&go);
    REPEAT (1000)
        unseen();
    sem_post(&done);
    sem_wait(&go);
    REPEAT (1000)
        seen();
    return unused;
}

static void pause_here(void)
{
    seen();
    tha_pause();
}

static void resume_here(void)
{
    unseen();
    tha_resume();
    tha_mark("second half");
    REPEAT (100000)
        seen();
}

static void entered_while_paused(void)
{
    REPEAT (100000)
        unseen();
    burn(200);
    sem_post(&go);
    sem_wait(&done);
    resume_here();
}

int main(void)
{
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_t thread = spawn(follower, NULL);
    pause_here();
    entered_while_paused();
    sem_post(&go);
    join(thread);
    seen();
}
