/* Pausing and resuming libtha from outside, through the header of the trace that it has mapped. */
#pragma once

#include <glib.h>

/* Only for the user who owns the trace. `applied` is FALSE if the process has not acted on it in two seconds. */
gboolean tha_control_set_paused(guint32 pid, gboolean paused, gboolean *applied, GError **error);

/* Pauses the processes that are recording below a directory. */
void tha_control_pause_all(const char *directory);
