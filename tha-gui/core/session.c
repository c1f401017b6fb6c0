#include "core/session.h"

#include "core/job.h"
#include "report/table/text.h"

#define PROGRESS_INTERVAL_MS 100
#define FOLLOW_INTERVAL_MS 1000
#define PROGRESS_STEPS 1000

typedef struct {
    GStrv paths;
    char *executable;
    ThaTrace *trace;
} Run;

typedef enum {
    LOAD_NEW,
    LOAD_AGAIN,
    LOAD_FOLLOWING,
    LOAD_OTHER,
} Purpose;

typedef struct {
    Purpose purpose;
    Run run;
    GStrv source_maps;
    int progress; /* atomic, in PROGRESS_STEPS */
} Load;

struct _ThaSession {
    GObject parent;
    GStrv source_maps;
    Run run;
    Run other;
    ThaRange range;
    ThaNameStyle names;
    ThaScope selection;

    ThaJob job;
    Load *load;       /* the job's input, while it runs */
    char *next_other; /* asked for while the first run was loading */
    guint progress_timer;
    guint follow_timer;
};

enum {
    LOADED,
    CHANGED,
    COMPARED,
    STATUS,
    MESSAGE,
    LINK,
    SIGNALS
};
static guint signals[SIGNALS];

G_DEFINE_FINAL_TYPE(ThaSession, tha_session, G_TYPE_OBJECT)

static void run_clear(Run *run)
{
    g_clear_pointer(&run->paths, g_strfreev);
    g_clear_pointer(&run->executable, g_free);
    g_clear_pointer(&run->trace, tha_trace_unref);
}

static void run_take(Run *run, Run *from)
{
    run_clear(run);
    *run = *from;
    *from = (Run){0};
}

static void load_free(gpointer data)
{
    Load *load = data;
    run_clear(&load->run);
    g_strfreev(load->source_maps);
    g_free(load);
}

static void note_progress(double fraction, gpointer data)
{
    Load *load = data;
    g_atomic_int_set(&load->progress, (int)(fraction * PROGRESS_STEPS));
}

static gpointer read_trace(gpointer data, GCancellable *cancellable, GError **error)
{
    Load *load = data;
    ThaLoadOptions options = {
        .executable = load->run.executable,
        .source_maps = (const char *const *)load->source_maps,
        .progress = note_progress,
        .progress_data = load,
    };
    return tha_trace_load((const char *const *)load->run.paths, &options, cancellable, error);
}

static gboolean emit_status(gpointer self)
{
    g_signal_emit(self, signals[STATUS], 0);
    return G_SOURCE_CONTINUE;
}

static void stop_loading(ThaSession *self)
{
    tha_job_cancel(&self->job);
    self->load = NULL;
    g_clear_handle_id(&self->progress_timer, g_source_remove);
}

static void begin_anew(ThaSession *self)
{
    self->range = (ThaRange){0};
    tha_scope_set(&self->selection, (ThaScope){.trace = self->run.trace});
    g_clear_handle_id(&self->follow_timer, g_source_remove);
    g_signal_emit(self, signals[LOADED], 0);
}

static void announce(ThaSession *self, const char *verb, const ThaTrace *trace)
{
    g_autofree char *origin = tha_session_describe_origin(self, trace);
    tha_session_say(self, THA_MESSAGE_NEWS, "%s %s: %s %s over %s.%s%s", verb, origin,
                    tha_format(THA_UNIT_COUNT, trace->n_threads).text, trace->n_threads == 1 ? "thread" : "threads",
                    tha_format(THA_UNIT_TIME, trace->duration).text, trace->notes[0] ? " " : "",
                    trace->notes[0] ? trace->notes[0] : "");
}

static const ThaProcess *first_process(const ThaTrace *trace)
{
    const ThaProcess *first = trace->processes[0];
    for (guint i = 1; i < trace->n_processes; i++)
        if (trace->processes[i]->start < first->start)
            first = trace->processes[i];
    return first;
}

