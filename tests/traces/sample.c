/* The program behind the kept traces: a little of all that a trace can hold, ending in a deadlock and a kill. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <tha.h>
#include <unistd.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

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
    write_zeros(fibonacci(27) % 1000);

    pthread_t threads[2];
    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_mutex_lock(&left);
    pthread_create(&threads[0], NULL, left_first, NULL);
    pthread_create(&threads[1], NULL, right_first, NULL);
    usleep(50000);
    pthread_mutex_unlock(&left);
    usleep(300000);
    return raise(SIGKILL);
}
