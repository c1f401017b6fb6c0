#include "trace/fortran.h"
#include "trace/private.h"

static char *describe_identity(const ThaBuild *build, const char *path)
{
    if (build->id_size)
        return g_base64_encode(build->id, build->id_size);
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", build->file_size, build->file_mtime,
                           path);
}

static ThaModulePrivate *module_new(ThaLoader *loader, const ThaBuild *build, const char *path)
{
    ThaModulePrivate *self = g_new0(ThaModulePrivate, 1);

    self->build = *build;
    self->module = (ThaModule){g_strdup(path), g_path_get_basename(path)};
    self->options = &loader->options;
    self->is_executable = loader->options.executable && tha_build_equal(build, &loader->executable);
    self->stems = g_ptr_array_new_with_free_func(g_free);
    self->functions = g_hash_table_new(NULL, NULL);
    g_mutex_init(&self->mutex);
    return self;
}

void tha_module_free(ThaModulePrivate *module)
{
    g_free((char *)module->module.path);
    g_free((char *)module->module.name);
    g_ptr_array_unref(module->stems);
    g_hash_table_unref(module->functions);
    g_clear_pointer(&module->saved, tha_symbol_table_free);
    g_clear_pointer(&module->sampled, tha_symbol_table_free);
    g_clear_pointer(&module->found, tha_symbol_table_free);
    g_clear_pointer(&module->debug_info, tha_debug_info_free);
    g_mutex_clear(&module->mutex);
    g_free(module);
}

ThaModule *tha_loader_get_module(ThaLoader *loader, const struct tha_module_record *record, const char *path,
                                 const char *stem)
{
    ThaBuild build = {.id_size = MIN(record->build_id_size, sizeof build.id),
                      .file_size = record->file_size,
                      .file_mtime = record->file_mtime};
    memcpy(build.id, record->build_id, build.id_size);
    g_autofree char *identity = describe_identity(&build, path);

    g_mutex_lock(&loader->mutex);
    ThaModulePrivate *self = g_hash_table_lookup(loader->modules, identity);
    if (!self) {
        self = module_new(loader, &build, path);
        g_hash_table_insert(loader->modules, g_steal_pointer(&identity), self);
    }
    if (stem) {
        g_ptr_array_add(self->stems, g_canonicalize_filename(stem, NULL));
        self->read_saved = self->saved != NULL;
    }
    g_mutex_unlock(&loader->mutex);
    return &self->module;
}

void tha_loader_add_symbol(ThaModule *module, const ThaSymbol *symbol)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;

    if (!self->sampled)
        self->sampled = tha_symbol_table_new();
    tha_symbol_table_add_code(self->sampled, symbol->name, symbol->address, symbol->size);
}

/* The functions from here to the public ones need the module locked. */

static ThaDebugInfo *get_debug_info(ThaModulePrivate *self)
{
    if (self->debug_info)
        return self->debug_info;

    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(2, g_free, TRUE);
    if (self->is_executable)
        g_ptr_array_add(paths, g_strdup(self->options->executable));
    g_ptr_array_add(paths, g_strdup(self->module.path));
    for (guint i = 0; i < self->stems->len; i++)
        g_ptr_array_insert(paths, (gint)paths->len - 1, g_strconcat(self->stems->pdata[i], THA_ELF_SUFFIX, NULL));
    self->debug_info =
        tha_debug_info_new(&self->build, (const char *const *)paths->pdata, self->options->source_maps);
    return self->debug_info;
}

static const ThaSymbolEntry *find_symbol(ThaModulePrivate *self, gboolean code, guint64 address)
{
    for (guint i = 0; !self->read_saved && !self->saved && i < self->stems->len; i++) {
        g_autofree char *path = g_strconcat(self->stems->pdata[i], THA_SYMBOLS_SUFFIX, NULL);
        self->saved = tha_symbol_table_read(path);
    }
    self->read_saved = TRUE;
    if (self->saved) {
        const ThaSymbolEntry *entry = tha_symbol_table_find(self->saved, code, address);
        if (entry || !tha_symbol_table_is_partial(self->saved))
            return entry;
    }
    const ThaSymbolEntry *sampled =
        code && self->sampled ? tha_symbol_table_find(self->sampled, code, address) : NULL;
    if (sampled)
        return sampled;
    if (!self->read_found)
        self->found = tha_symbol_table_new_for_dwfl(tha_debug_info_get_module(get_debug_info(self)));
    self->read_found = TRUE;
    return self->found ? tha_symbol_table_find(self->found, code, address) : NULL;
}

