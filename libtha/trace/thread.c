/* A thread's record, contexts and tallies. */
#include "trace/large.h"
#include "trace/numbers.h"
#include "trace/private.h"

ThaThreadPrivate *tha_thread_new(ThaProcessPrivate *process)
{
    ThaThreadPrivate *self = g_new0(ThaThreadPrivate, 1);

    self->thread.process = &process->process;
    self->thread.contexts = g_new0(ThaContext, 1);
    self->thread.contexts[0].function = process->process.trace->root;
    self->thread.n_contexts = 1;
    self->thread.nodes = g_new0(ThaNode, 1);
    self->thread.tallies = g_new0(ThaTally, 1);
    self->thread.samples = g_new0(ThaSample, 1);
    self->thread.state.frames = g_new0(ThaFrame, 1);
    self->thread.state.held = g_new0(ThaHeldLock, 1);
    g_mutex_init(&self->index_mutex);
    g_ptr_array_add(process->threads, self);
    return self;
}

void tha_thread_free(ThaThreadPrivate *thread)
{
    tha_thread_finish_samples(thread);
    g_free((char *)thread->thread.label);
    g_free((char *)thread->thread.name);
    g_free(thread->thread.contexts);
    g_free(thread->thread.nodes);
    g_free(thread->thread.probes);
    g_free(thread->thread.tallies);
    g_free(thread->thread.samples);
    g_free(thread->thread.state.frames);
    g_free(thread->thread.state.held);
    g_free(thread->context_of_node);
    g_free(thread->event_blocks);
    g_free(thread->slice_blocks);
    g_clear_pointer(&thread->call_index, tha_call_index_free);
    g_mutex_clear(&thread->index_mutex);
    g_free(thread);
}

const ThaBlock *tha_thread_get_event_blocks(const ThaThread *thread, guint *n_blocks)
{
    *n_blocks = ((const ThaThreadPrivate *)thread)->n_event_blocks;
    return ((const ThaThreadPrivate *)thread)->event_blocks;
}

typedef struct {
    ThaLoader *loader;
    ThaProcessPrivate *process;
    ThaThreadPrivate *thread;
    const ThaBlockEntry *blocks;
    guint n_blocks;
} Reading;

/* All records in the blocks of one type, by id. Those of a lost block are zeros. */
static gpointer read_records(Reading *reading, guint type, gsize record_size, guint *count)
{
    guint64 capacity = 0;

    for (guint i = 0; i < reading->n_blocks; i++)
        capacity += reading->blocks[i].type == type ? reading->blocks[i].size / record_size : 0;
    guint8 *records = capacity <= G_MAXINT32 ? g_try_malloc0_n(capacity, record_size) : NULL;
    *count = records ? capacity : 0;
    tha_large_prepare(records, capacity * record_size);

    for (const ThaBlockEntry *block = reading->blocks; block < reading->blocks + reading->n_blocks; block++) {
        if (block->type != type)
            continue;
        gsize fitting = MIN(block->size / record_size, tha_excess(*count, block->first));
        if (fitting)
            tha_process_read_file(&reading->process->process, records + block->first * record_size,
                                  fitting * record_size, block->offset);
        reading->process->damaged |= fitting < block->size / record_size;
    }
    return records;
}

static const ThaFunction *get_node_function(Reading *reading, const struct tha_node_record *record)
{
    guint64 address = record->function;
    ThaModule *module = tha_process_map_address(reading->process, record->module, &address);

    if (record->kind == THA_NODE_CALL)
        return tha_loader_get_called_function(reading->loader, module, address);
    if (record->kind == THA_NODE_CODE)
        return tha_loader_get_function(reading->loader, module, address);
    return reading->loader->merged;
}

static void add_node(Reading *reading, const struct tha_node_record *record, guint32 id)
{
    ThaThreadPrivate *self = reading->thread;
    ThaThread *thread = &self->thread;
    guint32 caller = record->parent < id ? self->context_of_node[record->parent] : 0;
    guint32 callee = record->context < id ? self->context_of_node[record->context] : 0;

    reading->process->damaged |= record->parent >= id || (!callee && record->context != id);
    if (!callee) {
        callee = thread->n_contexts++;
        thread->contexts[callee] = (ThaContext){get_node_function(reading, record), caller,
                                                thread->contexts[caller].depth + 1, record->kind != THA_NODE_CODE};
    }
    self->context_of_node[id] = callee;
    thread->nodes[id] =
        (ThaNode){caller, callee, record->kind == THA_NODE_CALL ? record->calls & THA_COUNT_MASK : 0};
    thread->instrumented |= record->kind == THA_NODE_CALL;
}

static void take_probes(ThaThreadPrivate *self, const struct tha_node_record *records)
{
    ThaThread *thread = &self->thread;
    struct tha_probes empty = self->record.empty_probes;

    if (!empty.count)
        return;
    thread->empty_probe = (double)empty.time / THA_PROBE_UNITS / empty.count;
    thread->n_probes = thread->n_contexts;
    thread->probes = g_new0(struct tha_probes, thread->n_probes);
    for (guint32 id = 0; id < thread->n_nodes; id++)
        if (records[id].kind != THA_NODE_UNUSED && records[id].context == id)
            thread->probes[self->context_of_node[id]] = records[id].probes;
}

