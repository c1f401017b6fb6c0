#include "analysis/costs.h"

void tha_costs_add(ThaCosts *sum, const ThaCosts *costs)
{
    for (guint cost = 0; cost < THA_COSTS; cost++)
        sum->value[cost] += costs->value[cost];
    sum->estimated |= costs->estimated;
    sum->counted |= costs->counted;
}

ThaCost tha_cost_for_tally_kind(enum tha_tally_kind kind)
{
    static const ThaCost waits[THA_TALLY_KINDS] = {
        [THA_TALLY_MUTEX] = THA_COST_MUTEX_WAIT,     [THA_TALLY_JOIN] = THA_COST_JOIN_WAIT,
        [THA_TALLY_SEMAPHORE] = THA_COST_SEM_WAIT,   [THA_TALLY_CONDITION] = THA_COST_COND_WAIT,
        [THA_TALLY_RDLOCK] = THA_COST_RDLOCK_WAIT,   [THA_TALLY_WRLOCK] = THA_COST_WRLOCK_WAIT,
        [THA_TALLY_BARRIER] = THA_COST_BARRIER_WAIT, [THA_TALLY_FUTEX] = THA_COST_FUTEX_WAIT,
        [THA_TALLY_READ] = THA_COST_READ_WAIT,       [THA_TALLY_WRITE] = THA_COST_WRITE_WAIT,
        [THA_TALLY_POLL] = THA_COST_POLL_WAIT,       [THA_TALLY_SLEEP] = THA_COST_SLEEP,
    };

    return waits[kind] ? waits[kind] : THA_COST_OTHER_WAIT;
}
