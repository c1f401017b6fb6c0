/* Hands out a thread's nodes and tallies from blocks that grow. */
#pragma once

#include "runtime/thread/recorder.h"

/* Returns the zeroed record with this id, which must be the next; NULL once recording has stopped. */
void *shelf_take(struct recorder *recorder, struct shelf *shelf, enum tha_block_type type, size_t size, size_t id);
