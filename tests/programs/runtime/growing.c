/* growing ROUNDS: makes calls, locks and writes on new threads, so that its trace keeps growing. */
#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long long cpu;
static int null;

static NOINLINE void step(void)
{
    __asm__ volatile("");
}

static void *worker(void *unused)
{
    REPEAT (10) {
        pthread_mutex_lock(&mutex);
        REPEAT (1000)
            step();
        pthread_mutex_unlock(&mutex);
        CHECK(write(null, "four", 4) == 4);
    }
    cpu += cpu_time();
    return unused;
}

int main(int argc, char **argv)
{
    null = open("/dev/null", O_WRONLY);
    REPEAT (atol(argv[1]))
        join(spawn(worker, NULL));
    printf("{\"cpu\": %lld}\n", cpu + cpu_time());
}
