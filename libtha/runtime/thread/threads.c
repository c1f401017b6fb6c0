#include "runtime/thread/threads.h"

#include "runtime/base/text.h"
#include "runtime/process/modules.h"
#include "runtime/thread/stack.h"
#include "runtime/thread/steps.h"
#include "runtime/thread/waits.h"
#include "runtime/wrappers/calls.h"

#include <limits.h>
#include <pthread.h>

#define MAX_INHERITED_CALLS 1000
#define CPU_CLOCK_OF(tid) ((clockid_t)(~(uint32_t)(tid) << 3 | 6))

struct saved_stack {
    size_t count;
    struct saved_call calls[MAX_INHERITED_CALLS];
};

static struct recorder unattached = {.gate = GATE_CLOSED};
THREAD_LOCAL struct recorder *current = &unattached;

static pthread_key_t end_key;
static bool has_end_key;

static struct threads {
    struct lock lock;
    struct recorder *newest;
    /* Destructors may still run in these, so a recorder is reused only once the kernel has no such thread. */
    struct recorder *first_ended;
    struct recorder *last_ended;
    uint32_t next_number;
} threads;

static void add_to_ended(struct recorder *recorder)
{
    lock_take(&threads.lock);
    recorder->next_ended = NULL;
    *(threads.first_ended ? &threads.last_ended->next_ended : &threads.first_ended) = recorder;
    threads.last_ended = recorder;
    lock_drop(&threads.lock);
}

/* The key's value counts the rounds of destructors; the thread ends in the last but one, after the program's. */
static void on_thread_end(void *round)
{
    bool last = (uintptr_t)round >= PTHREAD_DESTRUCTOR_ITERATIONS - 1;
    if (!last)
        pthread_setspecific(end_key, (void *)((uintptr_t)round + 1));
    step_abandon();
    struct recorder *recorder = step_open_bare(CALLER_SP);
    if (!recorder)
        return;
    waits_abandon(recorder);
    step_catch_up(recorder, CALLER_SP);
    stack_pop_to(recorder, recorder->root);
    if (last) {
        timing_clock_fully(recorder, timing_now(recorder), true);
        recorder->thread->end = recorder->thread->clocked;
    }
    step_close(recorder);
    if (last && recorder->thread->tid != process.pid)
        add_to_ended(recorder);
}

void threads_start(void)
{
    threads = (struct threads){0};
    folding_start();
    if (!has_end_key)
        has_end_key = pthread_key_create(&end_key, on_thread_end) == 0;
}

static struct recorder *take_ended(void)
{
    struct recorder *found = NULL;
    lock_take(&threads.lock);
    struct recorder *oldest = threads.first_ended;
    if (oldest) {
        threads.first_ended = oldest->next_ended;
        uint32_t tid = oldest->thread->tid;
        found = !tid || SYS(SYS_tgkill, process.pid, tid, 0) == -ESRCH ? oldest : NULL;
    }
    lock_drop(&threads.lock);
    if (oldest && !found)
        add_to_ended(oldest);
    return found;
}

