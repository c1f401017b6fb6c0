/* System calls that a stop or a signal would break, made while the program is busy. It prints what went wrong. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define CHECK(condition) ((condition) ? 0 : printf("failed: %s\n", #condition))

enum {
    SIZE = 4 << 20,
    ROUNDS = 12,
};

static char sent[SIZE], received[SIZE];
static volatile sig_atomic_t profiling_signals;

static void count_signal(int number)
{
    profiling_signals += number == SIGPROF;
}

static void *send_all(void *argument)
{
    int fd = *(int *)argument;
    struct iovec parts[] = {{sent, SIZE / 4}, {sent, 0}, {sent + SIZE / 4, SIZE - SIZE / 4}};
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(write(fd, sent, SIZE) == SIZE);
        CHECK(send(fd, sent, SIZE, 0) == SIZE);
        CHECK(writev(fd, parts, 3) == SIZE);
        CHECK(sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0) == SIZE);
    }
    close(fd);
    return NULL;
}

static void transfer(void)
{
    int ends[2];
    pthread_t sender;
    CHECK(getrandom(sent, SIZE, 0) == SIZE);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pthread_create(&sender, NULL, send_all, &ends[0]);
    for (int i = 0; i < 4 * ROUNDS; i++) {
        CHECK(recv(ends[1], received, SIZE, MSG_WAITALL) == SIZE);
        CHECK(memcmp(sent, received, SIZE) == 0);
    }
    close(ends[1]);
    pthread_join(sender, NULL);
}

static void read_zeros(void)
{
    int fd = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 200; i++)
        CHECK(read(fd, received, SIZE) == SIZE);
}

static void keep_datagrams_apart(void)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    for (int i = 0; i < 20000; i++) {
        CHECK(send(ends[0], sent, 10, 0) == 10 && send(ends[0], sent, 20, 0) == 20);
        CHECK(recv(ends[1], received, 100, MSG_WAITALL) == 10 && recv(ends[1], received, 100, MSG_WAITALL) == 20);
    }
}

/* A child's exit sends a signal that is ignored, but would wake a traced process. */
static void wait_briefly(void)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    for (int i = 0; i < 200; i++) {
        if (i % 10 == 0 && fork() == 0)
            _exit(0);
        spin(100000L * (i % 20));
        CHECK(epoll_wait(epoll, &event, 1, 1) == 0);
    }
    while (wait(NULL) > 0)
        continue;
}

static void use_own_timer(void)
{
    signal(SIGPROF, count_signal);
    burn(20);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    while (!profiling_signals)
        burn(1);
    burn(20);
    CHECK(profiling_signals == 1);
}

int main(void)
{
    transfer();
    read_zeros();
    keep_datagrams_apart();
    wait_briefly();
    use_own_timer();
    puts("done");
    return 0;
}
