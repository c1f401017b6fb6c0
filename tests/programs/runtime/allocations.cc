// Each function allocates a known number of blocks and bytes.
#include "common.h"
#include <malloc.h>
#include <new>

static void *volatile block;

void plain()
{
    REPEAT (100000)
        free(block = malloc(24));
}

void zeroed()
{
    free(block = calloc(10, 30));
}

void resized()
{
    block = nullptr;
    block = realloc(block, 100);
    block = realloc(block, 100000);
    block = reallocarray(block, 10, 20);
    free(block);
}

void aligned()
{
    void *result;
    CHECK(posix_memalign(&result, 64, 100) == 0);
    free(block = result);
    free(block = aligned_alloc(64, 128));
    free(block = memalign(64, 1000));
    free(block = valloc(5000));
}

void inside_libc()
{
    static const char *volatile text = "seven..";
    free(block = strdup(text));
}

struct alignas(128) Wide {
    char bytes[128];
};

void with_new()
{
    delete (long *)(block = new long);
    delete[](char *)(block = new char[100]);
    delete (int *)(block = new (std::nothrow) int);
    delete (Wide *)(block = new Wide);
}

void refused()
{
    static volatile size_t huge = (size_t)1 << 62;
    CHECK(!(block = malloc(huge)) && errno == ENOMEM);
    CHECK(!(block = calloc(huge, 8)));
}

// Allocations go on being counted after an exception has left the allocator.
void throwing()
{
    static volatile size_t huge = (size_t)1 << 62;
    try {
        block = new char[huge];
        CHECK(false);
    } catch (std::bad_alloc &) {
    }
}

void *on_thread(void *)
{
    REPEAT (10) {
        void *volatile own = malloc(7);
        free(own);
    }
    return nullptr;
}

int main()
{
    throwing();
    plain();
    zeroed();
    resized();
    aligned();
    inside_libc();
    with_new();
    refused();
    join(spawn(on_thread, nullptr));
}
