#include "report/blocking/blocking.h"
#include "report/profile/advise.h"
#include "report/profile/calls.h"
#include "report/profile/function.h"
#include "report/profile/gprof.h"
#include "report/profile/graph.h"
#include "report/profile/prof.h"
#include "report/profile/tprof.h"
#include "report/profile/tree.h"
#include "report/report.h"

/* In the order of `tha --help`. The first is what `tha` alone shows where there is no display. */
const ThaReport *const tha_reports[] = {
    &tha_summary_report,
    &tha_prof_report,
    &tha_gprof_report,
    &tha_tree_report,
    &tha_function_report,
    &tha_metrics_report,
    &tha_sorted_report,
    &tha_graph_report,
    &tha_calls_report,
    &tha_locks_report,
    &tha_blame_report,
    &tha_path_report,
    &tha_stacks_report,
    &tha_io_report,
    &tha_tprof_report,
    &tha_advise_report,
    NULL,
};

const ThaReport *tha_report_find(const char *name)
{
    for (const ThaReport *const *report = tha_reports; *report; report++)
        if (g_str_equal((*report)->usage.name, name))
            return *report;
    return NULL;
}

static void add_notes(ThaTable *table, const ThaTrace *trace, const ThaQuery *query)
{
    for (char **pattern = query->hide; pattern && *pattern; pattern++) {
        ThaQuery one = {.hide = (char *[]){*pattern, NULL}};
        g_autofree guint8 *hidden = tha_query_select_hidden(&one, trace);

        if (!memchr(hidden, TRUE, trace->n_functions))
            tha_table_add_note(table, "'%s' hides nothing: no function or library has such a name", *pattern);
    }
    for (const char *const *note = trace->notes; *note; note++)
        tha_table_add_note(table, "%s", *note);
}

ThaTable *tha_report_build(const ThaReport *report, ThaTrace *trace, const ThaRequest *request, GError **error)
{
    ThaTable *table = report->build(trace, request, error);

    if (!table)
        return NULL;
    tha_table_keep(table, tha_trace_ref(trace), (GDestroyNotify)tha_trace_unref);
    add_notes(table, trace, request->query);
    return table;
}

const char *tha_request_option(const ThaRequest *request, const char *name)
{
    return request->options ? g_hash_table_lookup(request->options, name) : NULL;
}
