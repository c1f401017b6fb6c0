#include "report/report.h"

/* In the order of `tha --help`. */
const ThaReport *const tha_reports[] = {
    NULL,
};

const ThaReport *tha_report_find(const char *name)
{
    for (const ThaReport *const *report = tha_reports; *report; report++)
        if (g_str_equal((*report)->usage.name, name))
            return *report;
    return NULL;
}

ThaTable *tha_report_build(const ThaReport *report, ThaTrace *trace, const ThaRequest *request, GError **error)
{
    ThaTable *table = report->build(trace, request, error);

    if (!table)
        return NULL;
    tha_table_keep(table, tha_trace_ref(trace), (GDestroyNotify)tha_trace_unref);
    for (const char *const *note = trace->notes; *note; note++)
        tha_table_add_note(table, "%s", *note);
    return table;
}

const char *tha_request_option(const ThaRequest *request, const char *name)
{
    return request->options ? g_hash_table_lookup(request->options, name) : NULL;
}
