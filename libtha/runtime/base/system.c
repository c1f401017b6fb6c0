#include "runtime/base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

/* The compiler emits calls to these. Ours are local to the library: the program's may be instrumented, and a
 * sanitizer's need thread state that the keeper lacks. */
typedef uint64_t __attribute__((may_alias, aligned(1))) unaligned_word;

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    size_t done = 0;
    for (; size - done >= sizeof(unaligned_word); done += sizeof(unaligned_word))
        *(unaligned_word *)((char *)to + done) = *(const unaligned_word *)((const char *)from + done);
    for (; done < size; done++)
        ((char *)to)[done] = ((const char *)from)[done];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    size_t done = 0;
    for (; size - done >= sizeof(unaligned_word); done += sizeof(unaligned_word))
        *(unaligned_word *)((char *)to + done) = (uint8_t)byte * UINT64_C(0x0101010101010101);
    for (; done < size; done++)
        ((char *)to)[done] = (char)byte;
    return to;
}

void *pages_alloc(size_t size)
{
    long pages = SYS(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    return pages < 0 ? NULL : (void *)pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        SYS(SYS_munmap, pages, size);
}

bool futex_wait(uint32_t *word, uint32_t expected, uint64_t timeout)
{
    struct timespec span = {.tv_sec = (time_t)(timeout / SECOND), .tv_nsec = (long)(timeout % SECOND)};
    return SYS(SYS_futex, word, FUTEX_WAIT, expected, &span) != -ETIMEDOUT;
}

void futex_wake(uint32_t *word)
{
    SYS(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static THREAD_LOCAL unsigned block_depth;
static THREAD_LOCAL uint64_t mask_before;

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

void signals_block(void)
{
    if (block_depth == 0) {
        /* The kernel kills a thread that faults with the fault's signal blocked. */
        uint64_t mask = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSYS));
        SYS(SYS_rt_sigprocmask, SIG_BLOCK, &mask, &mask_before, sizeof mask);
    }
    block_depth++;
}

void signals_restore(void)
{
    if (--block_depth == 0)
        SYS(SYS_rt_sigprocmask, SIG_SETMASK, &mask_before, NULL, sizeof mask_before);
}

bool on_signal_stack(void)
{
    stack_t stack = {0};
    SYS(SYS_sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

enum lock_state {
    LOCK_FREE,
    LOCK_TAKEN,
    LOCK_AWAITED
};

/* If the stack is about to overflow, it does so here, before the lock is held. */
static NOINLINE void touch_stack(void)
{
    volatile char room[1024];
    room[0] = 0;
    (void)room;
}

void lock_take(struct lock *lock)
{
    touch_stack();
    signals_block();
    uint32_t expected = LOCK_FREE;
    if (__atomic_compare_exchange_n(&lock->state, &expected, LOCK_TAKEN, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return;
    while (__atomic_exchange_n(&lock->state, LOCK_AWAITED, __ATOMIC_ACQUIRE) != LOCK_FREE)
        futex_wait(&lock->state, LOCK_AWAITED, SECOND);
}

void lock_drop(struct lock *lock)
{
    if (__atomic_exchange_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE) == LOCK_AWAITED)
        SYS(SYS_futex, &lock->state, FUTEX_WAKE, 1);
    signals_restore();
}

size_t read_small_file(const char *path, char *buffer, size_t size)
{
    long length = 0;
    long fd = SYS(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = SYS(SYS_read, fd, buffer, size - 1);
        SYS(SYS_close, fd);
    }
    length = MAX(length, 0);
    buffer[length] = '\0';
    return (size_t)length;
}

long write_fully(long fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long written = SYS(SYS_pwrite64, fd, (const char *)bytes + done, size - done, offset + done);
        if (written <= 0)
            return written < 0 ? written : -ENOSPC;
        done += (size_t)written;
    }
    return 0;
}
