#include "runtime/base/libraries.h"

#include "runtime/base/text.h"

#define VERSION_HIDDEN 0x8000

uintptr_t library_value(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

void *library_table(const struct link_map *library, Elf64_Sxword tag)
{
    /* The loader relocates these in place, except where the section is read-only. */
    uintptr_t address = library_value(library, tag);
    return (void *)(address && address < library->l_addr ? address + library->l_addr : address);
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

/* The start of DT_GNU_HASH. A filter, the buckets and the chains follow. */
struct hash_table {
    uint32_t bucket_count;
    uint32_t first_hashed;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[];
};

static const uint32_t *buckets_of(const struct hash_table *table)
{
    return (const uint32_t *)(table->filter + table->filter_words);
}

static bool ends_chain(const struct hash_table *table, uint32_t index)
{
    return buckets_of(table)[table->bucket_count + index - table->first_hashed] & 1;
}

size_t library_symbol_count(const struct link_map *library)
{
    const struct hash_table *table = library_table(library, DT_GNU_HASH);
    uint32_t last = 0;
    for (uint32_t i = 0; table && i < table->bucket_count; i++)
        last = MAX(last, buckets_of(table)[i]);
    while (last && !ends_chain(table, last))
        last++;
    return last + 1;
}

Elf64_Sym *library_symbol(const struct link_map *library, const char *name)
{
    const struct hash_table *table = library_table(library, DT_GNU_HASH);
    Elf64_Sym *symbols = library_table(library, DT_SYMTAB);
    const char *strings = library_table(library, DT_STRTAB);
    const Elf64_Half *versions = library_table(library, DT_VERSYM);
    if (!table || !symbols || !strings || table->bucket_count == 0)
        return NULL;

    uint32_t index = buckets_of(table)[gnu_hash(name) % table->bucket_count];
    for (; index && index >= table->first_hashed; index++) {
        Elf64_Sym *symbol = &symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            !(versions && versions[index] & VERSION_HIDDEN) && string_equal(strings + symbol->st_name, name))
            return symbol;
        if (ends_chain(table, index))
            break;
    }
    return NULL;
}

void *library_function(const struct link_map *library, const char *name)
{
    const Elf64_Sym *symbol = library_symbol(library, name);
    return symbol ? (void *)(library->l_addr + symbol->st_value) : NULL;
}

const struct link_map *library_defining(const char *name)
{
    const struct link_map *library = _r_debug.r_map->l_next;
    while (library && !library_symbol(library, name))
        library = library->l_next;
    return library;
}
