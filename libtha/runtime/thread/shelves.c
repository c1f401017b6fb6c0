#include "runtime/thread/shelves.h"

#include "runtime/process/store.h"

#define FIRST_RECORDS 6
#define LARGEST_BLOCK (32 * KIB)

void *shelf_take(struct recorder *recorder, struct shelf *shelf, enum tha_block_type type, size_t size, size_t id)
{
    if ((size_t)(shelf->end - shelf->next) < size) {
        uint32_t bytes =
            store_next_size(MIN(shelf->block_size, LARGEST_BLOCK / 2), (uint32_t)(FIRST_RECORDS * size));
        char *body = store_block(
            (struct tha_block_header){
                .type = type, .size = bytes, .thread = recorder->number, .first = (uint32_t)id},
            NULL);
        if (!body)
            return NULL;
        *shelf = (struct shelf){.next = body, .end = body + bytes, .block_size = bytes};
    }
    shelf->next += size;
    return shelf->next - size;
}
