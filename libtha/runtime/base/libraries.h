/* Reads the dynamic sections of what is loaded, without calling the loader. */
#pragma once

#include "runtime/base/system.h"

#include <link.h>

/* An entry of the dynamic section, as a number or as an address; 0 if there is none. */
uintptr_t library_value(const struct link_map *library, Elf64_Sxword tag);
void *library_table(const struct link_map *library, Elf64_Sxword tag);

size_t library_symbol_count(const struct link_map *library);
/* The default version of a function that the library defines, or NULL. */
Elf64_Sym *library_symbol(const struct link_map *library, const char *name);
void *library_function(const struct link_map *library, const char *name);

/* The first library after the executable that defines the function, or NULL. */
const struct link_map *library_defining(const char *name);
