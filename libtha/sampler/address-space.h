/* The code that a process has mapped, and the walk up a stack through it. */
#pragma once

#include "sampler/image.h"

typedef struct ThaAddressSpace ThaAddressSpace;

ThaAddressSpace *tha_address_space_new(ThaImages *images);
ThaAddressSpace *tha_address_space_copy(const ThaAddressSpace *space);
void tha_address_space_free(ThaAddressSpace *space);

/* Replaces whatever it overlaps. */
void tha_address_space_map(ThaAddressSpace *space, const ThaMapping *mapping);
/* Adds what /proc shows now. */
void tha_address_space_read(ThaAddressSpace *space, guint32 tid);

/* Fills `sites` with ThaCodeSites, innermost first. FALSE if the walk ended before the outermost frame. */
gboolean tha_address_space_unwind(ThaAddressSpace *space, guint32 tid, const ThaSnapshot *snapshot,
                                  GPtrArray *sites);
