/* Arrays with an entry for each context. With a million of those, page faults take almost half of a report's time,
 * unless the pages are huge. */
#pragma once

#include <glib.h>
#include <sys/mman.h>

#define THA_HUGE_PAGE ((guintptr)2 << 20)

/* For memory that is about to be filled. Returns it. */
static inline gpointer tha_large_prepare(gpointer memory, gsize size)
{
    gsize head = -(guintptr)memory % THA_HUGE_PAGE;

    if (size >= head + THA_HUGE_PAGE)
        madvise((char *)memory + head, (size - head) / THA_HUGE_PAGE * THA_HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

#define tha_large_new0(type, count) ((type *)tha_large_prepare(g_new0(type, count), (count) * sizeof(type)))
