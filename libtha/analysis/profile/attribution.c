/* Waits and counts belong to the context that recorded them. CPU time is measured only between timed calls, so
 * each timed context has a pool of it, which ticks or samples divide among the contexts that ran. */
#include "analysis/profile/attribution.h"

#include "analysis/profile/distortion.h"
#include "trace/large.h"
#include "trace/numbers.h"

typedef struct {
    guint64 owner; /* of the pool */
    guint64 weight;
    guint32 context;
    gboolean in_long_stretch;
} Share;

struct ThaAttribution {
    const ThaThread *thread;
    GArray *life;             /* Share, by owner: from the thread's whole life */
    GArray *local;            /* likewise from one portion */
    gboolean sampled;         /* samples divide the root's pool */
    gboolean pools_calls;     /* and they also fell in wrapped calls, whose CPU time then joins that pool */
    ThaOwnTime *own_times;    /* for each context; NULL if the pools are all the program's */
    ThaMeasuredCpu *measured; /* while that is being found: takes the pools in place of `charge` */
    guint64 unclaimed;        /* of the portion's pools; what stays so is the tracer's */
    ThaChargeFunc charge;
    gpointer data;
};

static gboolean is_divided_by_samples(const ThaThread *thread)
{
    return thread->n_samples && !thread->instrumented;
}

static void add_share(GArray *shares, Share share)
{
    if (share.weight)
        g_array_append_val(shares, share);
}

static void add_hits(GArray *shares, const ThaTally *hit, guint64 amount, guint64 in_long_stretches)
{
    add_share(shares, (Share){hit->object, MIN(in_long_stretches, amount), hit->context, TRUE});
    add_share(shares, (Share){hit->object, tha_excess(amount, in_long_stretches), hit->context, FALSE});
}

static gint compare_shares(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const Share *)a)->owner, ((const Share *)b)->owner);
}

/* Whether the samples add up to the thread's CPU time better with that of its wrapped calls than without. */
static gboolean samples_cover_calls(const ThaThread *thread)
{
    guint64 sampled = 0, halfway = 0;

    for (gsize i = 0; i < thread->n_samples; i++)
        sampled += thread->samples[i].cpu;
    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];
        if (tally->kind == THA_TALLY_RUN || tha_tally_kind_is_wait(tally->kind))
            halfway += (tally->wall - tally->off) / (tally->kind == THA_TALLY_RUN ? 1 : 2);
    }
    return sampled > halfway;
}

typedef struct {
    const Share *first;
    gsize count;
    guint64 weight;
} Shares;

static Shares find_shares(const GArray *shares, guint32 owner)
{
    const Share *all = (const Share *)shares->data;
    Shares found = {0};

    for (gsize i = THA_COUNT_UP_TO(all, shares->len, owner, owner); i-- > 0 && all[i].owner == owner;) {
        found.first = &all[i];
        found.count++;
        found.weight += all[i].weight;
    }
    return found;
}

static void charge_share(ThaAttribution *self, const Share *share, guint64 cpu)
{
    guint64 own = cpu;

    if (self->measured) {
        self->measured[share->context].all += cpu;
        self->measured[share->context].in_long_stretches += share->in_long_stretch ? cpu : 0;
        return;
    }
    if (self->own_times && !share->in_long_stretch)
        own = MIN((guint64)((double)MIN(cpu, G_MAXINT64) * self->own_times[share->context].of_measured), cpu);
    self->charge(share->context, THA_COST_CPU, own, self->data);
    self->unclaimed += cpu - own;
}

/* The parts are differences of rounded running sums, so they add up to the pool exactly. */
static void divide_pool(ThaAttribution *self, guint32 owner, guint64 pool)
{
    Shares shares = find_shares(self->local, owner);
    guint64 weight = 0, given = 0;

    if (shares.weight < pool / 2 && !self->sampled)
        shares = find_shares(self->life, owner); /* too few ticks fell in this portion */
    for (gsize i = 0; i < shares.count; i++) {
        weight += shares.first[i].weight;
        guint64 part = tha_excess(tha_scale(pool, weight, shares.weight), given);
        charge_share(self, &shares.first[i], part);
        given += part;
    }
    charge_share(self, &(Share){.context = owner}, pool - given);
}

