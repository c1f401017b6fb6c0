#include "runtime/process/store.h"

#include "runtime/process/directory.h"
#include "runtime/process/keeper.h"
#include "runtime/process/process.h"
#include "runtime/process/settings.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define SMALLEST_EXTENT (32 * KIB)
#define LARGEST_EXTENT (16 * MIB)
#define LARGEST_BLOCK (256 * KIB)
/* A trace this large gets its next extent ready ahead of need, in steps short enough to tick between. */
#define PREPARE_FROM (2 * MIB)
#define PREPARE_STEP (256 * KIB)
#define POPULATE_WRITE 23 /* MADV_POPULATE_WRITE, Linux 5.14 */

struct extent {
    char *memory;
    uint64_t offset;
    size_t size;
    size_t ready; /* bytes that the disk has promised: touching others could raise SIGBUS */
};

enum pressure store_pressure;

/* The keeper touches `current` and `used` only in a job, whose poster holds the lock. */
static struct store {
    struct lock lock;
    struct extent current;
    size_t used;
    struct extent next;
    bool prepare;
    bool trimmed;
    long fd;
    uint64_t other_files;
    size_t page_size;
    size_t wanted;
} store;

static uint64_t room_for_file(void)
{
    /* The directory itself takes a page or so. */
    uint64_t taken = LOAD(store.other_files) + 4 * KIB;
    return settings.max_size - MIN(taken, settings.max_size);
}

static long map_next(size_t at_least)
{
    uint64_t offset = store.current.offset + store.current.size;
    size_t size = store.trimmed ? 0 : MIN(MAX(offset / 4, SMALLEST_EXTENT), LARGEST_EXTENT);
    uint64_t room = room_for_file() - MIN(offset, room_for_file());
    size = ROUND_UP(MAX(MIN(size, room / 2), at_least), store.page_size);
    if (size > room && offset > 0)
        return -EOVERFLOW;
    long memory = SYS(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, store.fd, offset);
    if (memory < 0)
        return memory;
    store.next = (struct extent){.memory = (char *)memory, .offset = offset, .size = size};
    return 0;
}

/* Writing zeros reserves the space on every file system, and is quicker to fault in than a preallocated hole. */
static long reserve_step(void)
{
    static char zeros[PREPARE_STEP];
    struct extent *next = &store.next;
    size_t size = MIN(next->size - next->ready, sizeof zeros);
    long error = write_fully(store.fd, zeros, size, next->offset + next->ready);
    if (!error) {
        SYS(SYS_madvise, next->memory + next->ready, size, POPULATE_WRITE);
        next->ready += size;
    }
    return error;
}

static void drop_next(void)
{
    pages_free(store.next.memory, store.next.size);
    store.next = (struct extent){0};
    store.prepare = false;
}

bool store_prepare(void)
{
    if (store.prepare && ((!store.next.memory && map_next(LARGEST_BLOCK)) || reserve_step()))
        drop_next();
    store.prepare = store.prepare && store.next.ready < store.next.size;
    return store.prepare;
}

static long move_to_next(void *unused)
{
    (void)unused;
    if (store.next.size < store.wanted)
        drop_next();
    long error = store.next.memory ? 0 : map_next(store.wanted);
    while (!error && store.next.ready < store.next.size)
        error = reserve_step();
    if (error)
        return error;
    store.current = store.next;
    store.used = 0;
    store.next = (struct extent){0};
    store.prepare = store.current.offset >= PREPARE_FROM && !store.trimmed;
    return 0;
}

