/* Adds a file of samples to a trace: to the threads that libtha recorded, or as threads of their own. */
#include "trace/numbers.h"
#include "trace/private.h"
#include "trace/sample-file.h"

/* Threads share frames in the file but not contexts, so a small file could ask for very many. */
#define MIN_STEP_BUDGET (1u << 23)
#define STEPS_PER_BYTE 8

#define MIN_UNSAMPLED_PERIODS 20
#define MIN_UNSAMPLED_PERCENT 10

typedef enum {
    IN_PROGRAM,
    IN_WRAPPER, /* in libtha, which may go on to call what the program asked for */
    IN_TRACER,  /* in what libtha calls for its own ends */
} Realm;

/* What a frame comes to in one thread. */
typedef struct {
    const ThaFunction *function;
    guint32 context;
    Realm realm;
} Place;

typedef struct {
    ThaLoader *loader;
    const char *directory;
    const ThaSampleFile *file;
    const ThaFunction **functions; /* by frame, as far as they were needed */
    ThaProcess **processes;        /* by id, likewise */
    GHashTable *place_indexes;     /* (thread, frame) -> index */
    GArray *places;
    GArray *path;
    guint64 max_places;
} Source;

/* ---- Processes and threads ---- */

/* libtha starts after the exec, and not at all in a static program. */
static ThaProcess *find_recorded_process(const Source *source, const ThaSampledProcess *sampled)
{
    if (!(source->file->header.flags & THA_SAMPLES_LAUNCHED))
        return NULL;
    ThaProcess *process = tha_loader_find_process(source->loader, source->directory, sampled->pid, sampled->end);
    guint64 start = process ? ((const ThaProcessPrivate *)process)->header.start_monotonic : 0;

    return start >= sampled->start && start <= sampled->end ? process : NULL;
}

static ThaProcess *add_process(const Source *source, const ThaSampledProcess *sampled)
{
    const struct tha_samples_header *samples = &source->file->header;
    struct tha_file_header header = {
        .pid = sampled->pid,
        .rank = -1,
        .cores = samples->cores,
        .start_monotonic = sampled->start,
        .start_realtime = samples->start_realtime + (sampled->start - samples->start_monotonic),
        .alive = sampled->end - sampled->start,
        .ending = sampled->replaced ? THA_ENDING_EXEC : THA_ENDING_EXIT,
    };

    memcpy(header.host, samples->host, sizeof header.host);
    g_strlcpy(header.program, sampled->program + tha_excess(strlen(sampled->program) + 1, sizeof header.program),
              sizeof header.program);
    ThaProcess *process = tha_loader_add_process(source->loader, source->directory, &header);
    if (source->file->running && sampled->end >= source->file->end)
        process->fate = THA_FATE_RUNNING;
    return process;
}

static const ThaSampledProcess *process_of(const Source *source, const ThaSampledThread *thread)
{
    return &g_array_index(source->file->processes, ThaSampledProcess, thread->process);
}

/* NULL for one that is not the program's. */
static ThaThread *get_thread(Source *source, const ThaSampledThread *sampled)
{
    const ThaSampledProcess *owner = process_of(source, sampled);
    ThaProcess **process = &source->processes[sampled->process];

    if (owner->pid == 0)
        return NULL;
    if (!*process)
        *process = find_recorded_process(source, owner) ?: add_process(source, owner);
    ThaThread *thread = tha_loader_find_thread(*process, sampled->tid, sampled->end);
    if (thread || (sampled->tid != owner->pid && g_strcmp0(sampled->name, THA_KEEPER_NAME) == 0))
        return thread;
    return tha_loader_add_thread(*process, sampled->tid, sampled->name, sampled->start, sampled->end);
}

/* The file leaves out threads that got no sample, but every process has a thread 0. */
static void add_missing_main_threads(const Source *source)
{
    const ThaSampleFile *file = source->file;
    g_autofree gboolean *has_main = g_new0(gboolean, file->processes->len);

    for (guint id = 1; id < file->threads->len; id++) {
        const ThaSampledThread *thread = &g_array_index(file->threads, ThaSampledThread, id);
        has_main[thread->process] |= thread->tid == process_of(source, thread)->pid;
    }
    for (guint id = 1; id < file->processes->len; id++) {
        const ThaSampledProcess *sampled = &g_array_index(file->processes, ThaSampledProcess, id);
        ThaProcess *process = source->processes[id];
        if (process && !has_main[id] && !((const ThaProcessPrivate *)process)->path)
            tha_loader_add_thread(process, sampled->pid, NULL, sampled->start, sampled->end);
    }
}

/* ---- Stacks ---- */

static gboolean serves_tracer(const ThaSampledModule *module, const ThaFunction *function)
{
    const char *name = module->module->name;

    return name[0] == '[' || g_str_has_prefix(name, "libgcc_s.") || g_str_has_prefix(name, "ld-linux") ||
           g_str_equal(function->name, "clock_gettime");
}

