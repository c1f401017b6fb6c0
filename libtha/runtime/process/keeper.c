#include "runtime/process/keeper.h"

#include "runtime/base/clock.h"
#include "runtime/base/real.h"
#include "runtime/base/text.h"
#include "runtime/process/directory.h"
#include "runtime/process/pause.h"
#include "runtime/process/process.h"
#include "runtime/process/store.h"
#include "runtime/process/ticker.h"
#include "runtime/thread/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>

#define STACK_SIZE (64 * KIB)
/* How much of its end a killed program's trace can lack. */
#define BUSY_POLL_PERIOD (10 * MILLISECOND)
#define IDLE_POLL_PERIOD (100 * MILLISECOND)
#define PATIENCE_SECONDS 60
#define CLOSE_RANGE_SYSCALL 436

/* What glibc passes, and so all that emulators and sandboxes allow. */
#define THREAD_FLAGS                                                                                               \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |             \
     CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

static struct {
    struct lock lock; /* held by whoever has a job running */
    keeper_job job;   /* NULL asks the keeper to end */
    void *argument;
    long result;
    uint32_t pending;
    pid_t tid;
} keeper;

static char stack[STACK_SIZE] __attribute__((aligned(16)));
/* libc's clock_gettime may read a stack canary through the thread pointer, and before 2.31 reads a pointer key. */
static char thread_area[256] __attribute__((aligned(64)));

/* Holding on to a pipe of the program's would keep its reader from seeing the end. */
static void close_inherited_descriptors(void)
{
    if (SYS(CLOSE_RANGE_SYSCALL, 0, ~0U, 0) == 0)
        return;
    char status[2048];
    size_t length = read_small_file("/proc/thread-self/status", status, sizeof status);
    uint64_t table_size = 1024;
    for (size_t at = 0; at < length; at++) {
        const char *digits = string_after(status + at, "FDSize:\t");
        if (digits)
            table_size = string_take_number(&digits, 10);
    }
    for (uint64_t fd = 0; fd < table_size; fd++)
        SYS(SYS_close, fd);
}

/* True if the program's threads have all left by a bare exit system call. */
static bool is_last_thread(void)
{
    char status[1024];
    size_t length = read_small_file("/proc/self/status", status, sizeof status);
    return bytes_contain(status, length, "\nState:\tZ") && bytes_contain(status, length, "\nThreads:\t2\n");
}

static void answer(long result)
{
    keeper.result = result;
    PUBLISH(keeper.pending, 0);
    futex_wake(&keeper.pending);
}

struct vigil {
    uint64_t next_poll;
    unsigned idle_polls;
};

/* Notes that the program still lives and how much CPU time each thread has; returns false if it has ended. */
static bool keep_vigil(struct vigil *vigil, uint64_t now)
{
    if (now < vigil->next_poll)
        return true;
    bool busy = LOAD(beacon.state) == PROCESS_RECORDING && threads_poll();
    uint64_t cost = clock_precise() - now;
    vigil->idle_polls = busy ? 0 : vigil->idle_polls + 1;
    uint64_t idle_period = IDLE_POLL_PERIOD * MIN(1 + vigil->idle_polls / 30, 5);
    vigil->next_poll = now + MAX(busy ? BUSY_POLL_PERIOD : idle_period, MIN(500 * cost, SECOND));
    return vigil->idle_polls % 16 != 2 || !is_last_thread();
}

static void serve(void)
{
    struct vigil vigil = {.next_poll = clock_precise() + BUSY_POLL_PERIOD};
    for (;;) {
        uint32_t rung = ACQUIRE(process.header->doorbell);
        if (ACQUIRE(keeper.pending)) {
            if (!keeper.job)
                return;
            answer(keeper.job(keeper.argument));
        }
        pause_follow_wish();
        uint64_t now = clock_precise();
        uint64_t next_tick = ticker_run(now);
        if (!keep_vigil(&vigil, now))
            return;
        uint64_t next = MIN(next_tick, vigil.next_poll);
        if (!store_prepare())
            futex_wait(&process.header->doorbell, rung, next - now);
    }
}

static int keeper_main(void *unused)
{
    (void)unused;
    pause_name_keeper();
    long error = SYS(SYS_unshare, CLONE_FILES);
    /* Container sandboxes refuse unshare, but allow close_range to do the same. */
    if (error)
        error = SYS(CLOSE_RANGE_SYSCALL, 0, ~0U, 2 /* CLOSE_RANGE_UNSHARE */);
    if (!error) {
        close_inherited_descriptors();
        error = keeper.job(keeper.argument);
    }
    answer(error);
    if (!error)
        serve();
    return 0;
}

static long await_answer(void)
{
    /* Only a wait that runs its full time counts, so a stopped process is not taken for a dead keeper. */
    for (unsigned silent_seconds = 0; ACQUIRE(keeper.pending);) {
        silent_seconds += !futex_wait(&keeper.pending, 1, SECOND);
        if (ACQUIRE(keeper.pending) && (silent_seconds > PATIENCE_SECONDS || !LOAD(keeper.tid)))
            return -ETIMEDOUT;
    }
    return keeper.result;
}

static void post(keeper_job job, void *argument)
{
    keeper.job = job;
    keeper.argument = argument;
    PUBLISH(keeper.pending, 1);
}

static long spawn(keeper_job job, void *argument)
{
    post(job, argument);
    arch_copy_thread_keys(thread_area);
    uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    int program_errno = errno;
    SYS(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    int tid =
        REAL(clone)(keeper_main, stack + sizeof stack, THREAD_FLAGS, NULL, &keeper.tid, thread_area, &keeper.tid);
    long error = tid < 0 ? -errno : 0;
    SYS(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    errno = program_errno;
    return error ? error : await_answer();
}

long keeper_start(keeper_job job, void *argument)
{
    keeper.lock = (struct lock){0};
    return spawn(job, argument);
}

bool keeper_is_ours(void)
{
    return LOAD(keeper.tid) && process.header && SYS(SYS_getpid) == process.pid;
}

void keeper_wake(void)
{
    __atomic_fetch_add(&process.header->doorbell, 1, __ATOMIC_SEQ_CST);
    futex_wake(&process.header->doorbell);
}

long keeper_run(keeper_job job, void *argument)
{
    long result = -ETIMEDOUT;
    lock_take(&keeper.lock);
    if (!keeper.pending) {
        post(job, argument);
        keeper_wake();
        result = await_answer();
    }
    lock_drop(&keeper.lock);
    return result;
}

void keeper_leave(void)
{
    lock_take(&keeper.lock);
    pid_t tid = LOAD(keeper.tid);
    post(NULL, NULL);
    keeper_wake();
    /* It counts as a thread until the kernel has forgotten it, which is after it clears keeper.tid. */
    for (uint32_t never = 0, tries = 0; tid && tries < 20000 && SYS(SYS_tgkill, process.pid, tid, 0) == 0; tries++)
        futex_wait(&never, 0, 50 * MICROSECOND);
}

static long reopen(void *unused)
{
    (void)unused;
    long error = directory_reopen();
    return error ? error : store_reopen();
}

void keeper_return(void)
{
    long error = LOAD(keeper.tid) ? -ETIMEDOUT : spawn(reopen, NULL);
    if (error) {
        post(NULL, NULL);
        process_stop((int)-error);
    }
    lock_drop(&keeper.lock);
}
