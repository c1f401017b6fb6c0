/* Chrome's trace event JSON, for Perfetto and speedscope: a track of nested calls and waits for each thread, a
 * second for its samples, and a flow for each hand-over. */

#include "analysis/blocking/handovers.h"
#include "analysis/calls/calls.h"
#include "analysis/namer.h"
#include "export/export.h"
#include "report/table/text.h"
#include "trace/events.h"

/* Above Linux's PID_MAX_LIMIT, so never a real id. */
#define FIRST_SPARE_ID ((1U << 22) + 1)

/* Viewers read start and duration in floating point, and Perfetto may lose a nanosecond of each. So a slice ends
 * this long before its parent does, and starts this long after the one before it. */
#define MARGIN 2

typedef struct {
    guint32 pid;
    char ids[sizeof "\",\"pid\":4294967295,\"tid\":4294967295,\"name\":"]; /* as every event has them */
} Track;

/* A slice that later ones may nest in. */
typedef struct {
    guint64 start;
    guint64 end;
    guint depth;
} Slice;

typedef struct {
    Track track;
    GArray *open; /* of Slice, outermost first; NULL if the thread is not exported */
} Lane;

typedef struct {
    const ThaExport *export;
    GString *out;
    ThaNamer *namer;
    Lane *lanes; /* by ThaThread.index */
    GHashTable *pids;
    GHashTable *tids;
    guint32 spare_id;
    gboolean has_events;
    GError **error;
    gboolean failed;
} Chrome;

/* Hosts, execs and later threads reuse ids, but a viewer would merge their tracks. */
static guint32 claim_id(Chrome *chrome, GHashTable *taken, guint32 id)
{
    return id != 0 && g_hash_table_add(taken, GUINT_TO_POINTER(id)) ? id : chrome->spare_id++;
}

static Track make_track(guint32 pid, guint32 tid)
{
    Track track = {.pid = pid};
    g_snprintf(track.ids, sizeof track.ids, "\",\"pid\":%u,\"tid\":%u,\"name\":", pid, tid);
    return track;
}

/* `key` comes with its punctuation. The format counts microseconds. */
static inline void append_time(GString *out, const char *key, guint64 ns)
{
    guint rest = ns % 1000;
    const char fraction[] = {'.', '0' + rest / 100, '0' + rest / 10 % 10, '0' + rest % 10};
    tha_export_append(out, key);
    tha_export_append_number(out, ns / 1000);
    tha_text_append_bytes(out, fraction, sizeof fraction);
}

static void begin_event(Chrome *chrome, char phase, const Track *track, const char *name)
{
    tha_export_append(chrome->out, chrome->has_events ? ",\n{\"ph\":\"" : "{\"ph\":\"");
    g_string_append_c(chrome->out, phase);
    tha_export_append(chrome->out, track->ids);
    tha_text_append_json(chrome->out, name);
    chrome->has_events = TRUE;
}

static void append_category_and_time(GString *out, const char *category, guint64 time)
{
    tha_export_append(out, ",\"cat\":\"");
    tha_export_append(out, category);
    append_time(out, "\",\"ts\":", time);
}

static gboolean end_event(Chrome *chrome)
{
    g_string_append_c(chrome->out, '}');
    chrome->failed = chrome->failed || !tha_export_continue(chrome->export, chrome->error);
    return !chrome->failed;
}

static void write_name(Chrome *chrome, const Track *track, const char *kind, const char *name)
{
    begin_event(chrome, 'M', track, kind);
    tha_export_append(chrome->out, ",\"args\":{\"name\":");
    tha_text_append_json(chrome->out, name);
    g_string_append_c(chrome->out, '}');
    end_event(chrome);
}

static void begin_slice(Chrome *chrome, const Track *track, const char *category, const char *name, Slice slice)
{
    begin_event(chrome, 'X', track, name);
    append_category_and_time(chrome->out, category, slice.start);
    append_time(chrome->out, ",\"dur\":", slice.end - slice.start);
}

static void write_instant(Chrome *chrome, const Track *track, const char *category, const char *name, guint64 time)
{
    begin_event(chrome, 'i', track, name);
    append_category_and_time(chrome->out, category, time);
    tha_export_append(chrome->out, ",\"s\":\"t\"");
    end_event(chrome);
}

/* ---- Tracks ---- */

static void open_lane(Chrome *chrome, const ThaThread *thread, guint32 pid)
{
    const ThaProfile *profile = chrome->export->profile;
    Lane *lane = &chrome->lanes[thread->index];
    lane->track = make_track(pid, claim_id(chrome, chrome->tids, thread->tid));
    write_name(chrome, &lane->track, "thread_name", thread->name);

    Slice life = {.start = MAX(thread->start, profile->range.from)};
    life.end = MAX(life.start, MIN(thread->end, profile->range.to));
    lane->open = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_array_append_val(lane->open, life);
    begin_slice(chrome, &lane->track, "thread", profile->trace->root->name, life);
    end_event(chrome);
}

