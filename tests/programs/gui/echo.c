/* Calls `answer` once for each line of its input. */
#include "runtime/common.h"

NOINLINE static void answer(void)
{
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
}

int main(void)
{
    for (char line[16]; fgets(line, sizeof line, stdin);)
        answer();
}
