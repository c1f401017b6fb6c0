/* The objects that stand for OpenMP's own waits. The format has no kinds for them. */
#pragma once

#include "trace/trace.h"

/* The barriers of a parallel region. `object` may be NULL, here and below. */
gboolean tha_object_is_openmp_barrier(const ThaObject *object);
/* Where the workers of gcc's runtime wait for the next region. */
gboolean tha_object_is_openmp_idling(const ThaObject *object);
