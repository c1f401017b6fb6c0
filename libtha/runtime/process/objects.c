#include "runtime/process/objects.h"

#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/process/process.h"
#include "runtime/process/store.h"

#include <limits.h>

#define MAX_OBJECTS 200000

static struct objects {
    struct lock lock;
    struct map by_key;
} objects;

void objects_start(void)
{
    objects = (struct objects){0};
}

static struct tha_object_record *add(uint64_t key, const struct tha_object_record *description, const char *name)
{
    if (objects.by_key.count >= MAX_OBJECTS || LOAD(store_pressure) >= PRESSURE_TOTALS_ONLY) {
        process_flag(THA_PROCESS_MERGED_OBJECTS);
        return NULL;
    }
    size_t length = MIN(string_length(name), PATH_MAX);
    struct tha_block_header header = {.type = THA_BLOCK_OBJECT,
                                      .size = (uint32_t)(sizeof *description + length + 1),
                                      .first = (uint32_t)objects.by_key.count + 1};
    struct tha_object_record *object = store_block(header, NULL);
    if (!object)
        return NULL;
    memcpy(object->name, name, length);
    *object = *description;
    if (!map_put(&objects.by_key, description->kind, key, (uintptr_t)object))
        process_stop(ENOMEM);
    return object;
}

struct tha_object_record *objects_intern(uint64_t key, const struct tha_object_record *description,
                                         const char *name)
{
    lock_take(&objects.lock);
    struct tha_object_record *object = (void *)map_get(&objects.by_key, description->kind, key);
    if (!object)
        object = add(key, description, name);
    lock_drop(&objects.lock);
    return object;
}

uint32_t objects_id(const struct tha_object_record *object)
{
    return object ? ((const struct tha_block_header *)object - 1)->first : 0;
}

uint32_t objects_named(enum tha_object_kind kind, const char *name)
{
    struct tha_object_record description = {.kind = kind, .instances = 1};
    return objects_id(objects_intern(string_hash(name), &description, name));
}