static void adopt(ThaSession *self, Load *load)
{
    const ThaTrace *trace = load->run.trace;
    /* A reload must find the same trace, not whichever is newest by then. */
    if (!load->run.paths)
        load->run.paths = g_strdupv((char *[]){(char *)first_process(trace)->directory, NULL});
    run_take(load->purpose == LOAD_OTHER ? &self->other : &self->run, &load->run);
    if (load->purpose == LOAD_NEW) {
        run_clear(&self->other);
        begin_anew(self);
    } else if (load->purpose == LOAD_OTHER) {
        g_signal_emit(self, signals[COMPARED], 0);
    } else {
        if (!tha_scope_move(&self->selection, trace))
            tha_scope_set(&self->selection, (ThaScope){.trace = trace});
        if (!trace->running)
            g_clear_handle_id(&self->follow_timer, g_source_remove);
        g_signal_emit(self, signals[CHANGED], 0);
    }
    static const char *const verbs[] = {[LOAD_NEW] = "Loaded",
                                        [LOAD_AGAIN] = "Reloaded",
                                        [LOAD_FOLLOWING] = "Followed",
                                        [LOAD_OTHER] = "Comparing with"};
    announce(self, verbs[load->purpose], trace);
}

static void finish_load(gpointer owner, gpointer input, gpointer trace, const GError *error)
{
    ThaSession *self = owner;
    Load *load = input;
    g_autofree char *next_other = g_steal_pointer(&self->next_other);
    stop_loading(self);
    load->run.trace = trace;
    if (trace) {
        adopt(self, load);
    } else if (!load->run.paths) {
        tha_session_say(self, THA_MESSAGE_NEWS, "%s", error->message);
    } else {
        if (load->purpose == LOAD_FOLLOWING)
            g_clear_handle_id(&self->follow_timer, g_source_remove);
        tha_session_say(self, THA_MESSAGE_ERROR, "%s", error->message);
    }
    emit_status(self);
    if (trace && next_other)
        tha_session_load_other(self, next_other);
}

static void start_load(ThaSession *self, Purpose purpose, const char *const *paths, const char *executable)
{
    static const ThaJobKind kind = {read_trace, finish_load, load_free, (GDestroyNotify)tha_trace_unref};
    Load *load = g_new0(Load, 1);
    load->purpose = purpose;
    load->run.paths = g_strdupv((GStrv)paths);
    load->run.executable = g_strdup(executable);
    load->source_maps = g_strdupv(self->source_maps);

    stop_loading(self);
    self->load = load;
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, emit_status, self);
    tha_job_start(&self->job, &kind, load, self);
    emit_status(self);
}

void tha_session_load(ThaSession *self, const char *const *paths, const char *executable)
{
    start_load(self, LOAD_NEW, paths, executable);
}

void tha_session_load_other(ThaSession *self, const char *path)
{
    if (self->run.trace) {
        start_load(self, LOAD_OTHER, (const char *[]){path, NULL}, NULL);
    } else {
        g_free(self->next_other);
        self->next_other = g_strdup(path);
    }
}

void tha_session_reload(ThaSession *self)
{
    start_load(self, LOAD_AGAIN, (const char *const *)self->run.paths, self->run.executable);
}

void tha_session_cancel_load(ThaSession *self)
{
    stop_loading(self);
    g_clear_pointer(&self->next_other, g_free);
    tha_session_say(self, THA_MESSAGE_NEWS, "Loading was cancelled.");
    emit_status(self);
}

void tha_session_swap_runs(ThaSession *self)
{
    Run first = self->run;
    stop_loading(self);
    self->run = self->other;
    self->other = first;
    begin_anew(self);
    g_signal_emit(self, signals[COMPARED], 0);
    announce(self, "Comparing with", self->other.trace);
    emit_status(self);
}

double tha_session_progress(ThaSession *self)
{
    if (!self->load || self->load->purpose == LOAD_FOLLOWING)
        return -1;
    return (double)g_atomic_int_get(&self->load->progress) / PROGRESS_STEPS;
}

