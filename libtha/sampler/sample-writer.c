#include "sampler/sample-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <string.h>
#include <time.h>

/* Past this many, frames are forgotten and written anew, which bounds the memory of a long recording. */
#define MAX_KNOWN_FRAMES (1U << 20)

typedef struct {
    guint64 address;
    guint32 parent;
    guint32 module;
    guint32 id;
} Frame;

struct ThaSampleWriter {
    GOutputStream *stream;
    GString *buffer;
    GHashTable *frames;
    guint64 start;
    guint64 last_hit_us;
    guint32 n_modules;
    guint32 next_frame;
    guint32 n_processes;
    guint32 n_threads;
};

static guint hash_frame(gconstpointer key)
{
    const Frame *frame = key;
    return ((frame->address ^ (guint64)frame->parent << 32) + frame->module) * 0x9e3779b97f4a7c15ULL >> 32;
}

static gboolean frames_equal(gconstpointer a, gconstpointer b)
{
    const Frame *left = a;
    const Frame *right = b;
    return left->address == right->address && left->parent == right->parent && left->module == right->module;
}

guint64 tha_sample_writer_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (guint64)now.tv_sec * 1000000000 + now.tv_nsec;
}

ThaSampleWriter *tha_sample_writer_new(const char *directory, guint32 period, guint32 flags, GError **error)
{
    g_autofree char *path = g_build_filename(directory, THA_SAMPLES_FILE, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), "cannot create %s: %s", path,
                    g_strerror(errno));
        return NULL;
    }
    /* Tells a reader that the recording goes on. */
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});

    struct tha_samples_header header = {
        .version = THA_SAMPLES_VERSION,
        .flags = flags,
        .start_monotonic = tha_sample_writer_now(),
        .start_realtime = g_get_real_time() * 1000,
        .period = period,
        .cores = g_get_num_processors(),
    };
    memcpy(header.magic, THA_SAMPLES_MAGIC, sizeof header.magic);
    g_strlcpy(header.host, g_get_host_name(), sizeof header.host);

    ThaSampleWriter *writer = g_new0(ThaSampleWriter, 1);
    writer->stream = g_unix_output_stream_new(fd, TRUE);
    writer->buffer = g_string_new_len((const char *)&header, sizeof header);
    writer->frames = g_hash_table_new_full(hash_frame, frames_equal, g_free, NULL);
    writer->start = header.start_monotonic;
    writer->next_frame = THA_SAMPLES_FIRST_FRAME;
    return writer;
}

void tha_sample_writer_free(ThaSampleWriter *writer)
{
    g_object_unref(writer->stream);
    g_string_free(writer->buffer, TRUE);
    g_hash_table_unref(writer->frames);
    g_free(writer);
}

static void put_number(ThaSampleWriter *writer, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(writer->buffer, (char)(number | 0x80));
    g_string_append_c(writer->buffer, (char)number);
}

static void put_numbers(ThaSampleWriter *writer, const guint64 *numbers, gsize count)
{
    for (gsize i = 0; i < count; i++)
        put_number(writer, numbers[i]);
}

/* A tag and the numbers that follow it. */
#define PUT_ENTRY(writer, ...)                                                                                     \
    put_numbers(writer, (const guint64[]){__VA_ARGS__}, G_N_ELEMENTS(((const guint64[]){__VA_ARGS__})))

static void put_bytes(ThaSampleWriter *writer, const void *bytes, gsize size)
{
    put_number(writer, size);
    g_string_append_len(writer->buffer, bytes, (gssize)size);
}

static void put_text(ThaSampleWriter *writer, const char *text)
{
    put_bytes(writer, text, strlen(text));
}

static guint64 since_start(const ThaSampleWriter *writer, guint64 time)
{
    return MAX(time, writer->start) - writer->start;
}

guint32 tha_sample_writer_add_module(ThaSampleWriter *writer, const ThaModuleEntry *module)
{
    PUT_ENTRY(writer, THA_SAMPLES_MODULE, module->kind, module->file_size, module->file_mtime);
    put_text(writer, module->path);
    put_bytes(writer, module->build_id, module->build_id_size);
    return ++writer->n_modules;
}

void tha_sample_writer_add_symbol(ThaSampleWriter *writer, guint32 module, guint64 address, guint64 size,
                                  const char *name)
{
    PUT_ENTRY(writer, THA_SAMPLES_SYMBOL, module, address, size);
    put_text(writer, name);
}

guint32 tha_sample_writer_add_frame(ThaSampleWriter *writer, guint32 parent, guint32 module, guint64 address)
{
    Frame frame = {.address = address, .parent = parent, .module = module};
    const Frame *known = g_hash_table_lookup(writer->frames, &frame);
    if (known)
        return known->id;

    if (g_hash_table_size(writer->frames) == MAX_KNOWN_FRAMES)
        g_hash_table_remove_all(writer->frames);
    frame.id = writer->next_frame++;
    g_hash_table_add(writer->frames, g_memdup2(&frame, sizeof frame));
    PUT_ENTRY(writer, THA_SAMPLES_FRAME, parent, module, address);
    return frame.id;
}

guint32 tha_sample_writer_add_process(ThaSampleWriter *writer, guint64 time, guint32 pid, guint32 parent_pid,
                                      const char *program)
{
    PUT_ENTRY(writer, THA_SAMPLES_PROCESS, since_start(writer, time), pid, parent_pid);
    put_text(writer, program);
    return ++writer->n_processes;
}

guint32 tha_sample_writer_add_thread(ThaSampleWriter *writer, guint64 time, guint32 process, guint32 tid)
{
    PUT_ENTRY(writer, THA_SAMPLES_THREAD, since_start(writer, time), process, tid);
    return ++writer->n_threads;
}

void tha_sample_writer_name_thread(ThaSampleWriter *writer, guint32 thread, const char *name)
{
    PUT_ENTRY(writer, THA_SAMPLES_THREAD_NAME, thread);
    put_text(writer, name);
}

void tha_sample_writer_end_thread(ThaSampleWriter *writer, guint64 time, guint32 thread)
{
    PUT_ENTRY(writer, THA_SAMPLES_THREAD_END, since_start(writer, time), thread);
}

void tha_sample_writer_add_hit(ThaSampleWriter *writer, guint64 time, guint32 thread, guint32 frame)
{
    guint64 time_us = MAX(since_start(writer, time) / 1000, writer->last_hit_us);
    PUT_ENTRY(writer, THA_SAMPLES_HIT, time_us - writer->last_hit_us, thread, frame);
    writer->last_hit_us = time_us;
}

void tha_sample_writer_add_lost(ThaSampleWriter *writer, guint64 count)
{
    PUT_ENTRY(writer, THA_SAMPLES_LOST, count);
}

void tha_sample_writer_add_unsampled(ThaSampleWriter *writer, guint64 part, guint64 whole)
{
    PUT_ENTRY(writer, THA_SAMPLES_UNSAMPLED, part, whole);
}

gboolean tha_sample_writer_flush(ThaSampleWriter *writer, gboolean finished, GError **error)
{
    guint64 now = since_start(writer, tha_sample_writer_now());
    PUT_ENTRY(writer, THA_SAMPLES_CHECKPOINT, now, finished);
    gboolean written =
        g_output_stream_write_all(writer->stream, writer->buffer->str, writer->buffer->len, NULL, NULL, error);
    g_string_truncate(writer->buffer, 0);
    return written;
}
