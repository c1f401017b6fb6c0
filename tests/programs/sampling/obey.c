/* Calls a function for each line of input, and answers when it has. On SIGRTMAX it prints how many SIGRTMINs it
 * got: they queue, so none can hide behind another. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t signals;

static FUNCTION void on_a(void)
{
}

static FUNCTION void on_other(void)
{
}

static void count(int number)
{
    signals += number == SIGRTMIN;
}

static void acknowledge(int number)
{
    char answer[] = {'0' + signals, '\n'};
    if (write(STDOUT_FILENO, answer, sizeof answer) < 0)
        _exit(number);
}

int main(void)
{
    struct sigaction action = {.sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    action.sa_handler = count;
    sigaction(SIGRTMIN, &action, NULL);
    action.sa_handler = acknowledge;
    sigaction(SIGRTMAX, &action, NULL);
    for (char line[16]; puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin);)
        (line[0] == 'a' ? on_a : on_other)();
    return 0;
}
