#include "runtime/thread/folding.h"

#include "runtime/process/settings.h"
#include "runtime/process/store.h"
#include "runtime/process/ticker.h"

/* So many short things are timed before any folds: a small program has a complete trace. */
#define ALLOWANCE 32000

static int32_t allowance;

void folding_start(void)
{
    allowance = ALLOWANCE;
}

static void fold_if_short(struct recorder *recorder, uint64_t *count, uint64_t window_time, uint64_t limit)
{
    bool has_room = LOAD(store_pressure) == PRESSURE_NONE;
    if ((!settings.fold && has_room) || window_time >= FOLDING_WINDOW * limit)
        return;
    if (has_room && LOAD(allowance) > 0) {
        __atomic_fetch_sub(&allowance, FOLDING_WINDOW, __ATOMIC_RELAXED);
        return;
    }
    *count &= ~COUNT_TIMED;
    if (!recorder->now.folds) {
        recorder->now.folds = true;
        ticker_demand();
    }
}

void folding_judge_node(struct recorder *recorder, struct node_entry *entry)
{
    fold_if_short(recorder, &entry->node->calls, entry->window_time, SHORT_CALL);
    entry->window_calls = 0;
    entry->window_time = 0;
}

void folding_observe_tally(struct recorder *recorder, struct tha_tally_record *tally, uint64_t duration,
                           uint64_t limit)
{
    tally->longest = MAX(tally->longest, duration);
    tally->scratch_window_time += duration;
    if (++tally->scratch_window_calls < FOLDING_WINDOW)
        return;
    fold_if_short(recorder, &tally->count, tally->scratch_window_time, limit);
    tally->scratch_window_calls = 0;
    tally->scratch_window_time = 0;
}
