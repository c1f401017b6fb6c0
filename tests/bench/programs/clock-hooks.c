/* The least that a tracer which times every call can do: one clock read and one 4-byte store to a ring. */
#include <stdint.h>

#define RING_SIZE 4096
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

static THREAD_LOCAL volatile uint32_t ring[RING_SIZE];
static THREAD_LOCAL uint32_t position;

static inline void record(void)
{
#ifdef __aarch64__
    uint64_t now;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(now));
#else
    uint64_t now = __builtin_ia32_rdtsc();
#endif
    ring[position++ % RING_SIZE] = (uint32_t)now;
}

void __cyg_profile_func_enter(void *function, void *site)
{
    record();
}

void __cyg_profile_func_exit(void *function, void *site)
{
    record();
}
