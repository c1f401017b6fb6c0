/* Threads that all get the same id from the kernel. It must be the first process of a PID namespace. */
#include "common.h"

static void *worker(void *unused)
{
    return unused;
}

int main(void)
{
    CHECK(getpid() == 1);
    int last_id = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);
    REPEAT (5) {
        while (kill(100, 0) == 0)
            nap(1);
        CHECK(pwrite(last_id, "99", 2, 0) == 2);
        join(spawn(worker, NULL));
    }
}
