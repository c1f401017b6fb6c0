/* Every stream reads and writes through one of libc's tables of operations, so changing those costs nothing per
 * putc. The layout is private: only slots that hold exactly the expected functions are touched. */
#include "runtime/wrappers/stdio-calls.h"

#include "runtime/base/patches.h"
#include "runtime/base/real.h"
#include "runtime/wrappers/calls.h"

#include <stdio.h>

/* The order of the slots in a table. */
enum slot {
    SLOT_READ,
    SLOT_WRITE,
    SLOT_SEEK,
    SLOT_CLOSE,
    SLOTS
};

static ssize_t (*real_read)(FILE *stream, void *to, ssize_t size);
static ssize_t (*real_write)(FILE *stream, const void *from, ssize_t size);
static int (*real_close_file)(FILE *stream);
static int (*real_close_pipe)(FILE *stream);

static ssize_t read_stream(FILE *stream, void *to, ssize_t size)
{
    struct call call;
    call_begin_io(&call, THA_TALLY_READ, stream->_fileno);
    ssize_t result = real_read(stream, to, size);
    call_end_io(&call, result);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *from, ssize_t size)
{
    struct call call;
    call_begin_io(&call, THA_TALLY_WRITE, stream->_fileno);
    ssize_t result = real_write(stream, from, size);
    call_end_io(&call, result);
    return result;
}

static void forget(const FILE *stream)
{
    descriptors_forget((unsigned)stream->_fileno, (unsigned)stream->_fileno);
}

static int close_file(FILE *stream)
{
    forget(stream);
    return real_close_file(stream);
}

static int close_pipe(FILE *stream)
{
    forget(stream);
    return real_close_pipe(stream);
}

/* It keeps the descriptor's number, and closes nothing through the table. */
#define WRAP_REOPEN(name)                                                                                          \
    EXPORT FILE *name(const char *path, const char *mode, FILE *stream)                                            \
    {                                                                                                              \
        unsigned fd = (unsigned)stream->_fileno;                                                                   \
        FILE *result = REAL(name)(path, mode, stream);                                                             \
        descriptors_forget(fd, fd);                                                                                \
        return result;                                                                                             \
    }

WRAP_REOPEN(freopen)
WRAP_REOPEN(freopen64)

static bool replace(uintptr_t *slot, const void *expected, const void *wrapper)
{
    return expected && *slot == (uintptr_t)expected && patches_store(slot, (uintptr_t)wrapper);
}

bool stdio_calls_follow(void)
{
    const struct link_map *libc = library_defining("_IO_file_read");
    struct segment data;
    if (!libc || !patches_find_segment(libc->l_ld, &data))
        return false;
    real_read = library_function(libc, "_IO_file_read");
    real_write = library_function(libc, "_IO_file_write");
    real_close_file = library_function(libc, "_IO_file_close");
    real_close_pipe = library_function(libc, "_IO_proc_close");

    bool followed = false;
    uintptr_t *first = (uintptr_t *)ROUND_UP(data.start, sizeof *first);
    for (uintptr_t *slots = first; (uintptr_t)(slots + SLOTS) <= data.end; slots++) {
        if (slots[SLOT_READ] == (uintptr_t)real_read && replace(&slots[SLOT_WRITE], real_write, write_stream)) {
            followed = replace(&slots[SLOT_READ], real_read, read_stream);
            replace(&slots[SLOT_CLOSE], real_close_file, close_file);
            replace(&slots[SLOT_CLOSE], real_close_pipe, close_pipe);
        }
    }
    return followed;
}
