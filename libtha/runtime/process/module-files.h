/* Puts a module's names beside the trace. For the keeper only. */
#pragma once

#include "runtime/process/modules.h"

/* Copies the symbols, if the file is still the one that was loaded. */
void module_files_save(struct module *module);
