#include "report/profile/cost-table.h"

static ThaRow identify(gconstpointer item, G_GNUC_UNUSED gconstpointer profile)
{
    return ((const ThaCostRow *)item)->identity;
}

ThaTable *tha_cost_table_new(const char *title, const ThaProfile *profile, GArray *items)
{
    ThaTable *table = tha_table_new_over(title, items, identify, profile);

    tha_table_keep(table, tha_profile_ref(profile), (GDestroyNotify)tha_profile_unref);
    return table;
}

static ThaValue get_metric(const ThaColumn *column, gconstpointer item, gconstpointer profile)
{
    const ThaCostRow *row = item;

    if (!row->own)
        return THA_BLANK;

    ThaSubject subject = tha_subject_of(profile, row->own, row->incl);
    return tha_metric_get(column->data, &subject);
}

/* Over all threads, so that wall time too is a whole that the rows are parts of. */
static double sum_over_threads(const ThaProfile *profile, const ThaMetric *metric)
{
    if (metric->costs != 1U << THA_COST_WALL)
        return (double)tha_metric_amount(metric, &profile->total);

    double sum = 0;
    for (guint i = 0; i < profile->n_threads; i++)
        sum += (double)tha_metric_amount(metric, profile->threads[i]->total);
    return sum;
}

guint tha_cost_table_add_metric(ThaTable *table, const ThaMetric *metric, ThaColumnFlags flags)
{
    ThaColumn column = tha_metric_column(metric, flags);

    column.get = get_metric;
    if (!(metric->flags & (THA_METRIC_RATE | THA_METRIC_SHARE)))
        column.total = sum_over_threads(tha_table_data(table), metric);
    return tha_table_add_columns(table, &column, 1);
}

static gboolean has_key(const ThaTable *table, const char *key)
{
    for (guint i = 0; i < tha_table_column_count(table); i++)
        if (g_str_equal(tha_table_column(table, i)->key, key))
            return TRUE;
    return FALSE;
}

void tha_cost_table_add_metrics(ThaTable *table, const ThaShownMetric *shown, ThaLevel level)
{
    for (; shown->key; shown++)
        if (!has_key(table, shown->key))
            tha_cost_table_add_metric(table, tha_metric_find(shown->key, NULL), shown->flags);
    for (guint i = 0; i < tha_metric_count(); i++)
        if (tha_metric_applies(tha_metric_at(i), level) && !has_key(table, tha_metric_at(i)->key))
            tha_cost_table_add_metric(table, tha_metric_at(i), THA_COLUMN_HIDDEN);
    tha_cost_table_add_estimated(table);
}

static ThaValue get_estimated(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item,
                              G_GNUC_UNUSED gconstpointer profile)
{
    const ThaCostRow *row = item;

    return row->own ? tha_value_integer(row->own->estimated) : THA_BLANK;
}

void tha_cost_table_add_estimated(ThaTable *table)
{
    static const ThaColumn column = {
        .key = "estimated",
        .title = "Estimated",
        .unit = THA_UNIT_ID,
        .flags = THA_COLUMN_HIDDEN,
        .help = "1 if the row's own CPU and wall times come in part from ticks or samples.",
        .get = get_estimated,
    };

    tha_table_add_columns(table, &column, 1);
}

gboolean tha_costs_reach_min_cpu(const ThaCosts *costs, const ThaProfile *profile, const ThaQuery *query)
{
    ThaValue share = tha_value_percent((double)costs->value[THA_COST_CPU], (double)profile->program_cpu);

    /* A row passes a threshold that was copied from its own cpu_pct, which has six decimals. */
    return tha_value_number(share, THA_UNIT_PERCENT) >= query->min_cpu - 5e-7;
}

GPtrArray *tha_breakdowns_list(const ThaProfile *profile, const ThaQuery *query)
{
    GPtrArray *breakdowns = g_ptr_array_new();

    if (query->merge_threads && profile->n_threads > 0)
        g_ptr_array_add(breakdowns, (gpointer)tha_profile_get_merged(profile, NULL));
    for (guint i = 0; !query->merge_threads && i < profile->n_threads; i++)
        g_ptr_array_add(breakdowns, (gpointer)profile->threads[i]);
    return breakdowns;
}

ThaCostRow tha_cost_row_of(const ThaBreakdown *breakdown, const ThaFunction *function, const ThaCosts *own,
                           const ThaCosts *incl)
{
    ThaCostRow row = {THA_ROW(.function = function ? function->index : THA_ROW_NONE), own, incl};

    if (breakdown->thread) {
        row.identity.thread = breakdown->thread->index;
        row.identity.process = breakdown->thread->process->index;
    }
    return row;
}
