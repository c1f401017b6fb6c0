#include "sampler/recorder.h"

#include "sampler/address-space.h"
#include "sampler/control.h"
#include "sampler/kernel-frames.h"

/* Where no events tell of new mappings and names, /proc is read this often, and sooner for a broken stack. */
#define REREAD_INTERVAL 100000000
#define REREAD_INTERVAL_IF_BROKEN 5000000

/* A thread goes on using the processor after its exit is reported, to free its memory. */
#define LINGER_TIME 1000000000
/* libtha makes its trace within a process's first moments, or never. */
#define HEADER_SEARCHES 8
#define HEADER_SEARCH_INTERVAL 20000000
#define NO_PID G_MAXUINT32

/* One program that a process runs. Its threads share it. */
typedef struct {
    guint32 pid;
    guint32 parent_pid;
    guint32 id; /* 0 until it is written */
    guint64 start;
    guint64 read_at;
    char *program;
    gboolean awaits_program; /* since an exec; the first file that it maps is the executable */
    char *name;              /* that threads have unless the program names them */
    ThaAddressSpace *space;
    guint n_threads;
    gboolean paused;                /* as of the latest event */
    struct tha_file_header *header; /* of libtha's trace, or NULL */
    guint header_searches;
    guint64 next_header_search;
} Process;

typedef struct {
    Process *process;
    guint32 tid;
    guint32 id; /* 0 until it is written */
    guint64 start;
    guint64 exited; /* or 0 */
    guint64 read_at;
    char *name; /* or NULL */
} Thread;

struct ThaRecorder {
    ThaSampleWriter *writer;
    ThaImages *images;
    ThaKernelFrames *kernel;
    GHashTable *processes; /* by pid */
    GHashTable *threads;   /* by tid */
    GPtrArray *sites;
    guint32 flags;
    guint32 unknown_module;
    guint64 hits;  /* written */
    guint64 taken; /* also those that were lost, or fell in a pause */
    guint32 period;
};

static void free_process(gpointer data)
{
    Process *process = data;
    tha_address_space_free(process->space);
    g_clear_pointer(&process->header, tha_control_unmap_header);
    g_free(process->program);
    g_free(process->name);
    g_free(process);
}

static void free_thread(gpointer data)
{
    Thread *thread = data;
    g_free(thread->name);
    g_free(thread);
}

ThaRecorder *tha_recorder_new(const char *directory, guint32 period, guint32 flags, GError **error)
{
    ThaSampleWriter *writer = tha_sample_writer_new(directory, period, flags, error);
    if (!writer)
        return NULL;
    ThaRecorder *recorder = g_new0(ThaRecorder, 1);
    recorder->writer = writer;
    recorder->images = tha_images_new(writer);
    recorder->kernel = tha_kernel_frames_new(writer);
    recorder->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    recorder->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    recorder->sites = g_ptr_array_new();
    recorder->flags = flags;
    recorder->period = period;
    return recorder;
}

void tha_recorder_free(ThaRecorder *recorder)
{
    g_ptr_array_unref(recorder->sites);
    g_hash_table_unref(recorder->threads);
    g_hash_table_unref(recorder->processes);
    tha_kernel_frames_free(recorder->kernel);
    tha_images_free(recorder->images);
    tha_sample_writer_free(recorder->writer);
    g_free(recorder);
}

/* ---- Processes and threads ---- */

static Process *find_process(const ThaRecorder *recorder, guint32 pid)
{
    return g_hash_table_lookup(recorder->processes, GUINT_TO_POINTER(pid));
}

static Thread *find_thread(const ThaRecorder *recorder, guint32 tid)
{
    return g_hash_table_lookup(recorder->threads, GUINT_TO_POINTER(tid));
}

static void write_end(ThaRecorder *recorder, const Thread *thread)
{
    if (thread->id && thread->exited)
        tha_sample_writer_end_thread(recorder->writer, thread->exited, thread->id);
}

