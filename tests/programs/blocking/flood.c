/* A flood of short waits for one lock. It logs every hold, and prints what each function is to blame for: each wait
 * divided among the holds within it, by their length. `warm_up` holds the lock the longest, but while it is alone.
 */
#include "scene.h"

#include <stdlib.h>

#define FIGHTERS 3
#define ROUNDS 50000

enum holder {
    LIGHT,
    HEAVY,
    WARM_UP,
    HOLDERS
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct hold {
    enum holder holder;
    long long wanted; /* or 0 if the lock was free */
    long long start, end;
} holds[(FIGHTERS + 1) * ROUNDS];
static int n_holds;

UNTRACED static void spin(long long nanoseconds)
{
    for (long long end = read_clock(CLOCK_MONOTONIC) + nanoseconds; read_clock(CLOCK_MONOTONIC) < end;)
        continue;
}

UNTRACED static void hold(enum holder holder, long long nanoseconds)
{
    struct hold logged = {.holder = holder};

    if (pthread_mutex_trylock(&lock) != 0) {
        logged.wanted = read_clock(CLOCK_MONOTONIC);
        pthread_mutex_lock(&lock);
    }
    logged.start = read_clock(CLOCK_MONOTONIC);
    spin(nanoseconds);
    logged.end = read_clock(CLOCK_MONOTONIC);
    holds[n_holds++] = logged;
    pthread_mutex_unlock(&lock);
}

static void light(void)
{
    hold(LIGHT, 2000);
}

static void heavy(void)
{
    hold(HEAVY, 8000);
}

static void warm_up(void)
{
    hold(WARM_UP, 20000);
}

static void *fighter(void *seed)
{
    unsigned state = (unsigned long)seed;

    for (int i = 0; i < ROUNDS; i++) {
        if (rand_r(&state) & 64)
            light();
        else
            heavy();
        spin(4000);
    }
    return NULL;
}

UNTRACED static void divide(const struct hold *waiter, double *blame)
{
    double met[HOLDERS] = {0};

    for (const struct hold *held = waiter - 1; held->end > waiter->wanted; held--)
        met[held->holder] += held->end - (held->start > waiter->wanted ? held->start : waiter->wanted);

    double whole = met[LIGHT] + met[HEAVY] + met[WARM_UP];

    for (int holder = 0; holder < HOLDERS && whole > 0; holder++)
        blame[holder] += (waiter->start - waiter->wanted) * met[holder] / whole;
}

int main(void)
{
    double blame[HOLDERS] = {0};

    memset(holds, 0, sizeof holds); /* so that no hold takes a page fault */
    for (int i = 0; i < ROUNDS; i++)
        warm_up();
    for (int i = 0; i < FIGHTERS; i++)
        start(fighter, i);
    join_all();
    for (int i = 0; i < n_holds; i++)
        if (holds[i].wanted)
            divide(&holds[i], blame);
    printf("{\"light\": %.0f, \"heavy\": %.0f, \"warm_up\": %.0f}\n", blame[LIGHT], blame[HEAVY], blame[WARM_UP]);
    return 0;
}
