/* The life of the recording: it starts at the first event, starts again in a forked child, and is never torn
 * down, since events come before constructors and after destructors. */
#pragma once

#include "format/format.h"
#include "runtime/base/system.h"

enum process_state {
    PROCESS_UNSTARTED,
    PROCESS_STARTING,
    PROCESS_RECORDING,
    PROCESS_OFF
};

#define BEACON_TICK (UINT64_C(1) << 32)

/* The kernel zeroes this page in a forked child, however it was forked, before any of the child's code runs. */
struct beacon {
    /* Fast paths run only while this equals the thread's gate. The high half counts ticks; the low half moves for
     * any other news. It is never 0 while recording. */
    uint64_t word;
    uint32_t state; /* enum process_state */
} __attribute__((aligned(ARCH_MAX_PAGE_SIZE)));

struct process {
    struct tha_file_header *header;
    uint32_t pid;
    uint32_t generation; /* rises with each fork */
};

extern HIDDEN struct beacon beacon;
extern HIDDEN struct process process;

/* Starts recording if need be; returns whether it is on. */
bool process_start(void);
/* Recording, and not in a vfork child, which shares its parent's memory. */
bool process_is_ours(void);
/* Sends every thread through its slow path once. */
void process_nudge(void);
void process_flag(uint32_t flag);
/* Ends the recording for good, saying so once. */
void process_stop(int error);
/* Brings the trace up to date before an exit or exec; THA_ENDING_NONE takes that back. */
void process_end(enum tha_ending ending);

void process_after_fork_in_child(void);
