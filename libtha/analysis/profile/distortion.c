/* Subtracting a cost per call is right for a function that is much longer than the hooks. For one that is not, the
 * difference is mostly noise: the processor overlaps the two, and the cost varies from call to call. So each
 * function starts from what code of its size usually takes, and moves to the measured difference as far as that
 * stands out from the noise. The constants were fitted to perf's profiles of uninstrumented C and C++ libraries. */
#include "analysis/profile/distortion.h"

#include "trace/numbers.h"

#define NEGLIGIBLE_SHARE 0.005
#define TICK 1e6
/* Ticks find nearly all of a folded call's cost in the callee. A timed call's clock reads divide it evenly. */
#define CALLERS_SHARE 0.1
/* What a call usually takes, and each byte of a function beyond the hooks' own, in units of the calibrated cost. */
#define USUAL_CALL 0.14
#define USUAL_CALLING 0.07
#define USUAL_BYTE 0.0045
#define HOOK_BYTES 50
#define LONGEST_STRAIGHT_CODE 300
/* Among caches and predictors that a real program fills, hooks cost more than in calibration. Functions of a few
 * instructions show how much, if there are enough of them that none can mislead by being slow. */
#define TINY_BYTES 140
#define ENOUGH_TINY_FUNCTIONS 6
#define TINY_QUANTILE 0.7
#define LARGEST_SLOWDOWN 2.5
/* The uncertainty of the cost, relative to it. */
#define BASE_SPREAD 0.3
#define SPREAD_PER_SLOWDOWN 1.6

typedef struct {
    const ThaFunction *function;
    double cpu;
    double calls;
    double calls_made;
    double timed_events; /* timed calls of it, and from it */
} Function;

typedef struct {
    double folded; /* these two are as calibrated */
    double clocking;
    double slowdown;
} Cost;

static double weighted_calls(const Function *function)
{
    return function->calls + CALLERS_SHARE * function->calls_made;
}

static GArray *sum_by_function(const ThaThread *thread, const guint64 *cpu, guint *places)
{
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(Function));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < thread->n_contexts; i++) {
        Function blank = {.function = tha_thread_get_function(thread, i)};
        if (!g_hash_table_contains(known, blank.function)) {
            g_hash_table_insert(known, (gpointer)blank.function, GUINT_TO_POINTER(sums->len));
            g_array_append_val(sums, blank);
        }
        places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(known, blank.function));
        g_array_index(sums, Function, places[i]).cpu += (double)cpu[i];
    }
    Function *functions = (Function *)sums->data;
    for (const ThaNode *node = thread->nodes; node < thread->nodes + thread->n_nodes; node++) {
        functions[places[node->callee]].calls += (double)node->calls;
        functions[places[node->caller]].calls_made += (double)node->calls;
    }
    for (const ThaTally *tally = thread->tallies; tally < thread->tallies + thread->n_tallies; tally++) {
        if (tally->kind == THA_TALLY_RUN) {
            functions[places[tally->context]].timed_events += (double)tally->count;
            functions[places[thread->contexts[tally->context].parent]].timed_events += (double)tally->count;
        }
    }
    return sums;
}

static gint compare_by_time_per_call(gconstpointer a, gconstpointer b)
{
    const Function *first = a, *second = b;

    return THA_COMPARE(first->cpu / weighted_calls(first), second->cpu / weighted_calls(second));
}

static double find_slowdown(const GArray *functions, const Cost *cost)
{
    g_autoptr(GArray) tiny = g_array_new(FALSE, FALSE, sizeof(Function));
    double calls = 0;

    for (guint i = 0; i < functions->len; i++) {
        Function function = g_array_index(functions, Function, i);
        function.cpu -= function.timed_events * cost->clocking;
        if (function.function->size && function.function->size <= TINY_BYTES &&
            function.calls * cost->folded > TICK) {
            g_array_append_val(tiny, function);
            calls += function.calls;
        }
    }
    if (tiny->len < ENOUGH_TINY_FUNCTIONS)
        return 1;
    g_array_sort(tiny, compare_by_time_per_call);
    const Function *function = (const Function *)tiny->data;
    double below = function->calls;
    while (below < TINY_QUANTILE * calls)
        below += (++function)->calls;
    return CLAMP(function->cpu / weighted_calls(function) / cost->folded, 1, LARGEST_SLOWDOWN);
}

static double find_true_fraction(const Function *function, const Cost *cost)
{
    double bytes = (double)tha_excess(MIN(function->function->size, LONGEST_STRAIGHT_CODE), HOOK_BYTES);
    double usual =
        cost->folded * (function->calls * (USUAL_CALL + USUAL_BYTE * bytes) + function->calls_made * USUAL_CALLING);
    double folded = cost->folded * cost->slowdown * weighted_calls(function);
    double hooks = folded + function->timed_events * cost->clocking;
    double spread = hooks * (BASE_SPREAD + SPREAD_PER_SLOWDOWN * (cost->slowdown - 1));
    double surplus = MAX(function->cpu - hooks - usual, 0);
    double trust = surplus * surplus / (surplus * surplus + spread * spread + TICK * folded + 1);
    double own = MAX(usual + trust * surplus, function->cpu - hooks - 3 * spread);

    return own < function->cpu ? own / function->cpu : 1;
}

static gboolean is_negligible(const ThaThread *thread, const guint64 *cpu, const Cost *cost)
{
    double total = 0, hooks = 0;

    for (guint i = 0; i < thread->n_contexts; i++)
        total += (double)cpu[i];
    for (guint i = 0; i < thread->n_nodes; i++)
        hooks += (double)thread->nodes[i].calls * cost->folded;
    for (guint i = 0; i < thread->n_tallies; i++)
        if (thread->tallies[i].kind == THA_TALLY_RUN)
            hooks += 2 * (double)thread->tallies[i].count * cost->clocking;
    return hooks <= NEGLIGIBLE_SHARE * total;
}

double *tha_distortion_find_true_fractions(const ThaThread *thread, const guint64 *cpu)
{
    const ThaProcess *process = thread->process;
    Cost cost = {.folded = process->folded_call_ps / 1e3,
                 .clocking = (double)tha_excess(process->timed_call_ps, process->folded_call_ps) / 2e3};

    if (!process->folded_call_ps || is_negligible(thread, cpu, &cost))
        return NULL;
    g_autofree guint *places = g_new0(guint, thread->n_contexts);
    g_autoptr(GArray) functions = sum_by_function(thread, cpu, places);
    double *fractions = g_new(double, thread->n_contexts);

    cost.slowdown = find_slowdown(functions, &cost);
    for (guint i = 0; i < thread->n_contexts; i++)
        fractions[i] = find_true_fraction(&g_array_index(functions, Function, places[i]), &cost);
    return fractions;
}
