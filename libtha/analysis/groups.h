/* Structs gathered by key, for sums. The key is the struct's first bytes, a multiple of 8 with no padding. */
#pragma once

#include "trace/numbers.h"

typedef struct {
    GPtrArray *items; /* in order of first use, unless sorted; they never move */
    GHashTable *by_key;
    gsize key_size;
    gsize item_size;
} ThaGroups;

/* For a struct whose first member is named `key`. */
#define THA_GROUPS_NEW(type) tha_groups_new(sizeof(((type *)NULL)->key), sizeof(type))

ThaGroups *tha_groups_new(gsize key_size, gsize item_size);
void tha_groups_free(ThaGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaGroups, tha_groups_free)

/* NULL if there is none. */
gpointer tha_groups_find(const ThaGroups *groups, gconstpointer key);
/* A new item is zero but for its key. */
gpointer tha_groups_get(ThaGroups *groups, gconstpointer key);
