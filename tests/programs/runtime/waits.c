/* Every way to wait, each in a function and on a thread of its own. main holds what they wait for, then lets go. */
#include "common.h"
#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <threads.h>

#define WAIT_MS 400
#define LATE(clock) ((struct timespec[]){in_ms(clock, 100000)})
#define SOON(clock) ((struct timespec[]){in_ms(clock, WAIT_MS)})
#define SPAN (&(struct timespec){0, WAIT_MS * MS})

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, stuck = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER, silent = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore, started;
static mtx_t c11_mutex, c11_guard;
static cnd_t c11_condition, c11_silent;
static int released, futex_word, empty_pipe[2], full_pipe[2], line_pipe[2];
static __thread pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
static __thread char byte;
static __thread struct epoll_event event;
static volatile nfds_t one = 1;

static UNTRACED void *sleeper(void *unused)
{
    nap(WAIT_MS);
    return unused;
}

static UNTRACED int c11_sleeper(void *unused)
{
    nap(WAIT_MS);
    return -7;
}

HELPER int join_c11_thread(void)
{
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11_sleeper, NULL) == thrd_success && thrd_join(thread, &result) == thrd_success);
    return result;
}

#define THEN(call, next) ((call) == 0 && (next) == 0)
#define LOCKED(call) THEN(call, pthread_mutex_unlock(&mutex))
#define RWLOCKED(call) THEN(call, pthread_rwlock_unlock(&rwlock))
#define TIMES_OUT(call) (pthread_mutex_lock(&own) == 0 && (call) == ETIMEDOUT && pthread_mutex_unlock(&own) == 0)
#define IDLE_POLL ((struct pollfd[]){{.fd = -1}})

/* clang-format off */
#define WAITS(X) \
    X(mutex_lock, "mutex_wait", LOCKED(pthread_mutex_lock(&mutex))) \
    X(mutex_timed, "mutex_wait", LOCKED(pthread_mutex_timedlock(&mutex, LATE(CLOCK_REALTIME)))) \
    X(mutex_timeout, "mutex_wait", pthread_mutex_timedlock(&stuck, SOON(CLOCK_REALTIME)) == ETIMEDOUT) \
    X(read_lock, "rdlock_wait", RWLOCKED(pthread_rwlock_rdlock(&rwlock))) \
    X(read_timed, "rdlock_wait", RWLOCKED(pthread_rwlock_timedrdlock(&rwlock, LATE(CLOCK_REALTIME)))) \
    X(write_lock, "wrlock_wait", RWLOCKED(pthread_rwlock_wrlock(&rwlock))) \
    X(write_timed, "wrlock_wait", RWLOCKED(pthread_rwlock_timedwrlock(&rwlock, LATE(CLOCK_REALTIME)))) \
    X(semaphore_wait, "sem_wait", sem_wait(&semaphore) == 0) \
    X(semaphore_timed, "sem_wait", sem_timedwait(&semaphore, LATE(CLOCK_REALTIME)) == 0) \
    X(condition_wait, "cond_wait", await_release()) \
    X(condition_timeout, "cond_wait", TIMES_OUT(pthread_cond_timedwait(&silent, &own, SOON(CLOCK_REALTIME)))) \
    X(barrier_wait, "barrier_wait", pthread_barrier_wait(&barrier) <= 0) \
    X(join_thread, "join_wait", pthread_join(spawn(sleeper, NULL), NULL) == 0) \
    X(join_timed, "join_wait", pthread_timedjoin_np(spawn(sleeper, NULL), NULL, LATE(CLOCK_REALTIME)) == 0) \
    X(futex_wait, "futex_wait", syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 0, NULL) == 0) \
    X(futex_timeout, "futex_wait", syscall(SYS_futex, &(int){0}, FUTEX_WAIT, 0, SPAN) == -1 && errno == ETIMEDOUT) \
    X(c11_lock, "mutex_wait", THEN(mtx_lock(&c11_mutex), mtx_unlock(&c11_mutex))) \
    X(c11_timed, "mutex_wait", THEN(mtx_timedlock(&c11_mutex, LATE(CLOCK_REALTIME)), mtx_unlock(&c11_mutex))) \
    X(c11_wait, "cond_wait", await_c11_release()) \
    X(c11_timeout, "cond_wait", time_out_c11_wait()) \
    X(c11_join, "join_wait", join_c11_thread() == -7) \
    X(c11_sleep, "sleep", thrd_sleep(SPAN, NULL) == 0) \
    X(pipe_read, "read_wait", read(empty_pipe[0], &byte, 1) == 1) \
    X(pipe_write, "write_wait", write(full_pipe[1], &byte, 1) == 1) \
    X(stdio_read, "read_wait", fgetc(fdopen(line_pipe[0], "r")) == 'x') \
    X(in_poll, "poll_wait", poll(IDLE_POLL, one, WAIT_MS) == 0) \
    X(in_ppoll, "poll_wait", ppoll(IDLE_POLL, one, SPAN, NULL) == 0) \
    X(in_select, "poll_wait", select(1, &(fd_set){0}, NULL, NULL, &(struct timeval){0, WAIT_MS * 1000}) == 0) \
    X(in_pselect, "poll_wait", pselect(1, &(fd_set){0}, NULL, NULL, SPAN, NULL) == 0) \
    X(in_epoll, "poll_wait", epoll_wait(epoll_create1(0), &event, 1, WAIT_MS) == 0) \
    X(in_epoll_pwait, "poll_wait", epoll_pwait(epoll_create1(0), &event, 1, WAIT_MS, NULL) == 0) \
    X(in_sleep, "sleep", sleep(1) == 0) \
    X(in_usleep, "sleep", usleep(WAIT_MS * 1000) == 0) \
    X(in_nanosleep, "sleep", nanosleep(SPAN, NULL) == 0) \
    X(in_clock_nanosleep, "sleep", clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, SOON(CLOCK_MONOTONIC), NULL) == 0) \
    X(unseen, "other_wait", syscall(SYS_nanosleep, SPAN, NULL) == 0) \
    CLOCK_WAITS(X)

