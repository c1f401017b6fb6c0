/* Reading files that may be growing, cut, or not what they seem. Never mapped: a cut would be a SIGBUS. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* -1 with errno set, also if it is not a regular file: a FIFO would block, and opening a device can act. */
int tha_file_open(const char *path, struct stat *status);
/* What cannot be read is filled with zeros, which every record takes as "not there". FALSE if any was. */
gboolean tha_file_read(int fd, void *buffer, gsize size, guint64 offset);
