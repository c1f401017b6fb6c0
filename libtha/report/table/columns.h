/* The columns that say what a row is about, computed from its identity: see "Objects" in tha(1). */
#pragma once

#include "report/table/table.h"
#include "trace/trace.h"

/* `process`, `host` and `rank`. Shown where the trace has several. Rows need .process or .thread. */
void tha_columns_add_process(ThaTable *table, const ThaTrace *trace);

/* The process's columns, then `thread`, `tid` and `thread_name`. `flags` go to `thread`, such as
 * THA_COLUMN_HEADING for a block per thread. */
void tha_columns_add_thread(ThaTable *table, const ThaTrace *trace, ThaColumnFlags flags);

/* `function`, which names the row, then `module`, `file` and `symbol`, which tell equal names apart. Returns the
 * first, which can be adjusted until another column is added. */
ThaColumn *tha_columns_add_function(ThaTable *table, const ThaTrace *trace, ThaNameStyle names);

/* For headings and sentences: "thread 2 (worker)", with its process if there are several. Raw text. */
char *tha_describe_thread(const ThaTrace *trace, guint32 thread);
