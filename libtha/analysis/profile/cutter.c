/* Each cut works out how much of every entry lies before it, and the piece is what that grew by.
 *
 * An entry's time is placed as far as the events measure it. The time that this leaves over holds all that is not
 * placed: floods of short waits, and the tracer's work. */
#include "analysis/profile/cutter.h"

#include "analysis/profile/event-walk.h"
#include "trace/numbers.h"

/* How far up from a folded context to look for the timed call that it ran in. */
#define MAX_OWNER_DISTANCE 64

typedef struct {
    guint64 part;
    guint64 whole;
} Fraction;

struct ThaCutter {
    const ThaThread *thread;
    GCancellable *cancellable;
    const ThaSlice *slice;
    gboolean exact;
    ThaEventWalk *to_end; /* measures the whole slice */
    ThaEventWalk *to_cut; /* and what lies before the cut */
    guint32 *running;     /* for each context: the serial of the last slice in which it has RUN time */
    guint32 serial;
    guint64 *entries_taken; /* for each context, during one cut */
    GArray *before;         /* ThaGrowth for the slice's nodes, then its tallies: what earlier pieces took */
    GArray *grown;          /* likewise for this piece */
    Fraction elapsed;
    Fraction left_over;
    ThaSlice piece;
};

ThaCutter *tha_cutter_new(const ThaThread *thread, GCancellable *cancellable)
{
    ThaCutter *self = g_new0(ThaCutter, 1);

    self->thread = thread;
    self->cancellable = cancellable;
    self->before = g_array_new(FALSE, TRUE, sizeof(ThaGrowth));
    self->grown = g_array_sized_new(FALSE, FALSE, sizeof(ThaGrowth), 1);
    return self;
}

void tha_cutter_free(ThaCutter *cutter)
{
    g_clear_pointer(&cutter->to_end, tha_event_walk_free);
    g_clear_pointer(&cutter->to_cut, tha_event_walk_free);
    g_free(cutter->running);
    g_free(cutter->entries_taken);
    g_array_unref(cutter->before);
    g_array_unref(cutter->grown);
    g_free(cutter);
}

static void start_walk(ThaCutter *self, ThaEventWalk *walk)
{
    const ThaSlice *slice = self->slice;

    tha_event_walk_skip(walk, slice->start);
    for (guint i = 0; i < slice->n_nodes; i++)
        walk->contexts[self->thread->nodes[slice->nodes[i].index].callee].entries = 0;
    for (guint i = 0; i < slice->n_tallies; i++) {
        const ThaTally *tally = &self->thread->tallies[slice->tallies[i].index];
        walk->waits[slice->tallies[i].index] = (ThaGrowth){0};
        if (tally->kind == THA_TALLY_RUN) {
            walk->contexts[tally->context].time = 0;
            self->running[tally->context] = self->serial;
        }
    }
}

static gboolean open_walks(ThaCutter *self)
{
    if (!self->running) {
        self->running = g_new0(guint32, self->thread->n_contexts);
        self->entries_taken = g_new(guint64, self->thread->n_contexts);
        self->to_end = tha_event_walk_new(self->thread, self->cancellable);
        self->to_cut = tha_event_walk_new(self->thread, self->cancellable);
    }
    return self->to_end && self->to_cut;
}

void tha_cutter_begin(ThaCutter *cutter, const ThaSlice *slice, gboolean exact)
{
    cutter->slice = slice;
    cutter->serial++;
    cutter->piece.end = slice->start;
    cutter->exact = exact && slice->n_nodes + slice->n_tallies > 1 && open_walks(cutter);
    g_array_set_size(cutter->before, 0);
    g_array_set_size(cutter->before, slice->n_nodes + slice->n_tallies);
    g_array_set_size(cutter->grown, cutter->before->len);
    if (cutter->exact) {
        start_walk(cutter, cutter->to_end);
        start_walk(cutter, cutter->to_cut);
        tha_event_walk_advance(cutter->to_end, slice->end);
    }
}

static guint64 take_fraction(guint64 value, Fraction fraction)
{
    return tha_scale(value, fraction.part, fraction.whole);
}

/* The part of `value` that the events place before the cut, and that of the rest which `otherwise` gives. */
static guint64 place(guint64 value, Fraction measured, Fraction otherwise)
{
    guint64 placed = MIN(value, measured.whole);

    return take_fraction(placed, measured) + take_fraction(value - placed, otherwise);
}

static Fraction measure_time(const ThaCutter *self, guint index)
{
    const ThaTally *tally = &self->thread->tallies[index];

    if (!self->exact)
        return (Fraction){0};
    if (tally->kind == THA_TALLY_RUN)
        return (Fraction){self->to_cut->contexts[tally->context].time, self->to_end->contexts[tally->context].time};
    return (Fraction){self->to_cut->waits[index].wall, self->to_end->waits[index].wall};
}

