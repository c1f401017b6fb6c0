#include "analysis/profile/portions.h"

#include "analysis/profile/cutter.h"

/* A cut takes time for each entry of the slice, so a slice with many more than this is cut at fewer edges. */
#define ENTRIES_PER_BUCKET 256

/* A sum of growths that is as quick to add to and to clear as it is short. */
typedef struct {
    GArray *entries;
    guint32 *positions; /* for each index: 1 + its place in `entries`, or 0 */
} GrowthSum;

typedef struct {
    GrowthSum nodes;
    GrowthSum tallies;
} SliceSum;

typedef struct {
    const ThaThread *thread;
    ThaRange range;
    guint n_buckets;
    guint bucket;     /* the portion being summed covers those from here */
    guint end_bucket; /* up to here */
    guint64 portion_end;
    guint64 min_exact_length; /* of a slice */
    SliceSum portion;
    SliceSum slice;
    ThaCutter *cutter;
    ThaPortionFunc func;
    gpointer data;
} Dividing;

static void slice_sum_init(SliceSum *sum, const ThaThread *thread)
{
    sum->nodes =
        (GrowthSum){g_array_sized_new(FALSE, FALSE, sizeof(ThaGrowth), 1), g_new0(guint32, thread->n_nodes)};
    sum->tallies =
        (GrowthSum){g_array_sized_new(FALSE, FALSE, sizeof(ThaGrowth), 1), g_new0(guint32, thread->n_tallies)};
}

static void slice_sum_clear(SliceSum *sum)
{
    g_array_unref(sum->nodes.entries);
    g_array_unref(sum->tallies.entries);
    g_free(sum->nodes.positions);
    g_free(sum->tallies.positions);
}

static void add_growths(GrowthSum *sum, const ThaGrowth *growths, guint count)
{
    for (guint i = 0; i < count; i++) {
        const ThaGrowth *growth = &growths[i];
        guint32 position = sum->positions[growth->index];

        if (position) {
            ThaGrowth *entry = &g_array_index(sum->entries, ThaGrowth, position - 1);
            entry->count += growth->count;
            entry->wall += growth->wall;
            entry->off += growth->off;
            entry->amount += growth->amount;
        } else if (growth->count || growth->wall || growth->off || growth->amount) {
            g_array_append_vals(sum->entries, growth, 1);
            sum->positions[growth->index] = sum->entries->len;
        }
    }
}

static void slice_sum_add(SliceSum *sum, const ThaSlice *slice)
{
    add_growths(&sum->nodes, slice->nodes, slice->n_nodes);
    add_growths(&sum->tallies, slice->tallies, slice->n_tallies);
}

/* Empties the sum. The entries stay where they are until something is added. */
static const ThaGrowth *take_growths(GrowthSum *sum, guint *count)
{
    const ThaGrowth *entries = (const ThaGrowth *)sum->entries->data;

    *count = sum->entries->len;
    for (guint i = 0; i < *count; i++)
        sum->positions[entries[i].index] = 0;
    sum->entries->len = 0;
    return entries;
}

static ThaSlice slice_sum_take(SliceSum *sum, guint64 start, guint64 end)
{
    ThaSlice slice = {.start = start, .end = end};

    slice.nodes = take_growths(&sum->nodes, &slice.n_nodes);
    slice.tallies = take_growths(&sum->tallies, &slice.n_tallies);
    return slice;
}

/* Cutting rounds each entry by a nanosecond or two. The longest takes that up, so that wall times are exact. */
static void absorb_rounding(Dividing *self, guint64 length)
{
    GArray *entries = self->portion.tallies.entries;
    ThaGrowth *longest = NULL;
    guint64 wall = 0, tolerance = 4 * (guint64)self->thread->n_tallies;

    for (guint i = 0; i < entries->len; i++) {
        ThaGrowth *entry = &g_array_index(entries, ThaGrowth, i);
        if (tha_tally_kind_is_time(self->thread->tallies[entry->index].kind)) {
            wall += entry->wall;
            longest = longest && longest->wall >= entry->wall ? longest : entry;
        }
    }
    if (!longest || MAX(wall, length) - MIN(wall, length) > tolerance || longest->wall + length < wall)
        return;
    if (longest->off >= longest->wall)
        longest->off += length - wall;
    longest->wall += length - wall;
}

static void extend_portion(Dividing *self)
{
    self->portion_end = tha_range_get_edge(self->range, ++self->end_bucket, self->n_buckets);
}

static void end_portion(Dividing *self)
{
    guint64 start = MAX(tha_range_get_edge(self->range, self->bucket, self->n_buckets), self->thread->start);
    guint64 end = MIN(self->portion_end, self->thread->end);

    absorb_rounding(self, end - start);
    ThaSlice portion = slice_sum_take(&self->portion, start, end);
    self->func(self->bucket, &portion, self->data);
    self->bucket = self->end_bucket;
    extend_portion(self);
}

