/* A program whose calls, arcs and I/O are known by construction. */
#include "../runtime/common.h"

static volatile int sink;

NOINLINE static void light(void)
{
    sink++;
}

NOINLINE static void work(long ms)
{
    burn(ms);
}

/* Equal numbers of calls and unequal time, which gprof itself would share out equally. */
NOINLINE static void cheap_caller(void)
{
    REPEAT (2)
        work(2);
}

NOINLINE static void dear_caller(void)
{
    REPEAT (2)
        work(30);
}

NOINLINE static void count_down(int n)
{
    if (n > 0)
        count_down(n - 1);
    sink++;
}

static void odd(int n);

NOINLINE static void even(int n)
{
    light();
    if (n > 0)
        odd(n - 1);
    sink++;
}

NOINLINE static void odd(int n)
{
    burn(1);
    even(n - 1);
    sink++;
}

NOINLINE static void parse(void)
{
    burn(10);
}

NOINLINE static void load(void)
{
    char block[100];
    int fd = open("/dev/zero", O_RDONLY);

    REPEAT (7)
        CHECK(read(fd, block, sizeof block) == sizeof block);
    close(fd);
    REPEAT (3)
        parse();
}

NOINLINE static void doze(long ms)
{
    nap(ms);
}

static void *busy(void *unused)
{
    work(150);
    return unused;
}

static void *sleepy(void *unused)
{
    REPEAT (4)
        doze(1);
    doze(300);
    return unused;
}

int main(void)
{
    pthread_t first = spawn(busy, NULL);
    pthread_t second = spawn(sleepy, NULL);

    load();
    cheap_caller();
    dear_caller();
    count_down(4);
    even(6);
    join(first);
    join(second);
}
