#include "sampler/kernel-frames.h"

#include "sampler/code-symbols.h"

struct ThaKernelFrames {
    ThaSampleWriter *writer;
    guint32 module; /* 0 until the first frame */
    GThread *reader;
    gint is_read;
    ThaCodeSymbols *symbols; /* NULL until the reader is joined */
    GArray *unnamed;         /* addresses */
};

ThaKernelFrames *tha_kernel_frames_new(ThaSampleWriter *writer)
{
    ThaKernelFrames *kernel = g_new0(ThaKernelFrames, 1);
    kernel->writer = writer;
    kernel->unnamed = g_array_new(FALSE, FALSE, sizeof(guint64));
    return kernel;
}

void tha_kernel_frames_free(ThaKernelFrames *kernel)
{
    tha_kernel_frames_name(kernel, TRUE);
    g_clear_pointer(&kernel->symbols, tha_code_symbols_free);
    g_array_unref(kernel->unnamed);
    g_free(kernel);
}

static gpointer read_symbols(gpointer data)
{
    ThaKernelFrames *kernel = data;
    ThaCodeSymbols *symbols = tha_code_symbols_read_kernel();
    g_atomic_int_set(&kernel->is_read, TRUE);
    return symbols;
}

/* Returns the start of the function, the address itself while the symbols are being read, or 0. */
static guint64 name_address(ThaKernelFrames *kernel, guint64 address)
{
    if (!kernel->symbols) {
        g_array_append_val(kernel->unnamed, address);
        return address;
    }
    ThaCodeSymbol *symbol = tha_code_symbols_find(kernel->symbols, address);
    if (!symbol)
        return 0;
    tha_code_symbol_write(symbol, kernel->writer, kernel->module);
    return symbol->address;
}

guint32 tha_kernel_frames_add(ThaKernelFrames *kernel, guint32 parent, const guint64 *addresses, gsize count)
{
    if (count > 0 && !kernel->module) {
        ThaModuleEntry entry = {.kind = THA_SAMPLES_MODULE_KERNEL, .path = "[kernel]"};
        kernel->module = tha_sample_writer_add_module(kernel->writer, &entry);
        kernel->reader = g_thread_new("kallsyms", read_symbols, kernel);
    }
    for (gsize i = count; i-- > 0;) {
        guint64 function = name_address(kernel, addresses[i] - (i > 0 ? 1 : 0));
        parent = tha_sample_writer_add_frame(kernel->writer, parent, kernel->module, function);
    }
    return parent;
}

void tha_kernel_frames_name(ThaKernelFrames *kernel, gboolean wait)
{
    if (!kernel->reader || !(wait || g_atomic_int_get(&kernel->is_read)))
        return;
    kernel->symbols = g_thread_join(g_steal_pointer(&kernel->reader));
    for (guint i = 0; i < kernel->unnamed->len; i++)
        name_address(kernel, g_array_index(kernel->unnamed, guint64, i));
}
