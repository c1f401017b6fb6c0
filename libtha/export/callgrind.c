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

/* Where a function is, as far as it has been written. */
typedef struct {
    guint ids[NAME_KINDS]; /* 0 until then */
    int line;              /* 0 if unknown */
} Place;

typedef struct {
    const ThaExport *export;
    GString *out;
    GHashTable *ids[NAME_KINDS];
    const ThaBreakdown *merged;
    Place *places; /* as merged->functions */
} Callgrind;

static const char *const caller_keys[NAME_KINDS] = {"ob=(", "fl=(", "fn=("};
static const char *const callee_keys[NAME_KINDS] = {"cob=(", "cfi=(", "cfn=("};

/* Fills in `new_names` for those that the file does not have yet. */
static void find_place(Callgrind *callgrind, const ThaFunction *function, Place *place, const char **new_names)
{
    ThaSource source;
    if (!tha_function_get_source(function, &source))
        source = (ThaSource){.file = "???"};
    const char *names[NAME_KINDS] = {
        [NAMES_OBJECT] = function->module ? function->module->path : "???",
        [NAMES_FILE] = source.file,
        [NAMES_FUNCTION] = tha_export_get_name(callgrind->export, function),
    };
    place->line = source.line;
    for (NameKind kind = 0; kind < NAME_KINDS; kind++) {
        GHashTable *ids = callgrind->ids[kind];
        place->ids[kind] = GPOINTER_TO_UINT(g_hash_table_lookup(ids, names[kind]));
        if (place->ids[kind] == 0) {
            place->ids[kind] = g_hash_table_size(ids) + 1;
            g_hash_table_insert(ids, g_strdup(names[kind]), GUINT_TO_POINTER(place->ids[kind]));
            new_names[kind] = names[kind];
        }
    }
}

/* Returns the function's line. */
static int write_place(Callgrind *callgrind, guint function, const char *const *keys)
{
    GString *out = callgrind->out;
    Place *place = &callgrind->places[function];
    const char *new_names[NAME_KINDS] = {0};
    if (place->ids[NAMES_FUNCTION] == 0)
        find_place(callgrind, callgrind->merged->functions[function].function, place, new_names);
    for (NameKind kind = 0; kind < NAME_KINDS; kind++) {
        tha_export_append(out, keys[kind]);
        tha_export_append_number(out, place->ids[kind]);
        g_string_append_c(out, ')');
        if (new_names[kind]) {
            g_string_append_c(out, ' ');
            tha_text_append_safe(out, new_names[kind]);
        }
        g_string_append_c(out, '\n');
    }
    return place->line;
}

static void write_amounts(const Callgrind *callgrind, const ThaCosts *costs)
{
    const GPtrArray *metrics = callgrind->export->metrics;
    for (guint i = 0; i < metrics->len; i++) {
        g_string_append_c(callgrind->out, ' ');
        tha_export_append_number(callgrind->out, tha_metric_amount(metrics->pdata[i], costs));
    }
    g_string_append_c(callgrind->out, '\n');
}

static void write_header(const Callgrind *callgrind)
{
    GString *out = callgrind->out;
    const GPtrArray *metrics = callgrind->export->metrics;
    tha_export_append(out, "# callgrind format\nversion: 1\ncreator: tha " THA_VERSION "\ncmd: ");
    tha_text_append_safe(out, callgrind->export->profile->trace->name);
    tha_export_append(out, "\npositions: line\n");
    for (guint i = 0; i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];
        g_string_append_printf(out, "event: %s : %s%s\n", metric->key, metric->title,
                               metric->unit == THA_UNIT_TIME ? " (ns)" : "");
    }
    tha_export_append(out, "events:");
    for (guint i = 0; i < metrics->len; i++)
        g_string_append_printf(out, " %s", ((const ThaMetric *)metrics->pdata[i])->key);
    tha_export_append(out, "\nsummary:");
    write_amounts(callgrind, callgrind->merged->total);
}

static void write_call(Callgrind *callgrind, const ThaArcCosts *arc, int caller_line)
{
    GString *out = callgrind->out;
    int line = write_place(callgrind, arc->callee, callee_keys);
    tha_export_append(out, "calls=");
    /* Sampled arcs have no count, and after a count of 0 readers take the cost for the caller's own. */
    tha_export_append_number(out, MAX(arc->calls, 1));
    g_string_append_c(out, ' ');
    tha_export_append_number(out, line);
    g_string_append_c(out, '\n');
    tha_export_append_number(out, caller_line);
    write_amounts(callgrind, arc->incl);
}

static gboolean write_functions(Callgrind *callgrind, GError **error)
{
    const ThaBreakdown *merged = callgrind->merged;
    guint n_arcs = 0;
    const ThaArcCosts *arcs = tha_breakdown_get_arcs(merged, &n_arcs);
    guint arc = 0;
    for (guint i = 0; i < merged->n_functions; i++) {
        g_string_append_c(callgrind->out, '\n');
        int line = write_place(callgrind, i, caller_keys);
        tha_export_append_number(callgrind->out, line);
        write_amounts(callgrind, merged->functions[i].own);
        for (; arc < n_arcs && arcs[arc].caller == i; arc++)
            write_call(callgrind, &arcs[arc], line);
        if (!tha_export_continue(callgrind->export, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tha_export_callgrind(const ThaExport *export, GError **error)
{
    const ThaBreakdown *merged = tha_profile_get_merged(export->profile, NULL);
    g_autofree Place *places = g_new0(Place, merged->n_functions);
    Callgrind callgrind = {.export = export, .out = export->writer->buffer, .merged = merged, .places = places};
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        callgrind.ids[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    write_header(&callgrind);
    gboolean written = write_functions(&callgrind, error);

    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(callgrind.ids[kind]);
    return written;
}
