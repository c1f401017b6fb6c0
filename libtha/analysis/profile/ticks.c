#include "analysis/profile/ticks.h"

#include "analysis/profile/profile.h"

#define NO_PARENT THA_TICKS_SECTIONS
#define TICK_WITHOUT_SAMPLES 1000000

static const struct {
    const char *name;
    ThaTickSection parent;
    ThaTickKey last_key;
} section_info[THA_TICKS_SECTIONS] = {
    {"Process", NO_PARENT, THA_TICK_KEY_PROCESS},
    {"Process_Module", THA_TICKS_PROCESS, THA_TICK_KEY_MODULE},
    {"Process_Module_Symbol", THA_TICKS_PROCESS_MODULE, THA_TICK_KEY_SYMBOL},
    {"Process_Thread", THA_TICKS_PROCESS, THA_TICK_KEY_THREAD},
    {"Process_Thread_Module", THA_TICKS_PROCESS_THREAD, THA_TICK_KEY_MODULE},
    {"Process_Thread_Module_Symbol", THA_TICKS_PROCESS_THREAD_MODULE, THA_TICK_KEY_SYMBOL},
    {"Module", NO_PARENT, THA_TICK_KEY_MODULE},
    {"Module_Symbol", THA_TICKS_MODULE, THA_TICK_KEY_SYMBOL},
};

typedef struct {
    ThaTicks *ticks;
    GHashTable *rows;
    const guint8 *wanted; /* by function */
} Builder;

const char *tha_tick_section_get_name(ThaTickSection section)
{
    return section_info[section].name;
}

ThaTickKey tha_tick_section_get_last_key(ThaTickSection section)
{
    return section_info[section].last_key;
}

static guint hash_row(gconstpointer key)
{
    const ThaTickRow *row = key;
    guint64 mixed = (GPOINTER_TO_SIZE(row->parent) * 31 + GPOINTER_TO_SIZE(row->function)) * 31 +
                    GPOINTER_TO_SIZE(row->process) + GPOINTER_TO_SIZE(row->thread) + GPOINTER_TO_SIZE(row->module);
    return (mixed + row->section) * 0x9e3779b97f4a7c15ULL >> 32;
}

static gboolean rows_equal(gconstpointer a, gconstpointer b)
{
    const ThaTickRow *left = a;
    const ThaTickRow *right = b;
    return left->section == right->section && left->process == right->process && left->thread == right->thread &&
           left->module == right->module && left->function == right->function;
}

static ThaTickRow *get_row(Builder *builder, ThaTickSection section, const ThaTickRow *parent,
                           const ThaTickRow *leaf)
{
    ThaTickRow key = parent ? *parent : (ThaTickRow){0};
    ThaTickKey last = section_info[section].last_key;
    key = (ThaTickRow){
        .section = section,
        .parent = parent,
        .process = last == THA_TICK_KEY_PROCESS ? leaf->process : key.process,
        .thread = last == THA_TICK_KEY_THREAD ? leaf->thread : key.thread,
        .module = last == THA_TICK_KEY_MODULE ? leaf->module : key.module,
        .function = last == THA_TICK_KEY_SYMBOL ? leaf->function : NULL,
    };
    ThaTickRow *row = g_hash_table_lookup(builder->rows, &key);
    if (!row) {
        row = g_memdup2(&key, sizeof key);
        g_hash_table_add(builder->rows, row);
        g_ptr_array_add(builder->ticks->sections[section], row);
    }
    return row;
}

static void add_leaf(Builder *builder, const ThaTickRow *leaf)
{
    ThaTickRow *rows[THA_TICKS_SECTIONS + 1] = {NULL};
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++) {
        rows[section] = get_row(builder, section, rows[section_info[section].parent], leaf);
        rows[section]->cpu += leaf->cpu;
        rows[section]->ticks += leaf->ticks;
    }
}

static void add_function(Builder *builder, const ThaThread *thread, const ThaFunction *function, guint64 cpu,
                         guint64 ticks)
{
    if (cpu > 0 && builder->wanted[function->index])
        add_leaf(builder, &(ThaTickRow){.process = thread->process,
                                        .thread = thread,
                                        .module = function->module ? function->module->name : function->name,
                                        .function = function,
                                        .cpu = cpu,
                                        .ticks = ticks});
}

/* ---- From samples, which know the code that ran also where it is not instrumented ---- */

static gboolean is_in_range(const ThaSample *sample, ThaRange range)
{
    return sample->time >= range.from && sample->time <= range.to;
}

