/* Appends entries to a samples file (format/samples.h). Times are CLOCK_MONOTONIC. */
#pragma once

#include <glib.h>

#include "format/samples.h"

typedef struct ThaSampleWriter ThaSampleWriter;

typedef struct {
    enum tha_samples_module_kind kind;
    const char *path;
    guint64 file_size;
    guint64 file_mtime;
    const void *build_id;
    gsize build_id_size;
} ThaModuleEntry;

ThaSampleWriter *tha_sample_writer_new(const char *directory, guint32 period, guint32 flags, GError **error);
void tha_sample_writer_free(ThaSampleWriter *writer);

guint64 tha_sample_writer_now(void);

/* Those that return a number return the entry's id. */
guint32 tha_sample_writer_add_module(ThaSampleWriter *writer, const ThaModuleEntry *module);
void tha_sample_writer_add_symbol(ThaSampleWriter *writer, guint32 module, guint64 address, guint64 size,
                                  const char *name);
/* Writes only a frame that is new. */
guint32 tha_sample_writer_add_frame(ThaSampleWriter *writer, guint32 parent, guint32 module, guint64 address);
guint32 tha_sample_writer_add_process(ThaSampleWriter *writer, guint64 time, guint32 pid, guint32 parent_pid,
                                      const char *program);
guint32 tha_sample_writer_add_thread(ThaSampleWriter *writer, guint64 time, guint32 process, guint32 tid);
void tha_sample_writer_name_thread(ThaSampleWriter *writer, guint32 thread, const char *name);
void tha_sample_writer_end_thread(ThaSampleWriter *writer, guint64 time, guint32 thread);
void tha_sample_writer_add_hit(ThaSampleWriter *writer, guint64 time, guint32 thread, guint32 frame);
void tha_sample_writer_add_lost(ThaSampleWriter *writer, guint64 count);
void tha_sample_writer_add_unsampled(ThaSampleWriter *writer, guint64 part, guint64 whole);

/* Hands what was added to the kernel, so that it outlives a kill. After a failure, write no more. */
gboolean tha_sample_writer_flush(ThaSampleWriter *writer, gboolean finished, GError **error);
