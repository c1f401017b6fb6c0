/* Reaches calls that no exported wrapper can, by changing pointers in the libraries that are loaded. Code is never
 * changed. */
#pragma once

#include "runtime/base/libraries.h"

struct segment {
    uintptr_t start;
    uintptr_t end;
    int protection; /* of the page that was asked about */
};

/* Returns false if no library or executable has this address. */
bool patches_find_segment(const void *address, struct segment *segment);
/* Stores a word, also in read-only data. */
bool patches_store(uintptr_t *place, uintptr_t value);

struct redirection {
    const char *name;
    void *wrapper;
    void **real; /* is set to the library's function, or NULL if it has none */
};

/* Sends calls of these functions of `library` to their wrappers, whatever the order of linking, and also from
 * libraries that are loaded later. Calls that the library binds within itself stay as they are. Returns false if
 * the system refused. */
bool patches_redirect(const struct link_map *library, const struct redirection *redirections, size_t count);

/* Does the same for the functions' addresses that `module` has looked up and keeps in its variables. */
void patches_redirect_variables(const struct link_map *module, const struct redirection *redirections,
                                size_t count);

/* The wrapper of NAME is wrap_NAME, and calls real_NAME. */
#define REDIRECTION(name) {#name, (void *)wrap_##name, (void **)&real_##name},
