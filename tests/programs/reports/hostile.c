/* Threads, functions and files with names that could pass for escapes, markup or formulas. */
#include "../runtime/common.h"

static pthread_mutex_t lock __asm__("\"=lock<b>\"") = PTHREAD_MUTEX_INITIALIZER;

static void formula(void) __asm__("\"=HYPERLINK(1,2)\"");
static void escape(void) __asm__("\"red\033[31m<i>&\377\"");

NOINLINE static void escape(void)
{
    int fd = open("@file \033]0;title\007\n\"é\376.txt", O_WRONLY | O_CREAT, 0600);

    CHECK(write(fd, "x", 1) == 1);
    close(fd);
    burn(5);
}

NOINLINE static void formula(void)
{
    pthread_mutex_lock(&lock);
    escape();
    nap(20);
    pthread_mutex_unlock(&lock);
}

static void *run(void *name)
{
    CHECK(pthread_setname_np(pthread_self(), name) == 0);
    formula();
    return NULL;
}

int main(void)
{
    char *names[] = {"\033[2J\r\n\"a,b\"", "=1+1", "\377\376<b>&", "日本語"};
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        threads[i] = spawn(run, names[i]);
    for (int i = 0; i < 4; i++)
        join(threads[i]);
}
