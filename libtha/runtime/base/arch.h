/* Everything that differs between processors. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

#define ARCH_MAX_PAGE_SIZE 4096
#define ARCH_GLIBC_BASE_VERSION "GLIBC_2.2.5"
#define ARCH_JMP_BUF_SP 6
#define ARCH_JMP_BUF_ROTATION 17
/* A call leaves its return address in the word below the caller's stack pointer. */
#define ARCH_CALL_PUSHES_RETURN_ADDRESS 1

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t arch_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

/* No later instruction starts until all earlier ones are done. */
__attribute__((always_inline)) static inline void arch_drain(void)
{
    __asm__ volatile("lfence" : : : "memory");
}

/* One instruction, so that a signal handler sees it done or not begun. */
static inline void arch_increment(uint64_t *counter)
{
    __asm__("incq %0" : "+m"(*counter));
}

__attribute__((always_inline)) static inline uintptr_t arch_stack_pointer(void)
{
    uintptr_t sp;
    __asm__ volatile("mov %%rsp, %0" : "=r"(sp));
    return sp;
}

/* Gives a bare thread's control block the key under which glibc hides its function pointers. */
static inline void arch_copy_thread_keys(void *block)
{
    __asm__("mov %%fs:0x30, %0" : "=r"(((uint64_t *)block)[0x30 / sizeof(uint64_t)]));
}

/* Where the call that returns to `site` goes, or the slot that it goes through. */
static inline uintptr_t arch_call_target(uintptr_t site)
{
    int32_t distance;
    __builtin_memcpy(&distance, (const char *)site - sizeof distance, sizeof distance);
    return site + (uintptr_t)(intptr_t)distance;
}

/* The kernel prefers the TSC, or offers it, only if it found it steady. */
#define ARCH_STEADY_CLOCK_SOURCE "tsc"

#elif defined(__aarch64__)

#define ARCH_MAX_PAGE_SIZE 65536
#define ARCH_GLIBC_BASE_VERSION "GLIBC_2.17"
#define ARCH_JMP_BUF_SP 13
#define ARCH_JMP_BUF_ROTATION 0
#define ARCH_CALL_PUSHES_RETURN_ADDRESS 0

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

static inline uint64_t arch_cycles(void)
{
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
}

__attribute__((always_inline)) static inline void arch_drain(void)
{
    __asm__ volatile("isb" : : : "memory");
}

static inline void arch_increment(uint64_t *counter)
{
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

__attribute__((always_inline)) static inline uintptr_t arch_stack_pointer(void)
{
    uintptr_t sp;
    __asm__ volatile("mov %0, sp" : "=r"(sp));
    return sp;
}

/* Here the keys are global. */
static inline void arch_copy_thread_keys(void *block)
{
    (void)block;
}

static inline uintptr_t arch_call_target(uintptr_t site)
{
    if (site % 4)
        return 0;
    uint32_t branch = ((const uint32_t *)site)[-1];
    return branch >> 26 == 0x25 ? site - 4 + (uintptr_t)(intptr_t)((int32_t)(branch << 6) >> 4) : 0;
}

#define ARCH_STEADY_CLOCK_SOURCE "arch_sys_counter"

#else
#error "libtha supports x86-64 and aarch64"
#endif

__attribute__((always_inline)) static inline uint64_t arch_cycles_when_drained(void)
{
    arch_drain();
    return arch_cycles();
}
