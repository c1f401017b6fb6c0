/* 300 ms of CPU time with recording on, between two stretches with it off. */
#include <tha.h>

#include "burn.h"

static FUNCTION void recorded(void)
{
    burn(300);
}

static FUNCTION void unrecorded(void)
{
    burn(300);
}

int main(void)
{
    burn(50);
    tha_pause();
    unrecorded();
    tha_resume();
    recorded();
    tha_pause();
    unrecorded();
    return 0;
}
