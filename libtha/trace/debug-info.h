/* A module's ELF file and DWARF, found through elfutils. Not thread-safe: its module locks it. */
#pragma once

#include "trace/module.h"

#include <elfutils/libdwfl.h>

/* What tells one build from another: the build id, or without one the file's size and time. */
typedef struct {
    guint8 id[36];
    gsize id_size;
    guint64 file_size;
    guint64 file_mtime;
} ThaBuild;

/* FALSE, with errno set, if it is not a readable ELF file. */
gboolean tha_build_read(ThaBuild *build, const char *path);
gboolean tha_build_equal(const ThaBuild *a, const ThaBuild *b);

typedef struct ThaDebugInfo ThaDebugInfo;

/* Takes the first of `paths` that is of this build, else looks by build id among the system's debug files and
 * asks debuginfod. Finding nothing is no failure: the getters then give nothing. */
ThaDebugInfo *tha_debug_info_new(const ThaBuild *build, const char *const *paths, const char *const *source_maps);
void tha_debug_info_free(ThaDebugInfo *info);

Dwfl_Module *tha_debug_info_get_module(ThaDebugInfo *info);
Dwarf *tha_debug_info_get_dwarf(ThaDebugInfo *info);
gboolean tha_debug_info_find_line(ThaDebugInfo *info, guint64 address, ThaSource *source);
/* Where the function that starts at this address is defined. */
gboolean tha_debug_info_find_definition(ThaDebugInfo *info, guint64 address, ThaSource *source);
/* The names of the module and procedures around the Fortran procedure that starts there, outermost first, and then
 * its own. NULL if that is not known. */
GPtrArray *tha_debug_info_find_fortran_scopes(ThaDebugInfo *info, guint64 address);
