/* paused PARTS: 300 ms of CPU time with recording on, in parts between stretches with it off. */
#include <stdlib.h>
#include <tha.h>

#include "burn.h"

static FUNCTION void recorded(long ms)
{
    burn(ms);
}

static FUNCTION void unrecorded(long ms)
{
    burn(ms);
}

int main(int argc, char **argv)
{
    long parts = atol(argv[1]);
    burn(50);
    tha_pause();
    unrecorded(300 / parts);
    for (long i = 0; i < parts; i++) {
        tha_resume();
        recorded(300 / parts);
        tha_pause();
        unrecorded(300 / parts);
    }
    return 0;
}
