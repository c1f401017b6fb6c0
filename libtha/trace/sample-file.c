#include "trace/sample-file.h"

#include "trace/file.h"
#include "trace/private.h"
#include "trace/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define WINDOW_SIZE (1u << 20)
#define MAX_ENTRY_SIZE (WINDOW_SIZE / 2)
#define MAX_PERIOD 1000000000u

typedef struct {
    ThaLoader *loader;
    ThaSampleFile *file;
    int fd;
    guint64 window_offset;
    ThaStream stream;
    guint64 hit_time;
    GHashTable *latest_processes; /* pid -> id */
} Parser;

static void clear_process(gpointer process)
{
    g_free(((ThaSampledProcess *)process)->program);
}

static void clear_thread(gpointer thread)
{
    g_free(((ThaSampledThread *)thread)->name);
}

static GArray *id_array_new(guint element_size, guint first_id, GDestroyNotify clear)
{
    GArray *array = g_array_set_size(g_array_new(FALSE, TRUE, element_size), first_id);

    g_array_set_clear_func(array, clear);
    return array;
}

static ThaSampleFile *file_new(void)
{
    ThaSampleFile *file = g_new0(ThaSampleFile, 1);

    file->modules = id_array_new(sizeof(ThaSampledModule), 1, NULL);
    file->frames = id_array_new(sizeof(ThaSampledFrame), THA_SAMPLES_FIRST_FRAME, NULL);
    file->processes = id_array_new(sizeof(ThaSampledProcess), 1, clear_process);
    file->threads = id_array_new(sizeof(ThaSampledThread), 1, clear_thread);
    file->hits = g_array_new(FALSE, FALSE, sizeof(ThaHit));
    return file;
}

void tha_sample_file_free(ThaSampleFile *file)
{
    g_array_unref(file->modules);
    g_array_unref(file->frames);
    g_array_unref(file->processes);
    g_array_unref(file->threads);
    g_array_unref(file->hits);
    g_free(file);
}

/* ---- Fields. One that is wrong marks the file as damaged, and gives a value that is safe to use. ---- */

static guint64 read_number(Parser *parser)
{
    return tha_stream_read_number(&parser->stream);
}

static guint64 read_below(Parser *parser, guint64 limit)
{
    guint64 number = read_number(parser);

    parser->file->damaged |= number >= limit;
    return number < limit ? number : 0;
}

static guint32 read_id(Parser *parser, const GArray *array)
{
    guint32 id = read_below(parser, array->len);

    parser->file->damaged |= id == 0;
    return id;
}

static guint64 read_time(Parser *parser)
{
    return parser->file->header.start_monotonic + read_below(parser, THA_MAX_TIME);
}

static const guint8 *read_bytes(Parser *parser, gsize *size)
{
    ThaStream *stream = &parser->stream;
    guint64 length = read_number(parser);
    const guint8 *bytes = stream->at;
    gboolean fits = stream->at <= stream->end && length <= (guint64)(stream->end - stream->at);

    *size = fits ? length : 0;
    stream->at = fits ? stream->at + length : stream->end + 1;
    return bytes;
}

static char *read_text(Parser *parser)
{
    gsize size;
    const guint8 *bytes = read_bytes(parser, &size);

    return g_strndup((const char *)bytes, size);
}

/* Whether the entry that was just read counts. */
static gboolean is_whole(const Parser *parser)
{
    return !parser->file->damaged && parser->stream.at <= parser->stream.end;
}

/* ---- Entries ---- */

static void read_module(Parser *parser)
{
    ThaSampledModule module = {.kind = read_below(parser, THA_SAMPLES_MODULE_TRACER + 1)};
    struct tha_module_record record = {.file_size = read_number(parser)};
    gsize size;

    record.file_mtime = read_number(parser);
    g_autofree char *path = read_text(parser);
    const guint8 *build_id = read_bytes(parser, &size);
    if (!is_whole(parser))
        return;
    record.build_id_size = MIN(size, sizeof record.build_id);
    memcpy(record.build_id, build_id, record.build_id_size);
    module.module = tha_loader_get_module(parser->loader, &record, path, NULL);
    g_array_append_val(parser->file->modules, module);
}

