#include "export/export.h"

static GPtrArray *select_measured_metrics(const ThaProfile *profile)
{
    const ThaMetric *cpu = tha_metric_find("cpu", NULL);
    GPtrArray *metrics = g_ptr_array_new();
    g_ptr_array_add(metrics, (gpointer)cpu);
    for (guint i = 0; i < tha_metric_count(); i++) {
        const ThaMetric *metric = tha_metric_at(i);
        if (metric != cpu && metric->base == metric && tha_metric_amount(metric, &profile->total) > 0)
            g_ptr_array_add(metrics, (gpointer)metric);
    }
    return metrics;
}

GPtrArray *tha_export_select_metrics(const ThaProfile *profile, const ThaQuery *query, GError **error)
{
    if (!query->metrics)
        return select_measured_metrics(profile);
    g_autoptr(GPtrArray) metrics = tha_metric_select(query, "cpu", error);
    for (guint i = 0; metrics && i < metrics->len; i++) {
        const ThaMetric *metric = metrics->pdata[i];
        if (metric->base != metric) {
            g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                        "%s does not add up over functions; export %s, from which other tools work it out",
                        metric->key, metric->base->key);
            return NULL;
        }
    }
    return g_steal_pointer(&metrics);
}

const char *tha_export_get_name(const ThaExport *export, const ThaFunction *function)
{
    gboolean signatures = export->query->names == THA_NAME_SIGNATURE;
    return tha_function_get_name(function, signatures ? THA_NAME_SIGNATURE : THA_NAME_UNIQUE);
}

void tha_export_append_number(GString *out, guint64 number)
{
    tha_value_append_exact(out, tha_value_integer((gint64)number), THA_UNIT_COUNT);
}

gboolean tha_export_continue(const ThaExport *export, GError **error)
{
    return !g_cancellable_set_error_if_cancelled(export->cancellable, error) &&
           tha_writer_flush(export->writer, error);
}
