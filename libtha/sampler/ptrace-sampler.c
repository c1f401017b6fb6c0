#include "sampler/ptrace-sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/sample-writer.h"
#include "sampler/tracee.h"

enum {
    STACK_COPY_SIZE = 64 << 10,
    LOOKS_UNTIL_IDLE = 50,
    IDLE_LOOKS_PER_TICK = 8, /* idle threads take turns, so that thousands of them cost no more than a few */
    SYSCALL_TRAP = SIGTRAP | 0x80,
};

typedef struct {
    guint32 pid;
    guint32 tid;
    int state_fd;
    int cpu_fd;
    guint64 charged; /* the part of its CPU time that samples stand for */
    guint looks_asleep;
    gboolean just_woke;
    gboolean interrupted;
    ThaRemainder *remainder; /* or NULL */
} Tracee;

struct ThaPtraceSampler {
    guint32 period;
    int timer_fd;
    guint64 ticks;
    GHashTable *tracees; /* by tid */
    guint8 stack[STACK_COPY_SIZE];
};

static void free_tracee(gpointer data)
{
    Tracee *tracee = data;
    close(tracee->state_fd);
    close(tracee->cpu_fd);
    g_free(tracee->remainder);
    g_free(tracee);
}

static int open_thread_file(guint32 tid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/%s", tid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static guint64 read_cpu_time(const Tracee *tracee)
{
    char text[32] = "";
    return pread(tracee->cpu_fd, text, sizeof text - 1, 0) > 0 ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static gboolean is_running(const Tracee *tracee)
{
    char text[64] = ""; /* TID (NAME) STATE, then numbers */
    const char *name_end = pread(tracee->state_fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ')') : NULL;
    return name_end && g_str_has_prefix(name_end, ") R");
}

static Tracee *add_tracee(ThaPtraceSampler *sampler, guint32 tid)
{
    Tracee *tracee = g_new0(Tracee, 1);
    tracee->pid = tha_procfs_read_status(tid, "Tgid", 10);
    tracee->tid = tid;
    tracee->state_fd = open_thread_file(tid, "stat");
    tracee->cpu_fd = open_thread_file(tid, "schedstat");
    tracee->charged = read_cpu_time(tracee);
    g_hash_table_insert(sampler->tracees, GUINT_TO_POINTER(tid), tracee);
    return tracee;
}

ThaPtraceSampler *tha_ptrace_sampler_new(guint32 pid, guint32 period, GError **error)
{
    gsize options =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
    if (ptrace(PTRACE_SEIZE, pid, NULL, options) != 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED, "ptrace: %s", g_strerror(errno));
        return NULL;
    }
    ThaPtraceSampler *sampler = g_new0(ThaPtraceSampler, 1);
    sampler->period = period;
    sampler->tracees = g_hash_table_new_full(NULL, NULL, NULL, free_tracee);
    sampler->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    struct timespec interval = {period / 1000000000, period % 1000000000};
    timerfd_settime(sampler->timer_fd, 0, &(struct itimerspec){interval, interval}, NULL);
    return sampler;
}

void tha_ptrace_sampler_free(ThaPtraceSampler *sampler)
{
    g_hash_table_unref(sampler->tracees);
    close(sampler->timer_fd);
    g_free(sampler);
}

int tha_ptrace_sampler_get_fd(const ThaPtraceSampler *sampler)
{
    return sampler->timer_fd;
}

static void interrupt_if_running(Tracee *tracee)
{
    if (!is_running(tracee)) {
        tracee->looks_asleep = MIN(tracee->looks_asleep + 1, LOOKS_UNTIL_IDLE);
        return;
    }
    tracee->just_woke = tracee->looks_asleep > 0;
    tracee->looks_asleep = 0;
    tracee->interrupted = ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL) == 0;
}

void tha_ptrace_sampler_tick(ThaPtraceSampler *sampler)
{
    guint64 expirations;
    if (read(sampler->timer_fd, &expirations, sizeof expirations) < 0)
        return;
    guint idle_turns = g_hash_table_size(sampler->tracees) / IDLE_LOOKS_PER_TICK + 1;
    guint64 turn = sampler->ticks++;

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sampler->tracees);
    for (Tracee *tracee; g_hash_table_iter_next(&iterator, NULL, (gpointer *)&tracee); turn++)
        if (!tracee->interrupted && !tracee->remainder &&
            (tracee->looks_asleep < LOOKS_UNTIL_IDLE || turn % idle_turns == 0))
            interrupt_if_running(tracee);
}

