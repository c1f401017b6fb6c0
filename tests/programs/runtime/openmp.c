/* OpenMP's locks and barriers, each with one thread late. Run with OMP_WAIT_POLICY=passive, or waits are spins. */
#include "common.h"
#include <omp.h>

#define LATE_MS 400

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;
static int taken;

HELPER void hold(void)
{
    __atomic_store_n(&taken, 1, __ATOMIC_SEQ_CST);
    nap(LATE_MS);
}

HELPER void await_holder(void)
{
    while (!__atomic_exchange_n(&taken, 0, __ATOMIC_SEQ_CST))
        nap(1);
}

HELPER void critical(int holder)
{
#pragma omp critical
    if (holder)
        hold();
}

HELPER void named_critical(int holder)
{
#pragma omp critical(ledger)
    if (holder)
        hold();
}

HELPER void locked(int holder)
{
    omp_set_lock(&lock);
    if (holder)
        hold();
    omp_unset_lock(&lock);
}

HELPER void nest_locked(int holder)
{
    omp_set_nest_lock(&nest_lock);
    CHECK(omp_test_nest_lock(&nest_lock) == 2);
    if (holder)
        hold();
    omp_unset_nest_lock(&nest_lock);
    omp_unset_nest_lock(&nest_lock);
}

#define CONTEND(name, section)                                                                                     \
    static void name(void)                                                                                         \
    {                                                                                                              \
        if (omp_get_thread_num() == 0) {                                                                           \
            section(1);                                                                                            \
        } else {                                                                                                   \
            await_holder();                                                                                        \
            EXPECT_WAIT("mutex_wait", section(0));                                                                 \
        }                                                                                                          \
    }

CONTEND(in_critical, critical)
CONTEND(in_named_critical, named_critical)
CONTEND(in_lock, locked)
CONTEND(in_nest_lock, nest_locked)

static void at_barrier(void)
{
    if (omp_get_thread_num() == 0) {
        nap(LATE_MS);
#pragma omp barrier
    } else {
        EXPECT_WAIT("barrier_wait", _Pragma("omp barrier"));
    }
}

HELPER void uneven_loop(void)
{
#pragma omp for schedule(monotonic : dynamic)
    for (int i = 0; i < 2; i++)
        omp_get_thread_num() == 0 ? hold() : await_holder();
}

static void after_loop(void)
{
    long long before = off_time();
    uneven_loop();
    if (omp_get_thread_num() == 1)
        expect(__func__, "barrier_wait", off_time() - before);
}

static void at_region_end(void)
{
    long long arrived = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        arrived = off_time();
    else
        nap(LATE_MS);
    expect(__func__, "barrier_wait_incl", off_time() - arrived);
}

static void step(long *sum, int i)
{
#pragma omp atomic
    *sum += i;
}

static void share_work(void)
{
    long sum = 0;
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 1000; i++)
        step(&sum, i);
#pragma omp parallel sections num_threads(2)
    {
        step(&sum, 1);
#pragma omp section
        step(&sum, 2);
    }
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 100; i++) {
#pragma omp task shared(sum)
        step(&sum, 1);
    }
    CHECK(sum == 499500 + 3 + 100);
}

int main(void)
{
    void (*const waits[])(void) = {in_critical, in_named_critical, in_lock, in_nest_lock, at_barrier, after_loop};
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
#pragma omp parallel num_threads(2)
        waits[i]();
    }
    at_region_end();
    share_work();
}
