/* Folded stacks, as flamegraph.pl reads them: a line for each stack, "main;load;parse 1234". */

#include "export/export.h"
#include "report/table/columns.h"
#include "report/table/text.h"

/* The format has no escape for its separator. */
static void append_frame(GString *stack, const char *name)
{
    if (stack->len > 0)
        g_string_append_c(stack, ';');
    gsize start = stack->len;
    tha_text_append_safe(stack, name);
    g_strdelimit(stack->str + start, ";", ':');
}

static void write_line(GString *out, const GString *stack, guint64 amount)
{
    g_string_append_len(out, stack->str, (gssize)stack->len);
    g_string_append_c(out, ' ');
    tha_export_append_number(out, amount);
    g_string_append_c(out, '\n');
}

static gboolean write_breakdown(const ThaExport *export, const ThaBreakdown *breakdown, GError **error)
{
    g_autoptr(GString) stack = g_string_new(NULL);
    if (breakdown->thread) {
        g_autofree char *thread = tha_describe_thread(export->profile->trace, breakdown->thread->index);
        append_frame(stack, thread);
    }
    /* The length of each context's stack. The root is a frame only where it has time of its own. */
    g_autofree gsize *lengths = g_new(gsize, breakdown->n_contexts);
    lengths[0] = stack->len;
    for (guint i = 0; i < breakdown->n_contexts; i++) {
        const ThaContextCosts *context = &breakdown->contexts[i];
        g_string_truncate(stack, lengths[context->parent]);
        append_frame(stack, tha_export_get_name(export, context->function));
        if (i > 0)
            lengths[i] = stack->len;

        guint64 amount = tha_metric_amount(export->metrics->pdata[0], context->own);
        if (amount > 0)
            write_line(export->writer->buffer, stack, amount);
        if (!tha_export_continue(export, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tha_export_folded(const ThaExport *export, GError **error)
{
    if (!export->by_thread)
        return write_breakdown(export, tha_profile_get_merged(export->profile, NULL), error);
    for (guint i = 0; i < export->profile->n_threads; i++) {
        if (!write_breakdown(export, export->profile->threads[i], error))
            return FALSE;
    }
    return TRUE;
}
