/* hot-mixture: many calls that do nothing, among which some do a little, and a few a lot. */
#include "common.h"

#define ROUNDS 20000000
#define SLOW_CALL_US 400

static volatile unsigned long sink;
static long long slow_cpu;

static NOINLINE void nothing(void)
{
    __asm__ volatile("");
}

/* Each multiplication needs the one before, so the time is in proportion to the steps. */
HELPER __attribute__((always_inline)) void multiply(int steps)
{
    unsigned long value = sink;
    REPEAT (steps) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
    sink = value;
}

static NOINLINE void little(void)
{
    multiply(400);
}

static NOINLINE void seldom_slow(int slow)
{
    if (!slow)
        return;
    long long start = cpu_time();
    while (cpu_time() - start < SLOW_CALL_US * 1000LL)
        multiply(10000);
    slow_cpu += cpu_time() - start;
}

int main(void)
{
    for (long i = 1; i <= ROUNDS; i++) {
        nothing();
        if (i % 20 == 0)
            little();
        seldom_slow(i % 10000 == 0);
    }
    expect("seldom_slow", "cpu", slow_cpu);

    long long start = cpu_time();
    REPEAT (ROUNDS / 20)
        multiply(400);
    expect("little", "cpu", cpu_time() - start);
}
