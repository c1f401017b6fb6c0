#include "runtime/thread/frames.h"

#include "runtime/process/settings.h"
#include "runtime/process/store.h"
#include "runtime/thread/timing.h"

/* Each segment is four times the last. The small ones are in the trace, where they show a dead thread's stack. */
#define FIRST_SEGMENT_FRAMES 128
#define LARGEST_FILED_SEGMENT 2048
#define LARGEST_SEGMENT (2 * 1024 * 1024)
#define ROOT_SP (UINT64_C(1) << 62)

/* Fields of tha_frames_record.scratch. */
enum {
    SEGMENT_FRAMES,
    SEGMENT_IS_FILED
};

static size_t segment_size(size_t frames)
{
    return sizeof(struct tha_frames_record) + frames * sizeof(struct tha_frame);
}

static struct tha_frames_record *segment_at(struct tha_frame *first)
{
    return (struct tha_frames_record *)first - 1;
}

static struct tha_frame *segment_end(struct tha_frames_record *segment)
{
    return &segment->frames[segment->scratch[SEGMENT_FRAMES] - 1];
}

/* `offset` is NULL for a segment in private memory. */
static struct tha_frames_record *make_segment(size_t frames, uint64_t *offset)
{
    struct tha_block_header header = {.type = THA_BLOCK_FRAMES, .size = (uint32_t)segment_size(frames)};
    struct tha_frames_record *segment = offset ? store_block(header, offset) : pages_alloc(segment_size(frames));
    if (segment) {
        segment->scratch[SEGMENT_FRAMES] = frames;
        segment->scratch[SEGMENT_IS_FILED] = offset != NULL;
        segment_end(segment)->scratch_function = FRAME_END;
    }
    return segment;
}

static bool can_afford(size_t frames)
{
    return LOAD(store_pressure) == PRESSURE_NONE && segment_size(frames) < settings.max_size / 2048;
}

static void free_private_segments(struct tha_frames_record *segment)
{
    while (segment) {
        struct tha_frame *end = segment_end(segment);
        struct tha_frames_record *next = end->scratch ? segment_at((struct tha_frame *)end->scratch) : NULL;
        if (!segment->scratch[SEGMENT_IS_FILED])
            pages_free(segment, segment_size(segment->scratch[SEGMENT_FRAMES]));
        else if (!segment->next)
            end->scratch = 0;
        segment = next;
    }
}

static bool make_first_segment(struct recorder *recorder)
{
    struct tha_block_header header = {.type = THA_BLOCK_LIVE, .size = sizeof *recorder->live};
    recorder->live = store_block(header, &recorder->live_offset);
    size_t frames = can_afford(FIRST_SEGMENT_FRAMES) ? FIRST_SEGMENT_FRAMES : FIRST_SEGMENT_FRAMES / 4;
    struct tha_frames_record *segment = recorder->live ? make_segment(frames, &recorder->live->frames) : NULL;
    if (!segment)
        return false;
    recorder->root = &segment->frames[1];
    frame_push(recorder, recorder->root, FRAME_SLOW_EXIT, 0, 0, ROOT_SP, 0);
    return true;
}

bool frames_start(struct recorder *recorder)
{
    if (!recorder->root && !make_first_segment(recorder))
        return false;
    while (frame_itself(recorder->top) != recorder->root)
        frame_pop(recorder, frame_itself(recorder->top));
    free_private_segments(segment_at(recorder->root - 1));
    recorder->live->wait_kind = 0;
    recorder->live->held_count = 0;
    memset(recorder->live->held, 0, sizeof recorder->live->held);
    recorder->now.floor = recorder->root;
    return true;
}

static bool add_segment(struct recorder *recorder, struct tha_frame *end)
{
    struct tha_frames_record *last = segment_at(recorder->root - 1);
    while (segment_end(last) != end)
        last = segment_at((struct tha_frame *)segment_end(last)->scratch);
    size_t frames = 4 * last->scratch[SEGMENT_FRAMES];
    if (frames > LARGEST_SEGMENT)
        return false;

    uint64_t began = timing_work_begin(recorder);
    bool filed = last->scratch[SEGMENT_IS_FILED] && frames <= LARGEST_FILED_SEGMENT && can_afford(frames);
    struct tha_frames_record *segment = make_segment(frames, filed ? &last->next : NULL);
    if (segment)
        end->scratch = (uintptr_t)segment->frames;
    timing_work_end(recorder, began);
    return segment;
}

struct tha_frame *frames_cross(struct recorder *recorder)
{
    struct tha_frame *below = recorder->top;
    struct tha_frame *end = below + 1;
    if (!end->scratch && !add_segment(recorder, end))
        return NULL;
    struct tha_frame *link = (struct tha_frame *)end->scratch;
    *link = (struct tha_frame){.scratch_function = FRAME_LINK,
                               .scratch_trail = below->scratch_trail,
                               .open = below->open,
                               .context = below->context,
                               .scratch = (uintptr_t)below};
    return link + 1;
}