static void mark_exited(ThaRecorder *recorder, Thread *thread, guint64 time)
{
    if (thread->exited)
        return;
    thread->exited = time;
    write_end(recorder, thread);
}

static void end_thread(ThaRecorder *recorder, Thread *thread, guint64 time)
{
    Process *process = thread->process;
    mark_exited(recorder, thread, time);
    g_hash_table_remove(recorder->threads, GUINT_TO_POINTER(thread->tid));
    if (--process->n_threads == 0)
        g_hash_table_remove(recorder->processes, GUINT_TO_POINTER(process->pid));
}

/* Ends what is left of an earlier holder of these ids: after an exec, or when its exit was not seen. */
static void release_ids(ThaRecorder *recorder, const ThaTaskEvent *event)
{
    Thread *holder = find_thread(recorder, event->tid);
    if (holder)
        end_thread(recorder, holder, event->time);
    if (event->tid != event->pid || !find_process(recorder, event->pid))
        return;
    g_autoptr(GList) threads = g_hash_table_get_values(recorder->threads);
    for (GList *link = threads; link; link = link->next)
        if (((Thread *)link->data)->process->pid == event->pid)
            end_thread(recorder, link->data, event->time);
}

static Process *add_process(ThaRecorder *recorder, guint32 pid, guint64 start, ThaAddressSpace *space)
{
    Process *process = g_new0(Process, 1);
    process->pid = pid;
    process->start = start;
    process->space = space;
    g_hash_table_insert(recorder->processes, GUINT_TO_POINTER(pid), process);
    return process;
}

static Thread *add_thread(ThaRecorder *recorder, Process *process, guint32 tid, guint64 start)
{
    Thread *thread = g_new0(Thread, 1);
    thread->process = process;
    thread->tid = tid;
    thread->start = start;
    process->n_threads++;
    g_hash_table_insert(recorder->threads, GUINT_TO_POINTER(tid), thread);
    return thread;
}

static void name_thread(ThaRecorder *recorder, Thread *thread, const char *name)
{
    if (g_strcmp0(name, THA_PAUSED_KEEPER_NAME) == 0)
        name = THA_KEEPER_NAME;
    if (!name || g_strcmp0(name, thread->name ? thread->name : thread->process->name) == 0)
        return;
    g_free(thread->name);
    thread->name = g_strdup(name);
    if (thread->id)
        tha_sample_writer_name_thread(recorder->writer, thread->id, name);
}

static void read_thread_name(ThaRecorder *recorder, Thread *thread)
{
    g_autofree char *name = tha_procfs_read(thread->tid, "comm");
    name_thread(recorder, thread, name);
}

static Process *read_process(ThaRecorder *recorder, guint32 pid, guint32 tid)
{
    Process *process = add_process(recorder, pid, 0, tha_address_space_new(recorder->images));
    process->parent_pid = tha_procfs_read_status(pid, "PPid", 10);
    process->program = pid == 0 ? g_strdup("[idle]") : tha_procfs_read_program(tid);
    process->name = tha_procfs_read(pid, "comm");
    tha_address_space_read(process->space, tid);
    return process;
}

static Thread *get_thread(ThaRecorder *recorder, const ThaTaskEvent *event)
{
    Thread *thread = find_thread(recorder, event->tid);
    if (thread && thread->process->pid == event->pid)
        return thread;
    if (thread)
        end_thread(recorder, thread, event->time);
    Process *process = find_process(recorder, event->pid);
    if (!process)
        process = read_process(recorder, event->pid, event->tid);
    thread = add_thread(recorder, process, event->tid, process->start);
    read_thread_name(recorder, thread);
    return thread;
}

static guint32 write_thread(ThaRecorder *recorder, Thread *thread)
{
    if (thread->id)
        return thread->id;
    Process *process = thread->process;
    if (!process->id)
        process->id = tha_sample_writer_add_process(recorder->writer, process->start, process->pid,
                                                    process->parent_pid, process->program ?: "[unknown]");
    thread->id = tha_sample_writer_add_thread(recorder->writer, thread->start, process->id, thread->tid);
    if (thread->name)
        tha_sample_writer_name_thread(recorder->writer, thread->id, thread->name);
    write_end(recorder, thread);
    return thread->id;
}

