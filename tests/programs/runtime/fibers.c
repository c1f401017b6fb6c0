/* Fibers that yield from nested calls. Half way, they move to another thread. */
#include "common.h"
#include <ucontext.h>

#define FIBERS 3
#define ROUNDS 10000
#define STACK_SIZE (256 * 1024)

static ucontext_t scheduler, fibers[FIBERS];

static void leaf(void)
{
}

static void yield(int fiber)
{
    swapcontext(&fibers[fiber], &scheduler);
}

static NOINLINE void step(int fiber)
{
    leaf();
    yield(fiber);
    leaf();
}

static void fiber_main(int fiber)
{
    REPEAT (2 * ROUNDS - 1)
        step(fiber);
}

static void between(void)
{
}

static void *schedule(void *unused)
{
    REPEAT (ROUNDS) {
        for (int fiber = 0; fiber < FIBERS; fiber++) {
            swapcontext(&scheduler, &fibers[fiber]);
            between();
        }
    }
    return unused;
}

int main(void)
{
    for (int fiber = 0; fiber < FIBERS; fiber++) {
        getcontext(&fibers[fiber]);
        fibers[fiber].uc_stack = (stack_t){.ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE};
        fibers[fiber].uc_link = &scheduler;
        makecontext(&fibers[fiber], (void (*)(void))fiber_main, 1, fiber);
    }
    schedule(NULL);
    join(spawn(schedule, NULL));
}
