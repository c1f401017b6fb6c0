#include "runtime/process/mappings.h"

#include "runtime/base/text.h"

#include <fcntl.h>

static void skip_field(const char **cursor)
{
    while (**cursor && **cursor != ' ')
        ++*cursor;
    while (**cursor == ' ')
        ++*cursor;
}

/* start-end rwxp offset device inode path */
static struct mapping parse_mapping(const char *cursor)
{
    struct mapping mapping = {.start = string_take_number(&cursor, 16)};
    cursor += *cursor == '-';
    mapping.end = string_take_number(&cursor, 16);
    skip_field(&cursor);
    mapping.readable = cursor[0] == 'r';
    mapping.executable = cursor[2] == 'x';
    mapping.shared = cursor[3] == 's';
    skip_field(&cursor);
    mapping.offset = string_take_number(&cursor, 16);
    skip_field(&cursor);
    skip_field(&cursor);
    mapping.inode = string_take_number(&cursor, 10);
    skip_field(&cursor);
    mapping.path = cursor;
    return mapping;
}

static long open_maps(void)
{
    long fd = SYS(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char byte;
    /* That file is empty once the main thread has ended; but it is the one that emulators get right. */
    if (fd < 0 || SYS(SYS_pread64, fd, &byte, 1, 0) == 1)
        return fd;
    SYS(SYS_close, fd);
    return SYS(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
}

long mappings_visit(void (*visit)(const struct mapping *mapping, void *data), void *data)
{
    static char buffer[16 * KIB];
    long fd = open_maps();
    if (fd < 0)
        return fd;
    size_t kept = 0;
    for (long got; (got = SYS(SYS_read, fd, buffer + kept, sizeof buffer - kept)) > 0;) {
        size_t line = 0;
        size_t end = kept + (size_t)got;
        for (size_t at = kept; at < end; at++) {
            if (buffer[at] == '\n') {
                buffer[at] = '\0';
                struct mapping mapping = parse_mapping(buffer + line);
                visit(&mapping, data);
                line = at + 1;
            }
        }
        for (kept = 0; line < end;)
            buffer[kept++] = buffer[line++];
    }
    SYS(SYS_close, fd);
    return 0;
}