static ThaTickRow sum_samples(const ThaSample *samples, gsize count, ThaRange range)
{
    ThaTickRow sum = {0};
    for (gsize i = 0; i < count; i++) {
        if (is_in_range(&samples[i], range)) {
            sum.cpu += samples[i].cpu;
            sum.ticks++;
        }
    }
    return sum;
}

/* `sums` has a zeroed element for each function, before and after. */
static void add_thread_samples(Builder *builder, const ThaThread *thread, ThaRange range, ThaTickRow *sums)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (const ThaSample *sample = thread->samples; sample < thread->samples + thread->n_samples; sample++) {
        if (!is_in_range(sample, range))
            continue;
        ThaTickRow *sum = &sums[sample->function->index];
        sum->cpu += sample->cpu;
        if (sum->ticks++ == 0)
            g_ptr_array_add(seen, (gpointer)sample->function);
    }
    for (guint i = 0; i < seen->len; i++) {
        const ThaFunction *function = seen->pdata[i];
        add_function(builder, thread, function, sums[function->index].cpu, sums[function->index].ticks);
        sums[function->index] = (ThaTickRow){0};
    }
}

static gboolean add_samples(Builder *builder, const ThaTrace *trace, const ThaQuery *query,
                            GCancellable *cancellable, GError **error)
{
    ThaRange range;
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, error);
    if (!threads || !tha_query_get_range(query, trace, &range, error))
        return FALSE;

    g_autofree ThaTickRow *sums = g_new0(ThaTickRow, trace->n_functions);
    for (guint i = 0; i < threads->len; i++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return FALSE;
        add_thread_samples(builder, threads->pdata[i], range, sums);
    }

    ThaTickRow idle = sum_samples(trace->idle_samples, trace->n_idle_samples, range);
    idle.module = "[idle]";
    if (idle.ticks > 0 && threads->len == trace->n_threads && !query->function)
        add_leaf(builder, &idle);

    builder->ticks->total_cpu = idle.cpu;
    for (guint i = 0; i < trace->n_threads; i++)
        builder->ticks->total_cpu +=
            sum_samples(trace->threads[i]->samples, trace->threads[i]->n_samples, range).cpu;
    return TRUE;
}

/* ---- From clocks ---- */

static gboolean add_profile(Builder *builder, const ThaTrace *trace, const ThaQuery *query,
                            GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, query, cancellable, error);
    if (!profile)
        return FALSE;
    builder->ticks->total_cpu = profile->program_cpu;

    /* Rounding the running sum keeps each row within a tick, and the whole as well. */
    guint64 sum = TICK_WITHOUT_SAMPLES / 2;
    for (guint t = 0; t < profile->n_threads; t++) {
        const ThaBreakdown *breakdown = profile->threads[t];
        for (guint f = 0; f < breakdown->n_functions; f++) {
            guint64 cpu = breakdown->functions[f].own->value[THA_COST_CPU];
            guint64 ticks = (sum + cpu) / TICK_WITHOUT_SAMPLES - sum / TICK_WITHOUT_SAMPLES;
            add_function(builder, breakdown->thread, breakdown->functions[f].function, cpu, ticks);
            sum += cpu;
        }
    }
    return TRUE;
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const ThaTickRow *left = *(const ThaTickRow *const *)a;
    const ThaTickRow *right = *(const ThaTickRow *const *)b;
    if (left->parent != right->parent)
        return left->parent->rank < right->parent->rank ? -1 : 1;
    return (left->cpu < right->cpu) - (left->cpu > right->cpu);
}

ThaTicks *tha_ticks_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    g_autofree guint8 *wanted = tha_query_select_functions(query, trace, error);
    if (!wanted)
        return NULL;
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_row, rows_equal);
    Builder builder = {g_new0(ThaTicks, 1), rows, wanted};
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++)
        builder.ticks->sections[section] = g_ptr_array_new_with_free_func(g_free);

    if (!(trace->sampled ? add_samples : add_profile)(&builder, trace, query, cancellable, error)) {
        tha_ticks_free(builder.ticks);
        return NULL;
    }
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++) {
        GPtrArray *sorted = builder.ticks->sections[section];
        g_ptr_array_sort(sorted, compare_rows);
        for (guint i = 0; i < sorted->len; i++)
            ((ThaTickRow *)sorted->pdata[i])->rank = i;
    }
    return builder.ticks;
}

void tha_ticks_free(ThaTicks *ticks)
{
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++)
        g_ptr_array_unref(ticks->sections[section]);
    g_free(ticks);
}
