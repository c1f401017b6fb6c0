/* pprof's profile.proto, compressed with gzip. A sample is one context of one thread, labelled with the thread. */

#include "export/export.h"
#include "report/table/text.h"

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,

    VALUE_TYPE_TYPE = 1,
    VALUE_TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,

    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_LINE = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
};

/* Repeated fields may come in any order, so strings and mappings are written when they are first needed. */
typedef struct {
    const ThaExport *export;
    GString *out;
    GHashTable *strings;  /* raw text to its index, plus one */
    GHashTable *mappings; /* path to its id */
    GString *message;     /* the field of the profile being made */
    GString *part;        /* and the field of that */
} Pprof;

static void put_varint(GString *out, guint64 value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

static void put_number(GString *out, guint field, guint64 value)
{
    put_varint(out, field << 3 | WIRE_VARINT);
    put_varint(out, value);
}

/* Empties `bytes` into a field of `out`. */
static void put_bytes(GString *out, guint field, GString *bytes)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, bytes->len);
    g_string_append_len(out, bytes->str, (gssize)bytes->len);
    g_string_truncate(bytes, 0);
}

static guint intern(Pprof *pprof, const char *text)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(pprof->strings, text));
    if (known)
        return known - 1;
    g_autoptr(GString) safe = g_string_new(NULL);
    tha_text_append_safe(safe, text);
    put_bytes(pprof->out, PROFILE_STRING, safe);
    guint index = g_hash_table_size(pprof->strings);
    g_hash_table_insert(pprof->strings, g_strdup(text), GUINT_TO_POINTER(index + 1));
    return index;
}

static const char *unit_name(ThaUnit unit)
{
    if (unit == THA_UNIT_TIME)
        return "nanoseconds";
    return unit == THA_UNIT_BYTES ? "bytes" : "count";
}

static void write_header(Pprof *pprof)
{
    const ThaProfile *profile = pprof->export->profile;
    const GPtrArray *metrics = pprof->export->metrics;
    intern(pprof, "");
    for (guint i = 0; i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];
        put_number(pprof->message, VALUE_TYPE_TYPE, intern(pprof, metric->key));
        put_number(pprof->message, VALUE_TYPE_UNIT, intern(pprof, unit_name(metric->unit)));
        put_bytes(pprof->out, PROFILE_SAMPLE_TYPE, pprof->message);
    }
    put_number(pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, intern(pprof, ((const ThaMetric *)metrics->pdata[0])->key));
    put_number(pprof->out, PROFILE_TIME, profile->trace->start_realtime + profile->range.from);
    put_number(pprof->out, PROFILE_DURATION, profile->range.to - profile->range.from);
}

/* HAS_FUNCTIONS keeps pprof from looking for the binary. */
static guint intern_mapping(Pprof *pprof, const char *path)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(pprof->mappings, path));
    if (id)
        return id;
    id = g_hash_table_size(pprof->mappings) + 1;
    g_hash_table_insert(pprof->mappings, (gpointer)path, GUINT_TO_POINTER(id));
    put_number(pprof->message, MAPPING_ID, id);
    put_number(pprof->message, MAPPING_FILE, intern(pprof, path));
    put_number(pprof->message, MAPPING_HAS_FUNCTIONS, TRUE);
    put_bytes(pprof->out, PROFILE_MAPPING, pprof->message);
    return id;
}

/* A function is also its one location. */
static guint function_id(const ThaFunction *function)
{
    return function->index + 1;
}

static void write_function(Pprof *pprof, const ThaFunction *function)
{
    const char *program = pprof->export->profile->trace->processes[0]->program;
    guint mapping = intern_mapping(pprof, function->module ? function->module->path : program);
    ThaSource source;
    if (!tha_function_get_source(function, &source))
        source = (ThaSource){.file = ""};

    put_number(pprof->message, FUNCTION_ID, function_id(function));
    const char *name = tha_export_get_name(pprof->export, function);
    put_number(pprof->message, FUNCTION_NAME, intern(pprof, name));
    /* pprof rewrites a name that equals its symbol. */
    if (function->symbol && !g_str_equal(function->symbol, name))
        put_number(pprof->message, FUNCTION_SYSTEM_NAME, intern(pprof, function->symbol));
    put_number(pprof->message, FUNCTION_FILE, intern(pprof, source.file));
    put_number(pprof->message, FUNCTION_START_LINE, source.line);
    put_bytes(pprof->out, PROFILE_FUNCTION, pprof->message);

    put_number(pprof->message, LOCATION_ID, function_id(function));
    put_number(pprof->message, LOCATION_MAPPING, mapping);
    put_number(pprof->part, LINE_FUNCTION, function_id(function));
    put_number(pprof->part, LINE_LINE, source.line);
    put_bytes(pprof->message, LOCATION_LINE, pprof->part);
    put_bytes(pprof->out, PROFILE_LOCATION, pprof->message);
}

