/* Which file, pipe or socket each of the program's descriptors is. */
#pragma once

#include "runtime/base/system.h"

#define MAX_NAMED_DESCRIPTORS 262144

/* One more than each descriptor's object id; 0 until its first use. */
extern HIDDEN uint32_t descriptor_objects[MAX_NAMED_DESCRIPTORS];

void descriptors_start(void);
uint32_t descriptors_object(int fd);
/* Call when descriptors are closed or replaced. */
void descriptors_forget(unsigned first, unsigned last);
