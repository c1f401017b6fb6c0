#include "trace-builder.h"

#include <elf.h>

#define STREAM_ROOM 96
#define BIAS 0x550000000000u
#define FUNCTION_SIZE 16
#define OBJECT_ID 1

struct ThaBuilder {
    char *directory;
    struct tha_file_header header;
    GByteArray *file;
    GPtrArray *scripts;
    GPtrArray *symbols; /* the one at index i starts at (i + 1) * FUNCTION_SIZE */
};

typedef struct {
    struct tha_block_header header;
    GByteArray *body;
} Stream;

struct ThaScript {
    ThaBuilder *builder;
    guint32 id;
    struct tha_thread_record record;
    enum tha_tally_kind wait_kind;
    GArray *nodes, *tallies;
    GArray *sliced_nodes, *sliced_tallies; /* as they were at the end of the last slice */
    GArray *stack;                         /* struct tha_frame */
    Stream events, slices;
    guint64 event_time;
};

static guint64 write_block(ThaBuilder *builder, struct tha_block_header header, const void *body, gsize size)
{
    guint64 offset = builder->file->len;

    header.magic = THA_BLOCK_MAGIC;
    header.size = (sizeof header + size + THA_BLOCK_ALIGN - 1) / THA_BLOCK_ALIGN * THA_BLOCK_ALIGN;
    g_byte_array_set_size(builder->file, offset + header.size);
    memset(builder->file->data + offset, 0, header.size);
    memcpy(builder->file->data + offset, &header, sizeof header);
    if (size)
        memcpy(builder->file->data + offset + sizeof header, body, size);
    return offset;
}

ThaBuilder *tha_builder_new(const char *directory)
{
    ThaBuilder *builder = g_new0(ThaBuilder, 1);

    builder->directory = g_strdup(directory);
    builder->header = (struct tha_file_header){.version = THA_FORMAT_VERSION,
                                               .pid = 100,
                                               .rank = -1,
                                               .cores = 4,
                                               .start_monotonic = 5000000000,
                                               .start_realtime = 1700000000000000000,
                                               .ending = THA_ENDING_EXIT,
                                               .host = "host",
                                               .program = "/nowhere/demo"};
    memcpy(builder->header.magic, THA_FORMAT_MAGIC, sizeof builder->header.magic);
    builder->file = g_byte_array_set_size(g_byte_array_new(), sizeof builder->header);
    builder->scripts = g_ptr_array_new();
    builder->symbols = g_ptr_array_new_with_free_func(g_free);
    return builder;
}

struct tha_file_header *tha_builder_get_header(ThaBuilder *builder)
{
    return &builder->header;
}

ThaScript *tha_builder_add_thread(ThaBuilder *builder, guint64 start)
{
    ThaScript *script = g_new0(ThaScript, 1);
    struct tha_node_record root = {.kind = THA_NODE_ROOT};
    struct tha_frame frames[] = {{0}, {.open = 1}};

    script->builder = builder;
    script->id = 2 * builder->scripts->len; /* ids may have gaps */
    script->record = (struct tha_thread_record){.tid = builder->header.pid + builder->scripts->len,
                                                .creator = script->id ? 0 : THA_NO_THREAD,
                                                .start = start,
                                                .clocked = start};
    script->nodes = g_array_append_val(g_array_new(FALSE, TRUE, sizeof root), root);
    script->sliced_nodes = g_array_new(FALSE, TRUE, sizeof root);
    script->tallies = g_array_new(FALSE, TRUE, sizeof(struct tha_tally_record));
    script->sliced_tallies = g_array_new(FALSE, TRUE, sizeof(struct tha_tally_record));
    script->stack = g_array_append_vals(g_array_new(FALSE, TRUE, sizeof *frames), frames, 2);
    script->events = (Stream){{.type = THA_BLOCK_EVENTS, .thread = script->id, .time = start}, g_byte_array_new()};
    script->slices = (Stream){{.type = THA_BLOCK_SLICES, .thread = script->id}, g_byte_array_new()};
    script->event_time = start;
    g_ptr_array_add(builder->scripts, script);
    return script;
}

static void flush_stream(ThaScript *script, Stream *stream)
{
    write_block(script->builder, stream->header, stream->body->data, stream->body->len);
    g_byte_array_set_size(stream->body, 0);
    stream->header.first++;
    stream->header.time = script->event_time;
    stream->header.depth = script->stack->len - 2;
}

