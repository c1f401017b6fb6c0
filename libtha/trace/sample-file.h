/* A samples file (format/samples.h), checked and in memory. Arrays are indexed by id, so each starts with blanks,
 * and every id in them is valid. Times are CLOCK_MONOTONIC. */
#pragma once

#include "format/samples.h"
#include "trace/loader.h"

typedef struct {
    enum tha_samples_module_kind kind;
    ThaModule *module;
} ThaSampledModule;

typedef struct {
    guint64 address;
    guint32 parent;
    guint32 module;
} ThaSampledFrame;

typedef struct {
    guint64 start;
    guint64 end;
    guint64 replaced; /* when the next one with this pid started, or 0 */
    guint32 pid;
    char *program;
} ThaSampledProcess;

typedef struct {
    guint64 start;
    guint64 end;
    gboolean ended;
    guint32 process;
    guint32 tid;
    char *name; /* or NULL */
} ThaSampledThread;

typedef struct {
    guint64 time;
    guint32 thread;
    guint32 frame;
} ThaHit;

typedef struct {
    struct tha_samples_header header;
    GArray *modules;
    GArray *frames;
    GArray *processes;
    GArray *threads;
    GArray *hits; /* by time; no blanks */
    guint64 end;
    guint64 lost;
    guint64 unsampled_cpu;
    guint64 cpu; /* or 0 if unknown */
    guint64 size;
    gboolean finished;
    gboolean running;
    gboolean damaged;
} ThaSampleFile;

/* Gives the modules and their symbols to the loader. */
ThaSampleFile *tha_sample_file_read(ThaLoader *loader, const char *directory, GCancellable *cancellable,
                                    GError **error);
void tha_sample_file_free(ThaSampleFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSampleFile, tha_sample_file_free)

/* sample-source.c: adds such a file to the trace. It fails if nothing could be read; partial damage gets a note. */
gboolean tha_sample_source_read(ThaLoader *loader, const char *directory, GCancellable *cancellable,
                                GError **error);
