/* Uses its CPU time in threads of a millisecond each, while the first thread sleeps. */
#include <pthread.h>

#include "burn.h"

static void *work(void *unused)
{
    burn(1);
    return unused;
}

int main(void)
{
    for (int i = 0; i < 500; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    return 0;
}
