/* The program behind the kept traces: a little of all that a trace can hold, ending in a deadlock and a kill. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tha.h>
#include <unistd.h>

#define STEP_US 10000

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

static pthread_mutex_t news = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t announced = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t shelf = PTHREAD_RWLOCK_INITIALIZER;
static sem_t tickets;
static int pipe_ends[2];

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void write_zeros(int count)
{
    static const char zeros[100];
    int null = open("/dev/null", O_WRONLY);
    for (int i = 0; i < count; i++)
        if (write(null, zeros, sizeof zeros) < 0)
            break;
    close(null);
}

static void allocate(int count)
{
    for (int i = 0; i < count; i++) {
        void *volatile block = malloc(1000);
        free(block);
    }
}

/* Waits a step for each kind of object. */
static void *be_patient(void *unused)
{
    char word[4];
    pthread_rwlock_rdlock(&shelf);
    pthread_rwlock_unlock(&shelf);
    sem_wait(&tickets);
    pthread_mutex_lock(&news);
    pthread_cond_wait(&announced, &news);
    pthread_mutex_unlock(&news);
    if (read(pipe_ends[0], word, sizeof word) < 0)
        abort();
    poll(NULL, 0, STEP_US / 1000);
    return unused;
}

static void keep_waiting(void)
{
    pthread_t patient;
    if (pipe(pipe_ends) || sem_init(&tickets, 0, 0))
        abort();
    pthread_rwlock_wrlock(&shelf);
    pthread_create(&patient, NULL, be_patient, NULL);
    usleep(STEP_US);
    pthread_rwlock_unlock(&shelf);
    usleep(STEP_US);
    sem_post(&tickets);
    usleep(STEP_US);
    pthread_cond_signal(&announced);
    usleep(STEP_US);
    if (write(pipe_ends[1], "done", 4) < 0)
        abort();
    pthread_join(patient, NULL);
}

static void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(second);
}

static void *left_first(void *unused)
{
    pthread_mutex_lock(&left);
    pthread_mutex_unlock(&left);
    take_both(&left, &right);
    return unused;
}

static void *right_first(void *unused)
{
    pthread_setname_np(pthread_self(), "rightist");
    take_both(&right, &left);
    return unused;
}

int main(void)
{
    if (fork() == 0) {
        write_zeros(3);
        _exit(0);
    }
    wait(NULL);
    tha_mark("computing");
    write_zeros(fibonacci(32) % 1000);
    allocate(7);
    tha_pause();
    write_zeros(5);
    usleep(STEP_US);
    tha_resume();
    keep_waiting();

    pthread_t threads[2];
    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_mutex_lock(&left);
    pthread_create(&threads[0], NULL, left_first, NULL);
    pthread_create(&threads[1], NULL, right_first, NULL);
    usleep(5 * STEP_US);
    pthread_mutex_unlock(&left);
    usleep(30 * STEP_US);
    return raise(SIGKILL);
}
