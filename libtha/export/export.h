/* Traces in other tools' formats. The numbers are those of the reports, for the same query. */
#pragma once

#include "analysis/profile/profile.h"
#include "report/metric.h"
#include "report/table/text.h"
#include "report/table/writer.h"

/* One export. It owns nothing. */
typedef struct {
    const ThaProfile *profile;
    const ThaQuery *query;
    const GPtrArray *metrics; /* ThaMetrics in their plain forms; the first is what a viewer opens with */
    gboolean by_thread;       /* folded stacks start with the thread */
    ThaWriter *writer;
    GCancellable *cancellable;
} ThaExport;

gboolean tha_export_chrome(const ThaExport *export, GError **error);
gboolean tha_export_pprof(const ThaExport *export, GError **error);
gboolean tha_export_callgrind(const ThaExport *export, GError **error);
gboolean tha_export_folded(const ThaExport *export, GError **error);

/* The metrics that the query names, which must add up over functions. If it names none: cpu, and every other such
 * metric that is not zero in the profile. */
GPtrArray *tha_export_select_metrics(const ThaProfile *profile, const ThaQuery *query, GError **error);

/* Functions that share a name stay apart, since other tools tell them by name alone. Raw text. */
const char *tha_export_get_name(const ThaExport *export, const ThaFunction *function);

/* GLib's g_string_append is a call that does much more, and there are dozens to a record. */
static inline void tha_export_append(GString *out, const char *text)
{
    tha_text_append_bytes(out, text, strlen(text));
}

/* In decimal. printf would take most of an export's time. */
void tha_export_append_number(GString *out, guint64 number);

/* Call between records: writes out what has piled up, and fails if the export was cancelled. */
gboolean tha_export_continue(const ThaExport *export, GError **error);
