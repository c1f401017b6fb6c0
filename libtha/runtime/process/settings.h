/* What the environment asks for. It is read once; forked children inherit it. */
#pragma once

#include "runtime/base/system.h"

struct settings {
    const char *directory; /* NULL for the current one */
    uint64_t max_size;
    int32_t rank;
    bool disabled;
    bool fold;
    bool paused;
    bool allocations;
    bool stacks;
    bool openmp_tool; /* the user has chosen one */
};

extern HIDDEN struct settings settings;

void settings_read(void);
