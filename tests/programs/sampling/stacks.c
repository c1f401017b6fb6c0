/* 100 ms of CPU time under each of several kinds of stack, then a wait. Built without frame pointers. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static FUNCTION void leaf(void)
{
    burn(100);
}

static FUNCTION int compare(const void *a, const void *b)
{
    leaf();
    return *(const int *)a - *(const int *)b;
}

static FUNCTION void through_libc(void)
{
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, compare);
}

static FUNCTION void handler(int number)
{
    leaf();
    NO_TAIL_CALL();
}

static FUNCTION void through_signal(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

/* gcc describes a realigned frame of variable size with DWARF expressions. */
static FUNCTION void realigned(int size)
{
    _Alignas(64) volatile char aligned[64] = {0};
    char *secret = alloca(size);
    for (int i = 0; i < size; i++)
        secret[i] = "swordfish"[i % 9];
    __asm__ volatile("" : : "r"(secret), "r"(aligned) : "memory");
    leaf();
    NO_TAIL_CALL();
}

static FUNCTION void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        leaf();
    NO_TAIL_CALL();
}

static FUNCTION void huge_frame(void)
{
    char room[1 << 20];
    memset(room, 1, sizeof room);
    __asm__ volatile("" : : "r"(room) : "memory");
    leaf();
    NO_TAIL_CALL();
}

static FUNCTION void in_child(void)
{
    if (fork() == 0) {
        leaf();
        _exit(0);
    }
    wait(NULL);
}

static FUNCTION void nap(void)
{
    usleep(100000);
    NO_TAIL_CALL();
}

int main(void)
{
    through_libc();
    through_signal();
    realigned(900);
    recurse(200);
    huge_frame();
    in_child();
    nap();
    return 0;
}
