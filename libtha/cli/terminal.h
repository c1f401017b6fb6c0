/* Where a command's output and messages go. */
#pragma once

#include "report/table/writer.h"

/* A writer to the file, or if that is NULL to stdout with the terminal's width and colour. */
ThaWriter *tha_output_open(const char *path, GError **error);
/* Writes out the rest. The writer is still to be freed. */
gboolean tha_output_close(ThaWriter *writer, GError **error);

/* One line on stderr, made safe: "tha: ...". */
void tha_cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Such a line for each of a NULL-terminated list. */
void tha_cli_say_notes(const char *const *notes);
