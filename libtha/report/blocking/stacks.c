/* `tha stacks`: where each thread was at the end, a row for each frame, innermost first. */
#include "report/blocking/blocking.h"
#include "report/blocking/wait-text.h"
#include "report/table/columns.h"

#define HOLDERS_NAMED 4
/* Text shows this many frames from each end of a stack. */
#define FRAMES_AT_EACH_END 30

/* The table's first columns. All but FRAME are set in a thread's first row only. */
enum {
    FRAME,
    STATE,
    WAITS_FOR,
    WAITED,
    HOLDER,
    HOLDS,
    DEADLOCK,
    CYCLE,
    COLUMNS
};

static const ThaColumn columns[] = {
    [FRAME] = {"frame", "Frame", THA_UNIT_ID, .help = "0 for the innermost function, 1 for its caller, and so on."},
    [STATE] = {"state", "State", THA_UNIT_TEXT,
               .help = "The kind of wait that the thread was in; else running, ended or killed."},
    [WAITS_FOR] = {"waits_for", "Waits for", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
                   .help = "The lock, file or thread."},
    [WAITED] = {"waited", "Waited", THA_UNIT_TIME, THA_COLUMN_OPTIONAL, .help = "How long it had waited."},
    [HOLDER] = {"holder", "Held by", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
                .help = "The threads that held that lock, and where they took it."},
    [HOLDS] = {"holds", "Holds", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
               .help = "The locks that this thread held, and where it took them."},
    [DEADLOCK] = {"deadlock", "Deadlock", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
                  .help = "The thread's part in a deadlock."},
    [CYCLE] = {"cycle", "Cycle", THA_UNIT_ID, THA_COLUMN_HIDDEN,
               .help = "The number of the deadlock that the thread is in."},
};

/* What the text adds to the rows. */
typedef struct {
    const ThaTrace *trace;
    ThaNameStyle names;
    guint first_column;
    GPtrArray *cycles; /* for each deadlock, a GStrv of sentences */
} Stacks;

typedef struct {
    ThaTable *table;
    Stacks *stacks;
    ThaNamer *namer;
    const ThaDeadlocks *deadlocks;
    const char **links; /* for each thread: its sentence in a deadlock, or NULL */
} Builder;

static void free_stacks(gpointer stacks)
{
    g_ptr_array_unref(((Stacks *)stacks)->cycles);
    g_free(stacks);
}

static void describe_cycles(const Builder *builder)
{
    for (guint c = 0; c < builder->deadlocks->cycles->len; c++) {
        const GArray *cycle = builder->deadlocks->cycles->pdata[c];
        char **sentences = g_new0(char *, cycle->len + 1);

        for (guint i = 0; i < cycle->len; i++) {
            const ThaDeadlockLink *link = &g_array_index(cycle, ThaDeadlockLink, i);

            sentences[i] = tha_describe_deadlock_link(builder->namer, builder->stacks->names, link);
            builder->links[link->thread->index] = sentences[i];
        }
        g_ptr_array_add(builder->stacks->cycles, sentences);
    }
}

static const char *get_taker(const Builder *builder, const ThaThread *thread, const ThaHeldLock *lock)
{
    return tha_function_get_name(tha_namer_get_user(builder->namer, thread, lock->context), builder->stacks->names);
}

static char *describe_holders(const Builder *builder, const ThaThread *thread)
{
    const GArray *blockers = builder->deadlocks->blockers[thread->index];
    GString *text = g_string_new(NULL);

    for (guint i = 0; blockers && i < MIN(blockers->len, HOLDERS_NAMED); i++) {
        const ThaBlocker *blocker = &g_array_index(blockers, ThaBlocker, i);
        g_autofree char *holder = tha_describe_thread(builder->stacks->trace, blocker->thread->index);

        if (blocker->lock)
            g_string_append_printf(text, "%s%s in %s", i > 0 ? ", " : "", holder,
                                   get_taker(builder, blocker->thread, blocker->lock));
    }
    if (blockers && blockers->len > HOLDERS_NAMED)
        g_string_append_printf(text, " and %u more", blockers->len - HOLDERS_NAMED);
    return g_string_free(text, FALSE);
}

