/* A thousand calls and a sleep. WORK is the name of the function. */
#include "common.h"

#ifndef WORK
#define WORK step
#endif

static NOINLINE void WORK(void)
{
    __asm__ volatile("");
}

int main(void)
{
    REPEAT (1000)
        WORK();
    nap(20);
    puts("done");
}
