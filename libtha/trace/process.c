/* A process's trace file: its header, blocks, modules and objects. */
#include "trace/file.h"
#include "trace/numbers.h"
#include "trace/private.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_BLOCK_SIZE (64u << 20)
#define MAX_NAME_SIZE 4096u
#define WINDOW_SIZE 4096u

ThaProcessPrivate *tha_process_new(ThaLoader *loader, const char *directory, const struct tha_file_header *header)
{
    ThaProcessPrivate *self = g_new0(ThaProcessPrivate, 1);
    char *program = g_strndup(header->program, sizeof header->program);

    self->header = *header;
    self->fd = -1;
    self->threads = g_ptr_array_new_with_free_func((GDestroyNotify)tha_thread_free);
    self->process = (ThaProcess){
        .trace = &loader->trace,
        .directory = g_strdup(directory),
        .program = program,
        .name = *program ? g_path_get_basename(program) : g_strdup("program"),
        .host = g_strndup(header->host, sizeof header->host),
        .pid = header->pid,
        .rank = MAX(header->rank, -1),
        .cores = MAX(header->cores, 1),
        .flags = header->flags,
        .folded_call_ps = header->folded_call_ps,
        .timed_call_ps = header->timed_call_ps,
        .fate = header->ending == THA_ENDING_EXIT   ? THA_FATE_EXITED
                : header->ending == THA_ENDING_EXEC ? THA_FATE_EXECED
                                                    : THA_FATE_KILLED,
        .end = header->alive < THA_MAX_TIME ? header->alive : 0,
        .objects = g_new0(ThaObject, 1),
        .n_objects = 1,
    };
    self->process.objects[0].name = g_strdup("");
    return self;
}

static void drop_loading_tables(ThaProcessPrivate *self)
{
    g_clear_pointer(&self->blocks, g_array_unref);
    g_clear_pointer(&self->mappings, g_hash_table_unref);
    g_clear_pointer(&self->threads_by_id, g_hash_table_unref);
}

void tha_process_free(ThaProcessPrivate *process)
{
    for (guint i = 0; i < process->process.n_objects; i++)
        g_free((char *)process->process.objects[i].name);
    g_free(process->process.objects);
    g_free((char *)process->process.directory);
    g_free((char *)process->process.program);
    g_free((char *)process->process.name);
    g_free((char *)process->process.host);
    g_free(process->path);
    g_ptr_array_unref(process->threads);
    g_clear_pointer(&process->threads_by_tid, g_hash_table_unref);
    drop_loading_tables(process);
    tha_process_close_file(process);
    g_free(process);
}

void tha_process_close_file(ThaProcessPrivate *process)
{
    if (process->fd >= 0)
        close(process->fd);
    process->fd = -1;
}

/* -1 if another file has taken the trace's place. */
static int reopen(const ThaProcessPrivate *self)
{
    struct stat status;
    int fd = tha_file_open(self->path, &status);

    if (fd < 0 || (status.st_dev == self->device && status.st_ino == self->inode))
        return fd;
    close(fd);
    return -1;
}

void tha_process_read_file(const ThaProcess *process, void *buffer, gsize size, guint64 offset)
{
    const ThaProcessPrivate *self = (const ThaProcessPrivate *)process;
    int fd = self->fd >= 0 ? self->fd : reopen(self);

    tha_file_read(fd, buffer, size, offset);
    if (fd != self->fd)
        close(fd);
}

const ThaObject *tha_process_get_object(const ThaProcess *process, guint32 id)
{
    return id < process->n_objects && process->objects[id].kind ? &process->objects[id] : NULL;
}

ThaModule *tha_process_map_address(const ThaProcessPrivate *process, guint32 module_id, guint64 *address)
{
    const ThaMapping *mapping = g_hash_table_lookup(process->mappings, GUINT_TO_POINTER(module_id));

    if (!mapping)
        return NULL;
    *address -= mapping->bias;
    return mapping->module;
}

static gboolean is_block(const struct tha_block_header *header)
{
    return header->magic == THA_BLOCK_MAGIC && header->size && header->size % THA_BLOCK_ALIGN == 0 &&
           header->size <= MAX_BLOCK_SIZE && header->type >= THA_BLOCK_PADDING && header->type <= THA_BLOCK_FRAMES;
}

