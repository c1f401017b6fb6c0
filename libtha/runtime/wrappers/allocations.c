#include "runtime/wrappers/allocations.h"

#include "runtime/base/patches.h"
#include "runtime/wrappers/calls.h"

/* One of these often calls another, as operator new does malloc. The innermost counts the block; the others see
 * that this has moved. Unlike a depth, it stays right when an exception passes through. */
static THREAD_LOCAL unsigned long counted;

static void count(unsigned long counted_before, size_t bytes)
{
    if (counted == counted_before) {
        counted++;
        call_allocated(bytes);
    }
}

/* clang-format off */
/* X(name, result type, whether it succeeded, bytes, parameters, arguments...) */
#define OF_SIZE(X, name) X(name, void *, result, size, (size_t size), size)
#define OF_SIZE_AND(X, name) X(name, void *, result, size, (size_t size, uintptr_t other), size, other)
#define OF_SIZE_AND_TWO(X, name) X(name, void *, result, size, (size_t size, size_t unit, void *tag), size, unit, tag)
#define ALIGNED(X, name) X(name, void *, result, size, (size_t unit, size_t size), unit, size)

#define ALLOCATORS(X) \
    OF_SIZE(X, malloc) OF_SIZE(X, valloc) OF_SIZE(X, pvalloc) \
    ALIGNED(X, memalign) ALIGNED(X, aligned_alloc) \
    X(posix_memalign, int, !result, size, (void **block, size_t unit, size_t size), block, unit, size) \
    X(calloc, void *, result, items * size, (size_t items, size_t size), items, size) \
    X(realloc, void *, result, size, (void *old, size_t size), old, size) \
    X(reallocarray, void *, result, items * size, (void *old, size_t items, size_t size), old, items, size) \
    /* What a program's own malloc calls when it passes the work on to libc. */ \
    OF_SIZE(X, __libc_malloc) ALIGNED(X, __libc_memalign) \
    X(__libc_calloc, void *, result, items * size, (size_t items, size_t size), items, size) \
    X(__libc_realloc, void *, result, size, (void *old, size_t size), old, size) \
    /* operator new and new[]: plain, nothrow, aligned, and both. */ \
    OF_SIZE(X, _Znwm) OF_SIZE(X, _Znam) \
    OF_SIZE_AND(X, _ZnwmRKSt9nothrow_t) OF_SIZE_AND(X, _ZnamRKSt9nothrow_t) \
    OF_SIZE_AND(X, _ZnwmSt11align_val_t) OF_SIZE_AND(X, _ZnamSt11align_val_t) \
    OF_SIZE_AND_TWO(X, _ZnwmSt11align_val_tRKSt9nothrow_t) OF_SIZE_AND_TWO(X, _ZnamSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

#define DEFINE(name, type, succeeded, bytes, parameters, ...)                                                      \
    static type(*real_##name) parameters;                                                                          \
    static type wrap_##name parameters                                                                             \
    {                                                                                                              \
        unsigned long counted_before = counted;                                                                    \
        type result = real_##name(__VA_ARGS__);                                                                    \
        if (succeeded)                                                                                             \
            count(counted_before, bytes);                                                                          \
        return result;                                                                                             \
    }
#define LIST(name, ...) REDIRECTION(name)

ALLOCATORS(DEFINE)

bool allocations_follow(void)
{
    static const struct redirection allocators[] = {ALLOCATORS(LIST)};
    /* Each may be in a different library. */
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        const struct link_map *library = library_defining(allocators[i].name);
        if (library)
            patches_redirect(library, &allocators[i], 1);
    }
    return !library_function(_r_debug.r_map, "malloc");
}
