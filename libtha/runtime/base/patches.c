#include "runtime/base/patches.h"

#include "runtime/base/real.h"
#include "runtime/base/text.h"

#include <sys/auxv.h>
#include <sys/mman.h>

struct search {
    uintptr_t address;
    struct segment *found;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & -getauxval(AT_PAGESZ);
}

static int search_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    const struct search *search = argument;
    bool found = false;
    bool sealed = false;
    for (const Elf64_Phdr *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_RELRO)
            sealed = search->address >= page_of(start) && search->address < page_of(start + part->p_memsz);
        if (part->p_type == PT_LOAD && search->address - start < part->p_filesz) {
            int protection =
                PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) | (part->p_flags & PF_X ? PROT_EXEC : 0);
            *search->found = (struct segment){start, start + part->p_filesz, protection};
            found = true;
        }
    }
    if (found && sealed)
        search->found->protection = PROT_READ;
    return found;
}

bool patches_find_segment(const void *address, struct segment *segment)
{
    return REAL(dl_iterate_phdr)(search_module, &(struct search){(uintptr_t)address, segment});
}

bool patches_store(uintptr_t *place, uintptr_t value)
{
    struct segment segment;
    if (!patches_find_segment(place, &segment))
        return false;
    bool read_only = !(segment.protection & PROT_WRITE);
    if (read_only && SYS(SYS_mprotect, page_of((uintptr_t)place), 1, segment.protection | PROT_WRITE))
        return false;
    PUBLISH(*place, value);
    if (read_only)
        SYS(SYS_mprotect, page_of((uintptr_t)place), 1, segment.protection);
    return true;
}

static void redirect_slots(const struct link_map *user, Elf64_Sxword table_tag, Elf64_Sxword size_tag,
                           const struct redirection *redirections, size_t count)
{
    const Elf64_Rela *relocations = library_table(user, table_tag);
    const Elf64_Sym *symbols = library_table(user, DT_SYMTAB);
    const char *strings = library_table(user, DT_STRTAB);
    size_t relocation_count = relocations ? library_value(user, size_tag) / sizeof *relocations : 0;
    for (size_t i = 0; i < relocation_count; i++) {
        uintptr_t *slot = (uintptr_t *)(user->l_addr + relocations[i].r_offset);
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        if (!symbol || (uintptr_t)slot % sizeof *slot)
            continue;
        for (const struct redirection *each = redirections; each < redirections + count; each++)
            if (*each->real && *slot == (uintptr_t)*each->real &&
                string_equal(strings + symbols[symbol].st_name, each->name))
                patches_store(slot, (uintptr_t)each->wrapper);
    }
}

bool patches_redirect(const struct link_map *library, const struct redirection *redirections, size_t count)
{
    for (const struct redirection *each = redirections; each < redirections + count; each++)
        *each->real = library_function(library, each->name);
    /* What the loader has yet to bind, it will find in the symbol table. */
    for (const struct redirection *each = redirections; each < redirections + count; each++)
        if (*each->real && !patches_store(&library_symbol(library, each->name)->st_value,
                                          (uintptr_t)each->wrapper - library->l_addr))
            return false;
    for (const struct link_map *user = _r_debug.r_map; user; user = user->l_next) {
        redirect_slots(user, DT_RELA, DT_RELASZ, redirections, count);
        redirect_slots(user, DT_JMPREL, DT_PLTRELSZ, redirections, count);
    }
    return true;
}

struct variables {
    const struct link_map *module;
    const struct redirection *redirections;
    size_t count;
};

static void redirect_variable(void **variable, const struct variables *variables)
{
    for (size_t i = 0; *variable && i < variables->count; i++)
        if (*variable == *variables->redirections[i].real)
            PUBLISH(*variable, variables->redirections[i].wrapper);
}

/* Such variables start as zero, so they lie past the part of a segment that comes from the file. */
static int redirect_variables(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    const struct variables *variables = argument;
    if (module->dlpi_addr != variables->module->l_addr)
        return false;
    for (const Elf64_Phdr *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        void **words = (void **)((module->dlpi_addr + part->p_vaddr) & -sizeof *words);
        size_t end = part->p_type == PT_LOAD && part->p_flags & PF_W ? part->p_memsz / sizeof *words : 0;
        for (size_t i = part->p_filesz / sizeof *words; i < end; i++)
            redirect_variable(&words[i], variables);
    }
    return true;
}

void patches_redirect_variables(const struct link_map *module, const struct redirection *redirections, size_t count)
{
    REAL(dl_iterate_phdr)(redirect_variables, &(struct variables){module, redirections, count});
}
