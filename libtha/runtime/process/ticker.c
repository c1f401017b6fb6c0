#include "runtime/process/ticker.h"

#include "runtime/base/clock.h"
#include "runtime/process/keeper.h"
#include "runtime/process/process.h"

#define UNSEEN_TICKS_BEFORE_REST 4
#define REMEMBERED_TICKS 64

static struct ticker {
    uint64_t fired[REMEMBERED_TICKS];
    uint64_t next;
    uint64_t random;
    uint32_t unseen;
    uint32_t awake;
} ticker;

void ticker_start(void)
{
    ticker = (struct ticker){.next = UINT64_MAX};
}

/* Ticks that kept a steady beat could fall in step with the program. */
static uint64_t random_below(uint64_t limit, uint64_t now)
{
    ticker.random = hash_pair(ticker.random, now);
    return ticker.random % limit;
}

uint64_t ticker_run(uint64_t now)
{
    if (ticker.next == UINT64_MAX && __atomic_load_n(&ticker.awake, __ATOMIC_SEQ_CST))
        ticker.next = now + 1 + random_below(TICK_PERIOD, now);
    if (now < ticker.next)
        return ticker.next;

    ticker.next = now + TICK_PERIOD / 2 + random_below(TICK_PERIOD, now);
    if (__atomic_add_fetch(&ticker.unseen, 1, __ATOMIC_RELAXED) > UNSEEN_TICKS_BEFORE_REST) {
        __atomic_store_n(&ticker.awake, 0, __ATOMIC_SEQ_CST);
        ticker.next = UINT64_MAX;
    }
    /* Stamped afterwards: a stamp that came early would make a short call look long. */
    uint64_t *fired = &ticker.fired[(LOAD(beacon.word) / BEACON_TICK + 1) % REMEMBERED_TICKS];
    STORE(*fired, UINT64_MAX);
    __atomic_fetch_add(&beacon.word, BEACON_TICK, __ATOMIC_SEQ_CST);
    STORE(*fired, clock_precise());
    return ticker.next;
}

void ticker_demand(void)
{
    STORE(ticker.unseen, 0);
    if (!__atomic_load_n(&ticker.awake, __ATOMIC_SEQ_CST) &&
        !__atomic_exchange_n(&ticker.awake, 1, __ATOMIC_SEQ_CST))
        keeper_wake();
}

uint64_t ticker_first_after(uint64_t seen, uint64_t earliest, uint64_t now)
{
    uint64_t first = seen / BEACON_TICK + 1;
    uint64_t fired = ACQUIRE(ticker.fired[first % REMEMBERED_TICKS]);
    if ((uint32_t)(LOAD(beacon.word) / BEACON_TICK - first) >= REMEMBERED_TICKS - 1)
        fired = earliest + TICK_PERIOD;
    return MIN(MAX(fired, earliest), now);
}
