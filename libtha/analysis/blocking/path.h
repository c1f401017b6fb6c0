/* The critical path: the chain of work, from a process's start to its end, that set how long it ran. It is found
 * backwards: wherever a thread's wait was ended by another thread, the path moves to that one. Each process has
 * its own. A path points into its trace, which must outlive it. */
#pragma once

#include "analysis/blocking/handovers.h"

typedef struct {
    const ThaThread *thread;
    guint64 start;
    guint64 end;
} ThaPathSegment;

typedef struct {
    GArray *segments;  /* ThaPathSegment, by process and then time; only pauses leave gaps in a process's */
    GArray *handovers; /* the ThaHandovers between them, in the same order */
} ThaPath;

ThaPath *tha_path_new(const ThaTrace *trace, GCancellable *cancellable, GError **error);
void tha_path_free(ThaPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaPath, tha_path_free)

typedef enum {
    THA_PATH_FOLLOWS_HOLDERS,
    THA_PATH_STAYS_WITH_WAITERS, /* at locks */
} ThaPathRule;

/* Only the ThaPathSegments. `ends` has for each process the thread that its path is to end in, or NULL for the
 * usual one. */
GArray *tha_path_find_segments(const ThaTrace *trace, const ThaSyncLog *log, const ThaThread *const *ends,
                               ThaPathRule rule);
