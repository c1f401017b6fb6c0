/* One run of sampling into a directory, by perf or else by ptrace. */
#pragma once

#include <glib.h>

typedef enum {
    THA_TARGET_CHILD, /* of ours, which is about to exec */
    THA_TARGET_PROCESS,
    THA_TARGET_MACHINE,
} ThaTargetKind;

typedef struct {
    ThaTargetKind kind;
    guint32 pid;
    const char *cgroup; /* the part of the machine, or NULL */
    guint32 period;     /* nanoseconds of CPU time */
} ThaTarget;

typedef struct ThaSampling ThaSampling;

/* Call tha_sampling_work at least this often. */
#define THA_SAMPLING_INTERVAL_MS 100

/* Leaves nothing in the directory if it fails. */
ThaSampling *tha_sampling_start(const ThaTarget *target, const char *directory, GError **error);
void tha_sampling_free(ThaSampling *sampling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSampling, tha_sampling_free)

/* Becomes readable when there is work. */
int tha_sampling_get_fd(const ThaSampling *sampling);
/* On failure sampling has stopped. */
gboolean tha_sampling_work(ThaSampling *sampling, GError **error);
/* Takes every result of waitpid(-1, __WALL) while a child runs, also after the stop. */
void tha_sampling_handle_wait(ThaSampling *sampling, guint32 tid, int status);

/* Finishes the file. Does nothing the second time. */
gboolean tha_sampling_stop(ThaSampling *sampling, GError **error);
/* Known after the stop. */
guint64 tha_sampling_count_samples(const ThaSampling *sampling);
