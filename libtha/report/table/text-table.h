/* A table as aligned text that fits the writer's width. Use it through tha_write_table. */
#pragma once

#include "report/table/writer.h"

/* `rows` and `columns` are as in ThaSelection. */
gboolean tha_write_text_table(ThaWriter *writer, const ThaTable *table, const GArray *rows, const GArray *columns,
                              GError **error);
