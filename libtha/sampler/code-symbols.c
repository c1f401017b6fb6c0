#include "sampler/code-symbols.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kernel allows names of 512 bytes. */
#define MAX_KERNEL_LINE 1024

struct ThaCodeSymbols {
    GArray *entries;
    GStringChunk *names;
};

static ThaCodeSymbols *symbols_new(void)
{
    ThaCodeSymbols *symbols = g_new(ThaCodeSymbols, 1);
    symbols->entries = g_array_new(FALSE, FALSE, sizeof(ThaCodeSymbol));
    symbols->names = g_string_chunk_new(1 << 16);
    return symbols;
}

void tha_code_symbols_free(ThaCodeSymbols *symbols)
{
    g_array_unref(symbols->entries);
    g_string_chunk_free(symbols->names);
    g_free(symbols);
}

/* People know a function by the name that it exports, and by the one with the fewest underscores. */
static void add_symbol(ThaCodeSymbols *symbols, guint64 address, guint64 size, const char *name, gboolean is_local)
{
    gsize length = strcspn(name, "@\t\n");
    ThaCodeSymbol symbol = {
        .address = address,
        .size = size,
        .name = g_string_chunk_insert_len(symbols->names, name, (gssize)length),
        .rank = (is_local ? 1U << 24 : 0) + ((guint)strspn(name, "_") << 16) + (guint)length,
    };
    g_array_append_val(symbols->entries, symbol);
}

static int compare_addresses(gconstpointer a, gconstpointer b)
{
    guint64 left = ((const ThaCodeSymbol *)a)->address;
    guint64 right = ((const ThaCodeSymbol *)b)->address;
    return (left > right) - (left < right);
}

static gboolean is_sorted(const ThaCodeSymbol *entries, guint count)
{
    for (guint i = 1; i < count; i++)
        if (entries[i].address < entries[i - 1].address)
            return FALSE;
    return TRUE;
}

/* Leaves one symbol at each address, and ends each where the next begins. */
static ThaCodeSymbols *sort_symbols(ThaCodeSymbols *symbols)
{
    ThaCodeSymbol *entries = (ThaCodeSymbol *)symbols->entries->data;
    guint kept = 0;
    /* The kernel's hundred thousand come in order, and sorting them takes a core from the program. */
    if (!is_sorted(entries, symbols->entries->len))
        g_array_sort(symbols->entries, compare_addresses);
    for (guint i = 0; i < symbols->entries->len; i++) {
        ThaCodeSymbol *last = kept > 0 ? &entries[kept - 1] : NULL;
        if (last && last->address == entries[i].address) {
            if (entries[i].rank < last->rank)
                *last = entries[i];
            continue;
        }
        if (last)
            last->size = MIN(last->size, entries[i].address - last->address);
        entries[kept++] = entries[i];
    }
    g_array_set_size(symbols->entries, kept);
    return symbols;
}

/* Assembly often gives its functions no size. */
static guint64 measure_to_section_end(Elf *elf, GElf_Word section, guint64 address)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(elf, section), &header) || address - header.sh_addr >= header.sh_size)
        return 0;
    return header.sh_addr + header.sh_size - address;
}

static void add_module_symbols(ThaCodeSymbols *symbols, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        Elf *elf = NULL;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, &elf, NULL);
        if (!name || !*name || section == SHN_UNDEF ||
            (GELF_ST_TYPE(symbol.st_info) != STT_FUNC && GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
            continue;
        guint64 size = symbol.st_size ? symbol.st_size : measure_to_section_end(elf, section, address);
        add_symbol(symbols, address, size, name, GELF_ST_BIND(symbol.st_info) == STB_LOCAL);
    }
}

ThaCodeSymbols *tha_code_symbols_read_elf(int fd, const char *path)
{
    /* Not the standard search, which may wait for debuginfod while samples overflow. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    ThaCodeSymbols *symbols = symbols_new();
    Dwfl *dwfl = dwfl_begin(&callbacks);
    int own_fd = dup(fd);
    Dwfl_Module *module = dwfl_report_elf(dwfl, path, path, own_fd, 0, true);
    if (module)
        add_module_symbols(symbols, module);
    else
        close(own_fd);
    dwfl_end(dwfl);
    return sort_symbols(symbols);
}

ThaCodeSymbols *tha_code_symbols_read_kernel(void)
{
    ThaCodeSymbols *symbols = symbols_new();
    FILE *file = fopen("/proc/kallsyms", "re");
    if (!file)
        return symbols;

    for (char line[MAX_KERNEL_LINE]; fgets_unlocked(line, sizeof line, file);) {
        char *type = NULL;
        guint64 address = strtoull(line, &type, 16); /* 0 where kernel.kptr_restrict hides it */
        if (address != 0 && strnlen(type, 4) == 4 && strchr("tTwW", type[1]))
            add_symbol(symbols, address, G_MAXUINT16, type + 3, type[1] == 't');
    }
    fclose(file);
    return sort_symbols(symbols);
}

static int compare_to_extent(const void *key, const void *element)
{
    guint64 address = *(const guint64 *)key;
    const ThaCodeSymbol *symbol = element;
    return address < symbol->address ? -1 : address - symbol->address >= symbol->size;
}

ThaCodeSymbol *tha_code_symbols_find(ThaCodeSymbols *symbols, guint64 address)
{
    if (symbols->entries->len == 0)
        return NULL;
    return bsearch(&address, symbols->entries->data, symbols->entries->len, sizeof(ThaCodeSymbol),
                   compare_to_extent);
}

void tha_code_symbol_write(ThaCodeSymbol *symbol, ThaSampleWriter *writer, guint32 module)
{
    if (!symbol->written)
        tha_sample_writer_add_symbol(writer, module, symbol->address, symbol->size, symbol->name);
    symbol->written = TRUE;
}
