/* Reads a module's ELF structures, and puts its names beside the trace. For the keeper only. */
#pragma once

#include "runtime/modules.h"

/* A way to read memory that another thread may unmap at any moment: through a pipe, the kernel reports the fault.
 */
long module_files_open_memory(void);
void module_files_close_memory(long memory_fd);

/* Fills in the extent, bias and build id of the image mapped at `start`; false if it is no ELF image. */
bool module_files_read_layout(long memory_fd, uintptr_t start, struct tha_module_record *record,
                              uintptr_t *code_end);

/* Copies the symbols, if the file is still the one that was loaded. */
void module_files_save(struct module *module);
