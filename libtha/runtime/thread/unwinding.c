#include "runtime/thread/unwinding.h"

#include "runtime/thread/contexts.h"
#include "runtime/thread/timing.h"

#include <unwind.h>

/* In the index, in place of a frame's size. */
#define OUTERMOST 1

extern HIDDEN const char __ehdr_start[]; /* NOLINT: the linker's names for the start and end of our code */
extern HIDDEN const char __etext[];      /* NOLINT */

struct walk {
    struct recorder *recorder;
    uintptr_t first_sp;
    uintptr_t *sites;
    uintptr_t last_sp;
    unsigned depth;
};

static uint64_t hash_walk(const struct walk *walk)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < walk->depth; i++)
        hash = hash_pair(hash, walk->sites[i]);
    return hash;
}

static void learn_frame_size(const struct walk *walk, uint64_t size)
{
    map_put(&walk->recorder->index, INDEX_KEY(INDEX_FRAME_SIZE, 0), walk->sites[walk->depth - 1], size);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument)
{
    struct walk *walk = argument;
    uintptr_t sp = _Unwind_GetCFA(frame);
    uintptr_t site = _Unwind_GetIP(frame);
    if (!site || walk->depth == MAX_UNWOUND_DEPTH)
        return _URC_END_OF_STACK;
    if (walk->depth == 0 && sp < walk->first_sp)
        return _URC_NO_REASON;
    if (walk->depth > 0 && sp > walk->last_sp)
        learn_frame_size(walk, sp - walk->last_sp);
    walk->sites[walk->depth++] = site;
    walk->last_sp = sp;
    return _URC_NO_REASON;
}

/* Unwinding costs a microsecond a frame. Most frames have one size, so known ones are stepped over; one that varies
 * leads to a walk that was never seen. */
static bool walk_known_frames(struct walk *walk)
{
    const struct recording *known = &walk->recorder->now;
    uintptr_t sp = walk->first_sp;
    while (ARCH_CALL_PUSHES_RETURN_ADDRESS && walk->first_sp >= known->unwound_low && sp <= known->unwound_high) {
        uintptr_t site = walk->sites[walk->depth++] = ((const uintptr_t *)sp)[-1];
        uint64_t size = map_get(&walk->recorder->index, INDEX_KEY(INDEX_FRAME_SIZE, 0), site);
        if (size <= OUTERMOST || walk->depth == MAX_UNWOUND_DEPTH)
            return size != 0;
        sp += size;
    }
    return false;
}

static void walk_with_tables(struct walk *walk)
{
    struct recording *known = &walk->recorder->now;
    walk->depth = 0;
    _Unwind_Backtrace(visit_frame, walk);
    if (walk->depth > 0 && walk->depth < MAX_UNWOUND_DEPTH)
        learn_frame_size(walk, OUTERMOST);
    /* Two walks that overlap were on one stack, so all between their ends can be read. */
    bool same_stack = walk->first_sp <= known->unwound_high && walk->last_sp >= known->unwound_low;
    bool one_stack = walk->last_sp - walk->first_sp < MIB && !on_signal_stack();
    known->unwound_low = same_stack && one_stack ? MIN(known->unwound_low, walk->first_sp) : walk->first_sp;
    known->unwound_high = !one_stack ? 0 : same_stack ? MAX(known->unwound_high, walk->last_sp) : walk->last_sp;
}

static uint32_t add_contexts(const struct walk *walk)
{
    uint32_t context = 0;
    for (unsigned i = walk->depth; i-- > 0;) {
        uintptr_t site = walk->sites[i];
        if (site >= (uintptr_t)__ehdr_start && site < (uintptr_t)__etext)
            continue;
        const struct tha_node_record *node = contexts_child(walk->recorder, context, site - 1, THA_NODE_CODE);
        context = node ? node->context : 0;
    }
    return context;
}

NOINLINE uint32_t unwinding_find_context(struct recorder *recorder)
{
    struct walk walk = {.recorder = recorder, .first_sp = CALLER_SP, .sites = recorder->unwound_sites};
    uint64_t key = INDEX_KEY(INDEX_UNWOUND, recorder->now.unloads_seen);
    uint64_t found = walk_known_frames(&walk) ? map_get(&recorder->index, key, hash_walk(&walk)) : 0;
    if (found)
        return (uint32_t)found - 1;

    uint64_t began = timing_work_begin(recorder);
    int program_errno = errno;
    walk_with_tables(&walk);
    errno = program_errno;
    uint32_t context = add_contexts(&walk);
    if (!recorder->now.merged_context)
        map_put(&recorder->index, key, hash_walk(&walk), (uint64_t)context + 1);
    timing_work_end(recorder, began);
    return context;
}

/* The start of a frame description entry, where code addresses take four bytes. */
struct description {
    uint32_t length;
    uint32_t common;
    int32_t code;
    uint32_t code_size;
};

/* libgcc's; `bases` are of text, data and the function. */
const struct description *_Unwind_Find_FDE(uintptr_t address, uintptr_t bases[3]); /* NOLINT */

bool unwinding_makes_same_call(uintptr_t function, uintptr_t site)
{
    uintptr_t bases[3];
    uintptr_t target = arch_call_target(site);
    const struct description *entry = _Unwind_Find_FDE(function, bases);
    if (!target || !entry || bases[2] != function || (uintptr_t)&entry->code + (uintptr_t)entry->code != function)
        return false;
    for (uintptr_t end = function + sizeof(uint32_t); end <= function + entry->code_size; end++)
        if (arch_call_target(end) == target)
            return true;
    return false;
}
