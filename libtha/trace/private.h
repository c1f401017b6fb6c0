/* What the files of this layer share. Each private struct starts with its public one.
 *
 * Until tha_loader_finish, times count from the start of their own process. */
#pragma once

#include "trace/call-index.h"
#include "trace/debug-info.h"
#include "trace/events.h"
#include "trace/loader.h"
#include "trace/symbols.h"

/* Over two years: any later time is damage. Sums of times then stay far from overflow. */
#define THA_MAX_TIME (G_GUINT64_CONSTANT(1) << 56)

typedef struct {
    ThaModule module;
    ThaBuild build;
    const ThaLoadOptions *options;
    GMutex mutex;
    GPtrArray *stems;       /* of its .sym and .elf files, one for each process */
    gboolean is_executable; /* options->executable is of this build */
    gboolean read_saved;
    gboolean read_found;
    ThaSymbolTable *saved;   /* from the trace */
    ThaSymbolTable *sampled; /* from tha_loader_add_symbol */
    ThaSymbolTable *found;   /* from files on this machine */
    ThaDebugInfo *debug_info;
    GHashTable *functions; /* address -> ThaFunction, while loading */
} ThaModulePrivate;

typedef struct {
    ThaFunction function;
    const ThaTrace *trace;
    char *names[THA_NAME_STYLES]; /* all but the short one are made on first use */
} ThaFunctionPrivate;

typedef struct {
    guint64 offset; /* of what follows the header */
    guint32 size;   /* likewise */
    guint32 type;
    guint32 thread;
    guint32 first;
    guint32 depth;
    guint64 time;
} ThaBlockEntry;

typedef struct {
    ThaThread thread;
    guint32 id; /* in the trace file */
    struct tha_thread_record record;
    guint32 *context_of_node; /* n_nodes of them: the file numbers contexts by their nodes */
    ThaBlock *event_blocks;
    guint n_event_blocks;
    ThaBlock *slice_blocks;
    guint n_slice_blocks;
    GMutex index_mutex;
    ThaCallIndex *call_index;
    GHashTable *children; /* (context, function) -> context, while samples are added */
    GArray *sampled_contexts;
    GArray *samples;
} ThaThreadPrivate;

typedef struct {
    ThaModule *module;
    guint64 bias;
} ThaMapping;

typedef struct {
    ThaProcess process;
    struct tha_file_header header;
    char *path; /* of the trace file; NULL if the process has none */
    int fd;     /* or -1: a job can have more processes than we may have descriptors */
    dev_t device;
    ino_t inode;
    gboolean cut;
    gboolean damaged;
    gboolean outrun; /* a thread's state names contexts or objects that were not read */
    gboolean instrumented;
    GPtrArray *threads;
    GArray *blocks;             /* ThaBlockEntry, while loading */
    GHashTable *mappings;       /* module id -> ThaMapping, while loading */
    GHashTable *threads_by_id;  /* while loading */
    GHashTable *threads_by_tid; /* tid -> GPtrArray of threads, while samples are added */
} ThaProcessPrivate;

/* A trace and what only its loading needs. */
struct ThaLoader {
    ThaTrace trace;
    ThaLoadOptions options;
    GMutex mutex;
    GPtrArray *processes;
    GPtrArray *threads;
    GPtrArray *functions;
    GPtrArray *notes;
    GArray *idle_samples;         /* until tha_loader_finish their times are since 1970 */
    GHashTable *modules;          /* identity -> ThaModulePrivate */
    GHashTable *named_functions;  /* module and symbol -> ThaFunction */
    GHashTable *processes_by_pid; /* pid -> GPtrArray of processes */
    const ThaFunction *merged;
    ThaBuild executable;
    gsize named_uniquely;
};

/* find.c: the directories of all traces in and below the paths, each once. */
GPtrArray *tha_find_traces(const char *const *paths, GError **error);
/* The newest tha.* trace in the current directory. */
char *tha_find_newest(GError **error);

/* module.c */
void tha_module_free(ThaModulePrivate *module);
/* An instrumented function, which is known by its first address even without a symbol. */
const ThaFunction *tha_loader_get_called_function(ThaLoader *loader, ThaModule *module, guint64 address);

/* function.c: takes `model` as it is, and `name` over. Without one, the function goes by its symbol until all such
 * are demangled together. */
ThaFunction *tha_loader_add_function(ThaLoader *loader, const ThaFunction *model, char *name);
void tha_loader_demangle(ThaLoader *loader);
void tha_function_free(ThaFunctionPrivate *function);

/* process.c. Opening reads the header, the list of blocks and the modules. */
ThaProcessPrivate *tha_process_new(ThaLoader *loader, const char *directory, const struct tha_file_header *header);
ThaProcessPrivate *tha_process_open(ThaLoader *loader, const char *directory, GError **error);
void tha_process_read_records(ThaLoader *loader, ThaProcessPrivate *process);
void tha_process_close_file(ThaProcessPrivate *process);
void tha_process_read_file(const ThaProcess *process, void *buffer, gsize size, guint64 offset);
/* Makes an address in memory one in the module's file. NULL, and the address as it was, for an unknown id. */
ThaModule *tha_process_map_address(const ThaProcessPrivate *process, guint32 module_id, guint64 *address);
void tha_process_free(ThaProcessPrivate *process);

/* thread.c. `blocks` are those of one thread, by type and place. NULL for a thread that never ran. */
ThaThreadPrivate *tha_thread_new(ThaProcessPrivate *process);
ThaThreadPrivate *tha_thread_read(ThaLoader *loader, ThaProcessPrivate *process, const ThaBlockEntry *blocks,
                                  guint n_blocks);
void tha_thread_free(ThaThreadPrivate *thread);

static inline guint32 tha_thread_map_context(const ThaThreadPrivate *thread, guint64 node)
{
    return node < thread->thread.n_nodes ? thread->context_of_node[node] : 0;
}

/* state.c */
void tha_thread_read_state(ThaThreadPrivate *thread);

/* lifetime.c: make the tallies cover the thread's life exactly once. Settling may move `clocked` on; closing
 * needs the process's end. */
void tha_thread_settle_tallies(ThaThreadPrivate *thread);
void tha_thread_close_life(ThaThreadPrivate *thread);
/* When a sample's CPU time began, in a thread known only from samples that was busy until `busy_until`. */
guint64 tha_sample_get_start(const ThaSample *sample, guint64 busy_until);

/* samples.c */
void tha_thread_finish_samples(ThaThreadPrivate *thread);

/* finish.c: puts all processes on one time axis, and orders, numbers and names everything. */
void tha_loader_finish(ThaLoader *loader);

/* notes.c */
void tha_loader_add_notes(ThaLoader *loader);
