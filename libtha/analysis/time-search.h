/* Searching and sorting GArrays of structs by one of their times: a guint64 at `offset`. */
#pragma once

#include "trace/numbers.h"

/* The index of the first element that is later than `time`, or the array's length. */
static inline guint tha_time_search(const GArray *array, gsize offset, guint64 time)
{
    return tha_count_up_to(array->data, array->len, g_array_get_element_size((GArray *)array), offset, time);
}

/* The same, and the sooner the closer the answer is to `*near`, where it is also stored. */
guint tha_time_search_near(const GArray *array, gsize offset, guint64 time, guint *near);

/* A stable sort that, unlike g_array_sort, merges the runs that are in order already, such as each thread's events.
 */
void tha_time_sort(GArray *array, gsize offset);
