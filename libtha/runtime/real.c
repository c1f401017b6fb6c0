#include "runtime/real.h"

#include "runtime/text.h"

#include <link.h>

#define VERSION_HIDDEN 0x8000

static const void *dynamic_table(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            /* The loader relocates these in place, except where the section is read-only. */
            uintptr_t address = entry->d_un.d_ptr;
            return (const void *)(address < library->l_addr ? address + library->l_addr : address);
        }
    }
    return NULL;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

static void *find_in(const struct link_map *library, const char *name)
{
    const uint32_t *table = dynamic_table(library, DT_GNU_HASH);
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *strings = dynamic_table(library, DT_STRTAB);
    const Elf64_Half *versions = dynamic_table(library, DT_VERSYM);
    if (!table || !symbols || !strings || table[0] == 0)
        return NULL;

    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *chain = buckets + table[0];
    for (uint32_t index = buckets[gnu_hash(name) % table[0]]; index && index >= first_hashed; index++) {
        const Elf64_Sym *symbol = &symbols[index];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            !(versions && versions[index] & VERSION_HIDDEN) && string_equal(strings + symbol->st_name, name))
            return (void *)(library->l_addr + symbol->st_value);
        if (chain[index - first_hashed] & 1)
            break;
    }
    return NULL;
}

static const struct link_map *this_library(void)
{
    const struct link_map *library = _r_debug.r_map;
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    return library;
}

static void *find_before(const struct link_map *self, const char *name)
{
    void *function = NULL;
    for (const struct link_map *library = self->l_prev; library && !function; library = library->l_prev)
        function = find_in(library, name);
    return function;
}

void *real_find(const char *name)
{
    const struct link_map *self = this_library();
    void *function = NULL;
    for (const struct link_map *library = self->l_next; library && !function; library = library->l_next)
        function = find_in(library, name);
    return function ? function : find_before(self, name);
}

bool real_libc_comes_first(void)
{
    return find_before(this_library(), "gnu_get_libc_version");
}