gboolean tha_recorder_adopt(ThaRecorder *recorder, guint32 pid, guint32 tid)
{
    if (find_thread(recorder, tid))
        return FALSE;
    write_thread(recorder, get_thread(recorder, &(ThaTaskEvent){.pid = pid, .tid = tid}));
    return TRUE;
}

void tha_recorder_fork(ThaRecorder *recorder, const ThaTaskEvent *child, guint32 parent_pid, guint32 parent_tid)
{
    release_ids(recorder, child);
    const Thread *creator = get_thread(recorder, &(ThaTaskEvent){child->time, parent_pid, parent_tid});
    Process *process = creator->process;
    if (child->pid != parent_pid) {
        process = add_process(recorder, child->pid, child->time, tha_address_space_copy(process->space));
        process->parent_pid = parent_pid;
        process->program = g_strdup(creator->process->program);
        process->name = g_strdup(creator->process->name);
        process->paused = creator->process->paused;
    }
    add_thread(recorder, process, child->tid, child->time);
}

void tha_recorder_exec(ThaRecorder *recorder, const ThaTaskEvent *event, const char *name)
{
    const Process *before = find_process(recorder, event->pid);
    guint32 parent_pid = before ? before->parent_pid : tha_procfs_read_status(event->pid, "PPid", 10);
    release_ids(recorder, &(ThaTaskEvent){event->time, event->pid, event->pid});

    Process *process = add_process(recorder, event->pid, event->time, tha_address_space_new(recorder->images));
    process->parent_pid = parent_pid;
    process->name = g_strdup(name);
    process->awaits_program = !(recorder->flags & THA_SAMPLES_PTRACE);
    process->program = process->awaits_program ? g_strdup(name) : tha_procfs_read_program(event->pid);
    add_thread(recorder, process, event->pid, event->time);
}

void tha_recorder_rename(ThaRecorder *recorder, const ThaTaskEvent *event, const char *name)
{
    Thread *thread = get_thread(recorder, event);
    gboolean paused = g_str_equal(name, THA_PAUSED_KEEPER_NAME);
    if (paused || g_str_equal(name, THA_KEEPER_NAME))
        thread->process->paused = paused;
    name_thread(recorder, thread, name);
}

void tha_recorder_map(ThaRecorder *recorder, const ThaTaskEvent *event, const ThaMapping *mapping)
{
    Process *process = get_thread(recorder, event)->process;
    if (process->awaits_program && mapping->inode != 0) {
        g_free(process->program);
        process->program = g_strdup(mapping->path);
        process->awaits_program = FALSE;
    }
    tha_address_space_map(process->space, mapping);
}

void tha_recorder_exit(ThaRecorder *recorder, const ThaTaskEvent *event)
{
    Thread *thread = find_thread(recorder, event->tid);
    if (thread)
        mark_exited(recorder, thread, event->time);
}

static void forget_exited_threads(ThaRecorder *recorder)
{
    guint64 now = tha_sample_writer_now();
    g_autoptr(GList) threads = g_hash_table_get_values(recorder->threads);
    for (GList *link = threads; link; link = link->next) {
        Thread *thread = link->data;
        if (thread->exited && thread->exited + LINGER_TIME < now)
            end_thread(recorder, thread, now);
    }
}

/* ---- Samples ---- */

static gboolean reread_if_older(ThaRecorder *recorder, Thread *thread, guint64 time, guint64 age)
{
    if (!(recorder->flags & THA_SAMPLES_PTRACE))
        return FALSE;
    if (time - thread->read_at >= age) {
        thread->read_at = time;
        read_thread_name(recorder, thread);
    }
    if (time - thread->process->read_at < age)
        return FALSE;
    thread->process->read_at = time;
    tha_address_space_read(thread->process->space, thread->tid);
    return TRUE;
}

