/* Writes traces by hand, so that tests know every nanosecond of them. Stream blocks are tiny, so that even a short
 * trace has calls and slices that span them. */
#pragma once

#include "trace/trace.h"

typedef struct ThaBuilder ThaBuilder;
/* One thread. Its steps follow one another in time. */
typedef struct ThaScript ThaScript;

/* A process named "demo", with pid 100, that exits. Its trace goes into a new directory. */
ThaBuilder *tha_builder_new(const char *directory);
struct tha_file_header *tha_builder_get_header(ThaBuilder *builder);
ThaScript *tha_builder_add_thread(ThaBuilder *builder, guint64 start);
/* Writes the trace and frees the builder. Threads that were not ended are left where they are. */
void tha_builder_finish(ThaBuilder *builder);

guint64 tha_script_get_time(const ThaScript *script);
/* A timed call. Direct recursion returns to the same context. */
void tha_script_enter(ThaScript *script, const char *symbol);
void tha_script_exit(ThaScript *script);
void tha_script_run(ThaScript *script, guint64 cpu);
void tha_script_preempt(ThaScript *script, guint64 off);
/* One wrapped call, with its event. */
void tha_script_wait(ThaScript *script, enum tha_tally_kind kind, guint64 wall, guint64 off, guint64 amount);
/* Time that is only tallied: a flood of wrapped calls, the tracer's work, or a pause. */
void tha_script_tally(ThaScript *script, enum tha_tally_kind kind, guint64 count, guint64 wall, guint64 off);
/* Folded calls from the current function (NULL: its own code), and the CPU time that ticks found there. They take
 * no time here: that is part of tha_script_run's. */
void tha_script_fold(ThaScript *script, const char *symbol, guint64 calls, guint64 hit);
/* Probes that found this much of a folded callee's own code between two hooks. */
void tha_script_probe(ThaScript *script, const char *symbol, guint32 count, guint32 stretch);
void tha_script_end_slice(ThaScript *script);
/* The last step: the thread ends, or stays in a wait for good, or runs on and is polled. */
void tha_script_end(ThaScript *script);
void tha_script_hang(ThaScript *script, enum tha_tally_kind kind);
void tha_script_spin(ThaScript *script, guint64 wall, guint64 cpu);

/* Loads one directory, and fails the test if that fails. */
ThaTrace *tha_builder_load(const char *directory);
