/* A module's symbol table, sorted for look-up by address. */
#pragma once

#include "trace/module.h"

#include <elfutils/libdwfl.h>

typedef struct ThaSymbolTable ThaSymbolTable;

typedef struct {
    ThaSymbol symbol;
    const char *unit; /* of a static, or NULL */
    guint8 binding;
} ThaSymbolEntry;

/* From a module-ID.sym file; NULL if that is missing or damaged. */
ThaSymbolTable *tha_symbol_table_read(const char *path);
/* The best that elfutils finds; NULL if none. It borrows its names from the module. */
ThaSymbolTable *tha_symbol_table_new_for_dwfl(Dwfl_Module *module);
/* An empty table, and a function for it. The name is copied. */
ThaSymbolTable *tha_symbol_table_new(void);
void tha_symbol_table_add_code(ThaSymbolTable *table, const char *name, guint64 address, guint64 size);
void tha_symbol_table_free(ThaSymbolTable *table);

/* Whether it is from a stripped file, so that a debug file may know more. */
gboolean tha_symbol_table_is_partial(const ThaSymbolTable *table);
gboolean tha_symbol_table_has_fortran(const ThaSymbolTable *table);
const ThaSymbolEntry *tha_symbol_table_find(ThaSymbolTable *table, gboolean code, guint64 address);
/* Of ThaSymbolEntry. */
const GArray *tha_symbol_table_get_code(const ThaSymbolTable *table);
