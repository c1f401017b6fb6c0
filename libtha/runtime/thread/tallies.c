#include "runtime/thread/tallies.h"

#include "runtime/process/settings.h"
#include "runtime/process/store.h"
#include "runtime/thread/shelves.h"
#include "runtime/thread/slices.h"
#include "runtime/thread/timing.h"

#define MAX_TALLIES_WITH_OBJECTS 500000

static uint64_t key_of(uint8_t kind, uint32_t context)
{
    return INDEX_KEY(INDEX_TALLY, (uint64_t)kind << 32 | context);
}

static NOINLINE struct tha_tally_record *create(struct recorder *recorder, uint8_t kind, uint32_t context,
                                                uint32_t object)
{
    uint64_t began = timing_work_begin(recorder);
    size_t id = recorder->tallies.count;
    struct tha_tally_record *tally =
        shelf_take(recorder, &recorder->now.tally_shelf, THA_BLOCK_TALLIES, sizeof *tally, id);
    if (tally && vector_push(&recorder->tallies, &tally, sizeof(void *)) &&
        map_put(&recorder->index, key_of(kind, context), object, (uintptr_t)tally)) {
        *tally = (struct tha_tally_record){
            .context = context, .object = object, .id = (uint32_t)id, .count = COUNT_CLEAN | COUNT_TIMED};
        PUBLISH(tally->kind, kind);
    } else {
        process_stop(ENOMEM);
        tally = &recorder->now.lost_tally;
    }
    timing_work_end(recorder, began);
    return tally;
}

static struct tha_tally_record *look_up(struct recorder *recorder, uint8_t kind, uint32_t context, uint32_t object)
{
    struct tha_tally_record *tally = (void *)map_get(&recorder->index, key_of(kind, context), object);
    bool crowded =
        recorder->tallies.count >= MAX_TALLIES_WITH_OBJECTS || LOAD(store_pressure) >= PRESSURE_TOTALS_ONLY;
    if (!tally && crowded && object && kind != THA_TALLY_HIT) {
        process_flag(THA_PROCESS_MERGED_OBJECTS);
        object = 0;
        tally = (void *)map_get(&recorder->index, key_of(kind, context), object);
    }
    return tally ? tally : create(recorder, kind, context, object);
}

struct tha_tally_record *tally_get(struct recorder *recorder, uint8_t kind, uint32_t context, uint32_t object)
{
    struct tha_tally_record *tally = tally_cached(recorder, kind, context, object);
    if (!tally) {
        tally = look_up(recorder, kind, context, object);
        /* Where the root's calls are unwound, they must miss the cache to get that far. */
        if (context || !settings.stacks || kind < THA_TALLY_MUTEX)
            recorder->tally_cache[tally_cache_slot(kind, context, object)] = tally;
    }
    slices_touch_tally(recorder, tally);
    return tally;
}
