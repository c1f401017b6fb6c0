#include "cli/recording.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/command.h"
#include "cli/install-paths.h"
#include "cli/terminal.h"
#include "format/samples.h"
#include "report/table/text.h"
#include "sampler/control.h"
#include "sampler/procfs.h"

#define NO_DEADLINE G_MAXINT64
#define PAUSE_POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

/* ---- Both ways ---- */

static char *make_directory(const char *parent, guint32 pid, GError **error)
{
    gboolean has_parent = !parent || g_mkdir_with_parents(parent, 0700) == 0;
    for (guint attempt = 1; has_parent; attempt++) {
        g_autofree char *name =
            attempt == 1 ? g_strdup_printf("tha.%u", pid) : g_strdup_printf("tha.%u.%u", pid, attempt);
        g_autofree char *path = g_build_filename(parent ?: "", name, NULL);
        if (mkdir(path, 0700) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            break;
    }
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                "cannot make a trace in %s: %s; choose another place with -o", parent ?: "the current directory",
                g_strerror(errno));
    return NULL;
}

static gint64 find_deadline(const ThaRecordPlan *plan)
{
    return plan->duration ? g_get_monotonic_time() + (gint64)(plan->duration / 1000) : NO_DEADLINE;
}

/* Returns whether `input_fd` can be read. */
static gboolean await_work(const ThaSampling *sampling, int signal_fd, int input_fd, gint64 deadline)
{
    struct pollfd fds[] = {
        {input_fd, POLLIN, 0},
        {signal_fd, POLLIN, 0},
        {sampling ? tha_sampling_get_fd(sampling) : -1, POLLIN, 0},
    };
    gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000 + 1;
    return poll(fds, G_N_ELEMENTS(fds), (int)CLAMP(left_ms, 0, sampling ? THA_SAMPLING_INTERVAL_MS : G_MAXINT)) >
               0 &&
           fds[0].revents != 0;
}

static void say_where(const ThaSampling *sampling, const char *directory)
{
    g_autofree char *word = tha_text_shell_word(directory);
    if (sampling)
        tha_cli_say("took %s samples; the trace is in %s",
                    tha_format(THA_UNIT_COUNT, (double)tha_sampling_count_samples(sampling)).text, word);
    else
        tha_cli_say("the trace is in %s", word);
}

/* ---- A program that we start. Once it runs, no failure of ours may end it. ---- */

static void do_or_say(gboolean (*step)(ThaSampling *, GError **), ThaSampling *sampling)
{
    g_autoptr(GError) error = NULL;
    if (sampling && !step(sampling, &error))
        tha_cli_say("%s", error->message);
}

static gboolean reap(const ThaChild *child, ThaSampling *sampling, int *status)
{
    for (pid_t pid; (pid = waitpid(-1, status, WNOHANG | __WALL)) > 0;) {
        if (sampling)
            tha_sampling_handle_wait(sampling, pid, *status);
        if ((guint32)pid == tha_child_get_pid(child) && !WIFSTOPPED(*status))
            return TRUE;
    }
    return FALSE;
}

/* Returns when to try again, or NO_DEADLINE once it has said that recording is over. */
static gint64 end_recording(ThaSampling *sampling, const char *directory, gint64 deadline)
{
    gboolean paused = tha_control_pause_all(directory);
    do_or_say(tha_sampling_stop, sampling);
    gint64 now = g_get_monotonic_time();
    if (!paused && now < deadline + THA_CONTROL_TIMEOUT)
        return now + PAUSE_POLL_INTERVAL;
    tha_cli_say("--duration is over, so recording into %s has stopped; the program runs on", directory);
    return NO_DEADLINE;
}

static int follow_program(ThaChild *child, ThaSampling *sampling, gint64 deadline, const char *directory)
{
    int signal_fd = tha_child_get_signal_fd(child);
    gint64 due = deadline;
    for (int status = 0;;) {
        await_work(sampling, signal_fd, -1, due);
        struct signalfd_siginfo signal;
        if (read(signal_fd, &signal, sizeof signal) == sizeof signal) {
            tha_child_relay(child, &signal);
            if (reap(child, sampling, &status))
                return status;
        }
        do_or_say(tha_sampling_work, sampling);
        if (g_get_monotonic_time() >= due)
            due = end_recording(sampling, directory, deadline);
    }
}

static ThaSampling *start_sampling_child(const ThaRecordPlan *plan, const ThaChild *child, const char *directory)
{
    if (!plan->target.period)
        return NULL;
    ThaTarget target = plan->target;
    target.pid = tha_child_get_pid(child);
    g_autoptr(GError) error = NULL;
    ThaSampling *sampling = tha_sampling_start(&target, directory, &error);
    if (!sampling)
        tha_cli_say("recording without samples: %s", error->message);
    return sampling;
}

