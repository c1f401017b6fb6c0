/* How to get from a frame to its caller's, at one address.
 *
 * libdw parses the call frame information. Its own unwinder parses it again for every frame of every stack, which
 * costs more than a sample may, so the rules are kept and applied here. */
#pragma once

#include <elfutils/libdw.h>

#include "sampler/registers.h"

typedef struct ThaFrameRule ThaFrameRule;

typedef struct {
    const ThaSnapshot *snapshot;
    guint64 stack_start; /* the address of the snapshot's copy */
    guint64 registers[THA_REGISTERS];
    gboolean interrupted; /* the pc is where the frame stopped, not a return address */
} ThaFrameCursor;

typedef enum {
    THA_STEP_CALLER,
    THA_STEP_OUTERMOST,
    THA_STEP_LOST,
} ThaStep;

/* NULL if `cfi` is NULL or does not cover the address. Free it with g_free. */
ThaFrameRule *tha_frame_rule_new(Dwarf_CFI *cfi, guint64 address);

void tha_frame_cursor_init(ThaFrameCursor *cursor, const ThaSnapshot *snapshot);
/* With no rule it follows the frame pointer, which compilers at run time and Go keep. */
ThaStep tha_frame_cursor_step(ThaFrameCursor *cursor, const ThaFrameRule *rule);
