/* The lines of /proc/self/maps. For the keeper only. */
#pragma once

#include "runtime/base/system.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    bool readable;
    bool shared;
    bool executable;
    const char *path;
};

/* Visits them in order of address; `path` lasts for the visit. Returns 0 or minus an errno. */
long mappings_visit(void (*visit)(const struct mapping *mapping, void *data), void *data);
