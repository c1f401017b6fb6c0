#include "analysis/blocking/pauses.h"

#include "analysis/time-search.h"
#include "trace/events.h"

static gboolean was_ever_paused(const ThaThread *thread)
{
    for (guint i = 0; i < thread->n_tallies; i++)
        if (thread->tallies[i].kind == THA_TALLY_PAUSED && thread->tallies[i].wall > 0)
            return TRUE;
    return FALSE;
}

/* ThaRanges. A slice tells only how much of it was paused: that part continues the pause before it, or else starts
 * one. */
static GArray *list_pauses(const ThaThread *thread)
{
    g_autoptr(ThaSliceCursor) cursor = tha_slice_cursor_new(thread);
    GArray *pauses = g_array_new(FALSE, FALSE, sizeof(ThaRange));
    guint64 paused_until = thread->process->flags & THA_PROCESS_STARTED_PAUSED ? thread->start : G_MAXUINT64;

    for (const ThaSlice *slice; (slice = tha_slice_cursor_next(cursor));) {
        guint64 paused = 0;

        for (const ThaGrowth *growth = slice->tallies; growth < slice->tallies + slice->n_tallies; growth++)
            if (thread->tallies[growth->index].kind == THA_TALLY_PAUSED)
                paused += growth->wall;
        paused = MIN(paused, slice->end - slice->start);
        if (!paused)
            continue;
        guint64 from = paused_until == slice->start ? slice->start : slice->end - paused;
        paused_until = from + paused;
        g_array_append_vals(pauses, (&(ThaRange){from, paused_until}), 1);
    }
    return pauses;
}

static void append_unpaused(GArray *segments, ThaPathSegment rest, const GArray *pauses)
{
    for (guint i = pauses ? tha_time_search(pauses, offsetof(ThaRange, to), rest.start) : 0;
         pauses && i < pauses->len && g_array_index(pauses, ThaRange, i).from < rest.end; i++) {
        ThaRange pause = g_array_index(pauses, ThaRange, i);
        ThaPathSegment before = {rest.thread, rest.start, pause.from};

        if (before.start < before.end)
            g_array_append_val(segments, before);
        rest.start = pause.to;
    }
    if (rest.start < rest.end)
        g_array_append_val(segments, rest);
}

GArray *tha_path_cut_pauses(const ThaTrace *trace, GArray *segments)
{
    g_autoptr(GHashTable) pauses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

    for (guint i = 0; i < trace->n_threads; i++)
        if (was_ever_paused(trace->threads[i]))
            g_hash_table_insert(pauses, trace->threads[i], list_pauses(trace->threads[i]));
    if (g_hash_table_size(pauses) == 0)
        return segments;

    GArray *left = g_array_sized_new(FALSE, FALSE, sizeof(ThaPathSegment), segments->len);

    for (guint i = 0; i < segments->len; i++) {
        ThaPathSegment segment = g_array_index(segments, ThaPathSegment, i);

        append_unpaused(left, segment, g_hash_table_lookup(pauses, segment.thread));
    }
    g_array_unref(segments);
    return left;
}
