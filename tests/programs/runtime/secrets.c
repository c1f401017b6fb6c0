/* Reads, writes and passes around text that must not reach the trace. Prints whether it is privileged. */
#include "common.h"
#include <sys/auxv.h>

static void copy(const char *text)
{
    char line[256];
    CHECK(fgets(line, sizeof line, stdin));
    int null = open("/dev/null", O_WRONLY);
    CHECK(write(null, line, strlen(line)) > 0 && write(null, text, strlen(text)) > 0);
}

int main(int argc, char **argv)
{
    copy(argv[1]);
    printf("%lu\n", getauxval(AT_SECURE));
}
