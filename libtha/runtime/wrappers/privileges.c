/* Changes of credentials and namespaces, which the keeper must follow. */
#include "runtime/base/real.h"
#include "runtime/process/keeper.h"
#include "runtime/thread/threads.h"

#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <unistd.h>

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