/* The traces keep their own links. */
static void remove_shared_symbols(const char *shared)
{
    g_autoptr(GDir) entries = g_dir_open(shared, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(shared, name, NULL);
        unlink(path);
    }
    rmdir(shared);
}

static void say_outcome(ThaChild *child, const ThaSampling *sampling, const char *directory)
{
    g_autoptr(GError) error = NULL;
    if (!tha_child_check_exec(child, &error)) {
        g_autofree char *samples = g_build_filename(directory, THA_SAMPLES_FILE, NULL);
        unlink(samples);
        rmdir(directory);
        tha_cli_say("%s", error->message);
    } else if (rmdir(directory) == 0) {
        tha_cli_say("there is no trace: libtha cannot be loaded into a static or setuid program; try --sample");
    } else {
        say_where(sampling, directory);
    }
}

gboolean tha_record_program(const ThaRecordPlan *plan, char **command, int *status, GError **error)
{
    g_autofree char *runtime_dir = tha_install_find_runtime_dir(error);
    g_autoptr(ThaChild) child = runtime_dir ? tha_child_new(command, runtime_dir, error) : NULL;
    g_autofree char *directory = child ? make_directory(plan->parent, tha_child_get_pid(child), error) : NULL;
    if (!directory)
        return FALSE;

    g_autoptr(ThaSampling) sampling = start_sampling_child(plan, child, directory);
    g_autofree char *shared = g_build_filename(directory, THA_SHARED_SYMBOLS, NULL);
    mkdir(shared, 0700);
    tha_child_exec(child, directory);
    *status = follow_program(child, sampling, find_deadline(plan), directory);
    do_or_say(tha_sampling_stop, sampling);
    remove_shared_symbols(shared);
    say_outcome(child, sampling, directory);
    return TRUE;
}

/* ---- What already runs ---- */

static int catch_stop_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    sigaddset(&set, SIGTTIN); /* in the background, reading the terminal then fails and does not stop us */
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return fd;
}

/* An input that has ended, as /dev/null has, is not Enter. It is no longer watched. */
static gboolean read_enter(int *input_fd)
{
    char key = 0;
    if (read(*input_fd, &key, 1) != 1)
        *input_fd = -1;
    return key == '\n';
}

static gboolean follow_running(const ThaRecordPlan *plan, ThaSampling *sampling, int signal_fd, GError **error)
{
    gint64 deadline = find_deadline(plan);
    gboolean input_is_file = lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0 && !isatty(STDIN_FILENO);
    int input_fd = input_is_file ? -1 : STDIN_FILENO;
    struct signalfd_siginfo signal;
    while (g_get_monotonic_time() < deadline && read(signal_fd, &signal, sizeof signal) < 0 &&
           (plan->target.kind != THA_TARGET_PROCESS || tha_procfs_is_running(plan->target.pid))) {
        if (await_work(sampling, signal_fd, input_fd, deadline) && read_enter(&input_fd))
            break;
        if (!tha_sampling_work(sampling, error))
            return FALSE;
    }
    return tha_sampling_stop(sampling, error);
}

static void say_started(const ThaTarget *target)
{
    const char *how_to_stop = "press Enter or Ctrl-C to stop";
    if (target->kind == THA_TARGET_PROCESS)
        tha_cli_say("sampling process %u; %s", target->pid, how_to_stop);
    else
        tha_cli_say("sampling %s; %s", target->cgroup ?: "the whole machine", how_to_stop);
}

gboolean tha_record_running(const ThaRecordPlan *plan, GError **error)
{
    gboolean is_process = plan->target.kind == THA_TARGET_PROCESS;
    if (is_process && !tha_procfs_is_running(plan->target.pid))
        return tha_procfs_fail_gone(plan->target.pid, error);
    g_autofree char *directory =
        make_directory(plan->parent, is_process ? plan->target.pid : (guint32)getpid(), error);
    if (!directory)
        return FALSE;

    int signal_fd = catch_stop_signals();
    g_autoptr(ThaSampling) sampling = tha_sampling_start(&plan->target, directory, error);
    if (sampling)
        say_started(&plan->target);
    else
        rmdir(directory);
    gboolean recorded = sampling && follow_running(plan, sampling, signal_fd, error);
    if (recorded)
        say_where(sampling, directory);
    close(signal_fd);
    return recorded;
}
