#include "analysis/groups.h"

#include <string.h>

/* GHashTable's callbacks take no user data, so each key carries its size. */
typedef struct {
    const guint8 *bytes;
    gsize size;
} Key;

static guint hash_key(gconstpointer data)
{
    const Key *key = data;
    guint64 hash = 0;

    for (gsize at = 0; at < key->size; at += sizeof(guint64)) {
        guint64 word;

        memcpy(&word, key->bytes + at, sizeof word);
        hash = ((hash >> 32) + hash + word) * 0x9e3779b97f4a7c15U;
    }
    return hash >> 32;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    const Key *first = a;
    const Key *second = b;

    return memcmp(first->bytes, second->bytes, first->size) == 0;
}

ThaGroups *tha_groups_new(gsize key_size, gsize item_size)
{
    ThaGroups *groups = g_new(ThaGroups, 1);

    g_assert(key_size % sizeof(guint64) == 0);
    *groups = (ThaGroups){g_ptr_array_new(), g_hash_table_new_full(hash_key, equal_keys, g_free, NULL), key_size,
                          item_size};
    return groups;
}

void tha_groups_free(ThaGroups *groups)
{
    g_ptr_array_unref(groups->items);
    g_hash_table_unref(groups->by_key);
    g_free(groups);
}

gpointer tha_groups_find(const ThaGroups *groups, gconstpointer key)
{
    Key *found = g_hash_table_lookup(groups->by_key, &(Key){key, groups->key_size});

    return found ? found + 1 : NULL;
}

gpointer tha_groups_get(ThaGroups *groups, gconstpointer key)
{
    gpointer item = tha_groups_find(groups, key);

    if (!item) {
        Key *stored = g_malloc0(sizeof(Key) + groups->item_size);

        item = memcpy(stored + 1, key, groups->key_size);
        *stored = (Key){item, groups->key_size};
        g_hash_table_add(groups->by_key, stored);
        g_ptr_array_add(groups->items, item);
    }
    return item;
}
