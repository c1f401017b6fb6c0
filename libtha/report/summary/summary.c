#include "report/summary/summary.h"

#include "analysis/profile/overhead.h"
#include "report/summary/finding-text.h"

#define MIN_STATE_SHARE 0.001
#define MIN_OVERHEAD 2e6

static const char *get_headline(ThaSummary *summary)
{
    const ThaProfile *profile = summary->profile;
    const ThaTrace *trace = profile->trace;
    gboolean whole = profile->range.from == 0 && profile->range.to >= trace->duration;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s for %s", trace->running ? "has run" : "ran",
                    tha_format(THA_UNIT_TIME, trace->duration).text);
    if (whole && profile->paused)
        g_string_append_printf(text, " (%s of it paused)", tha_format(THA_UNIT_TIME, profile->paused).text);
    if (!whole)
        g_string_append_printf(text, "; this is %s to %s,", tha_format(THA_UNIT_TIME, profile->range.from).text,
                               tha_format(THA_UNIT_TIME, profile->range.to).text);
    g_string_append_printf(text, " with %s thread%s", tha_format(THA_UNIT_COUNT, profile->n_threads).text,
                           profile->n_threads == 1 ? "" : "s");
    if (profile->n_threads < trace->n_threads)
        g_string_append_printf(text, " of %s", tha_format(THA_UNIT_COUNT, trace->n_threads).text);
    if (profile->n_processes > 1)
        g_string_append_printf(text, " in %s processes", tha_format(THA_UNIT_COUNT, profile->n_processes).text);
    return g_string_chunk_insert(summary->strings, text->str);
}

/* Processes on one host are taken to share their cores. */
static guint count_cores(const ThaProfile *profile)
{
    g_autoptr(GHashTable) by_host = g_hash_table_new(g_str_hash, g_str_equal);
    guint sum = 0;

    for (guint i = 0; i < profile->n_processes; i++) {
        const ThaProcess *process = profile->processes[i].process;
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(by_host, process->host));

        if (process->cores > known) {
            sum += process->cores - known;
            g_hash_table_insert(by_host, (gpointer)process->host, GUINT_TO_POINTER(process->cores));
        }
    }
    return sum;
}

static int compare_states(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaSummaryState *)b)->time, ((const ThaSummaryState *)a)->time);
}

static void list_states(ThaSummary *summary)
{
    const guint64 *costs = summary->profile->total.value;
    double whole = 0;

    for (ThaCost cost = THA_COST_FIRST_STATE; cost <= THA_COST_LAST_STATE; cost++)
        whole += costs[cost];
    for (ThaCost cost = THA_COST_FIRST_STATE; cost <= THA_COST_LAST_STATE; cost++) {
        ThaSummaryState state = {tha_metric_for_cost(cost), cost, costs[cost], costs[cost] / MAX(whole, 1)};

        if (state.share >= MIN_STATE_SHARE)
            g_array_append_val(summary->states, state);
    }
    g_array_sort(summary->states, compare_states);
}

static int compare_functions(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaSummaryFunction *)b)->share, ((const ThaSummaryFunction *)a)->share);
}

static void list_functions(ThaSummary *summary)
{
    const ThaBreakdown *merged = tha_profile_get_merged(summary->profile, NULL);
    double whole = MAX(summary->profile->total.value[THA_COST_CPU], 1);

    for (guint i = 0; i < merged->n_functions; i++) {
        const ThaFunctionCosts *costs = &merged->functions[i];
        ThaSummaryFunction function = {costs->function, costs->own, costs->own->value[THA_COST_CPU] / whole};

        if (function.share > 0)
            g_array_append_val(summary->functions, function);
    }
    g_array_sort(summary->functions, compare_functions);
    g_array_set_size(summary->functions, MIN(summary->functions->len, THA_SUMMARY_MAX_FUNCTIONS));
}

static void tell_overhead(ThaSummary *summary)
{
    g_autoptr(GArray) functions = tha_overhead_list(summary->profile);
    double share = tha_overhead_get_share(summary->profile);
    double hooks = 0;

    for (guint i = 0; i < functions->len; i++)
        hooks += g_array_index(functions, ThaFunctionOverhead, i).overhead;
    /* What starting threads and naming locks cost, no compiler flag saves. */
    if (share < THA_OVERHEAD_HIGH ||
        hooks < MAX(MIN_OVERHEAD, share * summary->profile->total.value[THA_COST_CPU] / 2))
        return;

    g_autofree char *text = g_strdup_printf(
        "Tracing took %.0f%% of the CPU time. Leaving the smallest functions out would save much of that.",
        100 * share);

    summary->overhead = g_string_chunk_insert(summary->strings, text);
    summary->overhead_link.view = "advise";
    tha_summary_make_command(summary, &summary->overhead_link, "");
}

ThaSummary *tha_summary_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaBlocking) blocking = tha_blocking_new(trace, query, cancellable, error);
    g_autoptr(GArray) findings = blocking ? tha_findings_list(blocking, error) : NULL;

    if (!findings)
        return NULL;

    g_autoptr(ThaSummary) summary = g_new(ThaSummary, 1);
    const guint64 *total = blocking->profile->total.value;

    *summary = (ThaSummary){
        .profile = tha_profile_ref(blocking->profile),
        .cores_used = (double)total[THA_COST_CPU] / MAX(total[THA_COST_WALL], 1),
        .cores = count_cores(blocking->profile),
        .states = g_array_new(FALSE, FALSE, sizeof(ThaSummaryState)),
        .functions = g_array_new(FALSE, FALSE, sizeof(ThaSummaryFunction)),
        .findings = g_array_new(FALSE, FALSE, sizeof(ThaSummaryFinding)),
        .strings = g_string_chunk_new(1024),
    };
    summary->headline = get_headline(summary);
    /* Ranks that are each bound to a core of their own use more than any one may. */
    summary->cores = MAX(summary->cores, (guint)(summary->cores_used + 0.95));
    list_states(summary);
    list_functions(summary);
    tell_overhead(summary);
    for (guint i = 0; i < MIN(findings->len, THA_SUMMARY_MAX_FINDINGS); i++)
        if (!tha_summary_add_finding(summary, blocking, &g_array_index(findings, ThaFinding, i), error))
            return NULL;
    return g_steal_pointer(&summary);
}

void tha_summary_free(ThaSummary *summary)
{
    tha_profile_unref(summary->profile);
    g_array_unref(summary->states);
    g_array_unref(summary->functions);
    g_array_unref(summary->findings);
    g_string_chunk_free(summary->strings);
    g_free(summary);
}
