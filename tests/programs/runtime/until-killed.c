/* Two threads call a function until they are killed, and count the calls in the file "counts". */
#include "common.h"
#include <sys/mman.h>

static NOINLINE void step(volatile long *count)
{
    ++*count;
}

static void *run(void *count)
{
    for (;;)
        step(count);
}

int main(void)
{
    int file = open("counts", O_RDWR | O_CREAT, 0600);
    CHECK(ftruncate(file, 256) == 0);
    volatile long *counts = mmap(NULL, 256, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    spawn(run, (void *)counts);
    spawn(run, (void *)(counts + 16));
    while (!counts[0] || !counts[16])
        nap(1);
    say_ready();
    pause();
}
