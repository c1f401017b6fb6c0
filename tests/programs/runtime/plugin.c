/* A plugin. WORK is the name of its function. */
#include <stdlib.h>
#include <unistd.h>

static void *volatile block;

static __attribute__((noinline)) void WORK(void)
{
    __asm__ volatile("");
}

void run_plugin(int calls)
{
    while (calls-- > 0)
        WORK();
    free(block = malloc(100));
    usleep(10000);
}