static Place step_down(Source *source, ThaThread *thread, Place caller, guint32 id)
{
    const ThaFunction *tracer = source->loader->trace.tracer;

    if (id == THA_SAMPLES_CUT_ROOT) {
        const ThaFunction *cut = tha_loader_get_named_function(source->loader, NULL, "[unknown callers]");
        return (Place){cut, tha_loader_enter(thread, 0, cut), IN_PROGRAM};
    }
    const ThaSampledFrame *frame = &g_array_index(source->file->frames, ThaSampledFrame, id);
    const ThaSampledModule *module = &g_array_index(source->file->modules, ThaSampledModule, frame->module);
    if (caller.realm == IN_TRACER)
        return caller;
    if (module->kind == THA_SAMPLES_MODULE_TRACER)
        return (Place){tracer, caller.context, IN_WRAPPER};

    if (!source->functions[id])
        source->functions[id] = tha_loader_get_function(source->loader, module->module, frame->address);
    const ThaFunction *function = source->functions[id];
    if (caller.realm == IN_WRAPPER && serves_tracer(module, function))
        return (Place){tracer, caller.context, IN_TRACER};
    /* A module's code without symbols is one function, which would seem to call itself. */
    if (!function->symbol && function == caller.function)
        return caller;
    return (Place){function, tha_loader_enter(thread, caller.context, function), IN_PROGRAM};
}

static Place find_place(Source *source, ThaThread *thread, const ThaHit *hit)
{
    Place place = {0};
    gpointer index;

    g_array_set_size(source->path, 0);
    for (guint32 id = hit->frame; id != THA_SAMPLES_ROOT;
         id = g_array_index(source->file->frames, ThaSampledFrame, id).parent) {
        if (g_hash_table_lookup_extended(source->place_indexes, tha_pair(hit->thread, id), NULL, &index)) {
            place = g_array_index(source->places, Place, GPOINTER_TO_UINT(index));
            break;
        }
        g_array_append_val(source->path, id);
    }
    for (guint i = source->path->len; i-- > 0;) {
        guint32 id = g_array_index(source->path, guint32, i);
        place = step_down(source, thread, place, id);
        g_hash_table_insert(source->place_indexes, tha_pair(hit->thread, id),
                            GUINT_TO_POINTER(source->places->len));
        g_array_append_val(source->places, place);
    }
    return place;
}

static void add_hit(Source *source, ThaThread *thread, const ThaHit *hit)
{
    const struct tha_samples_header *header = &source->file->header;
    ThaSample sample = {.time = hit->time, .cpu = header->period};

    if (thread) {
        Place place = find_place(source, thread, hit);
        sample.function = place.function;
        sample.context =
            place.realm == IN_PROGRAM ? place.context : tha_loader_enter(thread, place.context, place.function);
        tha_loader_add_sample(thread, &sample);
    } else if (process_of(source, &g_array_index(source->file->threads, ThaSampledThread, hit->thread))->pid == 0) {
        sample.time = header->start_realtime + (hit->time - header->start_monotonic);
        g_array_append_val(source->loader->idle_samples, sample);
    }
}

/* ---- The whole ---- */

static void add_notes(const Source *source)
{
    const ThaSampleFile *file = source->file;

    if (file->damaged || source->places->len > source->max_places)
        tha_loader_note(source->loader, "the samples in %s are damaged; later ones are left out",
                        source->directory);
    else if (!file->finished && !file->running)
        tha_loader_note(source->loader, "sampling into %s was cut short; later samples are missing",
                        source->directory);
    if (file->lost)
        tha_loader_note(source->loader,
                        "%" G_GUINT64_FORMAT
                        " samples were lost because the recorder fell behind; try a lower --rate",
                        file->lost);
    if (file->unsampled_cpu >= MIN_UNSAMPLED_PERIODS * (guint64)file->header.period &&
        file->unsampled_cpu >= file->cpu / 100 * MIN_UNSAMPLED_PERCENT)
        tha_loader_note(source->loader,
                        "%.0f%% of the CPU time gave no samples: it was in threads shorter than the "
                        "sampling period%s",
                        100.0 * (double)file->unsampled_cpu / (double)file->cpu,
                        file->header.flags & THA_SAMPLES_USER_ONLY
                            ? ", or in the kernel, which needs root or kernel.perf_event_paranoid=1"
                            : "");
    if (file->header.flags & THA_SAMPLES_PTRACE)
        tha_loader_note(source->loader, "perf was refused, so the samples were taken with ptrace; time in the "
                                        "kernel is charged to the function that entered it");
    if (file->hits->len == 0 && !file->running)
        tha_loader_note(source->loader, "no samples were taken: nothing ran for long enough");
}

gboolean tha_sample_source_read(ThaLoader *loader, const char *directory, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSampleFile) file = tha_sample_file_read(loader, directory, cancellable, error);
    if (!file)
        return FALSE;

    g_autofree const ThaFunction **functions = g_new0(const ThaFunction *, file->frames->len);
    g_autofree ThaProcess **processes = g_new0(ThaProcess *, file->processes->len);
    g_autofree ThaThread **threads = g_new0(ThaThread *, file->threads->len);
    g_autoptr(GHashTable) place_indexes = tha_pair_table_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    Source source = {loader,    directory, file,
                     functions, processes, place_indexes,
                     places,    path,      MIN_STEP_BUDGET + STEPS_PER_BYTE * file->size};

    for (guint id = 1; id < file->threads->len; id++)
        threads[id] = get_thread(&source, &g_array_index(file->threads, ThaSampledThread, id));
    add_missing_main_threads(&source);
    for (guint i = 0; i < file->hits->len && places->len <= source.max_places; i++) {
        const ThaHit *hit = &g_array_index(file->hits, ThaHit, i);
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return FALSE;
        add_hit(&source, threads[hit->thread], hit);
    }
    add_notes(&source);
    if (file->threads->len == 1 && !(file->header.flags & THA_SAMPLES_LAUNCHED))
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s holds no samples: nothing ran while it was recorded",
                    directory);
    return file->threads->len > 1 || (file->header.flags & THA_SAMPLES_LAUNCHED);
}
