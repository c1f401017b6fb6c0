#include "runtime/base/clock.h"

#include "runtime/base/libraries.h"

#define SETTING_LASTS MILLISECOND
/* A pair of readings further apart than this was interrupted. */
#define MAX_READING_CYCLES 1000

static uint64_t start_monotonic;
static uint64_t start_cycles;
static bool cycles_trusted;
/* libc's own: one that the program puts before it may lie, or need a thread that the keeper is not. */
static int (*read_clock)(clockid_t clock, struct timespec *time);

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t monotonic(void)
{
    struct timespec now;
    if (UNLIKELY(!read_clock))
        read_clock = library_function(library_defining("gnu_get_libc_version"), "clock_gettime");
    read_clock(CLOCK_MONOTONIC, &now);
    return nanoseconds(now);
}

uint64_t clock_read(clockid_t id)
{
    struct timespec now = {0};
    SYS(SYS_clock_gettime, id, &now);
    return nanoseconds(now);
}

/* Returns false if the two readings may not belong together. */
static bool read_both(uint64_t *time, uint64_t *cycles)
{
    uint64_t before = arch_cycles();
    *time = monotonic();
    *cycles = arch_cycles();
    return *cycles - before < MAX_READING_CYCLES;
}

uint64_t clock_start(void)
{
    cycles_trusted = false;
    for (int tries = 0; tries < 8; tries++)
        if (read_both(&start_monotonic, &start_cycles))
            break;
    return start_monotonic;
}

void clock_trust_cycles(void)
{
    STORE(cycles_trusted, true);
}

uint64_t clock_precise(void)
{
    return monotonic() - start_monotonic;
}

uint64_t clock_set(struct clock *clock)
{
    clock->valid_cycles = 0;
    if (!LOAD(cycles_trusted))
        return clock_precise();

    bool together = read_both(&clock->set_time, &clock->set_cycles);
    clock->set_time -= start_monotonic;
    if (together && clock->set_time > SETTING_LASTS && clock->set_cycles > start_cycles) {
        /* Integers only: the program may have unmasked floating-point exceptions, or be watching their flags. */
        uint64_t cycles = clock->set_cycles - start_cycles;
        uint64_t cycle_time = (uint64_t)(((unsigned __int128)clock->set_time << 32) / cycles);
        /* A suspend or a migration breaks the ratio over the whole run; then the kernel's clock serves. */
        bool steady = !clock->cycle_time || cycle_time - clock->cycle_time + (cycle_time >> 9) < cycle_time >> 8;
        if (steady && cycle_time) {
            clock->cycle_time = cycle_time;
            clock->valid_cycles = (SETTING_LASTS << 32) / cycle_time;
        }
    }
    return clock->set_time;
}
