/* exec [PROGRAM]: an exec that fails, then one that works. WORK is the name of its function. */
#include "common.h"

static void WORK(void)
{
}

int main(int argc, char **argv)
{
    REPEAT (1000)
        WORK();
    CHECK(execl("/no/such/program", "program", NULL) == -1 && errno == ENOENT);
    REPEAT (1000)
        WORK();
    if (argc > 1)
        execl(argv[1], argv[1], NULL);
    return argc > 1 ? 1 : 7;
}
