/* What /proc says about a process or thread. Any of it may be gone, or not ours to read. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 start;
    guint64 end;
    guint64 offset; /* in the file */
    guint64 device;
    guint64 inode;
    guint64 generation; /* of the inode, or 0 if unknown */
    gboolean executable;
    const char *path; /* or a name such as "[vdso]", or "" */
} ThaMapping;

/* The contents of /proc/ID/FILE less its last newline, or NULL. ID may be a thread's. */
char *tha_procfs_read(guint32 id, const char *file);
/* A number in /proc/ID/status, or 0. */
guint64 tha_procfs_read_status(guint32 id, const char *field, guint base);
/* The executable's path, else the name of the process, else NULL. */
char *tha_procfs_read_program(guint32 pid);
/* The tids as guint32, in order of creation. */
GArray *tha_procfs_list_threads(guint32 pid);
/* FALSE also for a process that has ended and waits for its parent. */
gboolean tha_procfs_is_running(guint32 pid);
void tha_procfs_read_mappings(guint32 id, void (*visit)(const ThaMapping *mapping, gpointer data), gpointer data);

/* Opens the very file that is mapped, also if it is in a container or was renamed, or returns -1. */
int tha_procfs_open_mapped(guint32 id, const ThaMapping *mapping, int flags);

/* The two ways in which a pid that the user gave can be wrong. Both return FALSE. */
gboolean tha_procfs_fail_gone(guint32 pid, GError **error);
gboolean tha_procfs_fail_foreign(guint32 pid, GError **error);
