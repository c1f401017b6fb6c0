/* Problems that made a run longer, as numbers. Each kind has its detector; report/summary/finding-text.c has the
 * words. */
#pragma once

#include "analysis/blocking/blocking.h"

typedef enum {
    THA_FINDING_DEADLOCK,
    THA_FINDING_LOCK,
    THA_FINDING_IMBALANCE,
    THA_FINDING_SERIAL,
    THA_FINDING_TINY_IO,
    THA_FINDING_CORES,
} ThaFindingKind;

typedef struct {
    ThaFindingKind kind;
    double time; /* on the critical path */
    union {
        GArray *cycle; /* of ThaDeadlockLink; NULL if every thread waits, but in no cycle that can be told */
        const ThaLock *family;
        struct {
            const ThaLock *barrier;
            const ThaThread *slowest;
        } imbalance;
        struct {
            const ThaThread *thread;
            const ThaLock *idling; /* where OpenMP's workers waited; or NULL, and the next two are set */
            guint stretches;
            ThaRange longest;
            guint cores;
        } serial;
        struct {
            const char *file;
            const ThaFunction *function;
            gboolean writes;
            guint64 operations;
            guint64 bytes;
        } io;
        struct {
            double runnable; /* on average, while there were too many */
            guint cores;
        } crowd;
    };
} ThaFinding;

/* ThaFindings: deadlocks, then the others by time. Those that are a small part of the run are left out. It
 * applies tha_blocking_look_past_timers. */
GArray *tha_findings_list(ThaBlocking *blocking, GError **error);

/* The time from which a finding is worth telling. */
double tha_findings_get_threshold(const ThaBlocking *blocking);

/* The detectors may add smaller ones too. */
gboolean tha_findings_add_tiny_io(GArray *findings, const ThaBlocking *blocking, GError **error);
void tha_findings_add_imbalance(GArray *findings, const ThaBlocking *blocking);
void tha_findings_add_parallelism(GArray *findings, const ThaBlocking *blocking);
