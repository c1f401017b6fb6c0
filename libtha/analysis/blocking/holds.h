/* Who held one lock when, and the division of waits among them. A wait goes to the holds that it met, in proportion
 * to their length within it, so the moments between holds are nobody's in particular. Where readers' holds overlap,
 * they share that time equally. */
#pragma once

#include "analysis/blocking/sync-log.h"

typedef struct ThaHolds ThaHolds;

/* `releases` are those of one address, and must outlive it. `shared` is for an rwlock. */
ThaHolds *tha_holds_new(const GArray *releases, gboolean shared);
void tha_holds_free(ThaHolds *holds);

/* Waits for one lock that are divided together. The time that this takes does not depend on how many of them each
 * hold meets, so a queue of n threads costs n log n. */
typedef struct ThaQueue ThaQueue;

ThaQueue *tha_queue_new(const ThaHolds *holds);
void tha_queue_free(ThaQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaQueue, tha_queue_free)

/* Adds `time` that is to go to the holds within `span`. FALSE, with nothing added, if there are none. */
gboolean tha_queue_add(ThaQueue *queue, ThaRange span, double time);

/* A hold is to blame for `time`, of waits that met it within `span`. */
typedef void (*ThaHoldFunc)(const ThaSignalSite *release, ThaRange span, double time, gpointer data);
void tha_queue_divide(ThaQueue *queue, ThaHoldFunc func, gpointer data);
