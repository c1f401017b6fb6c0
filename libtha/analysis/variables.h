/* What DWARF knows about where a lock lives. For one thread of ours at a time. */
#pragma once

#include "trace/module.h"

/* An index of the global variables of each module that is asked about. */
typedef struct ThaVariables ThaVariables;

ThaVariables *tha_variables_new(void);
void tha_variables_free(ThaVariables *variables);

/* Appends the members and subscripts that lead from the variable at `address` to the lock at `offset` in it, as in
 * ".shards[3].lock". FALSE if there is no DWARF for it. */
gboolean tha_variables_append_path(ThaVariables *variables, ThaModule *module, guint64 address, guint64 offset,
                                   GString *name);

/* The line of the program's own code that an address was compiled from, looking out through whatever was inlined
 * from system headers. FALSE if there is no DWARF, or no such line. */
gboolean tha_module_find_own_source(ThaModule *module, guint64 address, ThaSource *source);