static void find_own_times(ThaAttribution *self)
{
    const ThaThread *thread = self->thread;
    g_autofree ThaMeasuredCpu *measured = tha_large_new0(ThaMeasuredCpu, thread->n_contexts);

    self->measured = measured;
    for (const ThaTally *tally = thread->tallies; tally < thread->tallies + thread->n_tallies; tally++)
        if (tally->kind == THA_TALLY_RUN && !tally->tail)
            divide_pool(self, tally->context, tha_excess(tally->wall, tally->off));
    self->measured = NULL;
    self->own_times = tha_distortion_find_own_times(thread, measured);
}

ThaAttribution *tha_attribution_new(const ThaThread *thread)
{
    ThaAttribution *self = g_new0(ThaAttribution, 1);

    self->thread = thread;
    self->life = g_array_new(FALSE, FALSE, sizeof(Share));
    self->local = g_array_new(FALSE, FALSE, sizeof(Share));
    self->sampled = is_divided_by_samples(thread);
    self->pools_calls = self->sampled && samples_cover_calls(thread);
    for (guint i = 0; !self->sampled && i < thread->n_tallies; i++)
        if (thread->tallies[i].kind == THA_TALLY_HIT)
            add_hits(self->life, &thread->tallies[i], thread->tallies[i].amount, thread->tallies[i].wall);
    g_array_sort(self->life, compare_shares);
    if (thread->instrumented)
        find_own_times(self);
    return self;
}

void tha_attribution_free(ThaAttribution *attribution)
{
    g_array_unref(attribution->life);
    g_array_unref(attribution->local);
    g_free(attribution->own_times);
    g_free(attribution);
}

static void charge_growth(ThaAttribution *self, const ThaGrowth *growth, guint64 *sampled_pool)
{
    const ThaTally *tally = &self->thread->tallies[growth->index];
    guint32 context = tally->kind == THA_TALLY_TRACER ? THA_TRACER_CONTEXT : tally->context;
    guint64 cpu = tha_excess(growth->wall, growth->off);

    if (tally->kind == THA_TALLY_READ || tally->kind == THA_TALLY_WRITE) {
        gboolean read = tally->kind == THA_TALLY_READ;
        self->charge(context, read ? THA_COST_READ_OPS : THA_COST_WRITE_OPS, growth->count, self->data);
        self->charge(context, read ? THA_COST_READ_BYTES : THA_COST_WRITE_BYTES, growth->amount, self->data);
    } else if (tally->kind == THA_TALLY_ALLOCATION) {
        self->charge(context, THA_COST_ALLOCS, growth->count, self->data);
        self->charge(context, THA_COST_ALLOC_BYTES, growth->amount, self->data);
    }
    if (!tha_tally_kind_is_time(tally->kind) || tally->kind == THA_TALLY_PAUSED)
        return;

    self->charge(context, tha_cost_for_tally_kind(tally->kind), growth->wall - cpu, self->data);
    if (self->sampled && (tally->kind == THA_TALLY_RUN || (self->pools_calls && tally->kind != THA_TALLY_TRACER)))
        *sampled_pool += cpu;
    else if (tally->kind == THA_TALLY_RUN && !tally->tail && self->local)
        divide_pool(self, context, cpu);
    else
        self->charge(context, THA_COST_CPU, cpu, self->data);
}

/* A sample belongs to the portion that ends at or after it. */
static void charge_samples(const ThaAttribution *self, const ThaSlice *portion)
{
    const ThaThread *thread = self->thread;
    gsize first = THA_COUNT_UP_TO(thread->samples, thread->n_samples, time, portion->start);

    for (gsize i = portion->start == thread->start ? 0 : first;
         i < thread->n_samples && thread->samples[i].time <= portion->end; i++) {
        self->charge(thread->samples[i].context, THA_COST_SAMPLES, 1, self->data);
        if (self->sampled)
            add_share(self->local,
                      (Share){.weight = thread->samples[i].cpu, .context = thread->samples[i].context});
    }
}