static char *describe_holds(const Builder *builder, const ThaThread *thread)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < thread->state.n_held; i++) {
        const ThaHeldLock *held = &thread->state.held[i];

        g_string_append_printf(
            text, "%s%s from %s", i > 0 ? ", " : "",
            tha_namer_get_lock(builder->namer, thread->process, held->object, THA_TALLY_HOLD)->name,
            get_taker(builder, thread, held));
    }
    return g_string_free(text, FALSE);
}

static const char *get_state(const ThaThread *thread)
{
    if (thread->state.wait_kind == THA_TALLY_SPIN)
        return "spinning";
    if (thread->state.wait_kind)
        return tha_metric_for_cost(tha_cost_for_tally_kind(thread->state.wait_kind))->key;
    if (!thread->recorded)
        return "unknown";
    if (thread->ended || thread->process->fate == THA_FATE_EXITED || thread->process->fate == THA_FATE_EXECED)
        return "ended";
    return thread->process->fate == THA_FATE_KILLED ? "killed" : "running";
}

/* Takes the text, which may be NULL or empty. */
static void take_text(const Builder *builder, guint row, guint column, char *text)
{
    if (text && *text)
        tha_table_set(builder->table, row, builder->stacks->first_column + column,
                      tha_value_text(tha_table_intern(builder->table, text)));
    g_free(text);
}

static void set_state(const Builder *builder, guint row, const ThaThread *thread)
{
    guint first = builder->stacks->first_column;
    guint cycle = builder->deadlocks->cycle_of[thread->index];

    tha_table_set(builder->table, row, first + STATE, tha_value_text(get_state(thread)));
    take_text(builder, row, WAITS_FOR, tha_describe_awaited(builder->namer, builder->deadlocks, thread));
    take_text(builder, row, HOLDER, describe_holders(builder, thread));
    take_text(builder, row, HOLDS, describe_holds(builder, thread));
    if (thread->state.wait_kind)
        tha_table_set(builder->table, row, first + WAITED,
                      tha_value_integer(thread->end - MIN(thread->clocked, thread->end)));
    if (cycle > 0) {
        tha_table_set(builder->table, row, first + CYCLE, tha_value_integer(cycle));
        take_text(builder, row, DEADLOCK, g_strconcat("deadlock: ", builder->links[thread->index], NULL));
    } else if (builder->deadlocks->stuck[thread->index]) {
        take_text(builder, row, DEADLOCK, g_strdup("stuck behind a deadlock"));
    }
}

/* The functions on the stack, innermost first. A wait outside instrumented code has a context but no frames. */
static GPtrArray *list_frames(const ThaThread *thread)
{
    const ThaThreadState *state = &thread->state;
    guint32 top = state->n_frames > 0 ? state->frames[state->n_frames - 1].context : 0;
    GPtrArray *frames = g_ptr_array_new();

    for (guint32 context = state->context; context > top; context = thread->contexts[context].parent)
        g_ptr_array_add(frames, (gpointer)tha_thread_get_function(thread, context));
    for (guint i = state->n_frames; i-- > 0;)
        g_ptr_array_add(frames, (gpointer)tha_thread_get_function(thread, state->frames[i].context));
    return frames;
}

static void add_thread(const Builder *builder, const ThaThread *thread, const guint8 *functions,
                       const ThaQuery *query)
{
    g_autoptr(GPtrArray) frames = list_frames(thread);
    ThaRow identity =
        THA_ROW(.thread = thread->index, .start = thread->clocked, .end = MAX(thread->end, thread->clocked + 1));
    guint first_row = tha_table_row_count(builder->table);
    gboolean wanted = !query->function;
    guint shown = 0;

    for (guint i = 0; i < frames->len; i++)
        wanted |= functions[((const ThaFunction *)frames->pdata[i])->index];
    if (!wanted)
        return;
    for (guint i = 0; i < frames->len && (query->depth == 0 || shown < query->depth); i++) {
        if (tha_namer_is_hidden(builder->namer, frames->pdata[i]))
            continue;
        identity.function = ((const ThaFunction *)frames->pdata[i])->index;
        tha_table_set(builder->table, tha_table_add_row(builder->table, identity),
                      builder->stacks->first_column + FRAME, tha_value_integer(shown++));
    }
    if (shown == 0)
        tha_table_add_row(builder->table, identity);
    set_state(builder, first_row, thread);
}

