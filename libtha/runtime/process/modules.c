#include "runtime/process/modules.h"

#include "runtime/base/text.h"
#include "runtime/process/images.h"
#include "runtime/process/keeper.h"
#include "runtime/process/mappings.h"
#include "runtime/process/module-files.h"
#include "runtime/process/process.h"
#include "runtime/process/store.h"

#include <elf.h>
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
        bool same = modules[i].inode == first->inode && known->start == record->start &&
                    known->end == record->end &&
                    bytes_equal(known->build_id, record->build_id, sizeof known->build_id);
        if (same && (modules[i].loaded || string_equal(known->path, first->path)))
            return &modules[i];
    }
    return NULL;
}

static void add(const struct mapping *first, const struct peephole *peephole)
{
    size_t path_size = string_length(first->path) + 1;
    size_t size = ROUND_UP(sizeof(struct tha_module_record) + path_size, 8);
    if (list.count == MAX_MODULES || list.space_used + size > RECORD_SPACE)
        return;
    struct tha_module_record *record = (struct tha_module_record *)(record_space + list.space_used);
    memset(record, 0, sizeof *record);
    uintptr_t code_end = 0;
    if (!images_read_layout(peephole, first->start, record, &code_end))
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
static void consider(const struct mapping *mapping, void *peephole)
{
    static struct mapping first;
    static char path[PATH_MAX];
    if (*mapping->path != '/' || mapping->shared)
        return;
    if (is_valgrind(mapping->path)) {
        modules_under_valgrind = true;
        return;
    }
    /* Some linkers map a small file's first page once for each segment. */
    bool continues = first.path && mapping->inode == first.inode && mapping->start - first.end < 4 * MIB &&
                     mapping->start > first.start;
    if (mapping->offset == 0 && mapping->readable && !continues) {
        struct text text = TEXT_IN(path);
        text_add(&text, mapping->path);
        first = *mapping;
        first.path = path;
    }
    if (mapping->executable && first.path && mapping->inode == first.inode) {
        add(&first, peephole);
        first.path = NULL;
    }
}

static long scan(void *unused)
{
    (void)unused;
    struct peephole peephole = peephole_open();
    list.scan++;
    long error = mappings_visit(consider, &peephole);
    peephole_close(&peephole);
    if (error)
        return error;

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
