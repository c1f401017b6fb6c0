#include "runtime/process/module-files.h"

#include "runtime/base/text.h"
#include "runtime/process/directory.h"
#include "runtime/process/images.h"
#include "runtime/process/settings.h"
#include "runtime/process/store.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define NAME_SIZE 32
#define SHARED_PATH_SIZE 96

static bool read_file(long fd, uint64_t offset, void *to, size_t size)
{
    return SYS(SYS_pread64, fd, to, size, offset) == (long)size;
}

struct sections {
    Elf64_Shdr symbols;
    Elf64_Shdr strings;
    bool has_dwarf;
    bool by_clang;
};

static bool read_section(long fd, const Elf64_Ehdr *header, unsigned index, Elf64_Shdr *section)
{
    return index < header->e_shnum &&
           read_file(fd, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

static bool find_sections(long fd, struct sections *found)
{
    Elf64_Ehdr header = {0};
    Elf64_Shdr names = {0};
    Elf64_Shdr section = {0};
    if (!read_file(fd, 0, &header, sizeof header) || !images_is_elf(&header) ||
        !read_section(fd, &header, header.e_shstrndx, &names))
        return false;

    for (unsigned index = 0; read_section(fd, &header, index, &section); index++) {
        if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && !found->symbols.sh_type))
            found->symbols = section;
        if (section.sh_type != SHT_PROGBITS || section.sh_flags & SHF_ALLOC)
            continue;
        char text[1024] = {0};
        SYS(SYS_pread64, fd, text, NAME_SIZE, names.sh_offset + section.sh_name);
        found->has_dwarf |= string_equal(text, ".debug_info");
        size_t size = MIN(section.sh_size, sizeof text);
        if (string_equal(text, ".comment") && read_file(fd, section.sh_offset, text, size))
            found->by_clang = bytes_contain(text, size, "clang version");
    }
    return found->symbols.sh_type && read_section(fd, &header, found->symbols.sh_link, &found->strings);
}

static void name_file(char name[NAME_SIZE], const struct module *module, const char *suffix)
{
    struct text text = text_in(name, NAME_SIZE);
    text_add(&text, THA_MODULE_PREFIX);
    text_add_number(&text, module->id, 10);
    text_add(&text, suffix);
}

static bool copy_section(long from, const Elf64_Shdr *section, long to, uint64_t offset)
{
    static char buffer[64 * KIB];
    for (uint64_t done = 0; done < section->sh_size; done += sizeof buffer) {
        size_t size = MIN(section->sh_size - done, sizeof buffer);
        if (!read_file(from, section->sh_offset + done, buffer, size) ||
            write_fully(to, buffer, size, offset + done))
            return false;
    }
    return true;
}

static bool link_file(const char *existing, const char *name)
{
    return SYS(SYS_linkat, directory_fd(), existing, directory_fd(), name, 0) == 0;
}

/* A server that forks a thousand workers need not copy its symbols a thousand times. */
static bool link_from_parent(const char *name)
{
    char path[NAME_SIZE];
    struct text text = TEXT_IN(path);
    text_add(&text, "../");
    text_add(&text, name);
    return link_file(path, name);
}

/* Nor need a build that runs a thousand compilers. Another user's directory would give false names, and take ours.
 */
static bool has_shared_directory(void)
{
    struct stat status = {0};
    return !SYS(SYS_newfstatat, directory_fd(), "../" THA_SHARED_SYMBOLS, &status, AT_SYMLINK_NOFOLLOW) &&
           S_ISDIR(status.st_mode) && !(status.st_mode & (S_IRWXG | S_IRWXO)) && status.st_uid == SYS(SYS_geteuid);
}

static void name_shared_file(char path[SHARED_PATH_SIZE], const struct module *module)
{
    const uint64_t identity[] = {module->inode, module->record->file_size, module->record->file_mtime};
    struct text text = text_in(path, SHARED_PATH_SIZE);
    text_add(&text, "../" THA_SHARED_SYMBOLS "/file");
    for (size_t i = 0; i < COUNT_OF(identity); i++) {
        text_add(&text, "-");
        text_add_number(&text, identity[i], 16);
    }
}

static void copy_symbols(const struct module *module, long from, const struct sections *sections)
{
    struct tha_symbols_header header = {.symbols_size = sections->symbols.sh_size,
                                        .strings_size = sections->strings.sh_size,
                                        .only_dynamic = sections->symbols.sh_type == SHT_DYNSYM};
    memcpy(header.magic, THA_SYMBOLS_MAGIC, sizeof header.magic);
    if (!store_admit_file(sizeof header + header.symbols_size + header.strings_size))
        return;
    char name[NAME_SIZE];
    name_file(name, module, THA_SYMBOLS_SUFFIX);
    char shared[SHARED_PATH_SIZE];
    name_shared_file(shared, module);
    bool shares = has_shared_directory();
    if ((module->saved_by_parent && link_from_parent(name)) || (shares && link_file(shared, name)))
        return;
    long to = SYS(SYS_openat, directory_fd(), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (to < 0)
        return;
    if (!copy_section(from, &sections->symbols, to, sizeof header) ||
        !copy_section(from, &sections->strings, to, sizeof header + header.symbols_size) ||
        write_fully(to, &header, sizeof header, 0))
        SYS(SYS_unlinkat, directory_fd(), name, 0);
    else if (shares)
        link_file(name, shared);
    SYS(SYS_close, to);
}

/* Overlay file systems show other inode numbers in /proc than in stat; then the build id decides. */
static bool is_loaded_file(const struct module *module, long fd, const struct stat *status)
{
    const struct tha_module_record *record = module->record;
    if (status->st_ino == module->inode)
        return true;
    char start[4 * KIB] = {0};
    long size = SYS(SYS_pread64, fd, start, sizeof start, 0);
    return record->build_id_size && size > 0 &&
           bytes_find(start, (size_t)size, record->build_id, record->build_id_size);
}

static bool save_from(struct module *module, const char *path)
{
    long fd = SYS(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status = {0};
    struct sections sections = {0};
    bool usable =
        !SYS(SYS_fstat, fd, &status) && is_loaded_file(module, fd, &status) && find_sections(fd, &sections);
    if (usable) {
        module->record->file_size = (uint64_t)status.st_size;
        module->record->file_mtime = (uint64_t)status.st_mtim.tv_sec * SECOND + (uint64_t)status.st_mtim.tv_nsec;
        module->skips_exits = sections.by_clang;
        copy_symbols(module, fd, &sections);
    }
    if (usable && sections.has_dwarf && (uint64_t)status.st_size < settings.max_size / 8 &&
        store_admit_file((uint64_t)status.st_size)) {
        char name[NAME_SIZE];
        name_file(name, module, THA_ELF_SUFFIX);
        SYS(SYS_linkat, AT_FDCWD, path, directory_fd(), name, AT_SYMLINK_FOLLOW);
    }
    SYS(SYS_close, fd);
    return usable;
}

void module_files_save(struct module *module)
{
    /* The executable can be read even after it was deleted or replaced. */
    uintptr_t executable = getauxval(AT_PHDR);
    if (!save_from(module, module->record->path) && executable >= module->record->start &&
        executable < module->record->end)
        save_from(module, "/proc/thread-self/exe");
    module->examined = true;
}
