/* Frames in the kernel. Reading its symbols takes long enough to lose samples, so that is done on a thread and the
 * frames are named later. */
#pragma once

#include "sampler/sample-writer.h"

typedef struct ThaKernelFrames ThaKernelFrames;

ThaKernelFrames *tha_kernel_frames_new(ThaSampleWriter *writer);
void tha_kernel_frames_free(ThaKernelFrames *kernel);

/* `addresses` are innermost first. Returns the innermost frame, which is `parent` if there are none. */
guint32 tha_kernel_frames_add(ThaKernelFrames *kernel, guint32 parent, const guint64 *addresses, gsize count);
/* Writes the symbols of the frames so far. Without `wait` it does nothing while they are still being read. */
void tha_kernel_frames_name(ThaKernelFrames *kernel, gboolean wait);
