/* A hash map and a vector in private pages. Both are empty when zeroed, and stay sound if a signal handler jumps
 * out of a change. */
#pragma once

#include "runtime/base/system.h"

struct map_entry {
    uint64_t key[2];
    uint64_t value; /* 0 in a free entry */
};

struct map {
    struct map_entry *entries;
    size_t capacity;
    size_t count;
};

/* Returns 0 for a missing key. */
uint64_t map_get(const struct map *map, uint64_t a, uint64_t b);
/* Like the vector's functions, returns false when memory runs out. */
bool map_put(struct map *map, uint64_t a, uint64_t b, uint64_t value);
void map_clear(struct map *map);

struct vector {
    void *items;
    size_t count;
    size_t bytes;
};

bool vector_grow(struct vector *vector);
void vector_clear(struct vector *vector);

/* Earlier items may move. */
ALWAYS_INLINE bool vector_push(struct vector *vector, const void *item, size_t item_size)
{
    if (UNLIKELY((vector->count + 1) * item_size > vector->bytes) && !vector_grow(vector))
        return false;
    __builtin_memcpy((char *)vector->items + vector->count * item_size, item, item_size);
    SIGNAL_FENCE();
    vector->count++;
    return true;
}

#define VECTOR_AT(vector, type, index) (((type *)(vector).items)[index])