static void append_bytes(ThaScript *script, Stream *stream, const void *bytes, gsize size)
{
    if (stream->body->len + size > STREAM_ROOM)
        flush_stream(script, stream);
    g_byte_array_append(stream->body, bytes, size);
    if (stream == &script->events)
        script->event_time = script->record.clocked;
}

static void append_entry(ThaScript *script, Stream *stream, guint8 tag, const guint64 *fields, gsize count)
{
    guint8 bytes[STREAM_ROOM] = {tag};
    gsize size = 1;

    for (gsize i = 0; i < count; i++) {
        guint64 number = fields[i];
        for (; number >= 0x80; number >>= 7)
            bytes[size++] = number | 0x80;
        bytes[size++] = number;
    }
    append_bytes(script, stream, bytes, size);
}

#define APPEND(script, stream, tag, ...)                                                                           \
    append_entry(script, &(script)->stream, tag, (guint64[]){__VA_ARGS__}, G_N_ELEMENTS(((guint64[]){__VA_ARGS__})))

static guint64 get_delta(const ThaScript *script)
{
    return script->record.clocked - script->event_time;
}

static guint32 get_context(const ThaScript *script)
{
    return g_array_index(script->stack, struct tha_frame, script->stack->len - 1).context;
}

guint64 tha_script_get_time(const ThaScript *script)
{
    return script->record.clocked;
}

static struct tha_tally_record *find_tally(ThaScript *script, guint8 kind, guint32 context, guint32 object)
{
    struct tha_tally_record wanted = {context, object, script->tallies->len, .kind = kind};

    for (guint i = 0;; i++) {
        if (i == script->tallies->len)
            g_array_append_val(script->tallies, wanted);
        struct tha_tally_record *tally = &g_array_index(script->tallies, struct tha_tally_record, i);
        if (tally->kind == kind && tally->context == context && tally->object == object)
            return tally;
    }
}

static guint32 count_calls(ThaScript *script, const char *symbol, guint64 calls)
{
    GPtrArray *symbols = script->builder->symbols;
    guint index = symbols->len, parent = get_context(script), id = script->nodes->len;

    if (!g_ptr_array_find_with_equal_func(symbols, symbol, g_str_equal, &index))
        g_ptr_array_add(symbols, g_strdup(symbol));
    guint64 function = BIAS + (guint64)(index + 1) * FUNCTION_SIZE;
    gboolean recursive = g_array_index(script->nodes, struct tha_node_record, parent).function == function;
    struct tha_node_record wanted = {function,         .context = recursive ? parent : id,
                                     .parent = parent, .id = id,
                                     .module = 1,      .kind = THA_NODE_CALL};

    for (guint i = 1;; i++) {
        if (i == id)
            g_array_append_val(script->nodes, wanted);
        struct tha_node_record *node = &g_array_index(script->nodes, struct tha_node_record, i);
        if (node->function == function && node->parent == parent) {
            node->calls += calls;
            return node->context;
        }
    }
}

void tha_script_enter(ThaScript *script, const char *symbol)
{
    struct tha_frame frame = {.open = 1,
                              .context = count_calls(script, symbol, 1),
                              .flags = THA_FRAME_TIMED | THA_FRAME_ANNOUNCED,
                              .start = script->record.clocked};
    guint32 word = frame.context << (2 + THA_SHORT_ENTER_DELTA_BITS) | get_delta(script) << 2 | THA_SHORT_ENTER;

    if (get_delta(script) >> THA_SHORT_ENTER_DELTA_BITS)
        APPEND(script, events, THA_EVENT_ENTER, get_delta(script), frame.context);
    else
        append_bytes(script, &script->events, &word, sizeof word);
    g_array_append_val(script->stack, frame);
    find_tally(script, THA_TALLY_RUN, frame.context, 0)->count++;
}

void tha_script_exit(ThaScript *script)
{
    guint16 word = get_delta(script) << 2 | THA_SHORT_EXIT;

    if (get_delta(script) >> THA_SHORT_EXIT_DELTA_BITS)
        APPEND(script, events, THA_EVENT_EXIT, get_delta(script));
    else
        append_bytes(script, &script->events, &word, sizeof word);
    g_array_set_size(script->stack, script->stack->len - 1);
}

