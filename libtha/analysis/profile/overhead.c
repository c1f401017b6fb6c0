#include "analysis/profile/overhead.h"

#include "trace/numbers.h"

#define PS_PER_NS 1000.0

static guint64 sum_tracer_rows(const ThaProfile *profile)
{
    guint64 tracer = 0;
    for (guint i = 0; i < profile->n_threads; i++) {
        const ThaFunctionCosts *row = tha_breakdown_find_function(profile->threads[i], profile->trace->tracer);
        tracer += row ? row->own->value[THA_COST_CPU] : 0;
    }
    return tracer;
}

/* The timed calls of each of the thread's functions. */
static guint64 *count_timed_calls(const ThaBreakdown *breakdown)
{
    const ThaThread *thread = breakdown->thread;
    const ThaTally *tallies = tha_breakdown_get_tallies(breakdown);
    guint64 *timed = g_new0(guint64, breakdown->n_functions);
    for (guint i = 0; i < thread->n_tallies; i++) {
        if (tallies[i].kind != THA_TALLY_RUN)
            continue;
        const ThaContextCosts *context =
            &breakdown->contexts[tha_breakdown_map_context(breakdown, tallies[i].context)];
        if (context->function == tha_thread_get_function(thread, tallies[i].context))
            timed[context->row] += tallies[i].count;
    }
    for (guint i = 0; i < breakdown->n_functions; i++)
        timed[i] = MIN(timed[i], breakdown->functions[i].own->value[THA_COST_CALLS]);
    return timed;
}

guint64 tha_overhead_count_folded_calls(const ThaProfile *profile)
{
    guint64 folded = 0;
    for (guint t = 0; t < profile->n_threads; t++) {
        const ThaBreakdown *breakdown = profile->threads[t];
        g_autofree guint64 *timed = count_timed_calls(breakdown);
        for (guint i = 0; i < breakdown->n_functions; i++)
            folded += breakdown->functions[i].own->value[THA_COST_CALLS] - timed[i];
    }
    return folded;
}

static void add_thread(ThaFunctionOverhead *by_function, const ThaBreakdown *breakdown)
{
    const ThaProcess *process = breakdown->thread->process;
    g_autofree guint64 *timed = count_timed_calls(breakdown);
    for (guint i = 0; i < breakdown->n_functions; i++) {
        const ThaFunctionCosts *costs = &breakdown->functions[i];
        guint64 calls = costs->own->value[THA_COST_CALLS];
        double ps =
            (double)timed[i] * process->timed_call_ps + (double)(calls - timed[i]) * process->folded_call_ps;
        ThaFunctionOverhead *sum = &by_function[costs->function->index];
        sum->function = costs->function;
        sum->calls += calls;
        sum->overhead += (guint64)(ps / PS_PER_NS);
        sum->cpu += costs->incl->value[THA_COST_CPU];
    }
}

static int compare_overheads(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaFunctionOverhead *)b)->overhead, ((const ThaFunctionOverhead *)a)->overhead);
}

static guint64 sum_overheads(const GArray *list)
{
    guint64 sum = 0;
    for (guint i = 0; i < list->len; i++)
        sum += g_array_index(list, ThaFunctionOverhead, i).overhead;
    return sum;
}

GArray *tha_overhead_list(const ThaProfile *profile)
{
    g_autofree ThaFunctionOverhead *by_function = g_new0(ThaFunctionOverhead, profile->trace->n_functions);
    for (guint i = 0; i < profile->n_threads; i++)
        add_thread(by_function, profile->threads[i]);

    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaFunctionOverhead));
    for (guint i = 0; i < profile->trace->n_functions; i++) {
        if (by_function[i].calls > 0)
            g_array_append_val(list, by_function[i]);
    }
    g_array_sort(list, compare_overheads);

    /* The calibration can run high on a busy machine, but the parts must not exceed the whole. */
    guint64 hooks = sum_overheads(list);
    guint64 tracer = sum_tracer_rows(profile);
    for (guint i = 0; hooks > tracer && i < list->len; i++) {
        ThaFunctionOverhead *costs = &g_array_index(list, ThaFunctionOverhead, i);
        costs->overhead = tha_scale(costs->overhead, tracer, hooks);
    }
    return list;
}

double tha_overhead_get_share(const ThaProfile *profile)
{
    guint64 cpu = profile->total.value[THA_COST_CPU];
    return cpu > 0 ? (double)sum_tracer_rows(profile) / (double)cpu : 0;
}
