/* What a glyph, a row or a page is about: the program, a process, a thread, or a function in one of those. */
#pragma once

#include "report/table/table.h"
#include "trace/query.h"

/* A plain value. Whoever keeps one uses tha_scope_set and tha_scope_clear, which keep its trace alive. */
typedef struct {
    const ThaTrace *trace;
    const ThaProcess *process; /* each may be NULL */
    const ThaThread *thread;
    const ThaFunction *function;
} ThaScope;

void tha_scope_set(ThaScope *scope, ThaScope value);
void tha_scope_clear(ThaScope *scope);

ThaScope tha_scope_of_row(const ThaTrace *trace, ThaRow row);

/* The same things in a later load of the trace. FALSE, with no change, if one of them is not there. */
gboolean tha_scope_move(ThaScope *scope, const ThaTrace *trace);

ThaLevel tha_scope_level(ThaScope scope);
void tha_scope_restrict(ThaScope scope, ThaQuery *query);

/* "parse in thread 2 (worker)", or the program's name. Safe text. */
char *tha_scope_describe(ThaScope scope);
/* "120 ms to 480 ms (360 ms)". */
char *tha_range_describe(ThaRange range);
