// An instrumented malloc and operator new behind a mutex. The runtime must never call them.
#include "common.h"

static pthread_mutex_t heap_mutex = PTHREAD_MUTEX_INITIALIZER;
alignas(16) static char heap[16 << 20];
static size_t used;
static long taken;

NOINLINE void *take(size_t size)
{
    pthread_mutex_lock(&heap_mutex);
    char *block = heap + used + 16;
    used += (size + 31) / 16 * 16;
    ((size_t *)block)[-1] = size;
    taken++;
    pthread_mutex_unlock(&heap_mutex);
    return block;
}

extern "C" NOINLINE void *malloc(size_t size)
{
    return take(size);
}

extern "C" NOINLINE void *calloc(size_t count, size_t size)
{
    return take(count * size);
}

extern "C" NOINLINE void *realloc(void *old, size_t size)
{
    size_t old_size = old ? ((size_t *)old)[-1] : 0;
    return memcpy(take(size), old ? old : heap, old_size < size ? old_size : size);
}

extern "C" NOINLINE void free(void *)
{
}

NOINLINE void *operator new(size_t size)
{
    return malloc(size);
}

NOINLINE void operator delete(void *) noexcept
{
}

void allocate()
{
    static void *volatile sink;
    REPEAT (1000) {
        sink = malloc(10);
        sink = new long;
    }
}

// The thread's first event is inside the allocator.
UNTRACED void *fresh_thread(void *)
{
    void *block = malloc(1);
    allocate();
    return block;
}

int main()
{
    pthread_t first = spawn(fresh_thread, nullptr), second = spawn(fresh_thread, nullptr);
    join(first);
    join(second);
    dprintf(STDOUT_FILENO, "%ld\n", taken);
}
