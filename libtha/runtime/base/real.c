#include "runtime/base/real.h"

#include "runtime/base/patches.h"
#include "runtime/base/text.h"

#define MAX_OVERTAKEN 256

/* Functions whose symbols now lead to our wrappers. */
static struct redirection overtaken[MAX_OVERTAKEN];
static void *originals[MAX_OVERTAKEN];
static size_t overtaken_count;

static void *find_overtaken(const char *name)
{
    for (size_t i = 0, count = ACQUIRE(overtaken_count); i < count; i++)
        if (string_equal(overtaken[i].name, name))
            return originals[i];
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
        function = library_function(library, name);
    return function;
}

void *real_find(const char *name)
{
    const struct link_map *self = this_library();
    void *function = find_overtaken(name);
    for (const struct link_map *library = self->l_next; library && !function; library = library->l_next)
        function = library_function(library, name);
    return function ? function : find_before(self, name);
}

/* Others that come first, such as sanitizers, are wrappers themselves and pass their calls on to us. */
static bool is_system_library(const struct link_map *library)
{
    static const char *const names[] = {"libc.so", "libpthread.so", "libdl.so", "librt.so", "libstdc++.so"};
    uintptr_t soname = library_value(library, DT_SONAME);
    for (size_t i = 0; soname && i < COUNT_OF(names); i++)
        if (string_after((const char *)library_table(library, DT_STRTAB) + soname, names[i]))
            return true;
    return false;
}

static bool overtake(const struct link_map *self, const struct link_map *library)
{
    const Elf64_Sym *symbols = library_table(self, DT_SYMTAB);
    const char *strings = library_table(self, DT_STRTAB);
    size_t first = overtaken_count;
    size_t count = first;
    for (size_t i = 0, end = library_symbol_count(self); i < end && count < MAX_OVERTAKEN; i++) {
        const char *name = strings + symbols[i].st_name;
        void *theirs = library_function(library, name);
        if (symbols[i].st_shndx == SHN_UNDEF || !theirs || find_overtaken(name))
            continue;
        originals[count] = theirs;
        overtaken[count] =
            (struct redirection){name, (void *)(self->l_addr + symbols[i].st_value), &originals[count]};
        PUBLISH(overtaken_count, ++count);
    }
    return patches_redirect(library, overtaken + first, count - first);
}

bool real_come_first(void)
{
    const struct link_map *self = this_library();
    bool done = true;
    for (const struct link_map *library = _r_debug.r_map; library != self; library = library->l_next)
        if (is_system_library(library))
            done &= overtake(self, library);
    /* A sanitizer has already looked up where to pass its calls on, and found libc. */
    for (const struct link_map *library = _r_debug.r_map; library != self; library = library->l_next)
        if (overtaken_count > 0 && library_symbol(library, "__sanitizer_print_stack_trace"))
            patches_redirect_variables(library, overtaken, overtaken_count);
    return done;
}
