/* Every wait charged to the threads and code that it waited for. The charges of a waiter add up to its tallies. */
#pragma once

#include "analysis/blocking/activity.h"
#include "analysis/blocking/locks.h"

typedef enum {
    THA_CAUSE_THREAD,
    THA_CAUSE_TIMEOUT, /* nobody ended the wait: it timed out or was interrupted */
    THA_CAUSE_NOBODY,  /* nobody had ended it when the trace did */
    THA_CAUSE_UNKNOWN, /* another process, or an event that is not in the trace */
} ThaCause;

typedef struct {
    const ThaLock *lock;
    const ThaFunction *function;
    const ThaThread *thread; /* NULL unless threads are kept apart */
} ThaWaiter;

typedef struct {
    const ThaThread *thread; /* NULL unless the cause is a thread */
    guint32 context;         /* where it took the lock, or woke the waiter */
    guint32 cause;
} ThaCulprit;

typedef struct {
    struct ThaChargeKey {
        ThaWaiter waiter;
        const ThaLock *mutex; /* if this is a condition wait's taking its mutex back */
        ThaCulprit culprit;
    } key;
    double time;    /* that events show */
    double guessed; /* its share of the waits that they do not explain */
    ThaExample longest;
    gboolean released;
    guint32 released_in; /* if so, the context of one release */
} ThaCharge;

typedef struct {
    ThaGroups *charges;
    ThaSpans *spans; /* when each charge's holder kept the waiter waiting, tagged with the ThaCharge */
} ThaCharges;

/* `family`, if not NULL, leaves out the waits for other locks. */
ThaCharges *tha_charges_new(const ThaBlocking *blocking, const ThaLock *family, gboolean by_thread);
void tha_charges_free(ThaCharges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaCharges, tha_charges_free)
