/* rare-delay callee|caller cpu|sleep: one delay of 300 ms in the midst of a million tiny calls. */
#include "common.h"

static int sleeps;

HELPER void delay(void)
{
    if (sleeps)
        nap(300);
    else
        burn(300);
}

static NOINLINE void callee(int slow)
{
    if (slow)
        delay();
}

static NOINLINE void caller(int in_callee)
{
    for (int i = 0; i < 1000000; i++) {
        callee(in_callee && i == 600000);
        if (!in_callee && i == 600000)
            delay();
    }
}

int main(int argc, char **argv)
{
    sleeps = is(argv[2], "sleep");
    caller(is(argv[1], "callee"));
}
