/* Finds a thread's tallies. */
#pragma once

#include "runtime/thread/recorder.h"

/* In a step. The tally is ready to be changed in the open slice. */
struct tha_tally_record *tally_get(struct recorder *recorder, uint8_t kind, uint32_t context, uint32_t object);

ALWAYS_INLINE struct tha_tally_record *tally_at(const struct recorder *recorder, uint32_t id)
{
    return VECTOR_AT(recorder->tallies, struct tha_tally_record *, id);
}

ALWAYS_INLINE size_t tally_cache_slot(uint8_t kind, uint32_t context, uint32_t object)
{
    return (context * 37 + object * 3 + kind) % TALLY_CACHE_SLOTS;
}

ALWAYS_INLINE struct tha_tally_record *tally_cached(const struct recorder *recorder, uint8_t kind, uint32_t context,
                                                    uint32_t object)
{
    struct tha_tally_record *tally = recorder->tally_cache[tally_cache_slot(kind, context, object)];
    return LIKELY(tally && tally->context == context && tally->object == object && tally->kind == kind) ? tally
                                                                                                        : NULL;
}

/* For fast paths: the top frame's tally, if it needs no more than counting. */
ALWAYS_INLINE struct tha_tally_record *tally_folded(const struct recorder *recorder, uint8_t kind, uint32_t object)
{
    struct tha_tally_record *tally = tally_cached(recorder, kind, recorder->top->context, object);
    return LIKELY(tally && count_is_folded_and_dirty(tally->count)) ? tally : NULL;
}
