/* signals plain|altstack|jump|sigwait: instrumented handlers that interrupt a hot loop, and so the hooks. */
#include "common.h"
#include <setjmp.h>
#include <sys/time.h>

#define SIGNALS 2000

static volatile long handled, steps;
static int null, jumps;
static sigjmp_buf loop_top;

static void in_handler(void)
{
    CHECK(write(null, "x", 1) == 1);
}

static void handler(int number)
{
    in_handler();
    handled++;
    if (jumps)
        siglongjmp(loop_top, 1);
}

static NOINLINE void step(void)
{
    steps++;
}

static void set_timer(long microseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void hot_loop(void)
{
    if (!sigsetjmp(loop_top, 1))
        set_timer(100);
    while (handled < SIGNALS)
        step();
    signal(SIGALRM, SIG_IGN);
    set_timer(0);
}

static void afterwards(void)
{
}

static void *take_signal(void *all)
{
    int number;
    CHECK(sigwait(all, &number) == 0);
    return (void *)(long)number;
}

/* Any thread of the runtime's that did not block SIGTERM would take it, and end the process. */
static void wait_for_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_t thread = spawn(take_signal, &all);
    REPEAT (20) {
        REPEAT (100000)
            step();
        nap(5);
    }
    kill(getpid(), SIGTERM);
    CHECK(join(thread) == (void *)SIGTERM);
}

int main(int argc, char **argv)
{
    char above_the_loop[128 * 1024];
    null = open("/dev/null", O_WRONLY);
    jumps = is(argv[1], "jump");
    if (is(argv[1], "altstack"))
        sigaltstack(&(stack_t){.ss_sp = above_the_loop, .ss_size = sizeof above_the_loop}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    if (is(argv[1], "sigwait")) {
        REPEAT (100000)
            step();
        wait_for_all_signals();
    } else {
        hot_loop();
    }
    afterwards();
    printf("{\"handled\": %ld, \"steps\": %ld}\n", handled, steps);
}
