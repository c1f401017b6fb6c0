/* There are two estimates of a function's own time. Its measured time less a cost per call is right if it is much
 * longer than the hooks; if not, it is mostly noise, since their cost varies with the caches and overlaps the code.
 * Its probes (runtime/thread/probes.h) times its exact counts hold no hooks, but are a sample, and lack the overlap
 * that the processor finds between functions. Each function gets their mean, weighted by how sure they are.
 *
 * The constants were fitted to perf's profiles of 14 uninstrumented C and C++ programs. Times are nanoseconds.
 */
#include "analysis/profile/distortion.h"

#include "trace/large.h"
#include "trace/numbers.h"

#define NEGLIGIBLE_SHARE 0.005
#define TICK 1e6

/* A probe lasts at least as long as the way from one hook to the next, and code that is quicker hides behind it.
 * The quickest functions show that time; it is little more than an empty probe's. */
#define QUICKEST_QUANTILE 0.15
#define LARGEST_FLOOR 1.17
#define ENOUGH_PROBES 200
/* What hides is guessed from the function's size, without the bytes that call the hooks. */
#define HIDDEN_PER_CALL 0.15
#define HIDDEN_PER_BYTE 0.009
#define HOOK_BYTES 50
#define LONGEST_STRAIGHT_CODE 300
/* A function with next to no code is often not even called without hooks; the others pay this for being called. */
#define HIDDEN_PER_BODY 0.8
#define HALF_A_BODY 16
/* With no probe around it, this much of a stretch's end overlaps the code that follows. */
#define OVERLAP 0.2
#define LONGEST_OVERLAP 15
/* The mean of a few probes is drawn toward what is usual, as if by this many more. */
#define PRIOR_PROBES 30
#define USUAL_STRETCH 0.5
/* Probes are off by these parts of the time up to LONGEST_OVERLAP, and of the rest. */
#define PROBED_SPREAD 0.6
#define LONG_PROBED_SPREAD 0.15
/* And ticks by this part: on a busy machine they gather where the thread is preempted. */
#define TICK_BIAS 0.2

/* These are in units of a folded call's calibrated cost. */
#define CALLEES_COST 2
#define CALLERS_COST 0.4
#define COST_SPREAD 1.7
/* A measured time this many variances above the probed one shows that the probes missed something. */
#define SURPRISE 33
/* Among hundreds of rarely called functions, some catch this much by chance. */
#define STRAY_TICKS (3 * TICK)

/* Of a context, or of all that a function has. */
typedef struct {
    double calls;
    double calls_made;
    double timed_events; /* those of both that were timed */
    double probes;
    double probed;   /* the probes' sum */
    double measured; /* outside long stretches */
} Counts;

typedef struct {
    Counts sum;
    double bytes;
    double stretch;  /* its mean, above the floor */
    double estimate; /* of its own time, from its contexts' probes */
} Function;

typedef struct {
    double folded;   /* what the hooks add to a call */
    double clocking; /* and what each end of a timed call adds to that */
    double floor;    /* of a probe */
} Costs;

static Counts *count_contexts(const ThaThread *thread, const ThaMeasuredCpu *measured)
{
    Counts *counts = tha_large_new0(Counts, thread->n_contexts);

    for (guint i = 0; i < thread->n_contexts; i++)
        counts[i].measured = (double)(measured[i].all - measured[i].in_long_stretches);
    for (const ThaNode *node = thread->nodes; node < thread->nodes + thread->n_nodes; node++) {
        counts[node->callee].calls += (double)node->calls;
        counts[node->caller].calls_made += (double)node->calls;
    }
    for (guint i = 0; i < thread->n_probes; i++) {
        counts[i].probes = thread->probes[i].count;
        counts[i].probed = (double)thread->probes[i].time / THA_PROBE_UNITS;
    }
    for (const ThaTally *tally = thread->tallies; tally < thread->tallies + thread->n_tallies; tally++) {
        if (tally->kind == THA_TALLY_RUN) {
            counts[tally->context].timed_events += (double)tally->count;
            counts[thread->contexts[tally->context].parent].timed_events += (double)tally->count;
        }
    }
    return counts;
}

static void add_counts(Counts *sum, const Counts *part)
{
    sum->calls += part->calls;
    sum->calls_made += part->calls_made;
    sum->timed_events += part->timed_events;
    sum->probes += part->probes;
    sum->probed += part->probed;
    sum->measured += part->measured;
}

/* Sets each context's place in the returned array of Function. */
static GArray *sum_by_function(const ThaThread *thread, const Counts *counts, guint *places)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < thread->n_contexts; i++) {
        const ThaFunction *function = tha_thread_get_function(thread, i);

        places[i] = tha_index_table_intern(known, function, functions->len);
        if (places[i] == functions->len) {
            Function blank = {.bytes = (double)tha_excess(MIN(function->size, LONGEST_STRAIGHT_CODE), HOOK_BYTES)};
            g_array_append_val(functions, blank);
        }
        add_counts(&g_array_index(functions, Function, places[i]).sum, &counts[i]);
    }
    return functions;
}

static gint compare_mean_probes(gconstpointer a, gconstpointer b)
{
    const Counts *first = a, *second = b;

    return THA_COMPARE(first->probed / first->probes, second->probed / second->probes);
}

