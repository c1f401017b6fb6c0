/* Buffered I/O of every kind. The test asks strace what system calls that makes. */
#include "common.h"
#include <wchar.h>

static char block[100000];

static void print(const char *name)
{
    FILE *file = fopen(name, "w");
    for (int i = 0; i < 20000; i++)
        fprintf(file, "line %d\n", i);
    fwrite(block, 1, sizeof block, file);
    fclose(file);
}

static void scan(const char *name)
{
    char line[64];
    FILE *file = fopen(name, "r");
    REPEAT (20000)
        CHECK(fgets(line, sizeof line, file));
    CHECK(fread(block, 1, sizeof block, file) == sizeof block && getc(file) == EOF);
    fclose(file);
}

static void print_wide(const char *name)
{
    FILE *file = fopen(name, "w");
    REPEAT (3000)
        fputws(L"wide\n", file);
    fclose(file);
}

static void print_unbuffered(const char *name)
{
    FILE *file = fopen(name, "w");
    setvbuf(file, NULL, _IONBF, 0);
    REPEAT (100)
        putc('x', file);
    fclose(file);
}

/* Each file gets the descriptor that the one before it had. */
int main(void)
{
    print("lines.data");
    scan("lines.data");
    print_wide("wide.data");
    print_unbuffered("unbuffered.data");
    CHECK(freopen("stdout.data", "w", stdout));
    printf("flushed by exit");
}
