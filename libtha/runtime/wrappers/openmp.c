#include "runtime/wrappers/openmp.h"

#include "runtime/base/patches.h"

#define SEEKER_SLOTS 4093

/* How many threads hold or want each lock. Locks may share a slot; a free one then counts as contended. */
static int seekers[SEEKER_SLOTS];

void openmp_lock_wanted(struct call *call, const struct lock_name *lock)
{
    *call = (struct call){0};
    if (__atomic_fetch_add(&seekers[lock->address % SEEKER_SLOTS], 1, __ATOMIC_RELAXED) > 0)
        call_begin(call, (struct wait_target){.kind = THA_TALLY_MUTEX}, lock);
}

void openmp_lock_taken(struct call *call, const struct lock_name *lock)
{
    if (call->kind)
        call_end_acquiring(call, false, lock, ACQUIRED_LOCK);
    else
        call_acquired(lock, ACQUIRED_LOCK);
}

void openmp_lock_released(uintptr_t address, uint64_t time)
{
    __atomic_fetch_sub(&seekers[address % SEEKER_SLOTS], 1, __ATOMIC_RELAXED);
    call_released(address, time);
}

void openmp_barrier_begin(struct call *call, uintptr_t region_code)
{
    call_begin(call, (struct wait_target){.kind = THA_TALLY_BARRIER, .runs_tasks = true},
               &(struct lock_name){.kind = THA_OBJECT_BARRIER, .address = region_code, .site = region_code + 1});
}

void openmp_wait_begin(struct call *call, uintptr_t address, uintptr_t site)
{
    call_begin(call, (struct wait_target){.kind = THA_TALLY_FUTEX, .runs_tasks = true},
               &(struct lock_name){.kind = THA_OBJECT_FUTEX, .address = address, .site = site});
}

/* The omp_*_lock functions are the same in both runtimes. A test gives how often the thread now holds the lock. */

#define OMP_LOCK_NAME(lock) LOCK_NAME(THA_OBJECT_MUTEX, lock, NULL)

ALWAYS_INLINE int test_lock(int (*test)(void *), void *lock)
{
    int depth = test(lock);
    if (depth)
        call_acquired(OMP_LOCK_NAME(lock), depth > 1 ? ACQUIRED_COUNT : ACQUIRED_LOCK);
    return depth;
}

ALWAYS_INLINE void set_lock(int (*test)(void *), void (*set)(void *), void *lock)
{
    if (test_lock(test, lock))
        return;
    struct call call;
    call_begin(&call, (struct wait_target){.kind = THA_TALLY_MUTEX}, OMP_LOCK_NAME(lock));
    set(lock);
    call_end_acquiring(&call, false, OMP_LOCK_NAME(lock), ACQUIRED_LOCK);
}

ALWAYS_INLINE void unset_lock(int (*test)(void *), void (*unset)(void *), void *lock, bool nests)
{
    bool stays_held = nests && test(lock) > 2;
    if (nests)
        unset(lock);
    uint64_t time = stays_held || holds_end_quickly((uintptr_t)lock) ? 0 : call_time();
    unset(lock);
    call_released((uintptr_t)lock, time);
}

/* X(nests, init, destroy, set, unset, test), in C and in Fortran. */
#define LOCK_FAMILY(X, nests, lock)                                                                                \
    X(nests, omp_init_##lock, omp_destroy_##lock, omp_set_##lock, omp_unset_##lock, omp_test_##lock)
#define LOCK_FAMILIES(X)                                                                                           \
    LOCK_FAMILY(X, false, lock)                                                                                    \
    LOCK_FAMILY(X, false, lock_) LOCK_FAMILY(X, true, nest_lock) LOCK_FAMILY(X, true, nest_lock_)

#define DEFINE(nests, init, destroy, set, unset, test)                                                             \
    static void (*real_##init)(void *), (*real_##destroy)(void *), (*real_##set)(void *), (*real_##unset)(void *); \
    static int (*real_##test)(void *);                                                                             \
    static void wrap_##init(void *lock)                                                                            \
    {                                                                                                              \
        real_##init(lock);                                                                                         \
        call_lock_made(OMP_LOCK_NAME(lock));                                                                       \
    }                                                                                                              \
    static void wrap_##destroy(void *lock)                                                                         \
    {                                                                                                              \
        call_lock_destroyed((uintptr_t)lock);                                                                      \
        real_##destroy(lock);                                                                                      \
    }                                                                                                              \
    static void wrap_##set(void *lock)                                                                             \
    {                                                                                                              \
        set_lock(real_##test, real_##set, lock);                                                                   \
    }                                                                                                              \
    static void wrap_##unset(void *lock)                                                                           \
    {                                                                                                              \
        unset_lock(real_##test, real_##unset, lock, nests);                                                        \
    }                                                                                                              \
    static int wrap_##test(void *lock)                                                                             \
    {                                                                                                              \
        return test_lock(real_##test, lock);                                                                       \
    }
#define LIST(nests, init, destroy, set, unset, test)                                                               \
    REDIRECTION(init) REDIRECTION(destroy) REDIRECTION(set) REDIRECTION(unset) REDIRECTION(test)

LOCK_FAMILIES(DEFINE)

void openmp_follow(void)
{
    static const struct redirection locks[] = {LOCK_FAMILIES(LIST)};
    const struct link_map *runtime = library_defining("omp_set_lock");
    if (runtime) {
        patches_redirect(runtime, locks, COUNT_OF(locks));
        openmp_follow_gcc();
    }
}