static void claim(ThaAttribution *self, guint32 context, double time)
{
    guint64 cpu = MIN((guint64)MIN(time, (double)G_MAXINT64), self->unclaimed);

    self->charge(context, THA_COST_CPU, cpu, self->data);
    self->unclaimed -= cpu;
}

/* Calls claim their estimated time from what the shares left, or all of that in proportion. */
static void charge_by_calls(ThaAttribution *self, const ThaSlice *portion)
{
    const ThaOwnTime *own = self->own_times;
    double wanted = 0;

    for (const ThaGrowth *growth = portion->nodes; growth < portion->nodes + portion->n_nodes; growth++) {
        const ThaNode *node = &self->thread->nodes[growth->index];
        wanted += (double)growth->count * (own[node->callee].per_call + own[node->caller].per_call_made);
    }
    double granted = wanted > (double)self->unclaimed ? (double)self->unclaimed / wanted : 1;
    for (const ThaGrowth *growth = portion->nodes; growth < portion->nodes + portion->n_nodes; growth++) {
        const ThaNode *node = &self->thread->nodes[growth->index];
        claim(self, node->callee, granted * (double)growth->count * own[node->callee].per_call);
        claim(self, node->caller, granted * (double)growth->count * own[node->caller].per_call_made);
    }
    self->charge(THA_TRACER_CONTEXT, THA_COST_CPU, self->unclaimed, self->data);
}

static void charge_portion(ThaAttribution *self, const ThaSlice *portion)
{
    guint64 sampled_pool = 0;

    self->unclaimed = 0;
    for (guint i = 0; i < portion->n_nodes; i++)
        self->charge(self->thread->nodes[portion->nodes[i].index].callee, THA_COST_CALLS, portion->nodes[i].count,
                     self->data);
    charge_samples(self, portion);
    for (guint i = 0; i < portion->n_tallies; i++)
        charge_growth(self, &portion->tallies[i], &sampled_pool);
    if (sampled_pool)
        divide_pool(self, 0, sampled_pool);
    if (self->own_times)
        charge_by_calls(self, portion);
}

void tha_attribution_charge(ThaAttribution *attribution, const ThaSlice *portion, ThaChargeFunc charge,
                            gpointer data)
{
    attribution->charge = charge;
    attribution->data = data;
    g_array_set_size(attribution->local, 0);
    for (guint i = 0; !attribution->sampled && i < portion->n_tallies; i++) {
        const ThaTally *tally = &attribution->thread->tallies[portion->tallies[i].index];
        if (tally->kind == THA_TALLY_HIT)
            add_hits(attribution->local, tally, portion->tallies[i].amount, portion->tallies[i].wall);
    }
    g_array_sort(attribution->local, compare_shares);
    charge_portion(attribution, portion);
}

static void add_to_sum(guint32 context G_GNUC_UNUSED, ThaCost cost, guint64 amount, gpointer sum)
{
    tha_costs_charge(sum, cost, amount);
}

void tha_attribution_sum(const ThaThread *thread, const ThaSlice *portion, ThaCosts *sum)
{
    charge_portion(&(ThaAttribution){.thread = thread, .charge = add_to_sum, .data = sum}, portion);
}

guint8 *tha_attribution_find_estimated(const ThaThread *thread)
{
    const guint8 both = THA_ESTIMATED_OWN | THA_ESTIMATED_INCLUSIVE;
    guint8 *flags = g_malloc0(thread->n_contexts);
    g_autofree guint64 *folded_calls = g_new0(guint64, thread->n_contexts);

    if (is_divided_by_samples(thread)) {
        memset(flags, both, thread->n_contexts);
        flags[0] = thread->recorded ? THA_ESTIMATED_OWN : both;
        return flags;
    }
    for (guint i = 0; i < thread->n_nodes; i++)
        folded_calls[thread->nodes[i].callee] += thread->nodes[i].calls;
    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];
        if (tally->kind == THA_TALLY_RUN)
            folded_calls[tally->context] = tha_excess(folded_calls[tally->context], tally->count);
    }
    for (guint context = 1; context < thread->n_contexts; context++) {
        if (folded_calls[context]) {
            flags[context] |= both;
            flags[thread->contexts[context].parent] |= THA_ESTIMATED_OWN;
        }
    }
    return flags;
}
