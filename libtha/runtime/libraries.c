#include "runtime/libraries.h"

#include "runtime/text.h"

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

Elf64_Sym *library_symbol(const struct link_map *library, const char *name)
{
    const uint32_t *table = library_table(library, DT_GNU_HASH);
    Elf64_Sym *symbols = library_table(library, DT_SYMTAB);
    const char *strings = library_table(library, DT_STRTAB);
    const Elf64_Half *versions = library_table(library, DT_VERSYM);
    if (!table || !symbols || !strings || table[0] == 0)
        return NULL;

    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *chain = buckets + table[0];
    for (uint32_t index = buckets[gnu_hash(name) % table[0]]; index && index >= first_hashed; index++) {
        Elf64_Sym *symbol = &symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            !(versions && versions[index] & VERSION_HIDDEN) && string_equal(strings + symbol->st_name, name))
            return symbol;
        if (chain[index - first_hashed] & 1)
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