static void open_lanes(Chrome *chrome, const ThaProcessCosts *costs)
{
    const ThaProcess *process = costs->process;
    guint32 pid = claim_id(chrome, chrome->pids, process->pid);
    g_autofree char *name = process->rank >= 0
                                ? g_strdup_printf("%s, rank %d on %s", process->name, process->rank, process->host)
                                : g_strdup(process->name);
    Track track = make_track(pid, 0);
    write_name(chrome, &track, "process_name", name);
    for (guint i = 0; i < costs->n_threads; i++)
        open_lane(chrome, costs->threads[i]->thread, pid);
}

/* ---- Calls and waits ---- */

/* Viewers drop slices that overlap without nesting, as one with an estimated start can. */
static Slice nest(GArray *open, const ThaCall *call)
{
    Slice slice = {call->start, call->start + call->wall, call->depth + 1};
    const Slice *parent = &g_array_index(open, Slice, open->len - 1);
    for (; open->len > 1 && (parent->depth >= slice.depth || parent->end < slice.start); parent--) {
        slice.start = MAX(slice.start, parent->end + MARGIN);
        open->len--;
    }
    guint64 latest = parent->end - MIN(MARGIN, parent->end - parent->start);
    slice.start = CLAMP(slice.start, parent->start, latest);
    slice.end = CLAMP(slice.end, slice.start, latest);
    g_array_append_val(open, slice);
    return slice;
}

static const char *wait_name(enum tha_tally_kind kind)
{
    guint32 cost = 1U << tha_cost_for_tally_kind(kind);
    guint index = 0;
    while (tha_metric_at(index)->costs != cost)
        index++;
    return tha_metric_at(index)->key;
}

static void append_waited_object(Chrome *chrome, const ThaCall *call)
{
    const ThaProcess *process = call->thread->process;
    const ThaObject *object = tha_process_get_object(process, call->object);
    if (!object)
        return;
    tha_export_append(chrome->out, ",\"args\":{\"on\":");
    tha_text_append_json(
        chrome->out,
        *object->name ? object->name : tha_namer_get_lock(chrome->namer, process, call->object, call->wait)->name);
    g_string_append_c(chrome->out, '}');
}

/* Calls have no "args": speedscope makes those part of the name, and would not sum a function's calls. */
static gboolean write_call(const ThaCall *call, gpointer data)
{
    Chrome *chrome = data;
    const Lane *lane = &chrome->lanes[call->thread->index];
    if (!lane->open)
        return TRUE;
    Slice slice = nest(lane->open, call);
    gboolean estimated = call->flags & THA_CALL_ESTIMATED;
    if (call->wait == THA_TALLY_UNUSED) {
        begin_slice(chrome, &lane->track, estimated ? "call,estimated" : "call",
                    tha_export_get_name(chrome->export, call->function), slice);
    } else {
        begin_slice(chrome, &lane->track, estimated ? "wait,estimated" : "wait", wait_name(call->wait), slice);
        append_waited_object(chrome, call);
    }
    append_time(chrome->out, ",\"tdur\":", MIN(call->cpu, slice.end - slice.start));
    return end_event(chrome);
}

/* ---- Samples ---- */

typedef struct {
    Chrome *chrome;
    const ThaBreakdown *breakdown;
    Track track;
    GArray *path; /* scratch */
    guint32 top;  /* the innermost open context */
} SampleTrack;

static void write_edge(const SampleTrack *samples, char phase, guint32 context, guint64 time)
{
    Chrome *chrome = samples->chrome;
    begin_event(chrome, phase, &samples->track,
                tha_export_get_name(chrome->export, samples->breakdown->contexts[context].function));
    append_category_and_time(chrome->out, "sample", time);
    end_event(chrome);
}

/* Frames that the new stack shares with the open one stay open. */
static void move_to(SampleTrack *samples, guint32 target, guint64 time)
{
    const ThaContextCosts *contexts = samples->breakdown->contexts;
    guint32 shared = samples->top;
    for (; target < shared || target >= contexts[shared].end; shared = contexts[shared].parent)
        write_edge(samples, 'E', shared, time);
    for (guint32 context = target; context != shared; context = contexts[context].parent)
        g_array_append_val(samples->path, context);
    while (samples->path->len > 0)
        write_edge(samples, 'B', g_array_index(samples->path, guint32, --samples->path->len), time);
    samples->top = target;
}