/* Reads only the blocks' headers. Space that a thread had taken but not yet made a block is stepped over. */
static void list_blocks(ThaProcessPrivate *self, guint64 length)
{
    guint8 window[WINDOW_SIZE];
    guint64 window_start = 0, window_end = 0;
    struct tha_block_header header;

    self->blocks = g_array_new(FALSE, FALSE, sizeof(ThaBlockEntry));
    for (guint64 offset = sizeof self->header; offset + sizeof header <= length;) {
        if (offset >= window_end) {
            tha_file_read(self->fd, window, sizeof window, offset);
            window_start = offset;
            window_end = offset + sizeof window;
        }
        memcpy(&header, window + (offset - window_start), sizeof header);
        if (!is_block(&header)) {
            self->damaged |= header.magic != 0;
            offset += THA_BLOCK_ALIGN;
            continue;
        }
        ThaBlockEntry block = {offset + sizeof header,
                               MIN(header.size, length - offset) - sizeof header,
                               header.type,
                               header.thread,
                               header.first,
                               header.depth,
                               header.time};
        if (block.type != THA_BLOCK_PADDING && block.type < THA_BLOCK_LIVE)
            g_array_append_val(self->blocks, block);
        offset += header.size;
    }
}

/* A record that ends with a string, which is sure to be terminated. */
static gpointer read_named_record(const ThaProcessPrivate *self, const ThaBlockEntry *block, gsize record_size)
{
    gsize size = MIN(block->size, record_size + MAX_NAME_SIZE);
    gpointer record = g_malloc0(MAX(size, record_size) + 1);

    tha_file_read(self->fd, record, size, block->offset);
    return record;
}

static void read_modules(ThaLoader *loader, ThaProcessPrivate *self)
{
    self->mappings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < self->blocks->len; i++) {
        const ThaBlockEntry *block = &g_array_index(self->blocks, ThaBlockEntry, i);
        if (block->type != THA_BLOCK_MODULE || !block->first)
            continue;

        g_autofree struct tha_module_record *record = read_named_record(self, block, sizeof *record);
        g_autofree char *stem =
            g_strdup_printf("%s/" THA_MODULE_PREFIX "%u", self->process.directory, block->first);
        ThaMapping mapping = {tha_loader_get_module(loader, record, record->path, stem), record->bias};
        g_hash_table_insert(self->mappings, GUINT_TO_POINTER(block->first), g_memdup2(&mapping, sizeof mapping));
    }
}

static gboolean read_header(int fd, const char *directory, struct tha_file_header *header, GError **error)
{
    gboolean whole = tha_file_read(fd, header, sizeof *header, 0);
    gboolean ours = memcmp(header->magic, THA_FORMAT_MAGIC, sizeof header->magic) == 0;

    if (ours && header->version > THA_FORMAT_VERSION)
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                    "%s is in a newer trace format (version %u); this tha reads version %d", directory,
                    header->version, THA_FORMAT_VERSION);
    else if (!ours || !whole || !header->version)
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s: its file '" THA_TRACE_FILE "' is %s", directory,
                    ours || !whole ? "cut short or damaged" : "not a tha trace, or is damaged");
    else
        return TRUE;
    return FALSE;
}

static gboolean is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};

    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

ThaProcessPrivate *tha_process_open(ThaLoader *loader, const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, THA_TRACE_FILE, NULL);
    struct tha_file_header header;
    struct stat status;
    int fd = tha_file_open(path, &status);

    if (fd < 0) {
        if (errno != ENOENT) /* then there are only samples */
            g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    /* In this order: a process that exits in between is then not taken for killed, nor a growing file for cut. */
    gboolean locked = is_locked(fd);
    if (!read_header(fd, directory, &header, error) || fstat(fd, &status) != 0) {
        close(fd);
        return NULL;
    }

    ThaProcessPrivate *self = tha_process_new(loader, directory, &header);
    self->path = g_canonicalize_filename(path, NULL);
    self->fd = fd;
    self->device = status.st_dev;
    self->inode = status.st_ino;
    self->process.size = status.st_size;
    if (locked && self->process.fate == THA_FATE_KILLED)
        self->process.fate = THA_FATE_RUNNING;
    self->cut = header.length > self->process.size;
    list_blocks(self, header.length < sizeof header ? self->process.size : MIN(header.length, self->process.size));
    read_modules(loader, self);
    return self;
}

