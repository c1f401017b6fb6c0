/* Floods of tiny reads and writes. Folded calls are not timed, so they are priced by those that were. */
#include "analysis/blocking/files.h"
#include "analysis/blocking/path-times.h"
#include "analysis/findings/findings.h"
#include "trace/events.h"

#define FLOOD_CALLS 1000
#define TINY_BYTES 256
#define CALLS_PRICED 255
/* The runtime folds no slower calls than this, in nanoseconds. */
#define DEAREST_FOLDED 1500
/* More other_wait than this explains is a blocking call that the runtime does not see. */
#define MOST_STRETCH 4

typedef struct {
    struct FloodKey {
        const ThaProcess *process;
        const ThaFunction *function;
        guint64 kind;
    } key;
    guint64 calls;
    guint64 bytes;
    double calls_on_path;
    double timed_on_path;
    const ThaThread *thread; /* with the most calls in one tally */
    const ThaTally *tally;
} Flood;

static void sum_floods(ThaGroups *floods, const ThaBlocking *blocking, const ThaBreakdown *breakdown)
{
    const ThaThread *thread = breakdown->thread;
    const ThaTally *tallies = tha_breakdown_get_tallies(breakdown);

    for (const ThaTally *tally = tallies; tally < tallies + thread->n_tallies; tally++) {
        if ((tally->kind != THA_TALLY_READ && tally->kind != THA_TALLY_WRITE) ||
            tally->amount >= TINY_BYTES * tally->count)
            continue;

        const ThaObject *object = tha_process_get_object(thread->process, tally->object);
        const ThaFunction *function = tha_namer_get_user(blocking->namer, thread, tally->context);
        Flood *flood = tha_groups_get(floods, &(struct FloodKey){thread->process, function, tally->kind});
        /* Larger calls would not shorten the wait for the other end of a pipe or socket. */
        guint64 idle = object && object->kind == THA_OBJECT_FILE ? 0 : MIN(tally->off, tally->wall);

        flood->calls += tally->count;
        flood->bytes += tally->amount;
        flood->calls_on_path += tally->count * blocking->path_shares[thread->index];
        flood->timed_on_path += (tally->wall - idle) * blocking->path_shares[thread->index];
        if (!flood->tally || tally->count > flood->tally->count) {
            flood->thread = thread;
            flood->tally = tally;
        }
    }
}

static int compare_prices(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

/* The median CPU time of a flood's first timed calls. */
static double price_call(const Flood *flood)
{
    g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new(flood->thread, 0, THA_EVENT_BIT(THA_EVENT_WAIT));
    g_autoptr(GArray) prices = g_array_new(FALSE, FALSE, sizeof(guint64));

    for (const ThaEvent *event; prices->len < CALLS_PRICED && (event = tha_event_cursor_next(cursor));) {
        guint64 cpu = event->wall - MIN(event->off, event->wall);

        if (event->context == flood->tally->context && event->object == flood->tally->object &&
            event->kind == flood->tally->kind && !(event->flags & THA_EVENT_ESTIMATED))
            g_array_append_val(prices, cpu);
    }
    g_array_sort(prices, compare_prices);
    return prices->len > 0 ? MIN(g_array_index(prices, guint64, prices->len / 2), DEAREST_FOLDED) : 0;
}

/* How much longer than its CPU time the function ran, for lack of a core. */
static double get_stretch(const Flood *flood, const ThaProfile *profile)
{
    const ThaFunctionCosts *costs =
        tha_breakdown_find_function(tha_profile_get_thread(profile, flood->thread), flood->key.function);

    return costs ? 1 + (double)costs->incl->value[THA_COST_OTHER_WAIT] / MAX(costs->incl->value[THA_COST_CPU], 1)
                 : 1;
}

gboolean tha_findings_add_tiny_io(GArray *findings, const ThaBlocking *blocking, GError **error)
{
    g_autoptr(ThaGroups) floods = THA_GROUPS_NEW(Flood);
    g_autoptr(ThaGroups) times = NULL;

    for (guint i = 0; i < blocking->profile->n_threads; i++)
        sum_floods(floods, blocking, blocking->profile->threads[i]);
    for (guint i = 0; i < floods->items->len; i++) {
        const Flood *flood = floods->items->pdata[i];

        double stretch = flood->calls >= FLOOD_CALLS ? MIN(get_stretch(flood, blocking->profile), MOST_STRETCH) : 0;

        if (stretch == 0 || flood->timed_on_path + flood->calls_on_path * stretch * DEAREST_FOLDED <
                                tha_findings_get_threshold(blocking))
            continue;
        if (!times)
            times = tha_path_times_measure(blocking, blocking->profile->range, TRUE, error);
        if (!times)
            return FALSE;

        const ThaPathTime *on_path = tha_groups_find(times, &(struct ThaPathTimeKey){NULL, flood->key.function});
        ThaFinding finding = {
            THA_FINDING_TINY_IO, MAX(flood->timed_on_path, flood->calls_on_path * stretch * price_call(flood)),
            .io = {tha_file_get_name(flood->key.process, flood->tally->object), flood->key.function,
                   flood->key.kind == THA_TALLY_WRITE, flood->calls, flood->bytes}};

        /* The thread may have been on the path at other times than these calls. */
        if (flood->thread->contexts[flood->tally->context].counted)
            finding.time = MIN(finding.time, on_path ? on_path->inclusive : 0);
        g_array_append_val(findings, finding);
    }
    return TRUE;
}