/* A reload cancels the work of every view, so it waits for them: otherwise a slow one would never be shown. */
static gboolean follow(gpointer data)
{
    ThaSession *self = data;
    if (!tha_jobs_are_running())
        start_load(self, LOAD_FOLLOWING, (const char *const *)self->run.paths, self->run.executable);
    return G_SOURCE_CONTINUE;
}

void tha_session_set_following(ThaSession *self, gboolean following)
{
    g_clear_handle_id(&self->follow_timer, g_source_remove);
    if (following)
        self->follow_timer = g_timeout_add(FOLLOW_INTERVAL_MS, follow, self);
    emit_status(self);
}

gboolean tha_session_is_following(ThaSession *self)
{
    return self->follow_timer != 0;
}

const ThaTrace *tha_session_trace(ThaSession *self)
{
    return self->run.trace;
}

const ThaTrace *tha_session_other(ThaSession *self)
{
    return self->other.trace;
}

char *tha_session_describe_origin(ThaSession *self, const ThaTrace *trace)
{
    const Run *run = trace == self->other.trace ? &self->other : &self->run;
    g_autofree char *paths = g_strjoinv(", ", run->paths);
    return tha_text_safe(paths);
}

ThaRange tha_session_range(ThaSession *self)
{
    return self->range;
}

void tha_session_set_range(ThaSession *self, ThaRange range)
{
    if (range.from == self->range.from && range.to == self->range.to)
        return;
    self->range = range;
    g_signal_emit(self, signals[CHANGED], 0);
}

ThaNameStyle tha_session_names(ThaSession *self)
{
    return self->names;
}

void tha_session_set_names(ThaSession *self, ThaNameStyle names)
{
    self->names = names;
    if (self->run.trace)
        g_signal_emit(self, signals[CHANGED], 0);
}

ThaScope tha_session_selection(ThaSession *self)
{
    return self->selection;
}

void tha_session_select(ThaSession *self, ThaScope scope)
{
    tha_scope_set(&self->selection, scope);
    if (!tha_scope_move(&self->selection, self->run.trace))
        tha_scope_set(&self->selection, (ThaScope){.trace = self->run.trace});
}

void tha_session_say(ThaSession *self, ThaMessageKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = tha_text_safe(raw);
    g_signal_emit(self, signals[MESSAGE], 0, kind, text);
}

void tha_session_follow_link(ThaSession *self, const ThaLink *link)
{
    g_signal_emit(self, signals[LINK], 0, link);
}

static void tha_session_dispose(GObject *object)
{
    ThaSession *self = THA_SESSION(object);
    stop_loading(self);
    g_clear_handle_id(&self->follow_timer, g_source_remove);
    G_OBJECT_CLASS(tha_session_parent_class)->dispose(object);
}

static void tha_session_finalize(GObject *object)
{
    ThaSession *self = THA_SESSION(object);
    tha_scope_clear(&self->selection);
    run_clear(&self->run);
    run_clear(&self->other);
    g_strfreev(self->source_maps);
    g_free(self->next_other);
    G_OBJECT_CLASS(tha_session_parent_class)->finalize(object);
}

static void tha_session_class_init(ThaSessionClass *class)
{
    G_OBJECT_CLASS(class)->dispose = tha_session_dispose;
    G_OBJECT_CLASS(class)->finalize = tha_session_finalize;

    static const char *const plain[] = {
        [LOADED] = "loaded", [CHANGED] = "changed", [COMPARED] = "compared", [STATUS] = "status"};
    GType type = THA_TYPE_SESSION;
    for (guint i = 0; i < G_N_ELEMENTS(plain); i++)
        signals[i] = g_signal_new(plain[i], type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    signals[MESSAGE] = g_signal_new("message", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                    G_TYPE_INT, G_TYPE_STRING);
    signals[LINK] =
        g_signal_new("link", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void tha_session_init(G_GNUC_UNUSED ThaSession *self)
{
}

ThaSession *tha_session_new(const char *const *source_maps)
{
    ThaSession *self = g_object_new(THA_TYPE_SESSION, NULL);
    self->source_maps = g_strdupv((GStrv)source_maps);
    return self;
}
