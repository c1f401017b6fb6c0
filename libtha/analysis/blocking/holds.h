/* Who held one lock when, and the division of waits among them. The time from one release up to the next is the
 * next releaser's; where readers' holds overlap, they share it equally. */
#pragma once

#include "analysis/blocking/sync-log.h"

typedef struct ThaHolds ThaHolds;

/* `releases` are those of one address, and must outlive it. `shared` is for an rwlock. */
ThaHolds *tha_holds_new(const GArray *releases, gboolean shared);
void tha_holds_free(ThaHolds *holds);

typedef struct {
    guint64 start;
    guint64 end;
    double weight; /* what each nanosecond of it counts for */
} ThaClaim;

/* A hold is to blame for `time`, of claims that met it from `start` to `end`. */
typedef void (*ThaHoldFunc)(const ThaSyncSignal *release, guint64 start, guint64 end, double time, gpointer data);

/* Divides ThaClaims that end by the last release. The time that it takes does not depend on how many of them each
 * hold meets, so a queue of n threads costs n log n. */
void tha_holds_divide(const ThaHolds *holds, const GArray *claims, ThaHoldFunc func, gpointer data);