static void note_stalls(ThaTable *table, const ThaTrace *trace, const ThaDeadlocks *deadlocks)
{
    for (guint i = 0; i < trace->n_processes && deadlocks->cycles->len == 0; i++)
        if (tha_process_is_stalled(trace->processes[i]))
            tha_table_add_note(
                table,
                "Every thread of process %u waits for another, with no timeout: that is a deadlock, unless a "
                "signal handler or another process is to wake one.",
                trace->processes[i]->pid);
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const ThaQuery *query = request->query;
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, error);
    g_autofree guint8 *functions = threads ? tha_query_select_functions(query, trace, error) : NULL;

    if (!functions)
        return NULL;

    g_autoptr(ThaNamer) namer = tha_namer_new(trace, query);
    g_autoptr(ThaDeadlocks) deadlocks = tha_deadlocks_find(trace);
    g_autofree const char **links = g_new0(const char *, trace->n_threads);
    Stacks *stacks = g_new(Stacks, 1);
    ThaTable *table = tha_table_new("Stacks");
    Builder builder = {table, stacks, namer, deadlocks, links};

    tha_table_set_data(table, stacks, free_stacks);
    tha_columns_add_thread(table, trace, 0);
    tha_columns_add_function(table, trace, query->names);
    *stacks = (Stacks){trace, query->names, tha_table_add_columns(table, columns, COLUMNS),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    describe_cycles(&builder);
    for (guint i = 0; i < threads->len; i++)
        add_thread(&builder, threads->pdata[i], functions, query);
    note_stalls(table, trace, deadlocks);
    tha_table_set_placeholder(table, "No thread was in that function.");
    return table;
}

/* ---- Text ---- */

/* Threads that are in the same place are written once. */
typedef struct {
    GPtrArray *threads;
    guint row;
    guint n_rows;
    guint64 longest;
} Block;

static ThaValue get_cell(const ThaTable *table, guint row, guint column)
{
    return tha_table_get(table, row, ((const Stacks *)tha_table_data(table))->first_column + column);
}

static char *get_block_key(const ThaTable *table, guint row, guint n_rows)
{
    static const guint texts[] = {STATE, WAITS_FOR, HOLDER, HOLDS, DEADLOCK};
    GString *key = g_string_new(NULL);

    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(key, "%s\n",
                               get_cell(table, row, texts[i]).known ? get_cell(table, row, texts[i]).text : "");
    for (guint i = 0; i < n_rows; i++)
        g_string_append_printf(key, "%u ", tha_table_row(table, row + i).function);
    return g_string_free(key, FALSE);
}

static void free_block(gpointer block)
{
    g_ptr_array_unref(((Block *)block)->threads);
    g_free(block);
}

static GPtrArray *list_blocks(const ThaTable *table, const GArray *rows)
{
    const Stacks *stacks = tha_table_data(table);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *blocks = g_ptr_array_new_with_free_func(free_block);

    for (guint i = 0; i < rows->len; i++) {
        guint row = g_array_index(rows, guint, i);
        guint n_rows = 1;

        if (!get_cell(table, row, STATE).known)
            continue;
        while (row + n_rows < tha_table_row_count(table) && !get_cell(table, row + n_rows, STATE).known)
            n_rows++;

        g_autofree char *key = get_block_key(table, row, n_rows);
        Block *block = g_hash_table_lookup(by_key, key);

        if (!block) {
            block = g_memdup2(&(Block){g_ptr_array_new(), row, n_rows, 0}, sizeof(Block));
            g_ptr_array_add(blocks, block);
            g_hash_table_insert(by_key, g_steal_pointer(&key), block);
        }
        g_ptr_array_add(block->threads, stacks->trace->threads[tha_table_row(table, row).thread]);
        block->longest = MAX(block->longest, (guint64)get_cell(table, row, WAITED).integer);
    }
    return blocks;
}

