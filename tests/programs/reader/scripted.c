/* Runs one script on each thread, the first on the main one:
 *
 *   a...h   call that function, which runs on to its `)`
 *   [N...]  repeat N times
 *   wN      write N bytes
 *   l       take and release the lock
 *   s       sleep briefly
 *
 * With KILL set in the environment, it ends by SIGKILL. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define UNSEEN __attribute__((no_instrument_function))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int sink;

static char *run(char *script);

#define FUNCTION(name)                                                                                             \
    static __attribute__((noinline)) char *name(char *script)                                                      \
    {                                                                                                              \
        return run(script);                                                                                        \
    }
FUNCTION(a)
FUNCTION(b)
FUNCTION(c)
FUNCTION(d)
FUNCTION(e)
FUNCTION(f)
FUNCTION(g)
FUNCTION(h)

/* Returns what follows the end of the call or loop. */
static UNSEEN char *run(char *script)
{
    static char *(*const functions[])(char *) = {a, b, c, d, e, f, g, h};
    static const char zeros[100];

    for (char step; (step = *script++) && step != ')' && step != ']';) {
        char *rest = script;
        long number = step == '[' || step == 'w' ? strtol(script, &rest, 10) : 0;

        script = rest;
        if (step == '[') {
            while (number--)
                script = run(rest);
        } else if (step == 'w') {
            if (write(sink, zeros, number) != number)
                abort();
        } else if (step == 'l') {
            pthread_mutex_lock(&lock);
            pthread_mutex_unlock(&lock);
        } else if (step == 's') {
            usleep(200);
        } else {
            script = functions[step - 'a'](script);
        }
    }
    return script;
}

static UNSEEN void *start(void *script)
{
    return run(script);
}

UNSEEN int main(int argc, char **argv)
{
    pthread_t threads[8];

    sink = open("/dev/null", O_WRONLY);
    for (int i = 2; i < argc; i++)
        pthread_create(&threads[i], NULL, start, argv[i]);
    run(argv[1]);
    for (int i = 2; i < argc; i++)
        pthread_join(threads[i], NULL);
    if (getenv("KILL"))
        raise(SIGKILL);
    return 0;
}
