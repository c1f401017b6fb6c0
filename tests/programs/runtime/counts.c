/* Hot, cold, inlined and recursive calls in known numbers, on three threads. */
#include "common.h"

static void leaf(void)
{
}

static NOINLINE void outlined(void)
{
    leaf();
    leaf();
}

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int is_odd(int n);

static int is_even(int n)
{
    return n == 0 || is_odd(n - 1);
}

static int is_odd(int n)
{
    return n != 0 && is_even(n - 1);
}

static void *worker(void *count)
{
    REPEAT ((long)count) {
        outlined();
        leaf();
    }
    return NULL;
}

int main(void)
{
    pthread_t first = spawn(worker, (void *)300000);
    pthread_t second = spawn(worker, (void *)7);
    CHECK(fibonacci(20) == 6765);
    CHECK(is_even(1000));
    join(first);
    join(second);
}
