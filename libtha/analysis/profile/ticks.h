/* CPU time by process, thread, module and symbol: the eight sections of TPROF. */
#pragma once

#include "trace/query.h"

typedef enum {
    THA_TICKS_PROCESS,
    THA_TICKS_PROCESS_MODULE,
    THA_TICKS_PROCESS_MODULE_SYMBOL,
    THA_TICKS_PROCESS_THREAD,
    THA_TICKS_PROCESS_THREAD_MODULE,
    THA_TICKS_PROCESS_THREAD_MODULE_SYMBOL,
    THA_TICKS_MODULE,
    THA_TICKS_MODULE_SYMBOL,
    THA_TICKS_SECTIONS
} ThaTickSection;

typedef enum {
    THA_TICK_KEY_PROCESS,
    THA_TICK_KEY_THREAD,
    THA_TICK_KEY_MODULE,
    THA_TICK_KEY_SYMBOL,
} ThaTickKey;

typedef struct ThaTickRow ThaTickRow;

/* Keys that its section does not have are NULL. So are all keys of idle time but the module. */
struct ThaTickRow {
    ThaTickSection section;
    const ThaTickRow *parent; /* the row without its last key, in an earlier section; or NULL */
    const ThaProcess *process;
    const ThaThread *thread;
    const char *module; /* its name */
    const ThaFunction *function;
    guint64 cpu;
    guint64 ticks; /* samples, or in a trace without them milliseconds */
    guint rank;    /* in its section */
};

typedef struct {
    /* Of ThaTickRows, in the order of their parents and then by descending CPU time. Each adds up to the whole. */
    GPtrArray *sections[THA_TICKS_SECTIONS];
    guint64 total_cpu; /* of all threads and idle processors in the range, selected or not */
} ThaTicks;

/* Applies the query's threads, function and range. */
ThaTicks *tha_ticks_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error);
void tha_ticks_free(ThaTicks *ticks);

const char *tha_tick_section_get_name(ThaTickSection section);
ThaTickKey tha_tick_section_get_last_key(ThaTickSection section);
