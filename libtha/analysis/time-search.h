/* Binary search in an array of structs that are in order of one of their times. */
#pragma once

#include <glib.h>

/* The index of the first element whose guint64 at `offset` is later than `time`, or the array's length. */
static inline guint tha_time_search(const GArray *array, gsize offset, guint64 time)
{
    gsize size = g_array_get_element_size((GArray *)array);
    guint low = 0, high = array->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (G_STRUCT_MEMBER(guint64, array->data + middle * size, offset) > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