static void read_symbol(Parser *parser)
{
    guint32 module = read_id(parser, parser->file->modules);
    guint64 address = read_number(parser);
    guint64 size = read_number(parser);
    g_autofree char *name = read_text(parser);

    if (is_whole(parser))
        tha_loader_add_symbol(g_array_index(parser->file->modules, ThaSampledModule, module).module,
                              &(ThaSymbol){name, address, size});
}

static void read_frame(Parser *parser)
{
    ThaSampledFrame frame = {.parent = read_below(parser, parser->file->frames->len)};

    frame.module = read_id(parser, parser->file->modules);
    frame.address = read_number(parser);
    if (is_whole(parser))
        g_array_append_val(parser->file->frames, frame);
}

static void read_process(Parser *parser)
{
    GArray *processes = parser->file->processes;
    ThaSampledProcess process = {.start = read_time(parser)};

    process.pid = read_number(parser);
    read_number(parser); /* its parent's */
    g_autofree char *program = read_text(parser);
    if (!is_whole(parser))
        return;
    guint before = GPOINTER_TO_UINT(g_hash_table_lookup(parser->latest_processes, GUINT_TO_POINTER(process.pid)));
    g_array_index(processes, ThaSampledProcess, before).replaced = process.start;
    g_hash_table_insert(parser->latest_processes, GUINT_TO_POINTER(process.pid), GUINT_TO_POINTER(processes->len));
    process.program = g_steal_pointer(&program);
    g_array_append_val(processes, process);
}

static void read_thread(Parser *parser)
{
    ThaSampledThread thread = {.start = read_time(parser)};

    thread.process = read_id(parser, parser->file->processes);
    thread.tid = read_number(parser);
    if (is_whole(parser))
        g_array_append_val(parser->file->threads, thread);
}

static ThaSampledThread *read_thread_id(Parser *parser)
{
    return &g_array_index(parser->file->threads, ThaSampledThread, read_id(parser, parser->file->threads));
}

static void read_thread_name(Parser *parser)
{
    ThaSampledThread *thread = read_thread_id(parser);
    g_autofree char *name = read_text(parser);

    if (is_whole(parser)) {
        g_free(thread->name);
        thread->name = g_steal_pointer(&name);
    }
}

static void read_thread_end(Parser *parser)
{
    guint64 time = read_time(parser);
    ThaSampledThread *thread = read_thread_id(parser);

    if (is_whole(parser)) {
        thread->end = MAX(thread->end, time);
        thread->ended = TRUE;
    }
}

static void read_hit(Parser *parser)
{
    ThaSampleFile *file = parser->file;

    parser->hit_time += read_below(parser, (THA_MAX_TIME - parser->hit_time) / 1000) * 1000;
    ThaHit hit = {.time = file->header.start_monotonic + parser->hit_time,
                  .thread = read_id(parser, file->threads)};
    hit.frame = read_below(parser, file->frames->len);
    file->damaged |= hit.frame < THA_SAMPLES_FIRST_FRAME;
    if (is_whole(parser)) {
        g_array_append_val(file->hits, hit);
        g_array_index(file->threads, ThaSampledThread, hit.thread).end = hit.time;
        file->end = MAX(file->end, hit.time);
    }
}

static void read_lost(Parser *parser)
{
    guint64 count = read_below(parser, G_MAXUINT32);

    if (is_whole(parser))
        parser->file->lost += count;
}

static void read_checkpoint(Parser *parser)
{
    guint64 time = read_time(parser);
    gboolean finished = read_below(parser, 2) != 0;

    if (is_whole(parser)) {
        parser->file->end = MAX(parser->file->end, time);
        parser->file->finished = finished;
    }
}

static void read_unsampled(Parser *parser)
{
    guint64 part = read_number(parser);
    guint64 whole = read_number(parser);

    if (is_whole(parser)) {
        parser->file->unsampled_cpu = MIN(part, whole);
        parser->file->cpu = whole;
    }
}

