#include "runtime/process/process.h"

#include "runtime/base/real.h"
#include "runtime/base/text.h"
#include "runtime/process/calibration.h"
#include "runtime/process/descriptors.h"
#include "runtime/process/directory.h"
#include "runtime/process/header.h"
#include "runtime/process/keeper.h"
#include "runtime/process/messages.h"
#include "runtime/process/modules.h"
#include "runtime/process/objects.h"
#include "runtime/process/pause.h"
#include "runtime/process/settings.h"
#include "runtime/process/store.h"
#include "runtime/process/ticker.h"
#include "runtime/thread/locks.h"
#include "runtime/thread/threads.h"
#include "runtime/wrappers/allocations.h"
#include "runtime/wrappers/openmp.h"
#include "runtime/wrappers/stdio-calls.h"

#include <pthread.h>
#include <sys/mman.h>

struct beacon beacon;
struct process process;

static THREAD_LOCAL bool starting_here;
/* Flags for what follow_hidden_calls could not reach. */
static uint32_t unseen;

void process_nudge(void)
{
    __atomic_fetch_add(&beacon.word, 1, __ATOMIC_SEQ_CST);
}

void process_flag(uint32_t flag)
{
    if (!(LOAD(process.header->flags) & flag))
        __atomic_fetch_or(&process.header->flags, flag, __ATOMIC_RELAXED);
}

void process_stop(int error)
{
    if (__atomic_exchange_n(&beacon.state, PROCESS_OFF, __ATOMIC_SEQ_CST) == PROCESS_OFF)
        return;
    process.header->stop_errno = (uint32_t)error;
    process.header->alive = clock_precise();
    process_flag(THA_PROCESS_STOPPED);
    process_nudge();
    messages_complain("recording stops here", "", error);
}

/* Runs in the keeper. */
static long open_trace(void *forked_from)
{
    long error = directory_create();
    if (!error)
        error = store_create();
    if (error) {
        directory_remove();
        return error;
    }
    header_describe(process.header, *(uint32_t *)forked_from, unseen);
    /* Done before time starts, so that no function is charged for it. */
    modules_start();

    char sources[256];
    size_t length = read_small_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                                    sizeof sources);
    process.header->start_monotonic = clock_start();
    process.header->start_realtime = clock_read(CLOCK_REALTIME);
    if (bytes_contain(sources, length, ARCH_STEADY_CLOCK_SOURCE " "))
        clock_trust_cycles();
    pause_start();
    return 0;
}

static void follow_hidden_calls(void)
{
    if (!real_come_first())
        unseen |= THA_PROCESS_BYPASSED;
    if (!stdio_calls_follow())
        unseen |= THA_PROCESS_STDIO_UNSEEN;
    if (settings.allocations && !allocations_follow())
        unseen |= THA_PROCESS_OWN_ALLOCATOR;
    openmp_follow();
}

static bool begin_recording(void)
{
    uint32_t forked_from = process.pid;
    if (process.generation++ == 0) {
        messages_start();
        settings_read();
        SYS(SYS_madvise, &beacon, sizeof beacon, MADV_WIPEONFORK);
    }
    if (settings.disabled)
        return false;
    if (process.generation == 1) {
        follow_hidden_calls();
        calibration_measure();
    }

    /* What a forked child inherits describes its parent's trace, and may be half changed. */
    process.header = NULL;
    process.pid = (uint32_t)SYS(SYS_getpid);
    objects_start();
    descriptors_start();
    locks_start();
    threads_start();
    ticker_start();

    long error = keeper_start(open_trace, &forked_from);
    if (error) {
        settings.disabled = true;
        messages_complain("not recording: cannot make a trace in ", directory_parent(), (int)-error);
        return false;
    }
    calibration_describe(process.header);
    process_nudge();
    return true;
}

bool process_start(void)
{
    uint32_t state = ACQUIRE(beacon.state);
    if (LIKELY(state >= PROCESS_RECORDING) || starting_here)
        return state == PROCESS_RECORDING;

    signals_block();
    state = PROCESS_UNSTARTED;
    if (__atomic_compare_exchange_n(&beacon.state, &state, PROCESS_STARTING, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_ACQUIRE)) {
        int program_errno = errno;
        starting_here = true;
        PUBLISH(beacon.state, begin_recording() ? PROCESS_RECORDING : PROCESS_OFF);
        starting_here = false;
        errno = program_errno;
        futex_wake(&beacon.state);
    }
    while ((state = ACQUIRE(beacon.state)) == PROCESS_STARTING)
        futex_wait(&beacon.state, PROCESS_STARTING, SECOND);
    signals_restore();
    return state == PROCESS_RECORDING;
}

bool process_is_ours(void)
{
    return ACQUIRE(beacon.state) == PROCESS_RECORDING && SYS(SYS_getpid) == process.pid;
}

void process_end(enum tha_ending ending)
{
    if (!process_is_ours())
        return;
    if (ending != THA_ENDING_NONE) {
        threads_flush_current();
        store_trim();
        threads_poll();
    }
    process.header->ending = ending;
}

/* For where MADV_WIPEONFORK does nothing: before Linux 4.14, and under emulators. */
void process_after_fork_in_child(void)
{
    if (process.pid != SYS(SYS_getpid)) {
        beacon.word = 0;
        beacon.state = PROCESS_UNSTARTED;
    }
}

__attribute__((constructor)) static void on_load(void)
{
    threads_attach();
    if (!settings.disabled)
        pthread_atfork(threads_before_fork, threads_after_fork_in_parent, process_after_fork_in_child);
}

__attribute__((destructor)) static void on_exit_of_process(void)
{
    process_end(THA_ENDING_EXIT);
}