static void read_nodes(Reading *reading)
{
    ThaThread *thread = &reading->thread->thread;
    guint count;
    g_autofree struct tha_node_record *records = read_records(reading, THA_BLOCK_NODES, sizeof *records, &count);

    while (count && records[count - 1].kind == THA_NODE_UNUSED)
        count--;
    thread->n_nodes = count;
    g_free(thread->nodes);
    thread->nodes = tha_large_new0(ThaNode, MAX(count, 1));
    thread->contexts = g_renew(ThaContext, thread->contexts, MAX(count, 1));
    reading->thread->context_of_node = g_new0(guint32, count);
    for (guint32 id = 1; id < count; id++) {
        if (records[id].kind > THA_NODE_ROOT && records[id].kind <= THA_NODE_MERGED)
            add_node(reading, &records[id], id);
        else
            reading->process->damaged |= records[id].kind != THA_NODE_UNUSED;
    }
    take_probes(reading->thread, records);
    reading->process->instrumented |= thread->instrumented;
}

static void read_tallies(Reading *reading)
{
    ThaThreadPrivate *self = reading->thread;
    guint count;
    g_autofree struct tha_tally_record *records = read_records(reading, THA_BLOCK_TALLIES, sizeof *records, &count);

    while (count && records[count - 1].kind == THA_TALLY_UNUSED)
        count--;
    self->thread.n_tallies = count;
    g_free(self->thread.tallies);
    self->thread.tallies = tha_large_new0(ThaTally, MAX(count, 1));
    for (guint id = 0; id < count; id++) {
        const struct tha_tally_record *record = &records[id];
        guint32 object = record->object < reading->process->process.n_objects ? record->object : 0;

        reading->process->damaged |=
            record->kind >= THA_TALLY_KINDS || record->context >= MAX(self->thread.n_nodes, 1);
        if (record->kind != THA_TALLY_UNUSED && record->kind < THA_TALLY_KINDS)
            self->thread.tallies[id] = (ThaTally){
                .context = tha_thread_map_context(self, record->context),
                .object = record->kind == THA_TALLY_HIT ? tha_thread_map_context(self, record->object) : object,
                .kind = record->kind,
                .count = record->count & THA_COUNT_MASK,
                .wall = MIN(record->wall, THA_MAX_TIME),
                .off = MIN(record->off, MIN(record->wall, THA_MAX_TIME)),
                .amount = MIN(record->amount, THA_COUNT_MASK),
                .longest = MIN(record->longest, THA_MAX_TIME),
            };
    }
}

static ThaBlock *list_stream(const Reading *reading, guint type, guint *count)
{
    GArray *stream = g_array_new(FALSE, FALSE, sizeof(ThaBlock));

    for (const ThaBlockEntry *entry = reading->blocks; entry < reading->blocks + reading->n_blocks; entry++) {
        ThaBlock block = {entry->offset, MIN(entry->time, THA_MAX_TIME), entry->size, entry->depth, 0};
        if (entry->type == type)
            g_array_append_val(stream, block);
    }
    *count = stream->len;
    return (ThaBlock *)g_array_free(stream, FALSE);
}

static void take_record(Reading *reading, const struct tha_thread_record *record)
{
    ThaThread *thread = &reading->thread->thread;
    guint64 routine = record->routine;
    ThaModule *module = tha_process_map_address(reading->process, record->routine_module, &routine);

    reading->thread->record = *record;
    reading->process->damaged |= MAX(record->start, MAX(record->clocked, record->end)) >= THA_MAX_TIME;
    thread->recorded = TRUE;
    thread->tid = record->tid;
    thread->handle = record->handle;
    thread->start = record->start < THA_MAX_TIME ? record->start : 0;
    thread->clocked = MAX(thread->start, record->clocked < THA_MAX_TIME ? record->clocked : 0);
    thread->end = record->end < THA_MAX_TIME ? record->end : 0;
    thread->ended = thread->end != 0;
    if (record->name[0])
        thread->name = g_strndup(record->name, sizeof record->name);
    if (record->routine)
        thread->routine = tha_loader_get_called_function(reading->loader, module, routine);
}

ThaThreadPrivate *tha_thread_read(ThaLoader *loader, ThaProcessPrivate *process, const ThaBlockEntry *blocks,
                                  guint n_blocks)
{
    struct tha_thread_record record = {.creator = THA_NO_THREAD};

    if (blocks[0].type != THA_BLOCK_THREAD) {
        process->damaged = TRUE;
    } else {
        tha_process_read_file(&process->process, &record, MIN(sizeof record, blocks[0].size), blocks[0].offset);
        if (!record.tid)
            return NULL;
    }

    ThaThreadPrivate *self = tha_thread_new(process);
    Reading reading = {loader, process, self, blocks, n_blocks};
    self->id = blocks[0].thread;
    take_record(&reading, &record);
    read_nodes(&reading);
    read_tallies(&reading);
    tha_thread_read_state(self);
    tha_thread_settle_tallies(self);
    self->event_blocks = list_stream(&reading, THA_BLOCK_EVENTS, &self->n_event_blocks);
    self->slice_blocks = list_stream(&reading, THA_BLOCK_SLICES, &self->n_slice_blocks);
    return self;
}
