#include "trace/symbols.h"

#include "format/format.h"
#include "trace/file.h"
#include "trace/numbers.h"

#include <unistd.h>

#define MAX_FILE_SIZE (G_GUINT64_CONSTANT(1) << 30)

typedef struct {
    GArray *entries;
    gboolean sorted;
} SymbolList;

struct ThaSymbolTable {
    SymbolList code;
    SymbolList data;
    char *strings;
    GStringChunk *added_names;
    const char *unit; /* while reading: the last file symbol, which the statics after it belong to */
    gboolean partial;
    gboolean fortran;
};

ThaSymbolTable *tha_symbol_table_new(void)
{
    ThaSymbolTable *table = g_new0(ThaSymbolTable, 1);

    table->code.entries = g_array_new(FALSE, FALSE, sizeof(ThaSymbolEntry));
    table->data.entries = g_array_new(FALSE, FALSE, sizeof(ThaSymbolEntry));
    table->added_names = g_string_chunk_new(4096);
    return table;
}

void tha_symbol_table_free(ThaSymbolTable *table)
{
    g_array_unref(table->code.entries);
    g_array_unref(table->data.entries);
    g_free(table->strings);
    g_string_chunk_free(table->added_names);
    g_free(table);
}

void tha_symbol_table_add_code(ThaSymbolTable *table, const char *name, guint64 address, guint64 size)
{
    ThaSymbolEntry entry = {{g_string_chunk_insert(table->added_names, name), address, size}, NULL, STB_GLOBAL};

    g_array_append_val(table->code.entries, entry);
    table->code.sorted = FALSE;
}

static void add_symbol(ThaSymbolTable *table, const Elf64_Sym *symbol, const char *name, guint64 address)
{
    guint type = ELF64_ST_TYPE(symbol->st_info), binding = ELF64_ST_BIND(symbol->st_info);
    ThaSymbolEntry entry = {{name, address, symbol->st_size}, binding == STB_LOCAL ? table->unit : NULL, binding};

    if (type == STT_FILE)
        table->unit = *name ? name : NULL;
    if (symbol->st_shndx == SHN_UNDEF && g_str_has_prefix(name, "_gfortran_"))
        table->fortran = TRUE;
    /* An undefined function with a value stays: in a non-PIE program that is the function's address. */
    if (!*name || !symbol->st_value)
        return;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        g_array_append_val(table->code.entries, entry);
    else if (type == STT_OBJECT)
        g_array_append_val(table->data.entries, entry);
}

static ThaSymbolTable *read_table(int fd, guint64 file_size)
{
    struct tha_symbols_header header;

    if (file_size > MAX_FILE_SIZE || !tha_file_read(fd, &header, sizeof header, 0) ||
        memcmp(header.magic, THA_SYMBOLS_MAGIC, sizeof header.magic) != 0 || header.symbols_size > file_size ||
        header.strings_size > file_size || sizeof header + header.symbols_size + header.strings_size > file_size)
        return NULL;

    ThaSymbolTable *table = tha_symbol_table_new();
    g_autofree Elf64_Sym *symbols = g_malloc(header.symbols_size);
    table->partial = header.only_dynamic != 0;
    table->strings = g_malloc(header.strings_size + 1);
    table->strings[header.strings_size] = '\0';
    tha_file_read(fd, symbols, header.symbols_size, sizeof header);
    tha_file_read(fd, table->strings, header.strings_size, sizeof header + header.symbols_size);
    for (gsize i = 0; i < header.symbols_size / sizeof *symbols; i++)
        if (symbols[i].st_name < header.strings_size)
            add_symbol(table, &symbols[i], table->strings + symbols[i].st_name, symbols[i].st_value);
    return table;
}

ThaSymbolTable *tha_symbol_table_read(const char *path)
{
    struct stat status;
    int fd = tha_file_open(path, &status);

    if (fd < 0)
        return NULL;
    ThaSymbolTable *table = read_table(fd, status.st_size);
    close(fd);
    return table;
}

ThaSymbolTable *tha_symbol_table_new_for_dwfl(Dwfl_Module *module)
{
    GElf_Addr bias, address;
    GElf_Sym symbol;
    int count = dwfl_module_getelf(module, &bias) ? dwfl_module_getsymtab(module) : 0;

    if (count <= 0)
        return NULL;
    ThaSymbolTable *table = tha_symbol_table_new();
    for (int i = 0; i < count; i++) {
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name)
            add_symbol(table, &symbol, name, address - bias);
    }
    return table;
}

gboolean tha_symbol_table_is_partial(const ThaSymbolTable *table)
{
    return table->partial;
}

gboolean tha_symbol_table_has_fortran(const ThaSymbolTable *table)
{
    return table->fortran;
}

/* Of the names for one address the best comes last: `read` after `__libc_read`. */
static gint compare_entries(gconstpointer first, gconstpointer second)
{
    const ThaSymbolEntry *a = first, *b = second;
    gint order = THA_COMPARE(a->symbol.address, b->symbol.address);

    if (!order)
        order = THA_COMPARE(a->symbol.size != 0, b->symbol.size != 0);
    if (!order)
        order = THA_COMPARE(strspn(b->symbol.name, "_"), strspn(a->symbol.name, "_"));
    if (!order)
        order = THA_COMPARE(a->binding != STB_LOCAL, b->binding != STB_LOCAL);
    if (!order)
        order = THA_COMPARE(strlen(b->symbol.name), strlen(a->symbol.name));
    return order ? order : strcmp(b->symbol.name, a->symbol.name);
}

const ThaSymbolEntry *tha_symbol_table_find(ThaSymbolTable *table, gboolean code, guint64 address)
{
    SymbolList *list = code ? &table->code : &table->data;

    if (!list->sorted)
        g_array_sort(list->entries, compare_entries);
    list->sorted = TRUE;

    const ThaSymbolEntry *entries = (ThaSymbolEntry *)list->entries->data;
    gsize after = THA_COUNT_UP_TO(entries, list->entries->len, symbol.address, address);
    if (!after)
        return NULL;
    const ThaSymbolEntry *entry = &entries[after - 1];
    return address - entry->symbol.address < MAX(entry->symbol.size, 1) ? entry : NULL;
}

const GArray *tha_symbol_table_get_code(const ThaSymbolTable *table)
{
    return table->code.entries;
}
