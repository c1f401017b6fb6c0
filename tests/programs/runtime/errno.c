/* errno survives the hooks and the wrappers, whatever work the runtime has to do in them. */
#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void set_errno(int value)
{
    CHECK(errno == value - 1);
    errno = value;
}

static UNTRACED void *run(void *unused)
{
    int null = open("/dev/null", O_WRONLY);
    errno = 1000;
    for (int value = 1001; value <= 301000; value++) {
        set_errno(value);
        if (value % 100 == 1) {
            pthread_mutex_lock(&mutex);
            CHECK(write(null, "x", 1) == 1);
            pthread_mutex_unlock(&mutex);
        }
    }
    CHECK(errno == 301000);
    return unused;
}

int main(void)
{
    CHECK(errno == 0);
    run(NULL);
    join(spawn(run, NULL));
}