/* Lets a portion that starts inside a slice take more of the buckets that end there. */
static void widen_portion(Dividing *self, const ThaSlice *slice)
{
    guint64 even_until = self->thread->n_samples ? 0 : tha_cutter_get_even_until(self->cutter);
    guint end_bucket = self->end_bucket + (slice->n_nodes + slice->n_tallies) / ENTRIES_PER_BUCKET;

    while (self->end_bucket < self->n_buckets) {
        guint64 edge = tha_range_get_edge(self->range, self->end_bucket + 1, self->n_buckets);
        if (edge >= slice->end || (edge >= even_until && self->end_bucket >= end_bucket))
            return;
        extend_portion(self);
    }
}

static void cut_slice(Dividing *self, const ThaSlice *recorded)
{
    slice_sum_add(&self->slice, recorded);
    ThaSlice slice = slice_sum_take(&self->slice, recorded->start, recorded->end);

    tha_cutter_begin(self->cutter, &slice, slice.end - slice.start >= self->min_exact_length);
    if (slice.start < self->range.from)
        tha_cutter_cut(self->cutter, self->range.from);
    while (self->bucket < self->n_buckets) {
        slice_sum_add(&self->portion, tha_cutter_cut(self->cutter, MIN(slice.end, self->portion_end)));
        if (slice.end <= self->portion_end)
            break;
        end_portion(self);
        widen_portion(self, &slice);
    }
}

/* A slice of no length goes with the time before it. */
static void add_slices(Dividing *self, GCancellable *cancellable)
{
    g_autoptr(ThaSliceCursor) cursor = tha_slice_cursor_new(self->thread);

    for (const ThaSlice *slice; self->bucket < self->n_buckets && (slice = tha_slice_cursor_next(cursor));) {
        if (g_cancellable_is_cancelled(cancellable))
            return;
        if (slice->end <= self->range.from && self->range.from > self->thread->start)
            continue;
        if (slice->start == self->portion_end && slice->end > slice->start)
            end_portion(self);
        if (self->bucket == self->n_buckets)
            return;
        if (slice->start >= self->range.from && slice->end <= self->portion_end)
            slice_sum_add(&self->portion, slice);
        else
            cut_slice(self, slice);
    }
    if (self->bucket < self->n_buckets)
        end_portion(self);
}

static void give_whole_life(const Dividing *self)
{
    const ThaThread *thread = self->thread;
    g_autofree ThaGrowth *nodes = g_new(ThaGrowth, MAX(thread->n_nodes, 1));
    g_autofree ThaGrowth *tallies = g_new(ThaGrowth, MAX(thread->n_tallies, 1));
    ThaSlice life = {thread->start, thread->end, nodes, 0, tallies, thread->n_tallies};

    for (guint i = 0; i < thread->n_nodes; i++)
        if (thread->nodes[i].calls)
            nodes[life.n_nodes++] = (ThaGrowth){.index = i, .count = thread->nodes[i].calls};
    for (guint i = 0; i < thread->n_tallies; i++)
        tallies[i] = tha_thread_get_total(thread, i);
    self->func(self->bucket, &life, self->data);
}

gboolean tha_range_holds_thread(ThaRange range, const ThaThread *thread)
{
    if (thread->start == thread->end)
        return thread->start >= range.from && thread->end <= range.to;
    return thread->start < range.to && thread->end > range.from;
}

void tha_portions_foreach(const ThaThread *thread, ThaRange range, guint n_buckets, gboolean exact,
                          ThaPortionFunc func, gpointer data, GCancellable *cancellable)
{
    Dividing self = {.thread = thread, .range = range, .n_buckets = n_buckets, .func = func, .data = data};

    if (!tha_range_holds_thread(range, thread))
        return;
    self.end_bucket = tha_scale(n_buckets - 1, tha_excess(thread->start, range.from), range.to - range.from);
    do {
        self.bucket = self.end_bucket;
        extend_portion(&self);
    } while (self.portion_end <= thread->start && self.end_bucket < n_buckets);
    if (thread->start >= range.from && thread->end <= self.portion_end) {
        give_whole_life(&self);
        return;
    }

    g_autoptr(ThaCutter) cutter = tha_cutter_new(thread, cancellable);
    self.cutter = cutter;
    /* Prorating a slice that is much shorter than a bucket moves too little to see. */
    self.min_exact_length = !exact ? G_MAXUINT64 : n_buckets > 1 ? (range.to - range.from) / n_buckets / 16 : 0;
    slice_sum_init(&self.portion, thread);
    slice_sum_init(&self.slice, thread);
    add_slices(&self, cancellable);
    slice_sum_clear(&self.portion);
    slice_sum_clear(&self.slice);
}