static void write_samples(Chrome *chrome, const ThaBreakdown *breakdown)
{
    const ThaThread *thread = breakdown->thread;
    if (thread->n_samples == 0 || thread->instrumented)
        return;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    SampleTrack samples = {
        .chrome = chrome,
        .breakdown = breakdown,
        .track = make_track(chrome->lanes[thread->index].track.pid, chrome->spare_id++),
        .path = path,
    };
    g_autofree char *name = g_strdup_printf("%s (samples)", thread->name);
    write_name(chrome, &samples.track, "thread_name", name);

    ThaRange range = chrome->export->profile->range;
    guint64 end = range.from;
    for (gsize i = 0; i < thread->n_samples && !chrome->failed; i++) {
        const ThaSample *sample = &thread->samples[i];
        if (sample->time < range.from || sample->time > range.to)
            continue;
        /* A sample stands for the time before it. A gap of under another period is jitter, not a rest. */
        if (sample->time > end + 2 * (guint64)sample->cpu) {
            move_to(&samples, 0, end);
            end = sample->time - sample->cpu;
        }
        move_to(&samples, tha_breakdown_map_context(breakdown, sample->context), end);
        end = sample->time;
    }
    move_to(&samples, 0, end);
}

/* ---- Marks and hand-overs ---- */

static void write_marks(Chrome *chrome, const ThaThread *thread)
{
    ThaRange range = chrome->export->profile->range;
    g_autoptr(ThaEventCursor) cursor = tha_event_cursor_new(thread, range.from, THA_EVENT_BIT(THA_EVENT_MARK));
    const ThaEvent *event = NULL;
    while (!chrome->failed && (event = tha_event_cursor_next(cursor)) && event->time <= range.to) {
        const ThaObject *label = tha_process_get_object(thread->process, event->object);
        write_instant(chrome, &chrome->lanes[thread->index].track, "mark", label ? label->name : "mark",
                      event->time);
    }
}

/* Perfetto ignores the time of a flow's end, and ties it to the slice that began last. Without an instant to tie it
 * to, the arrow would point back to the start of the wait. */
static void write_flow_end(Chrome *chrome, const ThaHandover *handover, guint id, gboolean start)
{
    const Track *track = &chrome->lanes[(start ? handover->from : handover->to)->index].track;
    const char *name = tha_handover_kind_get_name(handover->kind);
    guint64 time = start ? handover->from_time : handover->to_time;
    write_instant(chrome, track, "handover", name, time);
    begin_event(chrome, start ? 's' : 'f', track, name);
    append_category_and_time(chrome->out, "handover", time);
    tha_export_append(chrome->out, ",\"bp\":\"e\",\"id\":");
    tha_export_append_number(chrome->out, id);
    end_event(chrome);
}

static gboolean write_flows(Chrome *chrome)
{
    const ThaProfile *profile = chrome->export->profile;
    g_autoptr(GArray) handovers = tha_handovers_list(profile->trace, chrome->export->cancellable, chrome->error);
    for (guint i = 0; handovers && i < handovers->len && !chrome->failed; i++) {
        const ThaHandover *handover = &g_array_index(handovers, ThaHandover, i);
        if (chrome->lanes[handover->from->index].open && chrome->lanes[handover->to->index].open &&
            handover->from_time >= profile->range.from && handover->to_time <= profile->range.to) {
            write_flow_end(chrome, handover, i + 1, TRUE);
            write_flow_end(chrome, handover, i + 1, FALSE);
        }
    }
    return handovers && !chrome->failed;
}

static gboolean write_events(Chrome *chrome)
{
    const ThaExport *export = chrome->export;
    const ThaProfile *profile = export->profile;
    for (guint i = 0; i < profile->n_processes; i++)
        open_lanes(chrome, &profile->processes[i]);
    for (guint i = 0; i < profile->n_threads; i++) {
        write_samples(chrome, profile->threads[i]);
        write_marks(chrome, profile->threads[i]->thread);
    }
    return !chrome->failed &&
           tha_calls_foreach(profile->trace, export->query, write_call, chrome, export->cancellable,
                             chrome->error) &&
           !chrome->failed && write_flows(chrome);
}

gboolean tha_export_chrome(const ThaExport *export, GError **error)
{
    guint n_lanes = export->profile->trace->n_threads;
    g_autofree Lane *lanes = g_new0(Lane, n_lanes);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tids = g_hash_table_new(NULL, NULL);
    g_autoptr(ThaNamer) namer = tha_namer_new(export->profile->trace, export->query);
    Chrome chrome = {
        .export = export,
        .out = export->writer->buffer,
        .namer = namer,
        .lanes = lanes,
        .pids = pids,
        .tids = tids,
        .spare_id = FIRST_SPARE_ID,
        .error = error,
    };

    tha_export_append(chrome.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    gboolean written = write_events(&chrome);
    tha_export_append(chrome.out, "\n]}\n");

    for (guint i = 0; i < n_lanes; i++)
        g_clear_pointer(&lanes[i].open, g_array_unref);
    return written;
}
