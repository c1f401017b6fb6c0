#include "sampler/image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sampler/code-symbols.h"

/* The dynamic loader's first instructions have no call frame information to say that they are outermost. */
#define ENTRY_CODE_SIZE 80

struct ThaImage {
    ThaSampleWriter *writer;
    char *path;
    guint32 module; /* 0 until it is loaded */
    GHashTable *sites;
    /* NULL if the file could not be read. Read into memory, since the file can be overwritten while we work. */
    Elf *elf;
    Dwarf_CFI *cfi;
    ThaCodeSymbols *symbols;
};

struct ThaImages {
    ThaSampleWriter *writer;
    GHashTable *by_identity;
};

static void free_site(gpointer data)
{
    ThaCodeSite *site = data;
    g_free(site->rule);
    g_free(site);
}

static void free_image(gpointer data)
{
    ThaImage *image = data;
    g_clear_pointer(&image->sites, g_hash_table_unref);
    g_clear_pointer(&image->symbols, tha_code_symbols_free);
    g_clear_pointer(&image->cfi, dwarf_cfi_end);
    g_clear_pointer(&image->elf, elf_end);
    g_free(image->path);
    g_free(image);
}

ThaImages *tha_images_new(ThaSampleWriter *writer)
{
    elf_version(EV_CURRENT);
    ThaImages *images = g_new(ThaImages, 1);
    images->writer = writer;
    images->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_image);
    return images;
}

void tha_images_free(ThaImages *images)
{
    g_hash_table_unref(images->by_identity);
    g_free(images);
}

ThaImage *tha_images_get(ThaImages *images, const ThaMapping *mapping)
{
    const char *path = *mapping->path && !g_str_equal(mapping->path, "//anon") ? mapping->path : "[anonymous]";
    g_autofree char *identity =
        g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", mapping->device,
                        mapping->inode, mapping->generation, path);
    ThaImage *image = g_hash_table_lookup(images->by_identity, identity);
    if (!image) {
        image = g_new0(ThaImage, 1);
        image->writer = images->writer;
        image->path = g_strdup(path);
        g_hash_table_insert(images->by_identity, g_steal_pointer(&identity), image);
    }
    return image;
}

const char *tha_image_get_path(const ThaImage *image)
{
    return image->path;
}

/* Ours is the same as every other process's. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0 && write(fd, header, header->e_shoff + (gsize)header->e_shnum * header->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

static enum tha_samples_module_kind classify(const ThaImage *image)
{
    g_autofree char *name = g_path_get_basename(image->path);
    if (g_str_has_prefix(name, "libtha.so"))
        return THA_SAMPLES_MODULE_TRACER;
    return image->elf ? THA_SAMPLES_MODULE_FILE : THA_SAMPLES_MODULE_MEMORY;
}

/* Reads all that is needed later, so that the descriptor can be closed. */
static void read_file(ThaImage *image, int fd, ThaModuleEntry *entry)
{
    struct stat status;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (!gelf_getphdr(elf, 0, &(GElf_Phdr){0}) || fstat(fd, &status) != 0) {
        elf_end(elf);
        return;
    }
    ssize_t build_id_size = dwelf_elf_gnu_build_id(elf, &entry->build_id);
    entry->build_id_size = MAX(build_id_size, 0);
    entry->file_size = status.st_size;
    entry->file_mtime = (guint64)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    image->elf = elf;
    image->cfi = dwarf_getcfi_elf(elf);
    image->symbols = tha_code_symbols_read_elf(fd, image->path);
    elf_cntl(elf, ELF_C_FDDONE);
}

static void load(ThaImage *image, guint32 tid, const ThaMapping *mapping)
{
    ThaModuleEntry entry = {.path = image->path};
    int fd = g_str_equal(image->path, "[vdso]") ? open_vdso() : tha_procfs_open_mapped(tid, mapping, O_RDONLY);
    if (fd >= 0) {
        read_file(image, fd, &entry);
        close(fd);
    }
    entry.kind = classify(image);
    image->module = tha_sample_writer_add_module(image->writer, &entry);
    image->sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_site);
}

static guint64 find_file_address(Elf *elf, guint64 offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return 0;
}

static void describe_site(ThaImage *image, ThaCodeSite *site)
{
    guint64 address = find_file_address(image->elf, site->offset);
    GElf_Ehdr header;
    site->rule = tha_frame_rule_new(image->cfi, address);
    site->is_start = !site->rule && gelf_getehdr(image->elf, &header) && address - header.e_entry < ENTRY_CODE_SIZE;

    ThaCodeSymbol *symbol = tha_code_symbols_find(image->symbols, address);
    site->function = symbol ? symbol->address : address;
    if (symbol)
        tha_code_symbol_write(symbol, image->writer, image->module);
}

const ThaCodeSite *tha_image_get_site(ThaImage *image, guint32 tid, const ThaMapping *mapping, guint64 address)
{
    if (!image->module)
        load(image, tid, mapping);
    guint64 offset = image->elf ? address - mapping->start + mapping->offset : 0;
    ThaCodeSite *site = g_hash_table_lookup(image->sites, &offset);
    if (site)
        return site;

    site = g_new0(ThaCodeSite, 1);
    site->offset = offset;
    site->module = image->module;
    if (image->elf)
        describe_site(image, site);
    g_hash_table_insert(image->sites, &site->offset, site);
    return site;
}