static void (*const entry_readers[])(Parser *parser) = {
    [THA_SAMPLES_MODULE] = read_module,
    [THA_SAMPLES_SYMBOL] = read_symbol,
    [THA_SAMPLES_FRAME] = read_frame,
    [THA_SAMPLES_PROCESS] = read_process,
    [THA_SAMPLES_THREAD] = read_thread,
    [THA_SAMPLES_THREAD_NAME] = read_thread_name,
    [THA_SAMPLES_THREAD_END] = read_thread_end,
    [THA_SAMPLES_HIT] = read_hit,
    [THA_SAMPLES_LOST] = read_lost,
    [THA_SAMPLES_CHECKPOINT] = read_checkpoint,
    [THA_SAMPLES_UNSAMPLED] = read_unsampled,
};

/* Reads the entries that start early enough in the window to end in it. FALSE at the end of what can be read. */
static gboolean read_window(Parser *parser)
{
    ThaStream *stream = &parser->stream;
    gsize size = MIN(WINDOW_SIZE, parser->file->size - parser->window_offset);
    gboolean is_last = size < WINDOW_SIZE;

    tha_file_read(parser->fd, stream->buffer, size, parser->window_offset);
    memset(stream->buffer + size, 0, THA_STREAM_PADDING);
    stream->at = stream->buffer;
    stream->end = stream->buffer + size;
    while (is_whole(parser) && stream->at < stream->end - (is_last ? 0 : MAX_ENTRY_SIZE)) {
        guint8 tag = *stream->at++;
        if (tag < G_N_ELEMENTS(entry_readers) && entry_readers[tag])
            entry_readers[tag](parser);
        else
            parser->file->damaged = TRUE;
    }
    parser->window_offset += stream->at - stream->buffer;
    return !is_last && is_whole(parser);
}

static void settle_ends(ThaSampleFile *file)
{
    for (guint id = 1; id < file->threads->len; id++) {
        ThaSampledThread *thread = &g_array_index(file->threads, ThaSampledThread, id);
        ThaSampledProcess *process = &g_array_index(file->processes, ThaSampledProcess, thread->process);

        thread->end = MAX(thread->start, thread->ended ? thread->end : file->end);
        process->end = MAX(process->end, MAX(process->start, thread->end));
    }
}

static gboolean read_header(int fd, ThaSampleFile *file, const char *path, GError **error)
{
    struct tha_samples_header *header = &file->header;
    struct flock lock = {.l_type = F_RDLCK};
    gboolean has_magic = file->size >= sizeof *header && tha_file_read(fd, header, sizeof *header, 0) &&
                         memcmp(header->magic, THA_SAMPLES_MAGIC, sizeof header->magic) == 0;

    if (has_magic && header->version > THA_SAMPLES_VERSION) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s is in a newer format (%u) than this tha reads (%u)",
                    path, header->version, THA_SAMPLES_VERSION);
        return FALSE;
    }
    if (!has_magic || !header->period || header->period > MAX_PERIOD || header->start_monotonic > G_MAXINT64) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s is damaged, or is not a file of samples", path);
        return FALSE;
    }
    file->end = header->start_monotonic;
    file->running = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    return TRUE;
}

static gboolean read_entries(ThaLoader *loader, int fd, ThaSampleFile *file, GCancellable *cancellable,
                             GError **error)
{
    g_autofree guint8 *buffer = g_malloc(WINDOW_SIZE + THA_STREAM_PADDING);
    g_autoptr(GHashTable) latest_processes = g_hash_table_new(NULL, NULL);
    Parser parser = {loader, file, fd, sizeof file->header, {.buffer = buffer}, 0, latest_processes};

    while (read_window(&parser))
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return FALSE;
    /* The zeros after a cut entry are no damage. */
    file->damaged &= parser.stream.at <= parser.stream.end;
    settle_ends(file);
    return TRUE;
}

ThaSampleFile *tha_sample_file_read(ThaLoader *loader, const char *directory, GCancellable *cancellable,
                                    GError **error)
{
    g_autofree char *path = g_build_filename(directory, THA_SAMPLES_FILE, NULL);
    struct stat status;
    int fd = tha_file_open(path, &status);

    if (fd < 0) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(ThaSampleFile) file = file_new();
    file->size = status.st_size;
    gboolean done = read_header(fd, file, path, error) && read_entries(loader, fd, file, cancellable, error);
    close(fd);
    return done ? g_steal_pointer(&file) : NULL;
}
