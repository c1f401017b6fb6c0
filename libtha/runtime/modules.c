#include "runtime/modules.h"

#include "runtime/keeper.h"
#include "runtime/module-files.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/text.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>

#define MAX_MODULES 8192
#define RECORD_SPACE (2 * MIB)

uint32_t modules_unloads;
bool modules_under_valgrind;

/* Only the keeper adds to the list, and nothing leaves it, so threads search it without a lock. */
static struct module modules[MAX_MODULES];
static char record_space[RECORD_SPACE] __attribute__((aligned(8)));
static struct list {
    struct lock lock; /* for the jobs, and `recorded` */
    uint32_t count;
    size_t space_used;
    uint32_t scan;
    uintptr_t unknown_page; /* last found in no module: generated code would otherwise cause a scan per call */
} list;
static uint32_t seen_in_scan[MAX_MODULES];

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    bool readable;
    bool shared;
    bool executable;
    const char *path;
};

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

/* The kernel leaves a hole between the code and the data of what it loads, and a library may lie in it. */
static struct module *find(uintptr_t address)
{
    struct module *innermost = NULL;
    for (struct module *module = modules, *end = modules + ACQUIRE(list.count); module < end; module++)
        if (address >= module->record->start && address < module->record->end && LOAD(module->loaded) &&
            (!innermost || module->record->start > innermost->record->start))
            innermost = module;
    return innermost;
}

static struct module *find_code(uintptr_t address)
{
    for (struct module *module = modules, *end = modules + ACQUIRE(list.count); module < end; module++)
        if (address >= module->record->start && address < module->code_end && LOAD(module->loaded))
            return module;
    return NULL;
}

static struct module *find_again(const struct mapping *first, const struct tha_module_record *record)
{
    for (uint32_t i = 0; i < list.count; i++) {
        const struct tha_module_record *known = modules[i].record;
        bool same = modules[i].inode == first->inode && known->start == record->start && known->end == record->end;
        for (size_t at = 0; same && at < sizeof known->build_id; at++)
            same = known->build_id[at] == record->build_id[at];
        if (same && (modules[i].loaded || string_equal(known->path, first->path)))
            return &modules[i];
    }
    return NULL;
}

static void add(const struct mapping *first, long memory_fd)
{
    size_t path_size = string_length(first->path) + 1;
    size_t size = ROUND_UP(sizeof(struct tha_module_record) + path_size, 8);
    if (list.count == MAX_MODULES || list.space_used + size > RECORD_SPACE)
        return;
    struct tha_module_record *record = (struct tha_module_record *)(record_space + list.space_used);
    memset(record, 0, sizeof *record);
    uintptr_t code_end = 0;
    if (!module_files_read_layout(memory_fd, first->start, record, &code_end))
        return;

    struct module *module = find_again(first, record);
    if (!module) {
        memcpy(record->path, first->path, path_size);
        list.space_used += size;
        module = &modules[list.count];
        *module = (struct module){
            .record = record, .inode = first->inode, .code_end = code_end, .id = (uint16_t)(list.count + 1)};
        PUBLISH(list.count, list.count + 1);
    }
    STORE(module->loaded, true);
    seen_in_scan[module - modules] = list.scan;
}

/* Its tool shares the address space, and reports it as the program's fault if that is read. */
static bool is_valgrind(const char *path)
{
    size_t length = string_length(path);
    return bytes_contain(path, length, "/valgrind/") && string_equal(path + length - sizeof "linux", "-linux");
}

/* A module is a file mapped from its start, with code in that mapping or a later one. */
static void consider(const char *line, long memory_fd)
{
    static struct mapping first;
    static char path[PATH_MAX];
    struct mapping mapping = parse_mapping(line);
    if (*mapping.path != '/' || mapping.shared)
        return;
    if (is_valgrind(mapping.path)) {
        modules_under_valgrind = true;
        return;
    }
    /* Some linkers map a small file's first page once for each segment. */
    bool continues = first.path && mapping.inode == first.inode && mapping.start - first.end < 4 * MIB &&
                     mapping.start > first.start;
    if (mapping.offset == 0 && mapping.readable && !continues) {
        struct text text = TEXT_IN(path);
        text_add(&text, mapping.path);
        first = mapping;
        first.path = path;
    }
    if (mapping.executable && first.path && mapping.inode == first.inode) {
        add(&first, memory_fd);
        first.path = NULL;
    }
}

