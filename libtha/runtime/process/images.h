/* Reads the ELF headers of a module in memory. For the keeper only. */
#pragma once

#include "format/format.h"
#include "runtime/base/system.h"

#include <elf.h>

/* Another thread may unmap the module at any moment. Read through a pipe, that is an error and not a fault. */
struct peephole {
    int ends[2];
};

struct peephole peephole_open(void);
void peephole_close(const struct peephole *peephole);

bool images_is_elf(const Elf64_Ehdr *header);
/* Fills in the extent, bias and build id of the image mapped at `start`; false if it is no ELF image. */
bool images_read_layout(const struct peephole *peephole, uintptr_t start, struct tha_module_record *record,
                        uintptr_t *code_end);
