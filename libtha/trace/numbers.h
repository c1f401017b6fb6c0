/* Integer arithmetic for times and counts, and tables keyed by pairs of ids. */
#pragma once

#include <glib.h>

/* For comparison functions. */
#define THA_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* a - b, or 0. */
static inline guint64 tha_excess(guint64 a, guint64 b)
{
    return a > b ? a - b : 0;
}

/* value * part / whole, rounded down, where a part is at most the whole. */
static inline guint64 tha_scale(guint64 value, guint64 part, guint64 whole)
{
    guint64 product;

    if (part >= whole || !value)
        return value;
    if (g_uint64_checked_mul(&product, value, part))
        return product / whole;
    return (guint64)((unsigned __int128)value * part / whole);
}

static inline gpointer tha_pair(guint32 first, guint32 second)
{
    return GSIZE_TO_POINTER((guint64)first << 32 | second);
}

static inline guint tha_pair_hash(gconstpointer pair)
{
    return (GPOINTER_TO_SIZE(pair) * 0x9e3779b97f4a7c15u) >> 32;
}

/* From a tha_pair to an index. */
static inline GHashTable *tha_pair_table_new(void)
{
    return g_hash_table_new(tha_pair_hash, NULL);
}

/* The index stored for a key. One that has none gets `fresh`. */
static inline guint tha_index_table_intern(GHashTable *table, gconstpointer key, guint fresh)
{
    gpointer found;

    if (g_hash_table_lookup_extended(table, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    g_hash_table_insert(table, (gpointer)key, GUINT_TO_POINTER(fresh));
    return fresh;
}

static inline gsize tha_count_up_to(const void *items, gsize count, gsize size, gsize offset, guint64 limit)
{
    gsize low = 0;

    while (low < count) {
        gsize middle = low + (count - low) / 2;
        if (*(const guint64 *)((const char *)items + middle * size + offset) <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* In an array that is sorted by a guint64 field, how many items have it at or below `limit`. */
#define THA_COUNT_UP_TO(items, count, field, limit)                                                                \
    tha_count_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), field), limit)