static void read_maps(long fd, long memory_fd)
{
    static char buffer[16 * KIB];
    size_t kept = 0;
    for (long got; (got = SYS(SYS_read, fd, buffer + kept, sizeof buffer - kept)) > 0;) {
        size_t line = 0;
        size_t end = kept + (size_t)got;
        for (size_t at = kept; at < end; at++) {
            if (buffer[at] == '\n') {
                buffer[at] = '\0';
                consider(buffer + line, memory_fd);
                line = at + 1;
            }
        }
        for (kept = 0; line < end;)
            buffer[kept++] = buffer[line++];
    }
}

static long scan(void *unused)
{
    (void)unused;
    long fd = SYS(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char byte;
    /* That file is empty once the main thread has ended; but it is the one that emulators get right. */
    if (fd >= 0 && SYS(SYS_pread64, fd, &byte, 1, 0) < 1) {
        SYS(SYS_close, fd);
        fd = SYS(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    }
    if (fd < 0)
        return fd;
    list.scan++;
    long memory_fd = module_files_open_memory();
    read_maps(fd, memory_fd);
    module_files_close_memory(memory_fd);
    SYS(SYS_close, fd);

    bool unloaded = false;
    for (uint32_t i = 0; i < list.count; i++) {
        if (modules[i].loaded && seen_in_scan[i] != list.scan) {
            STORE(modules[i].loaded, false);
            unloaded = true;
        }
    }
    if (unloaded) {
        __atomic_fetch_add(&modules_unloads, 1, __ATOMIC_SEQ_CST);
        process_nudge();
    }
    return 0;
}

static long examine(void *module)
{
    module_files_save(module);
    return 0;
}

void modules_start(void)
{
    /* A forked child keeps its parent's list, and so its ids. */
    list.lock = (struct lock){0};
    for (struct module *module = modules; module < modules + list.count; module++) {
        module->saved_by_parent = module->examined;
        module->examined = module->recorded = false;
    }
    scan(NULL);
    struct module *executable = find(getauxval(AT_PHDR));
    if (executable)
        examine(executable);
}

static uint16_t record(struct module *module)
{
    if (!module)
        return 0;
    if (ACQUIRE(module->recorded))
        return module->id;
    lock_take(&list.lock);
    if (!module->examined)
        keeper_run(examine, module);
    if (!module->recorded) {
        uint32_t size = (uint32_t)(sizeof *module->record + string_length(module->record->path) + 1);
        void *body = store_block(
            (struct tha_block_header){.type = THA_BLOCK_MODULE, .size = size, .first = module->id}, NULL);
        if (body)
            memcpy(body, module->record, size);
        PUBLISH(module->recorded, true);
    }
    lock_drop(&list.lock);
    return module->id;
}

uint16_t modules_of_data(uintptr_t address)
{
    return record(find(address));
}

uint16_t modules_of_code(uintptr_t address)
{
    struct module *module = find_code(address);
    if (!module && LOAD(list.unknown_page) != address / (64 * KIB)) {
        keeper_run(scan, NULL);
        module = find_code(address);
        if (!module)
            STORE(list.unknown_page, address / (64 * KIB));
    }
    return record(module);
}

bool modules_is_loaded(uint16_t id)
{
    return id == 0 || LOAD(modules[id - 1].loaded);
}

bool modules_skips_exits(uint16_t id)
{
    return id != 0 && modules[id - 1].skips_exits;
}

void modules_refresh(void)
{
    STORE(list.unknown_page, 0);
    keeper_run(scan, NULL);
}