static struct recorder *make_recorder(void)
{
    struct recorder *recorder = pages_alloc(sizeof *recorder);
    if (!recorder) {
        process_stop(ENOMEM);
        return NULL;
    }
    recorder->older = LOAD(threads.newest);
    while (!__atomic_compare_exchange_n(&threads.newest, &recorder->older, recorder, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return recorder;
}

static void clear_recorder(struct recorder *recorder)
{
    recorder->thread->live = 0;
    for (uint32_t id = 0; id < recorder->tallies.count; id++) {
        const struct tha_tally_record *tally = tally_at(recorder, id);
        recorder->tally_cache[tally_cache_slot(tally->kind, tally->context, tally->object)] = NULL;
    }
    contexts_clear(recorder);
    vector_clear(&recorder->tallies);
    vector_clear(&recorder->dirty_nodes);
    vector_clear(&recorder->dirty_tallies);
    map_clear(&recorder->index);
    recorder->now = (struct recording){0};
}

static bool begin_record(struct recorder *recorder, uint64_t start)
{
    recorder->number = __atomic_fetch_add(&threads.next_number, 1, __ATOMIC_RELAXED);
    struct tha_thread_record *thread = store_block(
        (struct tha_block_header){.type = THA_BLOCK_THREAD, .size = sizeof *thread, .thread = recorder->number},
        NULL);
    if (!thread || !frames_start(recorder))
        return false;
    *thread = (struct tha_thread_record){
        .creator = THA_NO_THREAD, .start = start, .clocked = start, .live = recorder->live_offset};
    PUBLISH(recorder->thread, thread);
    if (!contexts_start(recorder))
        return false;
    recorder->now.unloads_seen = LOAD(modules_unloads);
    timing_start(recorder);
    return true;
}

/* With no room for another thread's records, a new thread goes on in an ended one's. */
static void continue_record(struct recorder *recorder, uint64_t start)
{
    struct tha_thread_record *thread = recorder->thread;
    uint64_t gap = start - MIN(thread->clocked, start);
    struct tha_tally_record *between = tally_get(recorder, THA_TALLY_PAUSED, 0, 0);
    between->wall += gap;
    between->off += gap;
    thread->clocked_off += gap;
    thread->clocked += gap;
    thread->end = 0;
    thread->merged++;
    recorder->live->held_count = 0;
}

static struct recorder *obtain_recorder(uint64_t start)
{
    struct recorder *recorder = take_ended();
    if (recorder && recorder->thread->tid && LOAD(store_pressure) >= PRESSURE_TOTALS_ONLY) {
        continue_record(recorder, start);
        return recorder;
    }
    if (recorder)
        clear_recorder(recorder);
    else
        recorder = make_recorder();
    /* Without the root's tally, which comes last, nothing can be timed. */
    return recorder && begin_record(recorder, start) && recorder->tallies.count ? recorder : NULL;
}

static void make_current(struct recorder *recorder, uint64_t cpu_at_start)
{
    recorder->generation = process.generation;
    recorder->gate = GATE_CLOSED;
    recorder->busy = 0;
    timing_begin_running(recorder, cpu_at_start);
    recorder->thread->handle = (uintptr_t)pthread_self();
    PUBLISH(recorder->thread->tid, (uint32_t)SYS(SYS_gettid));
    SIGNAL_FENCE();
    current = recorder;
    if (has_end_key)
        pthread_setspecific(end_key, (void *)1);
}

static void inherit_stack(const struct saved_stack *stack)
{
    struct recorder *recorder = stack ? step_open(CALLER_SP) : NULL;
    if (recorder) {
        stack_restore(recorder, stack->calls, stack->count);
        step_close(recorder);
    }
}

bool threads_attach(void)
{
    if (!process_start())
        return false;
    if (LIKELY(current->generation == process.generation))
        return true;

    signals_block();
    const struct saved_stack *inherited = current->fork_stack;
    struct recorder *recorder = current->generation == process.generation ? NULL : obtain_recorder(clock_precise());
    if (recorder) {
        make_current(recorder, clock_read(CLOCK_THREAD_CPUTIME_ID));
        inherit_stack(inherited);
    }
    signals_restore();
    return current->generation == process.generation;
}

struct recorder *threads_prepare(uintptr_t routine)
{
    struct recorder *creator = step_open(CALLER_SP);
    if (!creator)
        return NULL;
    uint64_t now = timing_clock(creator);
    uint64_t began = timing_work_begin(creator);
    struct recorder *recorder = obtain_recorder(now);
    if (recorder && !recorder->thread->merged) {
        recorder->thread->creator = creator->number;
        recorder->thread->creator_context = frames_top(creator)->context;
        recorder->thread->routine = routine;
        recorder->thread->routine_module = modules_of_code(routine);
    }
    timing_work_end(creator, began);
    step_close(creator);
    return recorder;
}

void threads_discard(struct recorder *recorder)
{
    if (recorder->thread->merged)
        recorder->thread->end = recorder->thread->clocked;
    add_to_ended(recorder);
}

void threads_adopt(struct recorder *recorder)
{
    signals_block();
    /* A signal handler may have run here first, and been given another. */
    if (current->generation == process.generation)
        threads_discard(recorder);
    else
        make_current(recorder, 0);
    signals_restore();
}

void threads_set_name(uintptr_t handle, const char *name)
{
    for (struct recorder *recorder = ACQUIRE(threads.newest); recorder; recorder = recorder->older) {
        struct tha_thread_record *thread = ACQUIRE(recorder->thread);
        if (thread && LOAD(thread->handle) == handle && !LOAD(thread->end)) {
            struct text text = TEXT_IN(thread->name);
            text_add(&text, name);
            return;
        }
    }
}

bool threads_poll(void)
{
    bool moved = false;
    uint64_t now = clock_precise();
    for (struct recorder *recorder = ACQUIRE(threads.newest); recorder; recorder = recorder->older) {
        struct tha_thread_record *thread = ACQUIRE(recorder->thread);
        uint32_t tid = thread ? ACQUIRE(thread->tid) : 0;
        if (!tid || LOAD(thread->end))
            continue;
        moved |= LOAD(thread->clocked) > LOAD(process.header->alive);
        uint64_t cpu = LOAD(recorder->live->wait_kind) ? 0 : clock_read(CPU_CLOCK_OF(tid));
        if (cpu) {
            cpu += LOAD(recorder->now.timing.cpu_offset);
            moved |= cpu != thread->polled_cpu;
            thread->polled_cpu = cpu;
            thread->polled_at = clock_precise();
        }
    }
    STORE(process.header->alive, now);
    return moved;
}

void threads_flush_current(void)
{
    step_abandon();
    call_checkpoint();
}

void threads_before_fork(void)
{
    struct recorder *recorder = step_open(CALLER_SP);
    if (!recorder)
        return;
    if (!recorder->fork_stack)
        recorder->fork_stack = pages_alloc(sizeof *recorder->fork_stack);
    if (recorder->fork_stack)
        recorder->fork_stack->count =
            stack_save(recorder, recorder->root, recorder->fork_stack->calls, MAX_INHERITED_CALLS);
    step_close(recorder);
}

void threads_after_fork_in_parent(void)
{
    if (current->fork_stack)
        current->fork_stack->count = 0;
}
