/* What the user should know about a trace before believing its numbers. */
#include "trace/private.h"

/* Conditions beyond enum tha_process_flag. */
enum {
    KILLED = 1 << 26,
    RUNNING = 1 << 27,
    CUT = 1 << 28,
    DAMAGED = 1 << 29,
    FILE_FLAGS = KILLED - 1,
};

static const struct {
    guint32 condition;
    const char *text;
} process_notes[] = {
    {RUNNING, "still running; this is the trace so far"},
    {KILLED, "killed or crashed; the trace runs up to that moment"},
    {CUT, "the trace file is truncated; what it lacks is left out"},
    {DAMAGED, "the trace file is damaged; numbers may be missing or wrong"},
    {THA_PROCESS_STOPPED, "recording stopped early"},
    {THA_PROCESS_COARSENED, "detail was dropped to stay within THA_MAX_SIZE; counts and totals are whole"},
    {THA_PROCESS_MERGED_RECURSION, "recursive calls were merged; inclusive times inside cycles may be too low"},
    {THA_PROCESS_MERGED_CONTEXTS, "too many calling contexts; later ones are merged under [merged]"},
    {THA_PROCESS_MERGED_OBJECTS, "too many locks or files; later ones are merged into one"},
    {THA_PROCESS_TOO_DEEP, "calls past the depth limit are counted, but their time is merged into their callers"},
    {THA_PROCESS_STDIO_UNSEEN, "this libc's stdio could not be followed; its I/O is missing, and its waits "
                               "show as other_wait"},
    {THA_PROCESS_OWN_ALLOCATOR, "the executable has its own malloc; allocs counts only what that passes on to a "
                                "library's, so build the allocator as a shared library"},
    {THA_PROCESS_BYPASSED, "libc came before libtha, so calls, waits and I/O may be missing; link the program "
                           "itself with -ltha, before -lc"},
};

void tha_loader_note(ThaLoader *loader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(loader->notes, note, g_str_equal, NULL))
        g_ptr_array_add(loader->notes, g_steal_pointer(&note));
}

static guint32 get_conditions(const ThaProcessPrivate *self)
{
    guint32 conditions = self->process.flags & FILE_FLAGS;

    /* The records of a running process are read one after another, so they need not agree. */
    if (self->process.fate == THA_FATE_RUNNING)
        return conditions | RUNNING;
    if (self->process.fate == THA_FATE_KILLED && self->path && !(conditions & THA_PROCESS_STOPPED))
        conditions |= KILLED;
    return conditions | (self->cut ? CUT : self->damaged ? DAMAGED : 0);
}

/* One note, however many processes it is true of. */
static void note_condition(ThaLoader *loader, guint32 condition, const char *text)
{
    const ThaProcessPrivate *first = NULL;
    guint count = 0;

    for (guint i = 0; i < loader->processes->len; i++) {
        if (get_conditions(loader->processes->pdata[i]) & condition) {
            first = first ? first : loader->processes->pdata[i];
            count++;
        }
    }
    if (!first)
        return;

    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%s (pid %u)", first->process.name, first->process.pid);
    if (count > 1)
        g_string_append_printf(note, " and %u more", count - 1);
    g_string_append_printf(note, ": %s", text);
    if (condition == THA_PROCESS_STOPPED && first->header.stop_errno)
        g_string_append_printf(note, " (%s)", g_strerror((gint)first->header.stop_errno));
    tha_loader_note(loader, "%s", note->str);
}

static void note_missing_names(ThaLoader *loader)
{
    const ThaTrace *trace = &loader->trace;
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < trace->n_threads; i++) {
        for (guint id = 1; id < trace->threads[i]->n_contexts; id++) {
            const ThaContext *context = &trace->threads[i]->contexts[id];
            ThaModule *module = context->function->module;
            if (context->counted && !context->function->symbol && module && g_hash_table_add(noted, module))
                tha_loader_note(loader,
                                "no symbols for functions of %s, so they show as addresses; -exec takes an "
                                "unstripped copy of the same build",
                                module->name);
        }
    }
}

static gboolean is_executable(gpointer identity G_GNUC_UNUSED, gpointer module, gpointer data G_GNUC_UNUSED)
{
    return ((const ThaModulePrivate *)module)->is_executable;
}

void tha_loader_add_notes(ThaLoader *loader)
{
    const ThaTrace *trace = &loader->trace;

    for (gsize i = 0; i < G_N_ELEMENTS(process_notes); i++)
        note_condition(loader, process_notes[i].condition, process_notes[i].text);
    if (!trace->instrumented && !trace->sampled && !(trace->flags & (THA_PROCESS_UNWOUND | THA_PROCESS_BYPASSED)))
        tha_loader_note(loader, "no function calls were recorded; compile with -finstrument-functions to see them");
    if (loader->options.executable && !g_hash_table_find(loader->modules, is_executable, NULL))
        tha_loader_note(loader, "%s is not the build that was traced, so no names are taken from it",
                        loader->options.executable);
    note_missing_names(loader);
    loader->trace.notes = (const char *const *)loader->notes->pdata;
}
