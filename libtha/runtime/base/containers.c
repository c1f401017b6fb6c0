#include "runtime/base/containers.h"

#include <sys/mman.h>

/* Clearing keeps this much, so that a new thread can reuse an old one's pages. */
#define FIRST_MAP_CAPACITY 128
#define FIRST_VECTOR_BYTES (4 * KIB)

static struct map_entry *place_of(const struct map *map, uint64_t a, uint64_t b)
{
    for (size_t at = hash_pair(a, b);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->value || (entry->key[0] == a && entry->key[1] == b))
            return entry;
    }
}

uint64_t map_get(const struct map *map, uint64_t a, uint64_t b)
{
    return map->count ? place_of(map, a, b)->value : 0;
}

static bool grow(struct map *map)
{
    struct map grown = {.capacity = MAX(2 * map->capacity, FIRST_MAP_CAPACITY), .count = map->count};
    grown.entries = pages_alloc(grown.capacity * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (const struct map_entry *entry = map->entries; entry < map->entries + map->capacity; entry++)
        if (entry->value)
            *place_of(&grown, entry->key[0], entry->key[1]) = *entry;
    pages_free(map->entries, map->capacity * sizeof *map->entries);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t a, uint64_t b, uint64_t value)
{
    if (3 * map->count >= 2 * map->capacity) {
        signals_block();
        bool grown = grow(map);
        signals_restore();
        if (!grown)
            return false;
    }
    struct map_entry *entry = place_of(map, a, b);
    map->count += !entry->value;
    *entry = (struct map_entry){{a, b}, value};
    return true;
}

void map_clear(struct map *map)
{
    if (map->capacity > FIRST_MAP_CAPACITY) {
        pages_free(map->entries, map->capacity * sizeof *map->entries);
        *map = (struct map){0};
    } else if (map->count) {
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
        map->count = 0;
    }
}

bool vector_grow(struct vector *vector)
{
    size_t bytes = MAX(2 * vector->bytes, FIRST_VECTOR_BYTES);
    signals_block();
    long items = vector->items ? SYS(SYS_mremap, vector->items, vector->bytes, bytes, MREMAP_MAYMOVE)
                               : (long)pages_alloc(bytes);
    if (items > 0) {
        vector->items = (void *)items;
        vector->bytes = bytes;
    }
    signals_restore();
    return items > 0;
}

void vector_clear(struct vector *vector)
{
    vector->count = 0;
    if (vector->bytes > FIRST_VECTOR_BYTES) {
        pages_free(vector->items, vector->bytes);
        *vector = (struct vector){0};
    }
}
