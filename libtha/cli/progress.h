/* A line on a terminal's stderr that says what long work is going on. It appears only after a moment. */
#pragma once

#include <glib.h>

/* `task` must be static. Starts the line or changes it. */
void tha_progress_show(const char *task);

/* For ThaLoadOptions. */
void tha_progress_set_fraction(double fraction, gpointer unused);

/* Erases the line, if there is one. */
void tha_progress_hide(void);