static void read_object(ThaProcessPrivate *self, const ThaBlockEntry *block)
{
    g_autofree struct tha_object_record *record = read_named_record(self, block, sizeof *record);
    const ThaThreadPrivate *thread = g_hash_table_lookup(self->threads_by_id, GUINT_TO_POINTER(record->thread));
    ThaObject *object = &self->process.objects[block->first];

    if (object->kind || !record->kind || record->kind > THA_OBJECT_LABEL)
        return;
    *object = (ThaObject){
        .kind = record->kind,
        .name = g_strdup(record->name),
        .address = record->address,
        .module_address = record->address,
        .instances = record->instances,
        .site = record->site,
        .thread = (const ThaThread *)thread,
        .context = thread ? tha_thread_map_context(thread, record->context) : 0,
    };
    object->module = tha_process_map_address(self, record->module, &object->module_address);
    object->site_module = tha_process_map_address(self, record->site_module, &object->site);
}

/* Ids are dense but for lost blocks, so one far above the number of blocks is damage. */
static gboolean is_object(const ThaProcessPrivate *self, const ThaBlockEntry *block)
{
    return block->type == THA_BLOCK_OBJECT && block->first && block->first / 2 <= self->blocks->len;
}

static void allocate_objects(ThaProcessPrivate *self)
{
    ThaProcess *process = &self->process;

    for (guint i = 0; i < self->blocks->len; i++) {
        const ThaBlockEntry *block = &g_array_index(self->blocks, ThaBlockEntry, i);
        if (is_object(self, block))
            process->n_objects = MAX(process->n_objects, block->first + 1);
    }
    process->objects = g_renew(ThaObject, process->objects, process->n_objects);
    memset(process->objects + 1, 0, (process->n_objects - 1) * sizeof(ThaObject));
}

static void read_objects(ThaProcessPrivate *self)
{
    for (guint i = 0; i < self->blocks->len; i++) {
        const ThaBlockEntry *block = &g_array_index(self->blocks, ThaBlockEntry, i);
        if (is_object(self, block))
            read_object(self, block);
    }
    for (guint id = 1; id < self->process.n_objects; id++)
        if (!self->process.objects[id].name)
            self->process.objects[id].name = g_strdup("");
}

/* The process's own blocks first, then each thread's by type and place. */
static gint compare_blocks(gconstpointer first, gconstpointer second)
{
    const ThaBlockEntry *a = first, *b = second;
    gint order = THA_COMPARE(a->type >= THA_BLOCK_THREAD, b->type >= THA_BLOCK_THREAD);

    if (!order)
        order = THA_COMPARE(a->thread, b->thread);
    if (!order)
        order = THA_COMPARE(a->type, b->type);
    return order ? order : THA_COMPARE(a->first, b->first);
}

static void read_threads(ThaLoader *loader, ThaProcessPrivate *self)
{
    g_array_sort(self->blocks, compare_blocks);
    const ThaBlockEntry *blocks = (ThaBlockEntry *)self->blocks->data;

    self->threads_by_id = g_hash_table_new(NULL, NULL);
    for (guint first = 0, end = 1; first < self->blocks->len; first = end++) {
        if (blocks[first].type < THA_BLOCK_THREAD)
            continue;
        while (end < self->blocks->len && blocks[end].thread == blocks[first].thread)
            end++;
        ThaThreadPrivate *thread = tha_thread_read(loader, self, &blocks[first], end - first);
        if (thread)
            g_hash_table_insert(self->threads_by_id, GUINT_TO_POINTER(thread->id), thread);
    }
    for (guint i = 0; i < self->threads->len; i++) {
        ThaThreadPrivate *thread = self->threads->pdata[i];
        const ThaThreadPrivate *creator =
            g_hash_table_lookup(self->threads_by_id, GUINT_TO_POINTER(thread->record.creator));
        if (creator && creator->id < thread->id) {
            thread->thread.creator = &creator->thread;
            thread->thread.creator_context = tha_thread_map_context(creator, thread->record.creator_context);
        }
    }
}

/* A running process ends now, if our clock is its clock. */
static void extend_to_now(ThaProcessPrivate *self)
{
    guint64 now = tha_excess(g_get_monotonic_time() * 1000, self->header.start_monotonic);

    if (self->process.fate == THA_FATE_RUNNING && !(self->header.flags & THA_PROCESS_STOPPED) &&
        g_str_equal(self->process.host, g_get_host_name()) && now < THA_MAX_TIME)
        self->process.end = MAX(self->process.end, now);
}

void tha_process_read_records(ThaLoader *loader, ThaProcessPrivate *process)
{
    if (process->fd < 0)
        process->fd = reopen(process);
    extend_to_now(process);
    allocate_objects(process);
    read_threads(loader, process);
    read_objects(process);
    drop_loading_tables(process);
}
