/* Writes a row's cells. Those that rows have in common (see tha_table_set_likeness) are formatted once, and then
 * copied. A stencil may be shared between threads. */
#pragma once

#include "report/table/writer.h"

/* Appends a cell, with what separates it from the one before. `place` counts the columns that are written. */
typedef void (*ThaCellFunc)(ThaWriter *writer, guint row, guint place, gconstpointer data);

typedef struct ThaStencil ThaStencil;

/* `columns` is as in ThaSelection. The writer is left as it was. */
ThaStencil *tha_stencil_new(ThaWriter *writer, const ThaTable *table, const GArray *columns, ThaCellFunc func,
                            gconstpointer data);
void tha_stencil_free(ThaStencil *stencil);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaStencil, tha_stencil_free)

void tha_stencil_write(const ThaStencil *stencil, ThaWriter *writer, guint row);
