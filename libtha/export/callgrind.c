/* Callgrind's profile format, for callgrind_annotate and KCachegrind. Threads are summed. */

#include "export/export.h"
#include "report/table/text.h"

/* A name is written once, as "(id) name", and from then on as "(id)". Each kind of name has its own ids. */
typedef enum {
    NAMES_OBJECT,
    NAMES_FILE,
    NAMES_FUNCTION,
    NAME_KINDS,
} NameKind;

typedef struct {
    const ThaExport *export;
    GString *out;
    GHashTable *ids[NAME_KINDS];
} Callgrind;

static void write_name(Callgrind *callgrind, const char *key, NameKind kind, const char *name)
{
    GHashTable *ids = callgrind->ids[kind];
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(ids, name));
    guint id = known ? known : g_hash_table_size(ids) + 1;
    g_string_append_printf(callgrind->out, "%s=(%u)", key, id);
    if (!known) {
        g_hash_table_insert(ids, g_strdup(name), GUINT_TO_POINTER(id));
        g_string_append_c(callgrind->out, ' ');
        tha_text_append_safe(callgrind->out, name);
    }
    g_string_append_c(callgrind->out, '\n');
}

/* Returns the function's line, or 0 if that is unknown. */
static int write_function(Callgrind *callgrind, const ThaFunction *function, gboolean callee)
{
    ThaSource source;
    if (!tha_function_get_source(function, &source))
        source = (ThaSource){.file = "???"};
    write_name(callgrind, callee ? "cob" : "ob", NAMES_OBJECT, function->module ? function->module->path : "???");
    write_name(callgrind, callee ? "cfi" : "fl", NAMES_FILE, source.file);
    write_name(callgrind, callee ? "cfn" : "fn", NAMES_FUNCTION, tha_export_get_name(callgrind->export, function));
    return source.line;
}

static void write_amounts(const Callgrind *callgrind, const ThaCosts *costs)
{
    const GPtrArray *metrics = callgrind->export->metrics;
    for (guint i = 0; i < metrics->len; i++)
        g_string_append_printf(callgrind->out, " %" G_GUINT64_FORMAT, tha_metric_amount(metrics->pdata[i], costs));
    g_string_append_c(callgrind->out, '\n');
}

static void write_header(const Callgrind *callgrind, const ThaCosts *total)
{
    GString *out = callgrind->out;
    const GPtrArray *metrics = callgrind->export->metrics;
    g_string_append(out, "# callgrind format\nversion: 1\ncreator: tha " THA_VERSION "\ncmd: ");
    tha_text_append_safe(out, callgrind->export->profile->trace->name);
    g_string_append(out, "\npositions: line\n");
    for (guint i = 0; i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];
        g_string_append_printf(out, "event: %s : %s%s\n", metric->key, metric->title,
                               metric->unit == THA_UNIT_TIME ? " (ns)" : "");
    }
    g_string_append(out, "events:");
    for (guint i = 0; i < metrics->len; i++)
        g_string_append_printf(out, " %s", ((const ThaMetric *)metrics->pdata[i])->key);
    g_string_append(out, "\nsummary:");
    write_amounts(callgrind, total);
}

static void write_call(Callgrind *callgrind, const ThaFunction *callee, const ThaArcCosts *arc, int caller_line)
{
    int line = write_function(callgrind, callee, TRUE);
    /* Sampled arcs have no count, and after a count of 0 readers take the cost for the caller's own. */
    g_string_append_printf(callgrind->out, "calls=%" G_GUINT64_FORMAT " %d\n%d", MAX(arc->calls, 1), line,
                           caller_line);
    write_amounts(callgrind, arc->incl);
}

static gboolean write_functions(Callgrind *callgrind, const ThaBreakdown *breakdown, GError **error)
{
    guint n_arcs = 0;
    const ThaArcCosts *arcs = tha_breakdown_get_arcs(breakdown, &n_arcs);
    guint arc = 0;
    for (guint i = 0; i < breakdown->n_functions; i++) {
        g_string_append_c(callgrind->out, '\n');
        int line = write_function(callgrind, breakdown->functions[i].function, FALSE);
        g_string_append_printf(callgrind->out, "%d", line);
        write_amounts(callgrind, breakdown->functions[i].own);
        for (; arc < n_arcs && arcs[arc].caller == i; arc++)
            write_call(callgrind, breakdown->functions[arcs[arc].callee].function, &arcs[arc], line);
        if (!tha_export_continue(callgrind->export, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tha_export_callgrind(const ThaExport *export, GError **error)
{
    Callgrind callgrind = {.export = export, .out = export->writer->buffer};
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        callgrind.ids[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    const ThaBreakdown *merged = tha_profile_get_merged(export->profile, NULL);
    write_header(&callgrind, merged->total);
    gboolean written = write_functions(&callgrind, merged, error);

    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(callgrind.ids[kind]);
    return written;
}
