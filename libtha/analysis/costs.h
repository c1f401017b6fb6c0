/* The vector of everything that is measured. */
#pragma once

#include <stdbool.h>

#include "trace/trace.h"

typedef enum {
    THA_COST_CALLS,
    THA_COST_WALL,
    /* The states, which add up to a thread's or function's wall time. */
    THA_COST_CPU,
    THA_COST_MUTEX_WAIT,
    THA_COST_JOIN_WAIT,
    THA_COST_SEM_WAIT,
    THA_COST_COND_WAIT,
    THA_COST_RDLOCK_WAIT,
    THA_COST_WRLOCK_WAIT,
    THA_COST_BARRIER_WAIT,
    THA_COST_FUTEX_WAIT,
    THA_COST_READ_WAIT,
    THA_COST_WRITE_WAIT,
    THA_COST_POLL_WAIT,
    THA_COST_SLEEP,
    THA_COST_OTHER_WAIT,

    THA_COST_READ_BYTES,
    THA_COST_READ_OPS,
    THA_COST_WRITE_BYTES,
    THA_COST_WRITE_OPS,
    THA_COST_ALLOCS,
    THA_COST_ALLOC_BYTES,
    THA_COST_SAMPLES,
    THA_COSTS,

    THA_COST_FIRST_STATE = THA_COST_CPU,
    THA_COST_LAST_STATE = THA_COST_OTHER_WAIT,
    THA_COST_FIRST_SYNC = THA_COST_MUTEX_WAIT,
    THA_COST_LAST_SYNC = THA_COST_FUTEX_WAIT,
} ThaCost;

typedef struct {
    guint64 value[THA_COSTS];
    bool estimated; /* CPU and wall time come in part from ticks or samples */
    bool counted;   /* calls are known; if not, show a blank */
} ThaCosts;

void tha_costs_add(ThaCosts *sum, const ThaCosts *costs);
/* The state that the `off` of a tally or WAIT event of this kind counts as. */
ThaCost tha_cost_for_tally_kind(enum tha_tally_kind kind);

/* Time in a state is wall time too. */
static inline void tha_costs_charge(ThaCosts *costs, ThaCost cost, guint64 amount)
{
    costs->value[cost] += amount;
    if (cost >= THA_COST_FIRST_STATE && cost <= THA_COST_LAST_STATE)
        costs->value[THA_COST_WALL] += amount;
}
