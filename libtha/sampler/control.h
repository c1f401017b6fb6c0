/* Pausing and resuming libtha from outside, through the header of the trace that it has mapped. */
#pragma once

#include <glib.h>

#include "format/format.h"

/* NULL unless the process is ours and is recording. */
struct tha_file_header *tha_control_map_header(guint32 pid);
void tha_control_unmap_header(struct tha_file_header *header);
gboolean tha_control_is_paused(const struct tha_file_header *header);

#define THA_CONTROL_TIMEOUT (2 * G_TIME_SPAN_SECOND)

/* Only for the user who owns the trace. `applied` is FALSE if the process has not acted on it in that time. */
gboolean tha_control_set_paused(guint32 pid, gboolean paused, gboolean *applied, GError **error);

/* Asks the processes that are recording below a directory to pause. TRUE if all have. It does not wait, since one
 * may be stopped until its tracer, the caller, goes on. */
gboolean tha_control_pause_all(const char *directory);
