/* The shadow stack's memory: segments that never move, since an interrupted hook may hold a pointer into one.
 *
 * A segment ends with a frame marked FRAME_END. After the first, each starts with a FRAME_LINK, a copy of the frame
 * below it, so that calls across the seam stay on the fast path. */
#pragma once

#include "runtime/thread/recorder.h"

/* Values of scratch_function. With either, `scratch` points into the neighbouring segment. */
#define FRAME_END 1
#define FRAME_LINK 2
/* Set in scratch_function to keep the exit hook off its fast path. */
#define FRAME_SLOW_EXIT (UINT64_C(1) << 63)

/* `open` is the context and the stack pointer in one, so that one subtraction gives an arc's key. */
ALWAYS_INLINE uintptr_t frame_sp(const struct tha_frame *frame)
{
    return frame->open - ((uint64_t)frame->context << 32);
}

ALWAYS_INLINE uintptr_t frame_function(const struct tha_frame *frame)
{
    return frame->scratch_function & ~FRAME_SLOW_EXIT;
}

ALWAYS_INLINE struct tha_frame *frame_itself(struct tha_frame *frame)
{
    return UNLIKELY(frame->scratch_function == FRAME_LINK) ? (struct tha_frame *)frame->scratch : frame;
}

ALWAYS_INLINE struct tha_frame *frame_below(struct tha_frame *frame)
{
    return frame_itself(frame - 1);
}

/* A hash of the innermost dozen functions on the stack, once `function` is called from `caller`. */
ALWAYS_INLINE uint32_t frame_trail(const struct tha_frame *caller, uint64_t function)
{
    return 4 * caller->scratch_trail + (uint32_t)function;
}

/* Return addresses are only compared, and half of one will do. */
ALWAYS_INLINE bool frame_returns_to(const struct tha_frame *frame, uintptr_t site)
{
    return frame->scratch_site == (uint32_t)site;
}

/* A signal handler that comes between these stores finds a closed frame on top, and works above it. */
ALWAYS_INLINE void frame_push(struct recorder *recorder, struct tha_frame *frame, uint64_t function,
                              uint32_t context, uint32_t flags, uintptr_t sp, uintptr_t site)
{
    uint32_t trail = frame_trail(frame - 1, function);
    recorder->top = frame;
    SIGNAL_FENCE();
    frame->scratch_function = function;
    frame->scratch_site = (uint32_t)site;
    frame->scratch_trail = trail;
    uint64_t context_and_flags = (uint64_t)flags << 32 | context;
    __builtin_memcpy((char *)frame + offsetof(struct tha_frame, context), &context_and_flags,
                     sizeof context_and_flags);
    SIGNAL_FENCE();
    frame->open = ((uint64_t)context << 32) + sp;
}

ALWAYS_INLINE void frame_pop(struct recorder *recorder, struct tha_frame *frame)
{
    frame->open = 0;
    SIGNAL_FENCE();
    recorder->top = frame - 1;
}

/* The innermost frame that is open. */
ALWAYS_INLINE struct tha_frame *frames_top(const struct recorder *recorder)
{
    struct tha_frame *frame = frame_itself(recorder->top);
    while (UNLIKELY(!frame->open))
        frame = frame_below(frame);
    return frame;
}

/* Gives the recorder a live record and a stack with only the root; false once recording has stopped. */
bool frames_start(struct recorder *recorder);
/* The first frame of the next segment; NULL at the depth limit. */
struct tha_frame *frames_cross(struct recorder *recorder);

ALWAYS_INLINE struct tha_frame *frames_next(struct recorder *recorder)
{
    return UNLIKELY(recorder->top[1].scratch_function == FRAME_END) ? frames_cross(recorder) : recorder->top + 1;
}
