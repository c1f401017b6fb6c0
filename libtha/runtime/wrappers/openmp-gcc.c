/* gcc's OpenMP runtime, libgomp. */
#include "runtime/base/patches.h"
#include "runtime/wrappers/openmp.h"

struct region {
    void *reductions; /* libgomp reads these from the first word of a region's data */
    void (*body)(void *);
    void *data;
    const void *pool;
    uintptr_t site;
    unsigned long arrivals;
};

static THREAD_LOCAL struct region *current_region;
/* A worker's wait for its next region. Its address also names the pool of the thread that starts regions. */
static THREAD_LOCAL struct call idling;

static int (*team_size)(void);
static bool (*real_GOMP_barrier_cancel)(void);

/* Returns whether this thread is the last to come. Outside a region there is nobody to wait for. */
static bool begin_barrier(struct call *call)
{
    struct region *region = current_region;
    *call = (struct call){0};
    if (!region)
        return false;
    openmp_barrier_begin(call, (uintptr_t)region->body);
    return __atomic_add_fetch(&region->arrivals, 1, __ATOMIC_RELAXED) % (unsigned)team_size() == 0;
}

static bool pass_barrier(bool (*real)(void))
{
    struct call call;
    bool last = begin_barrier(&call);
    bool cancelled = real();
    call_end_barrier(&call, last);
    return cancelled;
}

static bool wrap_GOMP_barrier_cancel(void)
{
    return pass_barrier(real_GOMP_barrier_cancel);
}

static void run_region(void *argument)
{
    struct region *region = argument;
    struct region *outer = current_region;
    const void *pool = region->pool;
    uintptr_t site = region->site;
    if (idling.kind)
        call_end(&idling, 0, false);
    idling.kind = 0;
    current_region = region;
    region->body(region->data);
    /* The barrier that ends a region has no entry point, and workers go from it straight to idling. This one, just
     * before it, takes the wait. */
    pass_barrier(real_GOMP_barrier_cancel);
    current_region = outer;
    if (pool != &idling)
        openmp_wait_begin(&idling, (uintptr_t)pool, site);
}

/* All take the body and its data, then at most six integers. */
#define DEFINE_PARALLEL(name, first_word)                                                                          \
    static unsigned (*real_##name)(void (*)(void *), void *, long, long, long, long, long, long);                  \
    static unsigned wrap_##name(void (*body)(void *), void *data, long a, long b, long c, long d, long e, long f)  \
    {                                                                                                              \
        struct region region = {first_word, body, data, &idling, CALLER_SITE, 0};                                  \
        call_wake(LOCK_NAME(THA_OBJECT_FUTEX, &idling, NULL));                                                     \
        return real_##name(run_region, &region, a, b, c, d, e, f);                                                 \
    }
#define DEFINE_PLAIN_PARALLEL(name) DEFINE_PARALLEL(name, NULL)

#define DEFINE_BARRIER(name)                                                                                       \
    static bool (*real_##name)(void);                                                                              \
    static bool wrap_##name(void)                                                                                  \
    {                                                                                                              \
        return pass_barrier(real_##name);                                                                          \
    }

#define DEFINE_WAIT(name)                                                                                          \
    static void (*real_##name)(void);                                                                              \
    static void wrap_##name(void)                                                                                  \
    {                                                                                                              \
        struct call call;                                                                                          \
        openmp_wait_begin(&call, 0, CALLER_SITE);                                                                  \
        real_##name();                                                                                             \
        call_end(&call, 0, false);                                                                                 \
    }

/* `name` is the argument of a named section; the others ignore it. */
#define DEFINE_SECTION(start, end, lock)                                                                           \
    static void (*real_##start)(void *), (*real_##end)(void *);                                                    \
    static void wrap_##start(void *name)                                                                           \
    {                                                                                                              \
        struct call call;                                                                                          \
        openmp_lock_wanted(&call, LOCK_NAME(THA_OBJECT_MUTEX, lock, NULL));                                        \
        real_##start(name);                                                                                        \
        openmp_lock_taken(&call, LOCK_NAME(THA_OBJECT_MUTEX, lock, NULL));                                         \
    }                                                                                                              \
    static void wrap_##end(void *name)                                                                             \
    {                                                                                                              \
        uint64_t time = holds_end_quickly((uintptr_t)(lock)) ? 0 : call_time();                                    \
        real_##end(name);                                                                                          \
        openmp_lock_released((uintptr_t)(lock), time);                                                             \
    }

/* clang-format off */
#define PARALLELS(X) \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) \
    X(GOMP_parallel_loop_guided) X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_dynamic) \
    X(GOMP_parallel_loop_nonmonotonic_guided) X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define BARRIERS(X) \
    X(GOMP_barrier) X(GOMP_loop_end) X(GOMP_loop_end_cancel) X(GOMP_sections_end) X(GOMP_sections_end_cancel)
#define WAITS(X) X(GOMP_taskwait) X(GOMP_taskgroup_end) X(GOMP_ordered_start)

/* libgomp's own locks have no symbols; these give them names. */
static int omp_critical, omp_atomic;

PARALLELS(DEFINE_PLAIN_PARALLEL)
DEFINE_PARALLEL(GOMP_parallel_reductions, *(void **)data)
BARRIERS(DEFINE_BARRIER)
WAITS(DEFINE_WAIT)
DEFINE_SECTION(GOMP_critical_start, GOMP_critical_end, &omp_critical)
DEFINE_SECTION(GOMP_atomic_start, GOMP_atomic_end, &omp_atomic)
DEFINE_SECTION(GOMP_critical_name_start, GOMP_critical_name_end, name)

static const struct redirection entry_points[] = {
    PARALLELS(REDIRECTION) REDIRECTION(GOMP_parallel_reductions)
    BARRIERS(REDIRECTION) REDIRECTION(GOMP_barrier_cancel)
    WAITS(REDIRECTION)
    REDIRECTION(GOMP_critical_start) REDIRECTION(GOMP_critical_end)
    REDIRECTION(GOMP_atomic_start) REDIRECTION(GOMP_atomic_end)
    REDIRECTION(GOMP_critical_name_start) REDIRECTION(GOMP_critical_name_end)
};
/* clang-format on */

void openmp_follow_gcc(void)
{
    const struct link_map *runtime = library_defining("GOMP_barrier_cancel");
    /* LLVM's runtime has these entry points too, and reports what they do through OMPT. */
    if (!runtime || library_function(runtime, "__kmpc_fork_call"))
        return;
    team_size = library_function(runtime, "omp_get_num_threads");
    patches_redirect(runtime, entry_points, COUNT_OF(entry_points));
}
