#include "runtime/process.h"

#include "runtime/allocations.h"
#include "runtime/calibration.h"
#include "runtime/descriptors.h"
#include "runtime/directory.h"
#include "runtime/keeper.h"
#include "runtime/locks.h"
#include "runtime/modules.h"
#include "runtime/objects.h"
#include "runtime/openmp.h"
#include "runtime/pause.h"
#include "runtime/real.h"
#include "runtime/settings.h"
#include "runtime/stdio-calls.h"
#include "runtime/store.h"
#include "runtime/text.h"
#include "runtime/threads.h"
#include "runtime/ticker.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>

struct beacon beacon;
struct process process;

static THREAD_LOCAL bool starting_here;
/* Flags for what follow_hidden_calls could not reach. */
static uint32_t unseen;

static const char *describe_error(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case EAGAIN:
        return "too many threads or processes";
    case EDQUOT:
        return "disk quota exceeded";
    case EFBIG:
        return "file size limit exceeded (ulimit -f)";
    case ELOOP:
        return "the path goes through another user's symbolic link";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENAMETOOLONG:
        return "the path is too long";
    case ENOENT:
        return "no such directory";
    case ENOMEM:
        return "out of memory";
    case ENOSPC:
        return "no space left on device";
    case ENOTDIR:
        return "not a directory";
    case EOVERFLOW:
        return "the totals alone outgrew THA_MAX_SIZE";
    case EROFS:
        return "read-only file system";
    case ETIMEDOUT:
        return "the recording thread does not answer";
    default:
        return NULL;
    }
}

void process_complain(const char *subject, const char *predicate, int error)
{
    char buffer[512];
    struct text line = TEXT_IN(buffer);
    text_add(&line, "tha: ");
    text_add(&line, subject);
    text_add_bytes(&line, predicate, MIN(string_length(predicate), sizeof buffer - 128));
    if (error) {
        const char *reason = describe_error(error);
        text_add(&line, ": ");
        text_add(&line, reason ? reason : "error ");
        if (!reason)
            text_add_number(&line, (uint64_t)error, 10);
    }
    for (size_t i = 0; i < line.length; i++)
        if ((uint8_t)buffer[i] < ' ')
            buffer[i] = '?';
    text_add(&line, "\n");
    descriptors_write_stderr(buffer, line.length);
}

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
    process_complain("recording stops here", "", error);
}

static uint32_t count_cores(void)
{
    static uint64_t mask[128];
    long size = SYS(SYS_sched_getaffinity, 0, sizeof mask, mask);
    uint32_t cores = 0;
    for (long i = 0; i < size / (long)sizeof *mask; i++)
        cores += (uint32_t)__builtin_popcountll(mask[i]);
    return cores;
}

static void name_program(struct tha_file_header *header)
{
    static char path[PATH_MAX];
    long length = SYS(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    const char *name = length > 0 ? path : (const char *)getauxval(AT_EXECFN);
    size_t size = length > 0 ? (size_t)length : string_length(name);
    size_t kept = MIN(size, sizeof header->program - 1);
    memcpy(header->program, name + size - kept, kept);
}

static void describe_process(struct tha_file_header *header, uint32_t forked_from)
{
    static struct utsname system;
    SYS(SYS_uname, &system);
    memcpy(header->host, system.nodename, sizeof header->host - 1);
    name_program(header);
    header->version = THA_FORMAT_VERSION;
    header->pid = process.pid;
    header->parent_pid = forked_from ? forked_from : (uint32_t)SYS(SYS_getppid);
    header->rank = settings.rank;
    header->cores = count_cores();
    header->flags = (forked_from ? THA_PROCESS_FORKED : 0) | (settings.fold ? 0 : THA_PROCESS_UNFOLDED) |
                    (settings.allocations ? THA_PROCESS_ALLOCATIONS : 0) |
                    (settings.stacks ? THA_PROCESS_UNWOUND : 0) | unseen;
    memcpy(header->magic, THA_FORMAT_MAGIC, sizeof header->magic);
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
    describe_process(process.header, *(uint32_t *)forked_from);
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
        process_complain("not recording: cannot make a trace in ", directory_parent(), (int)-error);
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
        threads_probe();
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
