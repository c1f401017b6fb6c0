#include "sampler/address-space.h"

#define MAX_FRAMES 4096

typedef struct {
    ThaMapping mapping;
    ThaImage *image;
} Region;

struct ThaAddressSpace {
    ThaImages *images;
    GArray *regions; /* by address; they do not overlap */
};

ThaAddressSpace *tha_address_space_new(ThaImages *images)
{
    ThaAddressSpace *space = g_new(ThaAddressSpace, 1);
    space->images = images;
    space->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    return space;
}

ThaAddressSpace *tha_address_space_copy(const ThaAddressSpace *space)
{
    ThaAddressSpace *copy = tha_address_space_new(space->images);
    g_array_append_vals(copy->regions, space->regions->data, space->regions->len);
    return copy;
}

void tha_address_space_free(ThaAddressSpace *space)
{
    g_array_unref(space->regions);
    g_free(space);
}

static Region *region_at(const ThaAddressSpace *space, guint index)
{
    return &g_array_index(space->regions, Region, index);
}

static guint find_first_ending_after(const ThaAddressSpace *space, guint64 address)
{
    guint low = 0;
    guint high = space->regions->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (region_at(space, middle)->mapping.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Makes `address` a border between regions, and returns the index of the first one from there. */
static guint split_at(ThaAddressSpace *space, guint64 address)
{
    guint index = find_first_ending_after(space, address);
    if (index == space->regions->len || region_at(space, index)->mapping.start >= address)
        return index;
    Region upper = *region_at(space, index);
    upper.mapping.offset += address - upper.mapping.start;
    upper.mapping.start = address;
    region_at(space, index)->mapping.end = address;
    g_array_insert_val(space->regions, index + 1, upper);
    return index + 1;
}

void tha_address_space_map(ThaAddressSpace *space, const ThaMapping *mapping)
{
    Region region = {*mapping, tha_images_get(space->images, mapping)};
    region.mapping.path = tha_image_get_path(region.image);
    guint first = split_at(space, mapping->start);
    guint end = split_at(space, mapping->end);
    if (end > first)
        g_array_remove_range(space->regions, first, end - first);
    g_array_insert_val(space->regions, first, region);
}

static void map_if_code(const ThaMapping *mapping, gpointer space)
{
    if (mapping->executable)
        tha_address_space_map(space, mapping);
}

void tha_address_space_read(ThaAddressSpace *space, guint32 tid)
{
    tha_procfs_read_mappings(tid, map_if_code, space);
}

static const Region *find_region(const ThaAddressSpace *space, guint64 address)
{
    guint index = find_first_ending_after(space, address);
    if (index == space->regions->len || region_at(space, index)->mapping.start > address)
        return NULL;
    return region_at(space, index);
}

gboolean tha_address_space_unwind(ThaAddressSpace *space, guint32 tid, const ThaSnapshot *snapshot,
                                  GPtrArray *sites)
{
    ThaFrameCursor cursor;
    tha_frame_cursor_init(&cursor, snapshot);
    g_ptr_array_set_size(sites, 0);
    while (sites->len < MAX_FRAMES) {
        /* A return address is past the call, and past the function if the call does not return. */
        guint64 address = cursor.registers[THA_REGISTER_PC] - (cursor.interrupted ? 0 : 1);
        const Region *region = find_region(space, address);
        if (!region)
            return FALSE;
        const ThaCodeSite *site = tha_image_get_site(region->image, tid, &region->mapping, address);
        g_ptr_array_add(sites, (gpointer)site);
        ThaStep step = site->is_start ? THA_STEP_OUTERMOST : tha_frame_cursor_step(&cursor, site->rule);
        if (step != THA_STEP_CALLER)
            return step == THA_STEP_OUTERMOST;
    }
    return FALSE;
}
