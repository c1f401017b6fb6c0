/* measure FILE COMMAND...: runs the command, and writes its wall and CPU seconds and its peak memory to FILE. A
 * child of Python's would start with Python's peak. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    double start = now();
    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        return 127;
    }
    int status;
    struct rusage usage;
    wait3(&status, 0, &usage);
    double wall = now() - start;
    fprintf(fopen(argv[1], "w"), "%f %f %ld\n", wall, seconds(usage.ru_utime) + seconds(usage.ru_stime),
            usage.ru_maxrss * 1024);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