/* NULL where demangling the symbol will do. */
static char *name_symbol(ThaModulePrivate *self, const ThaSymbolEntry *entry)
{
    const ThaSymbolTable *table = self->saved ? self->saved : self->found;

    if (!table || !tha_symbol_table_has_fortran(table))
        return NULL;

    g_autoptr(GPtrArray) scopes =
        tha_fortran_needs_scopes(entry->symbol.name)
            ? tha_debug_info_find_fortran_scopes(get_debug_info(self), entry->symbol.address)
            : NULL;
    return tha_fortran_name(entry->symbol.name, scopes);
}

static const ThaFunction *intern_function(ThaLoader *loader, ThaModulePrivate *self, const ThaSymbolEntry *entry,
                                          guint64 address)
{
    ThaFunction model = {.module = &self->module, .address = entry ? entry->symbol.address : address};
    ThaFunction *function = g_hash_table_lookup(self->functions, GSIZE_TO_POINTER(model.address));

    if (function)
        return function;
    if (entry) {
        model.symbol = entry->symbol.name;
        model.unit = entry->unit;
        model.size = entry->symbol.size;
    }
    function = tha_loader_add_function(
        loader, &model,
        entry ? name_symbol(self, entry)
              : g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", self->module.name, address));
    g_hash_table_insert(self->functions, GSIZE_TO_POINTER(model.address), function);
    return function;
}

const ThaFunction *tha_loader_get_called_function(ThaLoader *loader, ThaModule *module, guint64 address)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;

    if (!module) {
        g_autofree char *name = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
        return tha_loader_get_named_function(loader, NULL, name);
    }
    g_mutex_lock(&self->mutex);
    const ThaFunction *function = g_hash_table_lookup(self->functions, GSIZE_TO_POINTER(address));
    if (!function)
        function = intern_function(loader, self, find_symbol(self, TRUE, address), address);
    g_mutex_unlock(&self->mutex);
    return function;
}

const ThaFunction *tha_loader_get_function(ThaLoader *loader, ThaModule *module, guint64 address)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;

    if (!module)
        return tha_loader_get_named_function(loader, NULL, "[unknown]");
    g_mutex_lock(&self->mutex);
    const ThaSymbolEntry *entry = find_symbol(self, TRUE, address);
    const ThaFunction *function = entry ? intern_function(loader, self, entry, address) : NULL;
    g_mutex_unlock(&self->mutex);
    if (function)
        return function;

    g_autofree char *name = g_strdup_printf(module->name[0] == '[' ? "%s" : "[%s]", module->name);
    return tha_loader_get_named_function(loader, module, name);
}

static gboolean find_public_symbol(ThaModule *module, gboolean code, guint64 address, ThaSymbol *symbol)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;

    g_mutex_lock(&self->mutex);
    const ThaSymbolEntry *entry = find_symbol(self, code, address);
    g_mutex_unlock(&self->mutex);
    if (entry)
        *symbol = entry->symbol;
    return entry != NULL;
}

gboolean tha_module_find_code(ThaModule *module, guint64 address, ThaSymbol *symbol)
{
    return find_public_symbol(module, TRUE, address, symbol);
}

gboolean tha_module_find_data(ThaModule *module, guint64 address, ThaSymbol *symbol)
{
    return find_public_symbol(module, FALSE, address, symbol);
}

GPtrArray *tha_module_list_code(ThaModule *module)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;
    GPtrArray *names = g_ptr_array_new();

    g_mutex_lock(&self->mutex);
    const ThaSymbolTable *table = self->found ? self->found : self->saved;
    const GArray *code = table ? tha_symbol_table_get_code(table) : NULL;
    for (guint i = 0; code && i < code->len; i++)
        g_ptr_array_add(names, (gpointer)g_array_index(code, ThaSymbolEntry, i).symbol.name);
    g_mutex_unlock(&self->mutex);
    return names;
}

struct Dwarf *tha_module_lock_dwarf(ThaModule *module)
{
    ThaModulePrivate *self = (ThaModulePrivate *)module;

    g_mutex_lock(&self->mutex);
    return tha_debug_info_get_dwarf(get_debug_info(self));
}

void tha_module_unlock_dwarf(ThaModule *module)
{
    g_mutex_unlock(&((ThaModulePrivate *)module)->mutex);
}

gboolean tha_module_find_source(ThaModule *module, guint64 address, ThaSource *source)
{
    gboolean found = tha_module_lock_dwarf(module) &&
                     tha_debug_info_find_line(((ThaModulePrivate *)module)->debug_info, address, source);

    tha_module_unlock_dwarf(module);
    return found;
}

gboolean tha_function_get_source(const ThaFunction *function, ThaSource *source)
{
    ThaModulePrivate *self = (ThaModulePrivate *)function->module;

    if (!self || !function->address)
        return FALSE;
    gboolean found = tha_module_lock_dwarf(function->module) &&
                     tha_debug_info_find_definition(self->debug_info, function->address, source);
    tha_module_unlock_dwarf(function->module);
    return found;
}
