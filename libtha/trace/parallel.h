/* A loop over all cores. */
#pragma once

#include <gio/gio.h>

typedef void (*ThaParallelFunc)(guint index, gpointer data);

/* Calls `func` for each index below `count`, in no set order, and returns when all are done. Once cancelled it
 * leaves the rest out and fails. */
gboolean tha_parallel_for(guint count, ThaParallelFunc func, gpointer data, GCancellable *cancellable,
                          GError **error);