/* How much of the time of the timed call around a context lies before the cut. */
static Fraction measure_owner(const ThaCutter *self, guint32 context)
{
    for (guint distance = 0; self->exact && distance < MAX_OWNER_DISTANCE; distance++) {
        if (self->running[context] == self->serial && self->to_end->contexts[context].time)
            return (Fraction){self->to_cut->contexts[context].time, self->to_end->contexts[context].time};
        if (!context)
            break;
        context = self->thread->contexts[context].parent;
    }
    return self->elapsed;
}

static Fraction measure_left_over(const ThaCutter *self)
{
    Fraction left_over = self->elapsed;

    for (guint i = 0; self->exact && i < self->slice->n_tallies; i++) {
        Fraction measured = measure_time(self, self->slice->tallies[i].index);
        guint64 placed = MIN(self->slice->tallies[i].wall, measured.whole);
        left_over.part = tha_excess(left_over.part, take_fraction(placed, measured));
        left_over.whole = tha_excess(left_over.whole, placed);
    }
    return left_over.whole ? left_over : self->elapsed;
}

/* Events name a call's context and not its node, so the nodes of one context take its entries in turn. */
static ThaGrowth cut_node(const ThaCutter *self, const ThaGrowth *whole)
{
    const ThaNode *node = &self->thread->nodes[whole->index];
    Fraction entries = {0};

    if (self->exact) {
        guint64 *taken = &self->entries_taken[node->callee];
        entries.part = tha_excess(self->to_cut->contexts[node->callee].entries, *taken);
        entries.whole = MIN(tha_excess(self->to_end->contexts[node->callee].entries, *taken), whole->count);
        *taken += entries.whole;
    }
    return (ThaGrowth){.count = place(whole->count, entries, measure_owner(self, node->caller))};
}

static ThaGrowth cut_tally(const ThaCutter *self, const ThaGrowth *whole)
{
    const ThaTally *tally = &self->thread->tallies[whole->index];
    Fraction count = {0}, amount = {0}, otherwise = self->left_over;

    if (!tha_tally_kind_is_time(tally->kind)) {
        otherwise = measure_owner(self, tally->kind == THA_TALLY_HIT ? tally->object : tally->context);
    } else if (self->exact) {
        const ThaGrowth *cut = &self->to_cut->waits[whole->index], *end = &self->to_end->waits[whole->index];
        count = (Fraction){cut->count, end->count};
        amount = (Fraction){cut->amount, end->amount};
    }
    guint64 wall = place(whole->wall, measure_time(self, whole->index), otherwise);
    return (ThaGrowth){whole->index, place(whole->count, count, otherwise), wall,
                       take_fraction(whole->off, (Fraction){wall, whole->wall}),
                       place(whole->amount, amount, otherwise)};
}

static guint64 grow(guint64 *before, guint64 now)
{
    guint64 growth = tha_excess(now, *before);

    *before += growth;
    return growth;
}

const ThaSlice *tha_cutter_cut(ThaCutter *cutter, guint64 time)
{
    const ThaSlice *slice = cutter->slice;
    ThaGrowth *before = (ThaGrowth *)cutter->before->data, *grown = (ThaGrowth *)cutter->grown->data;

    if (cutter->exact)
        tha_event_walk_advance(cutter->to_cut, time);
    for (guint i = 0; cutter->exact && i < slice->n_nodes; i++)
        cutter->entries_taken[cutter->thread->nodes[slice->nodes[i].index].callee] = 0;
    cutter->elapsed = (Fraction){time - slice->start, slice->end - slice->start};
    cutter->left_over = measure_left_over(cutter);
    for (guint i = 0; i < cutter->before->len; i++) {
        gboolean is_node = i < slice->n_nodes;
        const ThaGrowth *whole = is_node ? &slice->nodes[i] : &slice->tallies[i - slice->n_nodes];
        ThaGrowth now = time >= slice->end ? *whole : is_node ? cut_node(cutter, whole) : cut_tally(cutter, whole);

        grown[i] = (ThaGrowth){whole->index, grow(&before[i].count, now.count), grow(&before[i].wall, now.wall),
                               grow(&before[i].off, now.off), grow(&before[i].amount, now.amount)};
    }
    cutter->piece =
        (ThaSlice){cutter->piece.end, time, grown, slice->n_nodes, grown + slice->n_nodes, slice->n_tallies};
    return &cutter->piece;
}

guint64 tha_cutter_get_even_until(const ThaCutter *cutter)
{
    return cutter->exact ? tha_event_walk_get_next_change(cutter->to_cut) : G_MAXUINT64;
}
