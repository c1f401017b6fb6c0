#include "runtime/thread/slices.h"

#include "runtime/process/store.h"
#include "runtime/thread/streams.h"
#include "runtime/thread/timing.h"

/* Slices lengthen with the run, so that a graph of any run has a few hundred. */
#define LONGEST_SLICE (200 * MILLISECOND)
#define SLICES_PER_RUN 200
/* Keeps their cost near half a percent however many counters change. */
#define TIME_PER_COUNTER (10 * MICROSECOND)

struct dirty_node {
    struct tha_node_record *node;
    uint64_t calls;
};

struct dirty_tally {
    struct tha_tally_record *tally;
    uint64_t count;
    uint64_t wall;
    uint64_t off;
    uint64_t amount;
};

void slices_add_node(struct recorder *recorder, struct tha_node_record *node)
{
    struct dirty_node entry = {node, node->calls};
    if (!vector_push(&recorder->dirty_nodes, &entry, sizeof entry))
        process_stop(ENOMEM);
    node->calls &= ~COUNT_CLEAN;
}

void slices_add_tally(struct recorder *recorder, struct tha_tally_record *tally)
{
    struct dirty_tally entry = {tally, tally->count, tally->wall, tally->off, tally->amount};
    if (!vector_push(&recorder->dirty_tallies, &entry, sizeof entry))
        process_stop(ENOMEM);
    tally->count &= ~COUNT_CLEAN;
}

static uint64_t affordable_length(const struct recorder *recorder)
{
    return (recorder->dirty_nodes.count + recorder->dirty_tallies.count) * TIME_PER_COUNTER;
}

uint64_t slices_length(const struct recorder *recorder)
{
    uint64_t age = recorder->now.slice_start;
    uint64_t length = MIN(age / SLICES_PER_RUN, LONGEST_SLICE);
    enum pressure pressure = LOAD(store_pressure);
    if (pressure >= PRESSURE_TOTALS_ONLY)
        return UINT64_MAX / 4;
    if (pressure != PRESSURE_NONE)
        length = age / (pressure == PRESSURE_NO_EVENTS ? 8 : 32);
    return MAX(MAX(length, SHORTEST_SLICE), affordable_length(recorder));
}

bool slices_can_afford_close(const struct recorder *recorder)
{
    return LOAD(store_pressure) == PRESSURE_NONE &&
           recorder->thread->clocked - recorder->now.slice_start >= affordable_length(recorder);
}

static bool write_nodes(struct recorder *recorder)
{
    bool whole = true;
    while (recorder->dirty_nodes.count) {
        const struct dirty_node *old =
            &VECTOR_AT(recorder->dirty_nodes, struct dirty_node, --recorder->dirty_nodes.count);
        uint64_t calls = (old->node->calls - old->calls) & THA_COUNT_MASK;
        old->node->calls |= COUNT_CLEAN;
        if (calls)
            whole &= stream_slice_entry(recorder, THA_SLICE_NODE, FIELDS(old->node->id, calls));
    }
    return whole;
}

static bool write_tallies(struct recorder *recorder)
{
    bool whole = true;
    while (recorder->dirty_tallies.count) {
        const struct dirty_tally *old =
            &VECTOR_AT(recorder->dirty_tallies, struct dirty_tally, --recorder->dirty_tallies.count);
        struct tha_tally_record *tally = old->tally;
        uint64_t count = (tally->count - old->count) & THA_COUNT_MASK;
        uint64_t wall = tally->wall - old->wall;
        uint64_t off = tally->off - old->off;
        uint64_t amount = tally->amount - old->amount;
        tally->count |= COUNT_CLEAN;
        if (count | wall | off | amount)
            whole &= stream_slice_entry(recorder, THA_SLICE_TALLY, FIELDS(tally->id, count, wall, off, amount));
    }
    return whole;
}

void slices_close(struct recorder *recorder)
{
    uint64_t began = timing_now(recorder);
    bool whole = write_nodes(recorder);
    whole &= write_tallies(recorder);
    /* A slice that lacks entries is left open, and so falls to the totals' remainder. */
    if (whole)
        stream_slice_entry(recorder, THA_SLICE_END, FIELDS(recorder->thread->clocked));
    recorder->now.slice_start = recorder->thread->clocked;
    slices_touch_tally(recorder, recorder->now.timing.owner);
    timing_note_work(recorder, began);
}
