/* A library whose constructor runs before the runtime's, and whose destructor runs after. */
#include "common.h"

static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;

void library_work(void)
{
    pthread_mutex_lock(&library_mutex);
    pthread_mutex_unlock(&library_mutex);
}

__attribute__((constructor)) static void library_start(void)
{
    library_work();
}

__attribute__((destructor)) static void library_end(void)
{
    library_work();
}