static guint32 add_user_frames(ThaRecorder *recorder, Thread *thread, guint64 time, const ThaSnapshot *snapshot)
{
    ThaAddressSpace *space = thread->process->space;
    GPtrArray *sites = recorder->sites;
    reread_if_older(recorder, thread, time, REREAD_INTERVAL);
    gboolean whole = tha_address_space_unwind(space, thread->tid, snapshot, sites);
    if (!whole && reread_if_older(recorder, thread, time, REREAD_INTERVAL_IF_BROKEN))
        whole = tha_address_space_unwind(space, thread->tid, snapshot, sites);

    guint32 frame = whole || sites->len == 0 ? THA_SAMPLES_ROOT : THA_SAMPLES_CUT_ROOT;
    for (guint i = sites->len; i-- > 0;) {
        const ThaCodeSite *site = sites->pdata[i];
        frame = tha_sample_writer_add_frame(recorder->writer, frame, site->module, site->function);
    }
    return frame;
}

static guint32 add_unknown_frame(ThaRecorder *recorder)
{
    static const ThaModuleEntry entry = {.kind = THA_SAMPLES_MODULE_MEMORY, .path = "[unknown]"};
    if (!recorder->unknown_module)
        recorder->unknown_module = tha_sample_writer_add_module(recorder->writer, &entry);
    return tha_sample_writer_add_frame(recorder->writer, THA_SAMPLES_ROOT, recorder->unknown_module, 0);
}

/* ptrace has no events, but its samples are of this moment, and so is the header. */
static void read_pause(Process *process, guint64 time)
{
    if (!process->header && process->header_searches < HEADER_SEARCHES && time >= process->next_header_search) {
        process->header = tha_control_map_header(process->pid);
        process->next_header_search = time + (HEADER_SEARCH_INTERVAL << process->header_searches++);
    }
    if (process->header)
        process->paused = tha_control_is_paused(process->header);
}

void tha_recorder_sample(ThaRecorder *recorder, const ThaTaskEvent *event, const ThaRawSample *sample)
{
    /* The kernel gives pid 0 to idle processors, but also to processes outside our namespace. */
    gboolean is_stranger = event->pid == 0 && sample->user;
    Thread *thread = get_thread(recorder, is_stranger ? &(ThaTaskEvent){event->time, NO_PID, NO_PID} : event);
    recorder->taken += sample->hits;
    if (recorder->flags & THA_SAMPLES_PTRACE)
        read_pause(thread->process, event->time);
    if (thread->process->paused && (recorder->flags & THA_SAMPLES_LAUNCHED))
        return;
    guint32 frame = sample->user ? add_user_frames(recorder, thread, event->time, sample->user) : THA_SAMPLES_ROOT;
    frame = tha_kernel_frames_add(recorder->kernel, frame, sample->kernel, sample->n_kernel);
    if (frame == THA_SAMPLES_ROOT)
        frame = add_unknown_frame(recorder);
    for (guint i = 0; i < sample->hits; i++)
        tha_sample_writer_add_hit(recorder->writer, event->time, write_thread(recorder, thread), frame);
    recorder->hits += sample->hits;
}

void tha_recorder_lose(ThaRecorder *recorder, guint64 count)
{
    tha_sample_writer_add_lost(recorder->writer, count);
    recorder->taken += count;
}

void tha_recorder_set_cpu_time(ThaRecorder *recorder, guint64 cpu)
{
    tha_sample_writer_add_unsampled(recorder->writer, cpu - MIN(cpu, recorder->taken * recorder->period), cpu);
}

guint64 tha_recorder_count_hits(const ThaRecorder *recorder)
{
    return recorder->hits;
}

gboolean tha_recorder_flush(ThaRecorder *recorder, gboolean finished, GError **error)
{
    forget_exited_threads(recorder);
    tha_kernel_frames_name(recorder->kernel, finished);
    return tha_sample_writer_flush(recorder->writer, finished, error);
}
