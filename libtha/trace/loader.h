/* How a file of samples adds to a trace being loaded. That happens on one thread, after all trace files are read.
 * Times here are CLOCK_MONOTONIC on the host that recorded. */
#pragma once

#include "trace/trace.h"

typedef struct ThaLoader ThaLoader;

/* Equal notes are kept once. */
void tha_loader_note(ThaLoader *loader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The process that libtha recorded in or below `directory` with this pid and that was the last to start by
 * `time` (or the first after it), or NULL. */
ThaProcess *tha_loader_find_process(ThaLoader *loader, const char *directory, guint32 pid, guint64 time);
/* A process known only from samples. Of the header it uses pid, rank, cores, start_monotonic,
 * start_realtime, alive, ending, host and program. */
ThaProcess *tha_loader_add_process(ThaLoader *loader, const char *directory, const struct tha_file_header *header);

/* The recorded thread with this tid that was the last to start by `time` (or the first after it), or NULL. */
ThaThread *tha_loader_find_thread(ThaProcess *process, guint32 tid, guint64 time);
/* A thread known only from samples. The one whose tid is the pid becomes number 0. `name` may be NULL. */
ThaThread *tha_loader_add_thread(ThaProcess *process, guint32 tid, const char *name, guint64 start, guint64 end);

/* The module of that build, shared with all who name it. Of the record it uses build_id, file_size and
 * file_mtime. `stem` + ".sym" and ".elf" are its saved symbols and link (see format.h); it may be NULL. */
ThaModule *tha_loader_get_module(ThaLoader *loader, const struct tha_module_record *record, const char *path,
                                 const char *stem);
/* A function's name that came with the samples. Add them all before asking for the module's functions. */
void tha_loader_add_symbol(ThaModule *module, const ThaSymbol *symbol);
/* The function that holds an address of the module's file. Code without a symbol is one function, "[module]". */
const ThaFunction *tha_loader_get_function(ThaLoader *loader, ThaModule *module, guint64 address);
/* A function known only by name, such as a kernel symbol or "[idle]". `module` may be NULL. */
const ThaFunction *tha_loader_get_named_function(ThaLoader *loader, ThaModule *module, const char *symbol);

/* One step down a sampled stack, starting from context 0: the child of `context` for the function, made if need
 * be. An instrumented thread gets no new contexts: there a frame that is not instrumented gives `context`. */
guint32 tha_loader_enter(ThaThread *thread, guint32 context, const ThaFunction *function);
/* In any order. A sampled thread's CPU time is divided by its samples, unless it is instrumented. */
void tha_loader_add_sample(ThaThread *thread, const ThaSample *sample);