static void put_label(Pprof *pprof, GString *labels, const char *key, const char *text)
{
    put_number(pprof->part, LABEL_KEY, intern(pprof, key));
    put_number(pprof->part, LABEL_TEXT, intern(pprof, text));
    put_bytes(labels, SAMPLE_LABEL, pprof->part);
}

static GString *encode_labels(Pprof *pprof, const ThaThread *thread)
{
    GString *labels = g_string_new(NULL);
    g_autofree char *pid = g_strdup_printf("%u", thread->process->pid);
    put_label(pprof, labels, "process", pid);
    put_label(pprof, labels, "thread", thread->label);
    put_label(pprof, labels, "thread_name", thread->name);
    if (thread->process->rank >= 0) {
        g_autofree char *rank = g_strdup_printf("%d", thread->process->rank);
        put_label(pprof, labels, "rank", rank);
    }
    return labels;
}

static void write_sample(Pprof *pprof, const ThaBreakdown *breakdown, guint context, const GString *labels)
{
    const GPtrArray *metrics = pprof->export->metrics;
    gboolean empty = TRUE;
    for (guint i = 0; i < metrics->len; i++) {
        guint64 amount = tha_metric_amount(metrics->pdata[i], breakdown->contexts[context].own);
        put_varint(pprof->part, amount);
        empty &= amount == 0;
    }
    if (empty) {
        g_string_truncate(pprof->part, 0);
        return;
    }
    put_bytes(pprof->message, SAMPLE_VALUES, pprof->part);

    /* Innermost first. The root is a frame only in its own sample. */
    do {
        put_varint(pprof->part, function_id(breakdown->contexts[context].function));
        context = breakdown->contexts[context].parent;
    } while (context != 0);
    put_bytes(pprof->message, SAMPLE_LOCATIONS, pprof->part);
    g_string_append_len(pprof->message, labels->str, (gssize)labels->len);
    put_bytes(pprof->out, PROFILE_SAMPLE, pprof->message);
}

static gboolean write_profile(Pprof *pprof, GError **error)
{
    const ThaProfile *profile = pprof->export->profile;
    write_header(pprof);
    const ThaBreakdown *merged = tha_profile_get_merged(profile, NULL);
    for (guint i = 0; i < merged->n_functions; i++)
        write_function(pprof, merged->functions[i].function);

    for (guint t = 0; t < profile->n_threads; t++) {
        const ThaBreakdown *breakdown = profile->threads[t];
        g_autoptr(GString) labels = encode_labels(pprof, breakdown->thread);
        for (guint i = 0; i < breakdown->n_contexts; i++) {
            write_sample(pprof, breakdown, i, labels);
            if (!tha_export_continue(pprof->export, error))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean tha_export_pprof(const ThaExport *export, GError **error)
{
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(export->writer->stream, G_CONVERTER(gzip));
    g_filter_output_stream_set_close_base_stream(G_FILTER_OUTPUT_STREAM(stream), FALSE);
    g_autoptr(ThaWriter) writer = tha_writer_new(stream);
    writer->name = export->writer->name;
    ThaExport compressed = *export;
    compressed.writer = writer;

    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mappings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) part = g_string_new(NULL);
    Pprof pprof = {
        .export = &compressed,
        .out = writer->buffer,
        .strings = strings,
        .mappings = mappings,
        .message = message,
        .part = part,
    };
    return write_profile(&pprof, error) && tha_writer_finish(writer, error) &&
           g_output_stream_close(stream, export->cancellable, error);
}
