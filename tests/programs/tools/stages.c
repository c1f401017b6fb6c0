/* Two workers whose costs are set from outside: stages PARSE_MS RENDER_MS HOLD_MS.
 * It prints the CPU time that each stage measured. -DEXTRA=name adds a function that other builds lack. */
#include "runtime/common.h"

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t held;
static long long parse_cpu;
static long long render_cpu;

NOINLINE static void parse(long ms)
{
    parse_cpu = burn(ms);
}

NOINLINE static void render(long ms)
{
    render_cpu = burn(ms);
}

NOINLINE static void step(void)
{
    CHECK(pthread_mutex_lock(&ledger) == 0);
    CHECK(pthread_mutex_unlock(&ledger) == 0);
}

static void *parser(void *ms)
{
    parse(atol(ms));
    return NULL;
}

static void *renderer(void *ms)
{
    render(atol(ms));
    pthread_barrier_wait(&held);
    REPEAT (7)
        step();
    return NULL;
}

#ifdef EXTRA
NOINLINE static void EXTRA(void)
{
    burn(5);
}
#endif

int main(int argc, char **argv)
{
    CHECK(argc == 4);
#ifdef EXTRA
    EXTRA();
#endif
    join(spawn(parser, argv[1]));

    pthread_barrier_init(&held, NULL, 2);
    CHECK(pthread_mutex_lock(&ledger) == 0);
    pthread_t second = spawn(renderer, argv[2]);
    pthread_barrier_wait(&held);
    nap(atol(argv[3]));
    CHECK(pthread_mutex_unlock(&ledger) == 0);
    join(second);
    printf("{\"parse\": %lld, \"render\": %lld}\n", parse_cpu, render_cpu);
    return 0;
}