static struct tha_tally_record *spend(ThaScript *script, guint8 kind, guint64 count, guint64 wall, guint64 off)
{
    guint32 context = kind == THA_TALLY_TRACER || kind == THA_TALLY_PAUSED ? 0 : get_context(script);
    struct tha_tally_record *tally = find_tally(script, kind, context, kind >= THA_TALLY_MUTEX ? OBJECT_ID : 0);

    tally->count += count;
    tally->wall += wall;
    tally->off += off;
    script->record.clocked += wall;
    script->record.clocked_off += off;
    return tally;
}

void tha_script_tally(ThaScript *script, enum tha_tally_kind kind, guint64 count, guint64 wall, guint64 off)
{
    spend(script, kind, count, wall, off);
}

void tha_script_run(ThaScript *script, guint64 cpu)
{
    spend(script, THA_TALLY_RUN, 0, cpu, 0);
}

void tha_script_preempt(ThaScript *script, guint64 off)
{
    spend(script, THA_TALLY_RUN, 0, off, off);
    APPEND(script, events, THA_EVENT_OFF, get_delta(script), off);
}

void tha_script_wait(ThaScript *script, enum tha_tally_kind kind, guint64 wall, guint64 off, guint64 amount)
{
    struct tha_tally_record *tally = spend(script, kind, 1, wall, off);

    tally->amount += amount;
    tally->longest = MAX(tally->longest, wall);
    APPEND(script, events, THA_EVENT_WAIT, get_delta(script), kind, tally->context, OBJECT_ID, 0x1000, wall, off,
           amount, 0);
}

void tha_script_fold(ThaScript *script, const char *symbol, guint64 calls, guint64 hit)
{
    guint32 owner = get_context(script);
    struct tha_tally_record *tally =
        find_tally(script, THA_TALLY_HIT, symbol ? count_calls(script, symbol, calls) : owner, owner);

    tally->count += hit > 0;
    tally->amount += hit;
}

void tha_script_probe(ThaScript *script, const char *symbol, guint32 count, guint32 stretch)
{
    const guint32 empty = 20;
    guint32 context = count_calls(script, symbol, 0);

    script->record.empty_probes = (struct tha_probes){count, count * empty * THA_PROBE_UNITS};
    g_array_index(script->nodes, struct tha_node_record, context).probes =
        (struct tha_probes){count, count * (empty + stretch) * THA_PROBE_UNITS};
}

void tha_script_end_slice(ThaScript *script)
{
    g_array_set_size(script->sliced_nodes, script->nodes->len);
    g_array_set_size(script->sliced_tallies, script->tallies->len);
    for (guint i = 0; i < script->nodes->len; i++) {
        struct tha_node_record *now = &g_array_index(script->nodes, struct tha_node_record, i);
        struct tha_node_record *then = &g_array_index(script->sliced_nodes, struct tha_node_record, i);
        if (now->calls != then->calls)
            APPEND(script, slices, THA_SLICE_NODE, i, now->calls - then->calls);
        *then = *now;
    }
    for (guint i = 0; i < script->tallies->len; i++) {
        struct tha_tally_record *now = &g_array_index(script->tallies, struct tha_tally_record, i);
        struct tha_tally_record *then = &g_array_index(script->sliced_tallies, struct tha_tally_record, i);
        if (now->count != then->count || now->wall != then->wall || now->amount != then->amount)
            APPEND(script, slices, THA_SLICE_TALLY, i, now->count - then->count, now->wall - then->wall,
                   now->off - then->off, now->amount - then->amount);
        *then = *now;
    }
    APPEND(script, slices, THA_SLICE_END, script->record.clocked);
}

void tha_script_end(ThaScript *script)
{
    script->record.end = script->record.clocked;
}

void tha_script_hang(ThaScript *script, enum tha_tally_kind kind)
{
    script->wait_kind = kind;
}

void tha_script_spin(ThaScript *script, guint64 wall, guint64 cpu)
{
    struct tha_thread_record *record = &script->record;

    record->polled_at = record->clocked + wall;
    record->polled_cpu = record->clocked - record->start - record->clocked_off + cpu;
}

static guint64 write_array(ThaScript *script, guint32 type, gsize skipped, GArray *array)
{
    gsize size = (gsize)array->len * g_array_get_element_size(array);
    g_autofree guint8 *body = g_malloc0(skipped + size + 1);

    if (size)
        memcpy(body + skipped, array->data, size);
    g_array_unref(array);
    return write_block(script->builder, (struct tha_block_header){.type = type, .thread = script->id}, body,
                       skipped + size);
}

