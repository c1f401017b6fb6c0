#include "runtime/real.h"

#include "runtime/libraries.h"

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
    void *function = NULL;
    for (const struct link_map *library = self->l_next; library && !function; library = library->l_next)
        function = library_function(library, name);
    return function ? function : find_before(self, name);
}

bool real_libc_comes_first(void)
{
    return find_before(this_library(), "gnu_get_libc_version");
}
