/* The process's locks, files and labels, as ids. 0 stands for any that there is no room to tell apart. */
#pragma once

#include "format/format.h"
#include "runtime/base/system.h"

void objects_start(void);

/* Finds the object with this key, or records it as `description` and `name` have it. NULL if there is no room. */
struct tha_object_record *objects_intern(uint64_t key, const struct tha_object_record *description,
                                         const char *name);
uint32_t objects_id(const struct tha_object_record *object);

uint32_t objects_named(enum tha_object_kind kind, const char *name);