static void resume(Tracee *tracee, int signal)
{
    ptrace(tracee->remainder ? PTRACE_SYSCALL : PTRACE_CONT, tracee->tid, NULL, (gsize)signal);
}

/* A sample stands for the CPU time since the last, so that waiting for a core or for us adds nothing. */
static void sample_and_resume(ThaPtraceSampler *sampler, ThaRecorder *recorder, Tracee *tracee)
{
    ThaTaskEvent event = {tha_sample_writer_now(), tracee->pid, tracee->tid};
    guint64 cpu = read_cpu_time(tracee);
    ThaSnapshot snapshot;
    ThaRawSample sample = {.hits = (MAX(cpu, tracee->charged) - tracee->charged) / sampler->period,
                           .user = &snapshot};
    gboolean in_call = FALSE;
    gboolean has_sample = recorder && sample.hits > 0 &&
                          tha_tracee_read(tracee->tid, &snapshot, sampler->stack, sizeof sampler->stack, &in_call);
    resume(tracee, 0);

    /* A thread on its way out of a wait did not use its time there. */
    if (has_sample && !(in_call && tracee->just_woke)) {
        tracee->charged += (guint64)sample.hits * sampler->period;
        tha_recorder_sample(recorder, &event, &sample);
    }
}

static void handle_exec(ThaPtraceSampler *sampler, ThaRecorder *recorder, guint32 pid)
{
    /* The thread that execs takes the id of the first, and neither reports an exit. */
    unsigned long former_tid = pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);
    g_hash_table_remove(sampler->tracees, GUINT_TO_POINTER(former_tid));
    if (!tha_tracee_is_supported(pid)) {
        ptrace(PTRACE_DETACH, pid, NULL, NULL);
        return;
    }
    g_autofree char *name = tha_procfs_read(pid, "comm");
    if (recorder)
        tha_recorder_exec(recorder, &(ThaTaskEvent){tha_sample_writer_now(), pid, pid}, name);
    resume(add_tracee(sampler, pid), 0);
}

static Tracee *handle_start(ThaPtraceSampler *sampler, ThaRecorder *recorder, guint32 tid)
{
    Tracee *tracee = add_tracee(sampler, tid);
    guint32 parent = tracee->pid == tid ? tha_procfs_read_status(tid, "PPid", 10) : tracee->pid;
    if (recorder)
        tha_recorder_fork(recorder, &(ThaTaskEvent){tha_sample_writer_now(), tracee->pid, tid}, parent, parent);
    return tracee;
}

static void handle_stop(ThaPtraceSampler *sampler, ThaRecorder *recorder, Tracee *tracee, int event, int signal)
{
    /* Any stop uses up an interrupt that is under way. */
    gboolean was_interrupted = tracee->interrupted;
    tracee->interrupted = FALSE;

    if (tracee->remainder && signal == SYSCALL_TRAP) {
        tracee->remainder = tha_tracee_advance_remainder(tracee->tid, tracee->remainder);
        tracee->just_woke = FALSE;
        sample_and_resume(sampler, recorder, tracee);
        return;
    }
    if (tracee->remainder)
        tha_tracee_drop_remainder(tracee->tid, g_steal_pointer(&tracee->remainder));

    if (event == 0) {
        tracee->remainder = tha_tracee_mend_call(tracee->tid, signal);
        resume(tracee, signal);
    } else if (event != PTRACE_EVENT_STOP) {
        resume(tracee, 0);
    } else if (signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tracee->tid, NULL, NULL); /* job control: it stays stopped until SIGCONT */
    } else {
        tracee->remainder = tha_tracee_mend_call(tracee->tid, 0);
        sample_and_resume(sampler, was_interrupted ? recorder : NULL, tracee);
    }
}

void tha_ptrace_sampler_handle(ThaPtraceSampler *sampler, ThaRecorder *recorder, guint32 tid, int status)
{
    Tracee *tracee = g_hash_table_lookup(sampler->tracees, GUINT_TO_POINTER(tid));
    int event = status >> 16;
    if (!WIFSTOPPED(status)) {
        if (tracee && recorder)
            tha_recorder_exit(recorder, &(ThaTaskEvent){tha_sample_writer_now(), tracee->pid, tid});
        g_hash_table_remove(sampler->tracees, GUINT_TO_POINTER(tid));
    } else if (event == PTRACE_EVENT_EXEC) {
        handle_exec(sampler, recorder, tid);
    } else {
        handle_stop(sampler, recorder, tracee ?: handle_start(sampler, recorder, tid), event, WSTOPSIG(status));
    }
}
