/* A libFuzzer target: loads the input as a trace directory, and runs the analyses, reports and exports on it.
 * The input is the directory's files, in the order of `file_names`, with SEPARATOR between them. */
#include "analysis/profile/profile.h"
#include "export/export.h"
#include "report/report.h"

#include <glib/gstdio.h>

#define SEPARATOR "<<file>>"

static const char *const file_names[] = {THA_TRACE_FILE, THA_MODULE_PREFIX "1" THA_SYMBOLS_SUFFIX, "samples"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_files(const char *directory, const char *data, gsize size)
{
    for (gsize i = 0; i < G_N_ELEMENTS(file_names); i++) {
        g_autofree char *path = g_build_filename(directory, file_names[i], NULL);
        const char *end = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
        gsize length = end ? (gsize)(end - data) : size, taken = end ? length + strlen(SEPARATOR) : size;

        g_remove(path);
        if (length)
            g_file_set_contents_full(path, data, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        data += taken;
        size -= taken;
    }
}

/* However damaged the trace, a thread's states add up to its wall time, and that fits its life. */
static void check_profile(const ThaTrace *trace)
{
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &(ThaQuery){0}, NULL, NULL);

    for (guint i = 0; i < profile->n_threads; i++) {
        const ThaBreakdown *thread = profile->threads[i];
        guint64 states = 0;

        for (guint cost = THA_COST_FIRST_STATE; cost <= THA_COST_LAST_STATE; cost++)
            states += thread->total->value[cost];
        g_assert_cmpuint(states, ==, thread->total->value[THA_COST_WALL]);
        g_assert_cmpuint(states, <=, thread->thread->end - thread->thread->start);
    }
}

static void run_reports(ThaTrace *trace, const ThaQuery *query, ThaFormat format)
{
    for (const ThaReport *const *report = tha_reports; *report; report++) {
        g_autoptr(ThaTable) table = tha_report_build(*report, trace, &(ThaRequest){.query = query}, NULL);
        g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
        g_autoptr(ThaWriter) writer = tha_writer_new(stream);
        g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint));

        if (!table)
            continue;
        for (guint row = 0; row < tha_table_row_count(table); row++)
            g_array_append_val(rows, row);
        writer->width = 100;
        if (format == THA_FORMAT_TEXT && (*report)->write_text)
            (*report)->write_text(writer, table, rows, NULL);
        else
            tha_write_table(writer, table, NULL, format, NULL);
        tha_writer_finish(writer, NULL);
    }
}

static void run_exports(const ThaTrace *trace, const ThaQuery *query)
{
    gboolean (*const formats[])(const ThaExport *, GError **) = {tha_export_chrome, tha_export_pprof,
                                                                 tha_export_callgrind, tha_export_folded};
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, query, NULL, NULL);
    g_autoptr(GPtrArray) metrics = profile ? tha_export_select_metrics(profile, query, NULL) : NULL;

    for (gsize i = 0; metrics && i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
        g_autoptr(ThaWriter) writer = tha_writer_new(stream);

        formats[i](&(ThaExport){.profile = profile, .query = query, .metrics = metrics, .writer = writer}, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *directory = g_dir_make_tmp("tha-fuzz-XXXXXX", NULL);

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    write_files(directory, (const char *)data, size);
    g_autoptr(ThaTrace) trace = tha_trace_load((const char *[]){directory, NULL}, NULL, NULL, NULL);
    if (trace) {
        g_auto(ThaQuery) query = {.metrics = g_strsplit("cpu,sync_wait", ",", -1)};

        /* The size picks the query, so that each run stays short. */
        if (size & 1)
            query.range = (ThaRange){trace->duration / 3, trace->duration / 3 * 2};
        if (size & 2)
            tha_query_set_function(&query, trace->functions[trace->n_functions - 1]);
        if (size & 4)
            query.hide = g_strsplit("b", ",", -1);
        check_profile(trace);
        run_reports(trace, &query, size % 3);
        run_exports(trace, &query);
    }
    write_files(directory, "", 0);
    g_rmdir(directory);
    return 0;
}
