/* The program's executable and libraries. They are found in /proc, as the loader's own list needs a lock that a
 * signal handler or a forked child cannot take. */
#pragma once

#include "format/format.h"
#include "runtime/base/system.h"

struct module {
    struct tha_module_record *record;
    uint64_t inode;
    uintptr_t code_end;
    uint16_t id;
    bool loaded;
    bool examined; /* its files are saved, if they could be */
    bool saved_by_parent;
    bool recorded;
    bool skips_exits; /* has code by clang, which runs no exit hooks while an exception unwinds */
};

/* For the keeper: finds the modules and saves the executable's symbols. */
void modules_start(void);

/* The id of the module at `address`, or 0. The module and its names are then in the trace. */
uint16_t modules_of_code(uintptr_t address);
/* Likewise, but it does not look for new modules: most such addresses are on the heap. */
uint16_t modules_of_data(uintptr_t address);

bool modules_is_loaded(uint16_t id);
bool modules_skips_exits(uint16_t id);

/* Call after a library may have been unloaded. If one was, modules_unloads rises and the beacon moves. */
void modules_refresh(void);
extern HIDDEN uint32_t modules_unloads;
extern HIDDEN bool modules_under_valgrind;