static long open_file(int flags)
{
    store.fd =
        SYS(SYS_openat, directory_fd(), THA_TRACE_FILE, flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    /* Tells readers that we run. It belongs to the keeper's descriptor table, so it ends with the keeper. */
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    SYS(SYS_fcntl, store.fd, F_SETLK, &whole);
    return MIN(store.fd, 0);
}

long store_create(void)
{
    store = (struct store){.page_size = getauxval(AT_PAGESZ), .wanted = sizeof *process.header};
    store_pressure = PRESSURE_NONE;
    long error = open_file(O_CREAT | O_EXCL);
    if (!error)
        error = move_to_next(NULL);
    if (!error) {
        process.header = (struct tha_file_header *)store.current.memory;
        process.header->length = store.used = sizeof *process.header;
    }
    return error;
}

long store_reopen(void)
{
    return open_file(0);
}

bool store_admit_file(uint64_t size)
{
    uint64_t total = store.other_files + ROUND_UP(size, 4 * KIB);
    if (total > settings.max_size / 2 ||
        total + store.current.offset + store.current.size + store.next.size + 4 * KIB > settings.max_size)
        return false;
    STORE(store.other_files, total);
    return true;
}

static void measure_pressure(uint64_t length)
{
    uint64_t percent = 100 * length / (room_for_file() + 1);
    /* The totals need a few pages however small the budget is. */
    uint64_t room = room_for_file() - MIN(length, room_for_file());
    enum pressure pressure = percent >= 88 || room < 16 * KIB   ? PRESSURE_TOTALS_ONLY
                             : percent >= 78 || room < 24 * KIB ? PRESSURE_NO_EVENTS
                             : percent >= 65 || room < 32 * KIB ? PRESSURE_LONG_EVENTS_ONLY
                                                                : PRESSURE_NONE;
    if (pressure > store_pressure) {
        STORE(store_pressure, pressure);
        process_flag(THA_PROCESS_COARSENED);
        process_nudge();
    }
}

static struct tha_block_header *place(struct tha_block_header header)
{
    struct tha_block_header *block = (struct tha_block_header *)(store.current.memory + store.used);
    *block = header;
    PUBLISH(block->magic, THA_BLOCK_MAGIC);
    store.used += header.size;
    PUBLISH(process.header->length, store.current.offset + store.used);
    return block;
}

static long make_room(size_t size)
{
    size_t left = store.current.size - store.used;
    if (size <= left)
        return 0;
    if (left)
        place((struct tha_block_header){.type = THA_BLOCK_PADDING, .size = (uint32_t)left});
    store.wanted = size;
    return keeper_run(move_to_next, NULL);
}

void *store_block(struct tha_block_header header, uint64_t *offset)
{
    header.size = ROUND_UP(sizeof header + header.size, THA_BLOCK_ALIGN);
    struct tha_block_header *block = NULL;
    lock_take(&store.lock);
    long error = LOAD(beacon.state) == PROCESS_OFF ? -ECANCELED : make_room(header.size);
    if (!error) {
        if (offset)
            *offset = store.current.offset + store.used;
        block = place(header);
        measure_pressure(process.header->length);
    }
    lock_drop(&store.lock);
    if (error)
        process_stop((int)-error);
    return block ? block + 1 : NULL;
}

uint32_t store_next_size(uint32_t previous, uint32_t first)
{
    size_t overhead = sizeof(struct tha_block_header);
    size_t size = MIN(2 * (previous + overhead), MIN(LARGEST_BLOCK, settings.max_size / 256));
    return (uint32_t)(ROUND_UP(MAX(size, first + overhead), THA_BLOCK_ALIGN) - overhead);
}

void store_evict(void *body, size_t size)
{
    uintptr_t start = ROUND_UP((uintptr_t)body, store.page_size);
    uintptr_t end = ((uintptr_t)body + size) / store.page_size * store.page_size;
    if (size >= LARGEST_BLOCK / 2 && end > start)
        SYS(SYS_madvise, start, end - start, MADV_DONTNEED);
}

static long cut_file(void *unused)
{
    (void)unused;
    drop_next();
    store.trimmed = true;
    store.current.size = ROUND_UP(store.used, store.page_size);
    return SYS(SYS_ftruncate, store.fd, store.current.offset + store.current.size);
}

void store_trim(void)
{
    lock_take(&store.lock);
    keeper_run(cut_file, NULL);
    lock_drop(&store.lock);
}