static void write_thread(ThaScript *script)
{
    ThaBuilder *builder = script->builder;
    struct tha_live_record live = {.wait_kind = script->wait_kind, .wait_object = OBJECT_ID};

    flush_stream(script, &script->events);
    flush_stream(script, &script->slices);
    write_array(script, THA_BLOCK_NODES, 0, script->nodes);
    write_array(script, THA_BLOCK_TALLIES, 0, script->tallies);
    live.frames = write_array(script, THA_BLOCK_FRAMES, sizeof(struct tha_frames_record), script->stack);
    if (!script->record.end)
        script->record.live =
            write_block(builder, (struct tha_block_header){.type = THA_BLOCK_LIVE}, &live, sizeof live);
    write_block(builder, (struct tha_block_header){.type = THA_BLOCK_THREAD, .thread = script->id}, &script->record,
                sizeof script->record);
    g_array_unref(script->sliced_nodes);
    g_array_unref(script->sliced_tallies);
    g_byte_array_unref(script->events.body);
    g_byte_array_unref(script->slices.body);
    g_free(script);
}

static void write_file(const ThaBuilder *builder, const char *name, GByteArray *bytes)
{
    g_autofree char *path = g_build_filename(builder->directory, name, NULL);

    g_assert_true(
        g_file_set_contents_full(path, (char *)bytes->data, bytes->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_byte_array_unref(bytes);
}

/* The build id is a hash of the symbols, so builders that name the same functions have the same module. */
static void write_module(ThaBuilder *builder)
{
    struct tha_symbols_header header = {.symbols_size = builder->symbols->len * sizeof(Elf64_Sym)};
    GByteArray *file = g_byte_array_set_size(g_byte_array_new(), sizeof header);
    g_autoptr(GString) strings = g_string_new_len("", 1);
    gsize size = sizeof(struct tha_module_record) + sizeof builder->header.program;
    g_autofree struct tha_module_record *record = g_malloc0(size);

    for (guint i = 0; i < builder->symbols->len; i++) {
        Elf64_Sym symbol = {strings->len, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = 1,
                            .st_value = (guint64)(i + 1) * FUNCTION_SIZE, .st_size = FUNCTION_SIZE};
        g_byte_array_append(file, (guint8 *)&symbol, sizeof symbol);
        g_string_append_c(g_string_append(strings, builder->symbols->pdata[i]), '\0');
    }
    header.strings_size = strings->len;
    memcpy(header.magic, THA_SYMBOLS_MAGIC, sizeof header.magic);
    memcpy(file->data, &header, sizeof header);
    g_byte_array_append(file, (guint8 *)strings->str, strings->len);

    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_MD5, file->data, file->len);
    record->bias = BIAS;
    record->build_id_size = g_strlcpy((char *)record->build_id, hash, sizeof record->build_id);
    g_strlcpy(record->path, builder->header.program, sizeof builder->header.program);
    write_block(builder, (struct tha_block_header){.type = THA_BLOCK_MODULE, .first = 1}, record, size);
    write_file(builder, THA_MODULE_PREFIX "1" THA_SYMBOLS_SUFFIX, file);
}

void tha_builder_finish(ThaBuilder *builder)
{
    struct tha_object_record object = {.kind = THA_OBJECT_MUTEX, .address = 0x1000, .instances = 1};

    g_assert_cmpint(g_mkdir_with_parents(builder->directory, 0700), ==, 0);
    write_module(builder);
    write_block(builder, (struct tha_block_header){.type = THA_BLOCK_OBJECT, .first = OBJECT_ID}, &object,
                sizeof object);
    for (guint i = 0; i < builder->scripts->len; i++)
        write_thread(builder->scripts->pdata[i]);
    builder->header.length = builder->file->len;
    memcpy(builder->file->data, &builder->header, sizeof builder->header);
    write_file(builder, THA_TRACE_FILE, builder->file);
    g_ptr_array_unref(builder->scripts);
    g_ptr_array_unref(builder->symbols);
    g_free(builder->directory);
    g_free(builder);
}

ThaTrace *tha_builder_load(const char *directory)
{
    g_autoptr(GError) error = NULL;
    ThaTrace *trace = tha_trace_load((const char *[]){directory, NULL}, NULL, NULL, &error);

    g_assert_no_error(error);
    return trace;
}
