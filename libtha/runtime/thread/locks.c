#include "runtime/thread/locks.h"

#include "runtime/process/modules.h"
#include "runtime/process/objects.h"
#include "runtime/thread/contexts.h"
#include "runtime/thread/timing.h"
#include "runtime/thread/watchers.h"

/* Each entry is an address and an object in one word, so no lock is needed. A full set drops an entry, and that
 * lock is named again at its next use. */
#define SETS 32768
#define WAYS 8
#define OBJECT_BITS 18
#define MAX_GLOBAL_LOCKS 50000
/* Deep enough to reach the user's function through a standard library's wrappers. */
#define PLACE_DEPTH 8

uint32_t locks_salt;

static uint64_t (*by_address)[WAYS];
static uint32_t global_locks;

void locks_start(void)
{
    /* Locks are aligned, so with the low bit set a stamp of zeros never passes. */
    locks_salt = (uint32_t)hash_pair(process.pid, process.generation) | 1;
    global_locks = 0;
    pages_free(by_address, SETS * sizeof *by_address);
    by_address = pages_alloc(SETS * sizeof *by_address);
    if (process.generation > 1)
        memset(watches, 0, sizeof watches);
}

static uint64_t entry_of(uintptr_t address, uint32_t object)
{
    return address / 4 << OBJECT_BITS | object;
}

static uint64_t *set_of(uintptr_t address)
{
    return by_address[hash_pair(0, address) % SETS];
}

static uint64_t *find_entry(uintptr_t address)
{
    for (unsigned way = 0; by_address && way < WAYS; way++)
        if ((LOAD(set_of(address)[way]) ^ entry_of(address, 0)) >> OBJECT_BITS == 0)
            return &set_of(address)[way];
    return NULL;
}

bool locks_find_by_address(uintptr_t address, uint32_t *object)
{
    const uint64_t *entry = find_entry(address);
    if (entry)
        *object = LOAD(*entry) & ((1U << OBJECT_BITS) - 1);
    return entry;
}

void locks_forget(uintptr_t address)
{
    uint64_t *entry = find_entry(address);
    if (entry)
        STORE(*entry, 0);
}

/* Returns false if another thread named the lock first. */
static bool attach(const struct lock_name *lock, uint32_t object)
{
    uint32_t other;
    uint64_t *place = lock->stamp;
    uint64_t value = (uint64_t)locks_stamp_check(lock->address) << 32 | object;
    if (!place && by_address) {
        uint64_t *set = set_of(lock->address);
        unsigned way = 0;
        while (way < WAYS && LOAD(set[way]))
            way++;
        place = &set[way < WAYS ? way : lock->address / 64 % WAYS];
        value = entry_of(lock->address, object);
    }
    uint64_t old = place ? LOAD(*place) : 0;
    return place && !locks_find(lock, &other) &&
           __atomic_compare_exchange_n(place, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static uint64_t hash_of_place(const struct recorder *recorder, uintptr_t site, uint32_t context)
{
    uint64_t hash = site;
    for (unsigned depth = 0; context && depth < PLACE_DEPTH; depth++) {
        const struct tha_node_record *node = contexts_node(recorder, context);
        hash = hash_pair(hash, node->function);
        context = node->parent;
    }
    return hash;
}

static struct tha_object_record *find_object(struct recorder *recorder, const struct lock_name *lock,
                                             uint32_t context)
{
    /* The site first: it may be in a library that is new, and holds the lock. */
    uint16_t site_module = modules_of_code(lock->site);
    bool named_by_symbol = lock->kind != THA_OBJECT_FUTEX && LOAD(global_locks) < MAX_GLOBAL_LOCKS;
    uint16_t module = named_by_symbol ? modules_of_data(lock->address) : 0;
    uint64_t key = module ? INDEX_KEY(INDEX_GLOBAL_LOCK, (uint64_t)lock->kind << 32 | module)
                          : INDEX_KEY(INDEX_LOCK_PLACE, (uint64_t)lock->kind << 32 | context);
    uintptr_t where = module ? lock->address : lock->site;
    struct tha_object_record *object = (void *)map_get(&recorder->index, key, where);
    if (object)
        return object;

    uint64_t began = timing_work_begin(recorder);
    struct tha_object_record description = {.kind = lock->kind,
                                            .module = module,
                                            .address = lock->address,
                                            .site = lock->site,
                                            .site_module = site_module,
                                            .thread = recorder->number,
                                            .context = context};
    object = objects_intern(module ? hash_pair(module, where) : hash_of_place(recorder, where, context),
                            &description, "");
    if (object) {
        map_put(&recorder->index, key, where, (uintptr_t)object);
        __atomic_fetch_add(&global_locks, module && !LOAD(object->instances), __ATOMIC_RELAXED);
    }
    timing_work_end(recorder, began);
    return object;
}

uint32_t locks_object(struct recorder *recorder, const struct lock_name *lock, uint32_t context)
{
    uint32_t id;
    /* A futex may be a slot that many waits share, so it is known only by where it is waited on. */
    if (lock->kind != THA_OBJECT_FUTEX && locks_find(lock, &id))
        return id;
    struct tha_object_record *object = find_object(recorder, lock, context);
    if (lock->kind == THA_OBJECT_FUTEX) {
        if (object)
            STORE(object->instances, 1);
    } else if (attach(lock, objects_id(object))) {
        if (object)
            __atomic_fetch_add(&object->instances, 1, __ATOMIC_RELAXED);
    } else if (locks_find(lock, &id)) {
        return id;
    }
    return objects_id(object);
}