static double find_floor(const ThaThread *thread, const GArray *functions)
{
    g_autoptr(GArray) probed = g_array_new(FALSE, FALSE, sizeof(Counts));
    double largest = LARGEST_FLOOR * thread->empty_probe, probes = 0;

    for (guint i = 0; i < functions->len; i++) {
        const Counts *sum = &g_array_index(functions, Function, i).sum;
        if (sum->probes >= ENOUGH_PROBES) {
            g_array_append_vals(probed, sum, 1);
            probes += sum->probes;
        }
    }
    if (!probed->len)
        return largest;
    g_array_sort(probed, compare_mean_probes);
    const Counts *quick = (const Counts *)probed->data;
    double below = quick->probes;
    while (below < QUICKEST_QUANTILE * probes)
        below += (++quick)->probes;
    return MIN(quick->probed / quick->probes, largest);
}

static double find_mean_stretch(const Counts *counts, double usual, const Costs *costs)
{
    double above_floor = counts->probed - counts->probes * costs->floor;

    return MAX((above_floor + PRIOR_PROBES * usual) / (counts->probes + PRIOR_PROBES), 0);
}

static double guess_hidden_time(double bytes)
{
    return HIDDEN_PER_CALL + HIDDEN_PER_BODY * bytes / (bytes + HALF_A_BODY) + HIDDEN_PER_BYTE * bytes;
}

static ThaOwnTime estimate_from_probes(const Counts *context, const Function *function, const Costs *costs)
{
    double stretch = find_mean_stretch(context, function->stretch, costs);

    stretch -= OVERLAP * MIN(stretch, LONGEST_OVERLAP);
    return (ThaOwnTime){.per_call = (float)(stretch + guess_hidden_time(function->bytes)),
                        .per_call_made = (float)stretch};
}

static double count_hook_time(const Counts *counts, const Costs *costs)
{
    return costs->folded * (CALLEES_COST * counts->calls + CALLERS_COST * counts->calls_made) +
           costs->clocking * counts->timed_events;
}

/* The weight of the function's measured time, against that of its estimate. */
static double find_trust(const Function *function, const Costs *costs)
{
    const Counts *sum = &function->sum;
    double events = sum->calls + sum->calls_made;
    double spread = COST_SPREAD * costs->folded * events;
    double ticked = (costs->folded + function->stretch) * MAX(events - sum->timed_events, 0);
    double measured_variance = spread * spread + TICK * ticked;
    double well_probed = sum->probes / (sum->probes + PRIOR_PROBES);
    double expected = count_hook_time(sum, costs) + function->estimate + STRAY_TICKS * well_probed;
    double surplus = MAX(sum->measured - expected, 0);
    double explained = SURPRISE * measured_variance * well_probed;
    double sure = MAX(function->estimate - LONGEST_OVERLAP * events, 0) * well_probed;
    double probed_spread = PROBED_SPREAD * (function->estimate - sure) + LONG_PROBED_SPREAD * sure;
    double probed_variance = probed_spread * probed_spread + MAX(surplus * surplus - explained, 0);
    double bias = TICK_BIAS * MIN(sum->measured, sure);

    return measured_variance > 0 ? probed_variance / (probed_variance + measured_variance + bias * bias) : 1;
}

static void blend(ThaOwnTime *own, const Function *function, const Costs *costs)
{
    const Counts *sum = &function->sum;
    double trust = find_trust(function, costs);
    double hooks = count_hook_time(sum, costs);

    own->of_measured = (float)(hooks < sum->measured ? trust * (1 - hooks / sum->measured) : 0);
    own->per_call *= (float)(1 - trust);
    own->per_call_made *= (float)(1 - trust);
}

static gboolean is_negligible(const ThaThread *thread, const ThaMeasuredCpu *measured, const Counts *counts,
                              const Costs *costs)
{
    double total = 0, hooks = 0;

    for (guint i = 0; i < thread->n_contexts; i++) {
        total += (double)measured[i].all;
        hooks += counts[i].calls * costs->folded + counts[i].timed_events * costs->clocking;
    }
    return hooks <= NEGLIGIBLE_SHARE * total;
}

ThaOwnTime *tha_distortion_find_own_times(const ThaThread *thread, const ThaMeasuredCpu *measured)
{
    const ThaProcess *process = thread->process;
    Costs costs = {.folded = process->folded_call_ps / 1e3,
                   .clocking = (double)tha_excess(process->timed_call_ps, process->folded_call_ps) / 2e3};
    g_autofree Counts *counts = count_contexts(thread, measured);

    if (is_negligible(thread, measured, counts, &costs))
        return NULL;
    g_autofree guint *places = g_new(guint, thread->n_contexts);
    g_autoptr(GArray) sums = sum_by_function(thread, counts, places);
    Function *functions = (Function *)sums->data;
    ThaOwnTime *own = tha_large_new0(ThaOwnTime, thread->n_contexts);

    costs.floor = find_floor(thread, sums);
    for (guint i = 0; i < sums->len; i++)
        functions[i].stretch = find_mean_stretch(&functions[i].sum, USUAL_STRETCH, &costs);
    for (guint i = 0; i < thread->n_contexts; i++) {
        own[i] = estimate_from_probes(&counts[i], &functions[places[i]], &costs);
        functions[places[i]].estimate +=
            own[i].per_call * counts[i].calls + own[i].per_call_made * counts[i].calls_made;
    }
    for (guint i = 0; i < thread->n_contexts; i++)
        blend(&own[i], &functions[places[i]], &costs);
    return own;
}
