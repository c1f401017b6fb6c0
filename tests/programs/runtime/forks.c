/* forks fork|_Fork|vfork|posix_spawn|system: children made by an uninstrumented thread while others record. */
#include "common.h"
#include <spawn.h>

#define CHILDREN 5

#if !__GLIBC_PREREQ(2, 34)
#define _Fork fork
#endif

static char *self;
static int done;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void in_parent(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
}

static void child_main(void)
{
    REPEAT (5000)
        in_child();
    _exit(0);
}

static void *busy(void *unused)
{
    long calls = 0;
    for (; !__atomic_load_n(&done, __ATOMIC_RELAXED); calls++)
        in_parent();
    return (void *)calls;
}

HELPER void make_child(const char *way)
{
    char *arguments[] = {self, "child", NULL};
    pid_t child = -1;
    if (is(way, "system")) {
        setenv("SELF", self, 1);
        CHECK(system("exec \"$SELF\" child") == 0);
        return;
    }
    if (is(way, "posix_spawn"))
        CHECK(posix_spawn(&child, self, NULL, NULL, arguments, environ) == 0);
    else if (is(way, "vfork") && (child = vfork()) == 0)
        _exit(execv(self, arguments));
    else if (is(way, "fork") && (child = fork()) == 0)
        child_main();
    else if (is(way, "_Fork") && (child = _Fork()) == 0)
        child_main();
    reap(child);
}

static UNTRACED void *forker(void *way)
{
    REPEAT (CHILDREN)
        make_child(way);
    return NULL;
}

int main(int argc, char **argv)
{
    self = argv[0];
    if (is(argv[1], "child"))
        child_main();
    pthread_t first = spawn(busy, NULL), second = spawn(busy, NULL);
    join(spawn(forker, argv[1]));
    __atomic_store_n(&done, 1, __ATOMIC_RELAXED);
    long calls = (long)join(first) + (long)join(second);
    printf("{\"pid\": %d, \"in_parent\": %ld}\n", getpid(), calls);
}
