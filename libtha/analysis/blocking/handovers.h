/* Hand-overs: the moments at which one thread let another go on. */
#pragma once

#include "analysis/blocking/sync-log.h"

typedef enum {
    THA_HANDOVER_CREATE,
    THA_HANDOVER_RELEASE, /* of a lock, also the mutex that a condition wait takes back */
    THA_HANDOVER_WAKE,    /* a signal, post or futex wake, or the last arrival at a barrier */
    THA_HANDOVER_JOIN,
} ThaHandoverKind;

typedef struct {
    ThaHandoverKind kind;
    guint32 object; /* of the threads' process; 0 for CREATE and JOIN */
    const ThaThread *from;
    const ThaThread *to;
    guint64 from_time;
    guint64 to_time; /* not before from_time */
    guint64 waited;  /* how long `to` had waited for the object by then */
} ThaHandover;

/* "create", "release", "wake" or "join". */
const char *tha_handover_kind_get_name(ThaHandoverKind kind);

/* Every ThaHandover that the events show, by to_time. Of a flood of short waits they show only some. */
GArray *tha_handovers_list(const ThaTrace *trace, GCancellable *cancellable, GError **error);

/* The hand-over that ended a wait. FALSE if no other thread is known to have ended it. */
gboolean tha_handover_find(const ThaSyncWait *wait, ThaHandover *handover);
/* The one that started a thread. FALSE if its creator was not seen. */
gboolean tha_handover_find_creation(const ThaThread *thread, ThaHandover *handover);
