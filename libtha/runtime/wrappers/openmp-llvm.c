/* LLVM's OpenMP runtime, through the tool interface of OpenMP 5.0, whose numbers these are. */
#include "runtime/base/patches.h"
#include "runtime/base/real.h"
#include "runtime/process/settings.h"
#include "runtime/thread/threads.h"
#include "runtime/wrappers/openmp.h"

enum callback {
    CALLBACK_PARALLEL_BEGIN = 3,
    CALLBACK_SYNC_REGION_WAIT = 16,
    CALLBACK_MUTEX_RELEASED = 17,
    CALLBACK_MUTEX_ACQUIRE = 26,
    CALLBACK_MUTEX_ACQUIRED = 27,
};

#define SCOPE_BEGIN 1
#define SYNC_TASKWAIT 5
#define SYNC_TASKGROUP 6
#define MUTEX_CRITICAL 5
#define MUTEX_ATOMIC 6
#define MUTEX_ORDERED 7

/* The word that the runtime keeps for us in each region holds its code address, above a count of arrivals. */
#define ARRIVAL_BITS 16
#define ARRIVAL_MASK ((UINT64_C(1) << ARRIVAL_BITS) - 1)
/* Tasks that run during a wait can wait in turn. */
#define MAX_NESTING 4

struct tool {
    int (*initialize)(void *(*look_up)(const char *), int device, void *data);
    void (*finalize)(void *data);
    uint64_t data;
};

static int (*get_parallel_info)(int level, uint64_t **region, int *team_size);

static THREAD_LOCAL struct {
    struct call waits[MAX_NESTING];
    struct call lock;
    uintptr_t last_region;
    unsigned depth;
    bool last_at_barrier;
} own;

static void on_parallel_begin(void *task, const void *frame, uint64_t *region, unsigned size, int flags,
                              uintptr_t site)
{
    (void)task, (void)frame, (void)size, (void)flags;
    /* Workers stay in the barrier that ended the last region until now. */
    if (own.last_region)
        call_wake(&(struct lock_name){.kind = THA_OBJECT_BARRIER, .address = own.last_region, .site = site});
    own.last_region = site;
    *region = site << ARRIVAL_BITS;
}

static void begin_barrier(struct call *call)
{
    uint64_t *region = NULL;
    int size = 0;
    get_parallel_info(0, &region, &size);
    if (!region || LOAD(*region) >> ARRIVAL_BITS == 0)
        return;
    uint64_t state = __atomic_add_fetch(region, 1, __ATOMIC_RELAXED);
    own.last_at_barrier = (state & ARRIVAL_MASK) >= (uint64_t)size;
    if (own.last_at_barrier)
        STORE(*region, state & ~ARRIVAL_MASK);
    openmp_barrier_begin(call, state >> ARRIVAL_BITS);
}

static void on_wait(int kind, int scope, void *region, void *task, uintptr_t site)
{
    (void)region, (void)task;
    bool barrier = kind != SYNC_TASKWAIT && kind != SYNC_TASKGROUP;
    if (scope != SCOPE_BEGIN) {
        if (own.depth && --own.depth < MAX_NESTING)
            call_end_barrier(&own.waits[own.depth], barrier && own.last_at_barrier);
    } else if (own.depth++ < MAX_NESTING) {
        struct call *call = &own.waits[own.depth - 1];
        *call = (struct call){0};
        if (barrier)
            begin_barrier(call);
        else
            openmp_wait_begin(call, 0, site);
    }
}

/* The other kinds are omp_*_lock, which openmp.c sees. */
static bool is_section(int kind)
{
    return kind == MUTEX_CRITICAL || kind == MUTEX_ATOMIC;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uintptr_t lock, uintptr_t site)
{
    (void)hint, (void)implementation;
    if (is_section(kind))
        openmp_lock_wanted(&own.lock, &(struct lock_name){.kind = THA_OBJECT_MUTEX, .address = lock, .site = site});
    else if (kind == MUTEX_ORDERED)
        openmp_wait_begin(&own.lock, 0, site);
}

static void on_mutex_acquired(int kind, uintptr_t lock, uintptr_t site)
{
    if (is_section(kind))
        openmp_lock_taken(&own.lock, &(struct lock_name){.kind = THA_OBJECT_MUTEX, .address = lock, .site = site});
    else if (kind == MUTEX_ORDERED)
        call_end(&own.lock, 0, false);
}

static void on_mutex_released(int kind, uintptr_t lock)
{
    if (is_section(kind))
        openmp_lock_released(lock, holds_end_quickly(lock) ? 0 : call_time());
}

static int initialize(void *(*look_up)(const char *), int device, void *data)
{
    (void)device, (void)data;
    int (*set_callback)(enum callback, void *) = look_up("ompt_set_callback");
    get_parallel_info = look_up("ompt_get_parallel_info");
    struct segment code;
    if (!set_callback || !get_parallel_info || !patches_find_segment(look_up, &code))
        return 0;
    call_ignore_locks_of(code.start, code.end);
    set_callback(CALLBACK_PARALLEL_BEGIN, on_parallel_begin);
    set_callback(CALLBACK_SYNC_REGION_WAIT, on_wait);
    set_callback(CALLBACK_MUTEX_ACQUIRE, on_mutex_acquire);
    set_callback(CALLBACK_MUTEX_ACQUIRED, on_mutex_acquired);
    set_callback(CALLBACK_MUTEX_RELEASED, on_mutex_released);
    return 1;
}

static void finalize(void *data)
{
    (void)data;
}

EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime);

/* There can be only one tool, and the program's own comes first. */
struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool ours = {initialize, finalize, 0};
    static bool asking_others;
    if (asking_others)
        return NULL;
    asking_others = true;
    struct tool *(*next)(unsigned, const char *) = real_find("ompt_start_tool");
    struct tool *theirs = next ? next(version, runtime) : NULL;
    asking_others = false;
    return theirs || !threads_attach() || settings.openmp_tool ? theirs : &ours;
}
