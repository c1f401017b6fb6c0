/* The functions of a module or of the kernel, by address. */
#pragma once

#include "sampler/sample-writer.h"

typedef struct {
    guint64 address;
    guint64 size;
    const char *name;
    guint rank;       /* among names for one address, the lowest is shown */
    gboolean written; /* to the samples file */
} ThaCodeSymbol;

typedef struct ThaCodeSymbols ThaCodeSymbols;

/* From the ELF file or from its separate debug file. Both give an empty table if there is nothing to read. */
ThaCodeSymbols *tha_code_symbols_read_elf(int fd, const char *path);
ThaCodeSymbols *tha_code_symbols_read_kernel(void);
void tha_code_symbols_free(ThaCodeSymbols *symbols);

ThaCodeSymbol *tha_code_symbols_find(ThaCodeSymbols *symbols, guint64 address);
/* Does nothing the second time. */
void tha_code_symbol_write(ThaCodeSymbol *symbol, ThaSampleWriter *writer, guint32 module);
