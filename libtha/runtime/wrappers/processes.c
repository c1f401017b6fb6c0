/* Calls that change the whole process: exits, execs, forks and unloading. */
#include "runtime/base/real.h"
#include "runtime/process/modules.h"
#include "runtime/thread/threads.h"

#include <dlfcn.h>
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