#if __GLIBC_PREREQ(2, 31)
#define MONOTONIC CLOCK_MONOTONIC, LATE(CLOCK_MONOTONIC)
#define CLOCK_WAITS(X) \
    X(mutex_clock, "mutex_wait", LOCKED(pthread_mutex_clocklock(&mutex, MONOTONIC))) \
    X(read_clock, "rdlock_wait", RWLOCKED(pthread_rwlock_clockrdlock(&rwlock, MONOTONIC))) \
    X(write_clock, "wrlock_wait", RWLOCKED(pthread_rwlock_clockwrlock(&rwlock, MONOTONIC))) \
    X(semaphore_clock, "sem_wait", sem_clockwait(&semaphore, MONOTONIC) == 0) \
    X(join_clock, "join_wait", pthread_clockjoin_np(spawn(sleeper, NULL), NULL, MONOTONIC) == 0) \
    X(condition_clock, "cond_wait", \
      TIMES_OUT(pthread_cond_clockwait(&quiet, &own, CLOCK_MONOTONIC, SOON(CLOCK_MONOTONIC))))
static pthread_cond_t quiet = PTHREAD_COND_INITIALIZER;
#else
#define CLOCK_WAITS(X)
#endif
/* clang-format on */

HELPER int await_release(void)
{
    pthread_mutex_lock(&guard);
    while (!released)
        CHECK(pthread_cond_wait(&condition, &guard) == 0);
    return pthread_mutex_unlock(&guard) == 0;
}

HELPER int await_c11_release(void)
{
    mtx_lock(&c11_guard);
    while (!released)
        CHECK(cnd_wait(&c11_condition, &c11_guard) == thrd_success);
    return mtx_unlock(&c11_guard) == thrd_success;
}

HELPER int time_out_c11_wait(void)
{
    static mtx_t alone;
    mtx_init(&alone, mtx_plain);
    mtx_lock(&alone);
    return cnd_timedwait(&c11_silent, &alone, SOON(CLOCK_REALTIME)) == thrd_timedout;
}

#define DEFINE(name, metric, condition)                                                                            \
    static void *name(void *unused)                                                                                \
    {                                                                                                              \
        sem_post(&started);                                                                                        \
        EXPECT_WAIT(metric, CHECK(condition));                                                                     \
        return unused;                                                                                             \
    }
#define LIST(name, metric, condition) name,

WAITS(DEFINE)

static void hold_everything(void)
{
    sem_init(&semaphore, 0, 0);
    sem_init(&started, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    mtx_init(&c11_mutex, mtx_timed);
    mtx_init(&c11_guard, mtx_plain);
    cnd_init(&c11_condition);
    cnd_init(&c11_silent);
    CHECK(pipe(empty_pipe) == 0 && pipe(line_pipe) == 0 && pipe2(full_pipe, O_NONBLOCK) == 0);
    while (write(full_pipe[1], &byte, 1) == 1)
        continue;
    fcntl(full_pipe[1], F_SETFL, 0);
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&stuck);
    pthread_rwlock_wrlock(&rwlock);
    mtx_lock(&c11_mutex);
}

static void release_everything(void)
{
    static char page[65536];
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_unlock(&rwlock);
    mtx_unlock(&c11_mutex);
    REPEAT (3)
        sem_post(&semaphore);
    released = 1;
    pthread_cond_signal(&condition);
    cnd_broadcast(&c11_condition);
    pthread_barrier_wait(&barrier);
    CHECK(syscall(SYS_futex, &futex_word, FUTEX_WAKE_PRIVATE, 1) == 1);
    CHECK(write(empty_pipe[1], "x", 1) == 1 && write(line_pipe[1], "x", 1) == 1);
    CHECK(read(full_pipe[0], page, sizeof page) > 0);
}

int main(void)
{
    void *(*const waits[])(void *) = {WAITS(LIST)};
    enum {
        COUNT = sizeof waits / sizeof *waits
    };
    pthread_t threads[COUNT];
    hold_everything();
    for (int i = 0; i < COUNT; i++) {
        threads[i] = spawn(waits[i], NULL);
        sem_wait(&started);
    }
    nap(WAIT_MS);
    release_everything();
    for (int i = 0; i < COUNT; i++)
        join(threads[i]);
}
