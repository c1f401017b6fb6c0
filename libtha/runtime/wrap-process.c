/* Calls that change the whole process: exits, execs, forks, unloading, credentials and namespaces. */
#include "runtime/keeper.h"
#include "runtime/modules.h"
#include "runtime/real.h"
#include "runtime/threads.h"

#include <dlfcn.h>
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define WRAP_EXIT(name)                                                                                            \
    EXPORT void name(int status)                                                                                   \
    {                                                                                                              \
        process_end(THA_ENDING_EXIT);                                                                              \
        REAL(name)(status);                                                                                        \
        __builtin_unreachable();                                                                                   \
    }

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)

#define WRAP_EXEC(name, parameters, ...)                                                                           \
    EXPORT int name parameters                                                                                     \
    {                                                                                                              \
        process_end(THA_ENDING_EXEC);                                                                              \
        int result = REAL(name)(__VA_ARGS__);                                                                      \
        process_end(THA_ENDING_NONE);                                                                              \
        return result;                                                                                             \
    }

/* clang-format off */
WRAP_EXEC(execv, (const char *path, char *const words[]), path, words)
WRAP_EXEC(execvp, (const char *path, char *const words[]), path, words)
WRAP_EXEC(execve, (const char *path, char *const words[], char *const variables[]), path, words, variables)
WRAP_EXEC(execvpe, (const char *path, char *const words[], char *const variables[]), path, words, variables)
WRAP_EXEC(fexecve, (int fd, char *const words[], char *const variables[]), fd, words, variables)
/* clang-format on */

static size_t count_words(va_list rest)
{
    size_t count = 2;
    while (va_arg(rest, const char *))
        count++;
    return count;
}

/* libc's list forms reach the kernel without passing the vector forms above. */
#define WRAP_EXEC_LIST(name, call)                                                                                 \
    EXPORT int name(const char *path, const char *first, ...)                                                      \
    {                                                                                                              \
        va_list rest;                                                                                              \
        va_start(rest, first);                                                                                     \
        size_t count = count_words(rest);                                                                          \
        va_end(rest);                                                                                              \
        char **words = alloca(count * sizeof *words);                                                              \
        words[0] = (char *)first;                                                                                  \
        va_start(rest, first);                                                                                     \
        for (size_t i = 1; i < count; i++)                                                                         \
            words[i] = va_arg(rest, char *);                                                                       \
        int result = (call);                                                                                       \
        va_end(rest);                                                                                              \
        return result;                                                                                             \
    }

WRAP_EXEC_LIST(execl, execv(path, words))
WRAP_EXEC_LIST(execlp, execvp(path, words))
WRAP_EXEC_LIST(execle, execve(path, words, va_arg(rest, char **)))

#if __GLIBC_PREREQ(2, 34)
/* fork without the atfork handlers, ours among them. */
EXPORT pid_t _Fork(void)
{
    threads_before_fork();
    pid_t pid = REAL(_Fork)();
    if (pid == 0)
        process_after_fork_in_child();
    else
        threads_after_fork_in_parent();
    return pid;
}
#endif

EXPORT int dlclose(void *library)
{
    int result = REAL(dlclose)(library);
    if (process_is_ours())
        modules_refresh();
    return result;
}

/* libc passes new credentials to the threads that it knows, so the keeper must be told: it shares the program's
 * memory, and must not keep privileges that the program gives up. */
struct credentials {
    uid_t users[3];
    gid_t groups[3];
    long extra_count;
    gid_t *extra;
};

static long take_credentials(void *argument)
{
    const struct credentials *wanted = argument;
    /* Root again first, if the saved id allows it, for the right to change groups. */
    SYS(SYS_setresuid, -1, 0, -1);
    SYS(SYS_setgroups, wanted->extra_count, wanted->extra);
    SYS(SYS_setresgid, wanted->groups[0], wanted->groups[1], wanted->groups[2]);
    return SYS(SYS_setresuid, wanted->users[0], wanted->users[1], wanted->users[2]);
}

static void pass_on_credentials(void)
{
    struct credentials own = {.extra = pages_alloc(NGROUPS_MAX * sizeof(gid_t))};
    SYS(SYS_getresuid, &own.users[0], &own.users[1], &own.users[2]);
    SYS(SYS_getresgid, &own.groups[0], &own.groups[1], &own.groups[2]);
    own.extra_count = SYS(SYS_getgroups, NGROUPS_MAX, own.extra);
    own.extra_count = MAX(own.extra_count, 0);
    keeper_run(take_credentials, &own);
    pages_free(own.extra, NGROUPS_MAX * sizeof(gid_t));
}

/* A forked child starts its trace first, while it still has the right to. */
#define WRAP_CREDENTIALS(name, parameters, ...)                                                                    \
    EXPORT int name parameters                                                                                     \
    {                                                                                                              \
        threads_attach();                                                                                          \
        int result = REAL(name)(__VA_ARGS__);                                                                      \
        if (result == 0 && keeper_is_ours())                                                                       \
            pass_on_credentials();                                                                                 \
        return result;                                                                                             \
    }

/* clang-format off */
WRAP_CREDENTIALS(setuid, (uid_t user), user)
WRAP_CREDENTIALS(seteuid, (uid_t user), user)
WRAP_CREDENTIALS(setreuid, (uid_t real, uid_t effective), real, effective)
WRAP_CREDENTIALS(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
WRAP_CREDENTIALS(setgid, (gid_t group), group)
WRAP_CREDENTIALS(setegid, (gid_t group), group)
WRAP_CREDENTIALS(setregid, (gid_t real, gid_t effective), real, effective)
WRAP_CREDENTIALS(setresgid, (gid_t real, gid_t effective, gid_t saved), real, effective, saved)
WRAP_CREDENTIALS(setgroups, (size_t count, const gid_t *groups), count, groups)
WRAP_CREDENTIALS(initgroups, (const char *user, gid_t group), user, group)
/* clang-format on */

/* The kernel refuses some of these to a process with more than one thread; then the keeper steps out for a second
 * try. */
static bool keeper_was_in_the_way(int result, int program_errno)
{
    if (result == 0 || (errno != EINVAL && errno != EUSERS) || !keeper_is_ours())
        return false;
    errno = program_errno;
    keeper_leave();
    return true;
}

EXPORT int unshare(int flags)
{
    threads_attach();
    int program_errno = errno;
    int result = REAL(unshare)(flags);
    if (!keeper_was_in_the_way(result, program_errno))
        return result;
    /* Once its children are to have a new PID namespace, a process can start no thread. */
    result = REAL(unshare)(flags & ~CLONE_NEWPID);
    keeper_return();
    return result == 0 && flags & CLONE_NEWPID ? REAL(unshare)(CLONE_NEWPID) : result;
}

EXPORT int setns(int fd, int kind)
{
    threads_attach();
    int program_errno = errno;
    int result = REAL(setns)(fd, kind);
    if (!keeper_was_in_the_way(result, program_errno))
        return result;
    result = REAL(setns)(fd, kind);
    keeper_return();
    return result;
}
