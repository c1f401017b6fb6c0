/* Functions and their names. */
#include "trace/parallel.h"
#include "trace/private.h"

ThaFunction *tha_loader_add_function(ThaLoader *loader, const ThaFunction *model, char *name)
{
    ThaFunctionPrivate *self = g_new0(ThaFunctionPrivate, 1);

    self->function = *model;
    self->function.name = name ? name : model->symbol;
    self->names[THA_NAME_SHORT] = name;
    self->trace = &loader->trace;
    g_mutex_lock(&loader->mutex);
    self->function.index = loader->functions->len;
    g_ptr_array_add(loader->functions, self);
    g_mutex_unlock(&loader->mutex);
    return &self->function;
}

static void demangle_function(guint index, gpointer functions)
{
    ThaFunctionPrivate *self = ((GPtrArray *)functions)->pdata[index];

    if (!self->names[THA_NAME_SHORT])
        self->function.name = self->names[THA_NAME_SHORT] = tha_demangle(self->function.symbol, THA_NAME_SHORT);
}

void tha_loader_demangle(ThaLoader *loader)
{
    tha_parallel_for(loader->functions->len, demangle_function, loader->functions, NULL, NULL);
}

void tha_function_free(ThaFunctionPrivate *function)
{
    for (guint style = 0; style < THA_NAME_STYLES; style++)
        g_free(function->names[style]);
    g_free(function);
}

const ThaFunction *tha_loader_get_named_function(ThaLoader *loader, ThaModule *module, const char *symbol)
{
    static GMutex mutex; /* not the loader's, which adding takes */
    g_autofree char *key = g_strdup_printf("%p %s", (void *)module, symbol);

    g_mutex_lock(&mutex);
    ThaFunction *function = g_hash_table_lookup(loader->named_functions, key);
    if (!function) {
        ThaFunction model = {.module = module, .symbol = *symbol == '[' ? NULL : strchr(key, ' ') + 1};
        function = tha_loader_add_function(loader, &model, tha_demangle(symbol, THA_NAME_SHORT));
        g_hash_table_insert(loader->named_functions, g_steal_pointer(&key), function);
    }
    g_mutex_unlock(&mutex);
    return function;
}

static const char *get_plain_name(const ThaFunction *function, ThaNameStyle style)
{
    ThaFunctionPrivate *self = (ThaFunctionPrivate *)function;

    if (style == THA_NAME_SHORT || !function->symbol || !tha_symbol_is_cxx(function->symbol))
        return function->name;
    if (!g_atomic_pointer_get(&self->names[style])) {
        char *name = tha_demangle(function->symbol, style);
        if (!g_atomic_pointer_compare_and_exchange(&self->names[style], NULL, name))
            g_free(name);
    }
    return g_atomic_pointer_get(&self->names[style]);
}

/* Ever longer names: each step is tried on the functions that the one before did not tell apart. */
enum {
    STEP_FULL,
    STEP_SIGNATURE,
    STEP_UNIT,
    STEP_MODULE,
    STEP_INDEX,
    STEPS
};

static char *name_at_step(const ThaFunction *function, guint step)
{
    const char *name = get_plain_name(function, step == STEP_FULL ? THA_NAME_FULL : THA_NAME_SIGNATURE);

    if (step == STEP_UNIT && function->unit)
        return g_strdup_printf("%s (%s)", name, function->unit);
    if (step == STEP_MODULE && function->module)
        return g_strdup_printf("%s (%s)", name, function->module->name);
    if (step == STEP_INDEX)
        return g_strdup_printf("%s (#%u)", name, function->index);
    return g_strdup(name);
}

static void name_uniquely(const ThaTrace *trace)
{
    for (guint step = 0; step < STEPS; step++) {
        /* name -> the one function that has it, or NULL */
        g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        GHashTableIter iter;
        gpointer name, owner;

        for (guint i = 0; i < trace->n_functions; i++) {
            ThaFunctionPrivate *self = (ThaFunctionPrivate *)trace->functions[i];
            if (!self->names[THA_NAME_UNIQUE]) {
                name = name_at_step(&self->function, step);
                g_hash_table_insert(owners, name, g_hash_table_contains(owners, name) ? NULL : self);
            }
        }
        for (g_hash_table_iter_init(&iter, owners); g_hash_table_iter_next(&iter, &name, &owner);)
            if (owner)
                ((ThaFunctionPrivate *)owner)->names[THA_NAME_UNIQUE] = g_strdup(name);
    }
}

const char *tha_function_get_name(const ThaFunction *function, ThaNameStyle style)
{
    const ThaFunctionPrivate *self = (const ThaFunctionPrivate *)function;
    ThaLoader *loader = (ThaLoader *)self->trace;

    if (style != THA_NAME_UNIQUE)
        return get_plain_name(function, style);
    if (g_once_init_enter(&loader->named_uniquely)) {
        name_uniquely(self->trace);
        g_once_init_leave(&loader->named_uniquely, 1);
    }
    return self->names[THA_NAME_UNIQUE];
}
