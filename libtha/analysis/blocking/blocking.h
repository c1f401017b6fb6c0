/* What the analyses of locks, blame, the path and findings share. It is for one thread of ours at a time. Their
 * results point into it. The query and the cancellable are borrowed for as long as analyses are run. */
#pragma once

#include "analysis/blocking/path.h"
#include "analysis/groups.h"
#include "analysis/namer.h"
#include "analysis/profile/profile.h"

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
    const ThaLock *lock; /* NULL until tha_account_get_lock names it */
} ThaAccount;

typedef struct {
    const ThaTrace *trace;
    const ThaQuery *query;
    GCancellable *cancellable;
    ThaProfile *profile;
    guint8 *functions; /* those that the query names */
    ThaNamer *namer;
    ThaSyncLog *log;
    ThaGroups *accounts;
    ThaAccount **site_accounts; /* for each ThaWaitSite, or NULL */
    const ThaThread **ends;     /* see tha_path_find_segments */
    GArray *path;               /* ThaPathSegments */
    double *path_shares;        /* see tha_blocking_measure_shares */
} ThaBlocking;

ThaBlocking *tha_blocking_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                              GError **error);
void tha_blocking_free(ThaBlocking *blocking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaBlocking, tha_blocking_free)

/* The ThaPathSegments of the time that was recorded. */
GArray *tha_blocking_find_path(const ThaBlocking *blocking, ThaPathRule rule);

/* The elapsed time in the range, less any pauses. */
static inline guint64 tha_blocking_get_length(const ThaBlocking *blocking)
{
    return blocking->profile->total.value[THA_COST_WALL];
}

/* For each of the query's threads, by index: of the time that it was not seen to wait, the part that is on a path.
 * Free it. */
double *tha_blocking_measure_shares(const ThaBlocking *blocking, const GArray *path);

/* How much of the path is in waits that have no events, so that it could not follow them. */
double tha_blocking_measure_unfollowed(const ThaBlocking *blocking);

/* Where a path is just one thread's sleep, as in a benchmark that runs for a set time or a server, replaces it with
 * the path of the busiest thread that ran until the end. */
void tha_blocking_look_past_timers(ThaBlocking *blocking);

/* Calls `func` for each wait that has an event and an account. */
typedef void (*ThaWaitFunc)(const ThaSyncWait *wait, ThaAccount *account, gpointer data);
void tha_blocking_foreach_wait(const ThaBlocking *blocking, ThaWaitFunc func, gpointer data);

const ThaLock *tha_account_get_lock(ThaAccount *account, const ThaBlocking *blocking);
/* Whether some of its waits, in a flood, have no event. */
gboolean tha_account_is_thinned(const ThaAccount *account);
