/* odd-exits WAY: leaves two frames in a way that neither returns nor calls longjmp in the usual manner. */
#include "common.h"
#include <setjmp.h>
#include <ucontext.h>

static const char *way;
static ucontext_t context;
static sigjmp_buf recovery;
static void *builtin_buffer[5];
static volatile int rounds;

static NOINLINE void inner(void)
{
    if (is(way, "setcontext"))
        setcontext(&context);
    if (is(way, "builtin"))
        __builtin_longjmp(builtin_buffer, 1);
    if (is(way, "fault"))
        *(volatile int *)8 = 0;
    _exit(0);
}

static NOINLINE void outer(void)
{
    inner();
}

static NOINLINE void afterwards(void)
{
    rounds++;
}

static UNTRACED void recover(int number)
{
    siglongjmp(recovery, 1);
}

int main(int argc, char **argv)
{
    static char signal_stack[128 * 1024];
    static volatile int left;
    way = argv[1];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, NULL);
    while (rounds < 100) {
        if (is(way, "vfork")) {
            pid_t child = vfork();
            if (child == 0)
                outer();
            reap(child);
        } else {
            left = 0;
            getcontext(&context);
            if (!left++ && !sigsetjmp(recovery, 1) && !__builtin_setjmp(builtin_buffer))
                outer();
        }
        afterwards();
    }
}
