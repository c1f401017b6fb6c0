/* The kernel, reached without libc: these touch no errno, call nothing that the program can replace, and are
 * safe in signal handlers and in the keeper. */
#pragma once

#include "runtime/base/arch.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
/* Orders memory as a signal handler on this thread sees it. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* The stack pointer of the caller, and where it resumes. */
#define CALLER_SP ((uintptr_t)__builtin_dwarf_cfa())
#define CALLER_SITE ((uintptr_t)__builtin_return_address(0))

/* Returns the result, or minus the error number. */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                                  \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a * UINT64_C(0x9e3779b97f4a7c15) ^ b) * UINT64_C(0xd6e8feb86659fd93);
    return mixed ^ mixed >> 32;
}

/* Zeroed private pages, or NULL. */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);

/* Returns false on a timeout. */
bool futex_wait(uint32_t *word, uint32_t expected, uint64_t timeout);
void futex_wake(uint32_t *word);

/* Between these, which nest, no handler runs, so none can re-enter or jump out of what is being changed. */
void signals_block(void);
void signals_restore(void);
bool on_signal_stack(void);

/* A lock on something that all threads share. It blocks signals while held. */
struct lock {
    uint32_t state;
};
void lock_take(struct lock *lock);
void lock_drop(struct lock *lock);

/* Reads the start of a file as a string; returns its length. Opens a descriptor: for the keeper only. */
size_t read_small_file(const char *path, char *buffer, size_t size);
/* Returns 0 or minus the error number. */
long write_fully(long fd, const void *bytes, size_t size, uint64_t offset);
