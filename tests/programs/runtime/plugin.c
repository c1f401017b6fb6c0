/* A plugin. WORK is the name of its function. */
#include <unistd.h>

static __attribute__((noinline)) void WORK(void)
{
    __asm__ volatile("");
}

void run_plugin(int calls)
{
    while (calls-- > 0)
        WORK();
    usleep(10000);
}
