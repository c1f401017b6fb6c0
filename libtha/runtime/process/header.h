/* What the start of the trace says about the process. */
#pragma once

#include "format/format.h"

/* `forked_from` is the traced parent's pid, or 0. Writes the magic last, which makes the file a trace. */
void header_describe(struct tha_file_header *header, uint32_t forked_from, uint32_t flags);
