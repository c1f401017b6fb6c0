/* extremes deep|slow|wide|long: a stack, a tree or a run far larger than usual. Prints its peak memory. */
#include "common.h"
#include <sys/resource.h>

static long long spent;

static NOINLINE void descend(long depth, long ms)
{
    if (depth > 1)
        descend(depth - 1, ms);
    else
        spent = burn(ms);
    __asm__ volatile("");
}

static void afterwards(void)
{
}

static void *deep(void *unused)
{
    descend(1000000, 0);
    afterwards();
    return unused;
}

/* Every order of the sixteen functions, up to six long, is a context: 18 million calls. */
static void fan_out(int depth);

#define BRANCH(name)                                                                                               \
    static NOINLINE void name(int depth)                                                                           \
    {                                                                                                              \
        fan_out(depth - 1);                                                                                        \
    }
/* clang-format off */
BRANCH(b0) BRANCH(b1) BRANCH(b2) BRANCH(b3) BRANCH(b4) BRANCH(b5) BRANCH(b6) BRANCH(b7)
BRANCH(c0) BRANCH(c1) BRANCH(c2) BRANCH(c3) BRANCH(c4) BRANCH(c5) BRANCH(c6) BRANCH(c7)

static UNTRACED void fan_out(int depth)
{
    static void (*const branches[])(int) = {b0, b1, b2, b3, b4, b5, b6, b7, c0, c1, c2, c3, c4, c5, c6, c7};
    for (int i = 0; depth > 0 && i < 16; i++)
        branches[i](depth);
}
/* clang-format on */

static NOINLINE void step(void)
{
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    if (is(argv[1], "deep")) {
        pthread_t thread;
        pthread_attr_t roomy;
        pthread_attr_init(&roomy);
        pthread_attr_setstacksize(&roomy, 256 << 20);
        CHECK(pthread_create(&thread, &roomy, deep, NULL) == 0);
        join(thread);
    } else if (is(argv[1], "slow")) {
        descend(11, 1000);
    } else if (is(argv[1], "wide")) {
        fan_out(6);
    } else {
        REPEAT (1000000000)
            step();
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"spent\": %lld, \"memory\": %ld}\n", spent, usage.ru_maxrss * 1024);
}
