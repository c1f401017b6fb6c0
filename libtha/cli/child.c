#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/install-paths.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* A forked process, and our end of a socket to it. */
typedef struct {
    pid_t pid;
    int fd;
} Peer;

struct ThaChild {
    const char *name;
    Peer program;
    /* Ctrl-C and killpg reach the program as well as us, and must not be passed on a second time. Nothing in a
     * signal says where it was aimed, but an idle process in our group gets just those. */
    Peer witness;
    int signal_fd;
};

/* Returns in both processes, with a pid of 0 in the new one. */
static gboolean fork_peer(Peer *peer, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 || (peer->pid = fork()) < 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "cannot start a process: %s",
                    g_strerror(errno));
        return FALSE;
    }
    peer->fd = ends[peer->pid == 0];
    close(ends[peer->pid != 0]);
    return TRUE;
}

static void prepend_to_variable(const char *name, const char *item)
{
    const char *rest = g_getenv(name);
    g_autofree char *value = g_strjoin(":", item, rest && *rest ? rest : NULL, NULL);
    g_setenv(name, value, TRUE);
}

static void prepare_environment(const char *runtime_dir, const char *directory)
{
    /* LD_PRELOAD takes a space for a separator. */
    gboolean has_space = strchr(runtime_dir, ' ') != NULL;
    g_autofree char *runtime = g_build_filename(has_space ? "" : runtime_dir, THA_RUNTIME_SONAME, NULL);
    if (has_space)
        prepend_to_variable("LD_LIBRARY_PATH", runtime_dir);
    prepend_to_variable("LD_PRELOAD", runtime);
    /* Else AddressSanitizer refuses to start behind a preloaded library. */
    prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    g_setenv("THA_DIR", directory, TRUE);
    g_setenv("THA_STACKS", "1", FALSE);
}

static G_NORETURN void run_program(int fd, char **command, const char *runtime_dir)
{
    char directory[PATH_MAX] = "";
    if (recv(fd, directory, sizeof directory - 1, 0) <= 0)
        _exit(STATUS_CANNOT_RUN);
    prepare_environment(runtime_dir, directory);
    execvp(command[0], command);
    int code = errno;
    send(fd, &code, sizeof code, MSG_NOSIGNAL);
    _exit(code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* Answers each signal number with whether it has got that signal too. */
static G_NORETURN void run_witness(int fd)
{
    prctl(PR_SET_NAME, "signal-witness"); /* so that `killall tha` is not taken for a signal to the group */
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (standard != fd)
            close(standard);
    for (int number; recv(fd, &number, sizeof number, 0) == sizeof number;) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, number);
        gboolean got = sigtimedwait(&set, NULL, &(struct timespec){0}) == number;
        send(fd, &got, sizeof got, MSG_NOSIGNAL);
    }
    _exit(0);
}

static int catch_signals(void)
{
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t set;
    sigfillset(&set);
    for (gsize i = 0; i < G_N_ELEMENTS(job_control); i++)
        sigdelset(&set, job_control[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    (void)signal(SIGCHLD, SIG_DFL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

ThaChild *tha_child_new(char **command, const char *runtime_dir, GError **error)
{
    g_autoptr(ThaChild) child = g_new(ThaChild, 1);
    *child = (ThaChild){.name = command[0], .program.fd = -1, .witness.fd = -1, .signal_fd = -1};
    if (!fork_peer(&child->program, error))
        return NULL;
    if (child->program.pid == 0)
        run_program(child->program.fd, command, runtime_dir);

    child->signal_fd = catch_signals();
    if (!fork_peer(&child->witness, error))
        return NULL;
    if (child->witness.pid == 0) {
        close(child->program.fd);
        run_witness(child->witness.fd);
    }
    return g_steal_pointer(&child);
}

void tha_child_free(ThaChild *child)
{
    close(child->program.fd);
    close(child->witness.fd);
    close(child->signal_fd);
    if (child->witness.pid > 0)
        waitpid(child->witness.pid, NULL, 0);
    g_free(child);
}

guint32 tha_child_get_pid(const ThaChild *child)
{
    return child->program.pid;
}

void tha_child_exec(ThaChild *child, const char *directory)
{
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    send(child->program.fd, absolute, strlen(absolute), MSG_NOSIGNAL);
}

gboolean tha_child_check_exec(ThaChild *child, GError **error)
{
    int code = 0;
    if (recv(child->program.fd, &code, sizeof code, MSG_DONTWAIT) != sizeof code)
        return TRUE;
    if (code == ENOENT && !strchr(child->name, '/') && g_file_test(child->name, G_FILE_TEST_IS_EXECUTABLE))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "cannot run %s: it is not in PATH; did you mean ./%s?",
                    child->name, child->name);
    else
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot run %s: %s", child->name,
                    g_strerror(code));
    return FALSE;
}

int tha_child_get_signal_fd(const ThaChild *child)
{
    return child->signal_fd;
}

static gboolean went_to_group(const ThaChild *child, int number)
{
    gboolean got = FALSE;
    return send(child->witness.fd, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           recv(child->witness.fd, &got, sizeof got, 0) > 0 && got;
}

void tha_child_relay(ThaChild *child, const struct signalfd_siginfo *signal)
{
    int number = (int)signal->ssi_signo;
    pid_t sender = (pid_t)signal->ssi_pid;
    if (number == SIGCHLD)
        return;
    gboolean has_it = went_to_group(child, number) && getpgid(child->program.pid) == getpgrp();
    /* Our own come from writing to a closed pipe or past a limit. */
    if (!has_it && sender != getpid() && sender != child->program.pid)
        kill(child->program.pid, number);
}

int tha_child_pass_status(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the program's */
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    return 128 + number;
}
