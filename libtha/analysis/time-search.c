#include "analysis/time-search.h"

#include <string.h>

typedef struct {
    char *data;
    gsize size; /* of an element */
    gsize offset;
    gsize length;
} Items;

static Items get_items(const GArray *array, gsize offset)
{
    return (Items){array->data, g_array_get_element_size((GArray *)array), offset, array->len};
}

static char *get_item(Items items, gsize index)
{
    return items.data + index * items.size;
}

static guint64 get_time(Items items, gsize index)
{
    return G_STRUCT_MEMBER(guint64, get_item(items, index), items.offset);
}

guint tha_time_search_near(const GArray *array, gsize offset, guint64 time, guint *near)
{
    Items items = get_items(array, offset);
    gsize low = MIN(*near, items.length);
    gsize high = low;

    for (gsize step = 1; low > 0 && get_time(items, low - 1) > time; step *= 2) {
        high = low - 1;
        low = tha_excess(high, step);
    }
    for (gsize step = 1; high < items.length && get_time(items, high) <= time; step *= 2) {
        low = high + 1;
        high = MIN(low + step, items.length);
    }
    *near = low + (high > low ? tha_count_up_to(get_item(items, low), high - low, items.size, offset, time) : 0);
    return *near;
}

static gsize find_run_end(Items items, gsize start)
{
    gsize end = MIN(start + 1, items.length);

    while (end < items.length && get_time(items, end - 1) <= get_time(items, end))
        end++;
    return end;
}

/* Word by word, which beats a call of memcpy with a size that the compiler does not know. */
static void copy_item(char *to, const char *from, gsize size)
{
    for (gsize at = 0; at < size; at += sizeof(guint64))
        memcpy(to + at, from + at, sizeof(guint64));
}

/* The first run moves aside into `spare`, and the two are merged from there. */
static void merge_runs(Items items, gsize start, gsize middle, gsize end, Items spare)
{
    memcpy(spare.data, get_item(items, start), (middle - start) * items.size);
    for (gsize first = 0, second = middle, to = start; first < middle - start; to++) {
        gboolean takes_second = second < end && get_time(items, second) < get_time(spare, first);

        copy_item(get_item(items, to), takes_second ? get_item(items, second) : get_item(spare, first), items.size);
        second += takes_second;
        first += !takes_second;
    }
}

void tha_time_sort(GArray *array, gsize offset)
{
    Items items = get_items(array, offset);
    g_autofree char *memory = g_malloc_n(items.length, items.size);
    Items spare = {memory, items.size, offset, items.length};

    while (find_run_end(items, 0) < items.length) {
        for (gsize start = 0, middle, end; (middle = find_run_end(items, start)) < items.length; start = end) {
            end = find_run_end(items, middle);
            merge_runs(items, start, middle, end, spare);
        }
    }
}
