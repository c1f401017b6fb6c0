/* daemon stay|detach: does what daemons do, then enough work for its trace to grow. */
#include "common.h"

#define NOBODY 65534

static void step(void)
{
}

static void *serve(void *unused)
{
    REPEAT (100000)
        step();
    return unused;
}

int main(int argc, char **argv)
{
    step();
    for (int descriptor = 0; descriptor < 4096; descriptor++)
        if (descriptor != STDOUT_FILENO)
            close(descriptor);
    REPEAT (20)
        CHECK(open("own-file", O_RDWR | O_CREAT | O_APPEND, 0600) >= 0);
    CHECK(write(STDIN_FILENO, "own bytes", 9) == 9);
    CHECK(chdir("/") == 0);
    if (is(argv[1], "detach"))
        CHECK(daemon(0, 1) == 0);
    step();
    if (getuid() == 0)
        CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    REPEAT (20)
        join(spawn(serve, NULL));
    say_ready();
}
