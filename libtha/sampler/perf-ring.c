#include "sampler/perf-ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sampler/sample-writer.h"

/* The records of perf_event_open(2), after their header. An Origin starts a sample and ends every other record. */
typedef struct {
    guint32 pid;
    guint32 tid;
    guint64 time;
} Origin;

typedef struct {
    guint32 pid;
    guint32 tid;
    guint64 start;
    guint64 length;
    guint64 offset;
    guint32 major;
    guint32 minor;
    guint64 inode;
    guint64 generation;
    guint32 protection;
    guint32 flags;
    char path[];
} MmapRecord;

typedef struct {
    guint32 pid;
    guint32 tid;
    char name[];
} CommRecord;

typedef struct {
    guint32 pid;
    guint32 parent_pid;
    guint32 tid;
    guint32 parent_tid;
} TaskRecord;

typedef struct {
    guint64 id;
    guint64 count;
} LostRecord;

typedef struct {
    guint64 time;
    const struct perf_event_header *header;
} Pending;

gboolean tha_perf_ring_map(ThaPerfRing *ring, int cpu, int fd, gsize size)
{
    void *memory = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return FALSE;
    *ring = (ThaPerfRing){cpu, fd, memory, g_malloc(G_MAXUINT16)};
    return TRUE;
}

void tha_perf_ring_clear(ThaPerfRing *ring)
{
    munmap(ring->control, ring->control->data_offset + ring->control->data_size);
    close(ring->fd);
    g_free(ring->unwrapped);
}

static const Origin *find_origin(const struct perf_event_header *header)
{
    if (header->type == PERF_RECORD_SAMPLE)
        return (const Origin *)(header + 1);
    return (const Origin *)((const guint8 *)header + header->size) - 1;
}

static const guint64 *decode_kernel_stack(const guint64 *field, ThaRawSample *sample)
{
    guint64 length = *field++;
    sample->kernel = field;
    sample->n_kernel = length;
    if (length > 0 && field[0] == (guint64)PERF_CONTEXT_KERNEL) {
        sample->kernel++;
        sample->n_kernel--;
    }
    return field + length;
}

static void decode_sample(const Origin *origin, ThaRecorder *recorder)
{
    ThaRawSample sample = {.hits = 1};
    const guint64 *field = decode_kernel_stack((const guint64 *)(origin + 1), &sample);

    ThaSnapshot snapshot = {0};
    guint64 abi = *field++;
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        static const guint8 order[] = THA_PERF_REGISTER_ORDER;
        for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
            snapshot.registers[order[i]] = *field++;
        guint64 reserved = *field++;
        snapshot.stack = (const guint8 *)field;
        if (reserved > 0 && abi == PERF_SAMPLE_REGS_ABI_64)
            snapshot.stack_size = field[reserved / sizeof *field];
        sample.user = &snapshot;
    }
    tha_recorder_sample(recorder, &(ThaTaskEvent){origin->time, origin->pid, origin->tid}, &sample);
}

static void decode_mmap(const MmapRecord *record, guint64 time, ThaRecorder *recorder)
{
    ThaMapping mapping = {
        .start = record->start,
        .end = record->start + record->length,
        .offset = record->offset,
        .device = makedev(record->major, record->minor),
        .inode = record->inode,
        .generation = record->generation,
        .executable = TRUE,
        .path = record->path,
    };
    tha_recorder_map(recorder, &(ThaTaskEvent){time, record->pid, record->tid}, &mapping);
}

static void decode(const struct perf_event_header *header, ThaRecorder *recorder)
{
    const Origin *origin = find_origin(header);
    const void *body = header + 1;
    const CommRecord *comm = body;
    const TaskRecord *task = body;

    if (header->type == PERF_RECORD_SAMPLE)
        decode_sample(origin, recorder);
    else if (header->type == PERF_RECORD_MMAP2)
        decode_mmap(body, origin->time, recorder);
    else if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC))
        tha_recorder_exec(recorder, &(ThaTaskEvent){origin->time, comm->pid, comm->tid}, comm->name);
    else if (header->type == PERF_RECORD_COMM)
        tha_recorder_rename(recorder, &(ThaTaskEvent){origin->time, comm->pid, comm->tid}, comm->name);
    else if (header->type == PERF_RECORD_FORK)
        tha_recorder_fork(recorder, &(ThaTaskEvent){origin->time, task->pid, task->tid}, task->parent_pid,
                          task->parent_tid);
    else if (header->type == PERF_RECORD_EXIT)
        tha_recorder_exit(recorder, &(ThaTaskEvent){origin->time, task->pid, task->tid});
    else if (header->type == PERF_RECORD_LOST)
        tha_recorder_lose(recorder, ((const LostRecord *)body)->count);
}

/* Returns the position up to which records were taken. */
static guint64 take_records(ThaPerfRing *ring, guint64 until, GArray *pending)
{
    const guint8 *data = (const guint8 *)ring->control + ring->control->data_offset;
    guint64 size = ring->control->data_size;
    guint64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    guint64 position = ring->control->data_tail;
    while (position < head) {
        guint64 offset = position & (size - 1);
        const struct perf_event_header *header = (const void *)(data + offset);
        if (offset + header->size > size) {
            memcpy(ring->unwrapped, header, size - offset);
            memcpy(ring->unwrapped + size - offset, data, offset + header->size - size);
            header = (const void *)ring->unwrapped;
        }
        Pending record = {find_origin(header)->time, header};
        if (record.time > until)
            break;
        g_array_append_val(pending, record);
        position += header->size;
    }
    return position;
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    guint64 left = ((const Pending *)a)->time;
    guint64 right = ((const Pending *)b)->time;
    return (left > right) - (left < right);
}

void tha_perf_rings_drain(GArray *rings, ThaRecorder *recorder)
{
    /* Whatever led up to a record of this age, on any processor, is in its ring by now. */
    guint64 until = tha_sample_writer_now();
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_autofree guint64 *tails = g_new(guint64, rings->len);
    for (guint i = 0; i < rings->len; i++)
        tails[i] = take_records(&g_array_index(rings, ThaPerfRing, i), until, pending);

    g_array_sort(pending, compare_times);
    for (guint i = 0; i < pending->len; i++)
        decode(g_array_index(pending, Pending, i).header, recorder);

    for (guint i = 0; i < rings->len; i++)
        __atomic_store_n(&g_array_index(rings, ThaPerfRing, i).control->data_tail, tails[i], __ATOMIC_RELEASE);
}
