/* What the analyses of locks, blame, the path and findings share. It is for one thread of ours at a time. Their
 * results point into it. The query and the cancellable are borrowed for as long as analyses are run. */
#pragma once

#include "analysis/groups.h"
#include "analysis/namer.h"
#include "analysis/path.h"
#include "analysis/profile.h"

typedef struct {
    double count;
    double time; /* see tha_sync_get_wait_time */
    double wall;
} ThaWaitSum;

/* The waits of one function in one thread for one object, within the range. */
typedef struct {
    struct ThaAccountKey {
        const ThaThread *thread;
        const ThaFunction *function; /* wrappers skipped */
        guint32 object;
        guint32 kind; /* enum tha_tally_kind */
    } key;
    guint index;
    ThaWaitSum total; /* exact, from the tallies */
    ThaWaitSum seen;  /* the part that has events */
    guint64 longest;
} ThaAccount;

typedef struct {
    const ThaTrace *trace;
    const ThaQuery *query;
    GCancellable *cancellable;
    ThaProfile *profile;
    guint8 *functions; /* those that the query names */
    ThaNamer *namer;
    ThaSyncLog *log;
    ThaPath *path;
    ThaGroups *accounts;
    double *path_shares; /* for each thread: of the time that it was not seen to wait, the part on the path */
} ThaBlocking;

ThaBlocking *tha_blocking_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                              GError **error);
void tha_blocking_free(ThaBlocking *blocking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaBlocking, tha_blocking_free)

/* Calls `func` for each wait that has an event and an account. */
typedef void (*ThaWaitFunc)(const ThaSyncWait *wait, ThaAccount *account, gpointer data);
void tha_blocking_foreach_wait(const ThaBlocking *blocking, ThaWaitFunc func, gpointer data);

const ThaLock *tha_account_get_lock(const ThaAccount *account, const ThaBlocking *blocking);
/* Whether some of its waits, in a flood, have no event. */
gboolean tha_account_is_thinned(const ThaAccount *account);
