#include "runtime/process/pause.h"

#include "runtime/base/clock.h"
#include "runtime/process/keeper.h"
#include "runtime/process/objects.h"
#include "runtime/process/process.h"
#include "runtime/process/settings.h"
#include "runtime/tha.h"
#include "runtime/thread/threads.h"
#include "runtime/wrappers/calls.h"

#include <sys/prctl.h>

/* One word, to be read whole. The low bit says paused. The rest is the total paused time while recording, and the
 * total recorded time while paused. */
static uint64_t state;

uint64_t pause_total(uint64_t now, bool *paused)
{
    uint64_t word = LOAD(state);
    *paused = word & 1;
    return *paused ? now - MIN(now, word >> 1) : word >> 1;
}

void pause_name_keeper(void)
{
    SYS(SYS_prctl, PR_SET_NAME, state & 1 ? THA_PAUSED_KEEPER_NAME : THA_KEEPER_NAME);
}

void pause_start(void)
{
    state = process.generation == 1 ? settings.paused : state & 1;
    process.header->paused = process.header->pause_applied = (uint32_t)state;
    if (state) {
        process.header->flags |= THA_PROCESS_STARTED_PAUSED;
        pause_name_keeper();
    }
}

void pause_follow_wish(void)
{
    bool wish = LOAD(process.header->paused);
    if (wish == (state & 1))
        return;
    uint64_t now = clock_precise();
    bool was_paused;
    STORE(process.header->paused_total, pause_total(now, &was_paused));
    STORE(state, (now - (state >> 1)) << 1 | wish);
    STORE(process.header->pause_changed, now);
    pause_name_keeper();
    process_nudge();
    PUBLISH(process.header->pause_applied, wish);
}

static long follow_now(void *unused)
{
    (void)unused;
    pause_follow_wish();
    return 0;
}

static void wish_for(bool paused)
{
    if (!threads_attach() || (LOAD(process.header->paused) == paused && (LOAD(state) & 1) == paused))
        return;
    /* Clocking on both sides puts this thread's own change exactly here. */
    call_checkpoint();
    STORE(process.header->paused, paused);
    keeper_run(follow_now, NULL);
    call_checkpoint();
}

EXPORT void tha_pause(void)
{
    wish_for(true);
}

EXPORT void tha_resume(void)
{
    wish_for(false);
}

EXPORT void tha_mark(const char *label)
{
    if (label && threads_attach())
        call_mark(objects_named(THA_OBJECT_LABEL, label));
}