static void write_heading(ThaWriter *writer, const ThaTable *table, const Block *block)
{
    const ThaThread *thread = block->threads->pdata[0];
    gboolean alone = block->threads->len == 1;
    g_autofree char *who =
        alone ? tha_describe_thread(thread->process->trace, thread->index) : tha_describe_threads(block->threads);
    g_autoptr(GString) state = g_string_new(get_cell(table, block->row, STATE).text);
    ThaValue awaited = get_cell(table, block->row, WAITS_FOR);

    if (g_str_equal(state->str, "killed"))
        g_string_assign(state, "was in no wait when its process was killed or crashed");
    else if (g_str_equal(state->str, "ended") && get_cell(table, block->row, FRAME).known)
        g_string_assign(state, "was in no wait when its process ended");
    if (awaited.known)
        g_string_append_printf(state, " on %s", awaited.text);
    if (get_cell(table, block->row, WAITED).known)
        g_string_append_printf(state, " for %s%s", alone ? "" : "up to ",
                               tha_format(THA_UNIT_TIME, block->longest).text);
    if (get_cell(table, block->row, DEADLOCK).known)
        g_string_append(state,
                        get_cell(table, block->row, CYCLE).known ? ", deadlocked" : ", stuck behind the deadlock");
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s%s: %s", alone ? "" : "threads ", who, state->str);
}

static void write_detail(ThaWriter *writer, const char *label, ThaValue value)
{
    if (value.known)
        tha_writer_indented(writer, THA_STYLE_PLAIN, 4, "%s %s", label, value.text);
}

static void write_block(ThaWriter *writer, const ThaTable *table, const Block *block)
{
    const Stacks *stacks = tha_table_data(table);

    write_heading(writer, table, block);
    write_detail(writer,
                 ((const ThaThread *)block->threads->pdata[0])->state.wait_kind == THA_TALLY_CONDITION
                     ? "its mutex is held by"
                     : "held by",
                 get_cell(table, block->row, HOLDER));
    write_detail(writer, "holds", get_cell(table, block->row, HOLDS));
    for (guint i = 0; i < block->n_rows && get_cell(table, block->row, FRAME).known; i++) {
        if (i == FRAMES_AT_EACH_END && block->n_rows > 3 * FRAMES_AT_EACH_END) {
            i = block->n_rows - FRAMES_AT_EACH_END;
            tha_writer_indented(writer, THA_STYLE_DIM, 4, "… %s more",
                                tha_format(THA_UNIT_COUNT, i - FRAMES_AT_EACH_END).text);
        }
        tha_writer_indented(
            writer, THA_STYLE_PLAIN, 4, "#%u %s", i,
            tha_function_get_name(stacks->trace->functions[tha_table_row(table, block->row + i).function],
                                  stacks->names));
    }
}

static gboolean write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    const Stacks *stacks = tha_table_data(table);
    g_autoptr(GPtrArray) blocks = list_blocks(table, rows);

    for (guint i = 0; i < stacks->cycles->len; i++) {
        tha_writer_paragraph(writer, THA_STYLE_WARNING, "Deadlock:");
        for (char **sentence = stacks->cycles->pdata[i]; *sentence; sentence++)
            tha_writer_indented(writer, THA_STYLE_PLAIN, 4, "%s", *sentence);
        g_string_append_c(writer->buffer, '\n');
    }
    if (blocks->len == 0)
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
    for (guint i = 0; i < blocks->len; i++) {
        g_string_append(writer->buffer, i > 0 ? "\n" : "");
        write_block(writer, table, blocks->pdata[i]);
        if (!tha_writer_flush(writer, error))
            return FALSE;
    }
    return TRUE;
}

const ThaReport tha_stacks_report = {
    .usage =
        {
            .name = "stacks",
            .summary = "each thread's stack and wait, now or at the end; deadlocks",
            .example = "tha stacks tha.4242",
            .options = THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_HIDE | THA_OPTION_DEPTH,
        },
    .build = build,
    .write_text = write_text,
};
