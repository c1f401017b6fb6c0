#include "analysis/namer.h"

#include <string.h>

#include "analysis/groups.h"
#include "analysis/openmp.h"
#include "analysis/variables.h"

/* No smaller variable can hold a lock and something else, so none is worth reading DWARF for. */
static const guint8 lock_sizes[THA_OBJECT_LABEL + 1] = {
    [THA_OBJECT_MUTEX] = 40,     [THA_OBJECT_RWLOCK] = 56,  [THA_OBJECT_SPINLOCK] = 4, [THA_OBJECT_SEMAPHORE] = 32,
    [THA_OBJECT_CONDITION] = 48, [THA_OBJECT_BARRIER] = 32, [THA_OBJECT_FUTEX] = 8,
};

static const char *const wrapper_prefixes[] = {
    "boost::",         "absl::",      "tbb::",        "QMutex",         "QBasicMutex",
    "QRecursiveMutex", "QReadLocker", "QWriteLocker", "QReadWriteLock", "QWaitCondition",
    "QSemaphore",      "g_mutex_",    "g_rec_mutex_", "g_rw_lock_",     "g_cond_",
    "uv_mutex_",       "uv_rwlock_",  "uv_cond_",     "uv_sem_",        "apr_thread_mutex_",
};

static const char *const wrapper_modules[] = {
    "libc.so", "libpthread", "libstdc++", "libc++", "libgomp", "libomp", "libgfortran", "libglib-2.0", "libtha.so",
};

typedef enum {
    ROLE_UNKNOWN,
    ROLE_USER,
    ROLE_WRAPPER,
} Role;

typedef struct {
    struct LockKey {
        const char *name; /* interned */
        const ThaModule *module;
        guint64 variable; /* its address: statics of one name stay apart */
        guint64 kind;
    } key;
    ThaLock lock;
} NamedLock;

typedef struct {
    struct ObjectKey {
        const ThaProcess *process;
        guint32 object;
        guint32 kind;
    } key;
    const ThaLock *lock;
} NamedObject;

struct ThaNamer {
    ThaNameStyle style;
    guint8 *hidden;
    guint8 *roles; /* for each function */
    GStringChunk *names;
    ThaGroups *locks;
    ThaGroups *objects;
    ThaVariables *variables;
    GRegex *subscript;
};

ThaNamer *tha_namer_new(const ThaTrace *trace, const ThaQuery *query)
{
    ThaNamer *namer = g_new(ThaNamer, 1);

    *namer = (ThaNamer){
        .style = query->names,
        .hidden = tha_query_select_hidden(query, trace),
        .roles = g_new0(guint8, trace->n_functions),
        .names = g_string_chunk_new(4096),
        .locks = THA_GROUPS_NEW(NamedLock),
        .objects = THA_GROUPS_NEW(NamedObject),
        .variables = tha_variables_new(),
        .subscript = g_regex_new("\\[\\d+\\]|\\+\\d+$", G_REGEX_RAW, 0, NULL),
    };
    return namer;
}

void tha_namer_free(ThaNamer *namer)
{
    g_free(namer->hidden);
    g_free(namer->roles);
    g_string_chunk_free(namer->names);
    tha_groups_free(namer->locks);
    tha_groups_free(namer->objects);
    tha_variables_free(namer->variables);
    g_regex_unref(namer->subscript);
    g_free(namer);
}

static gboolean has_any_prefix(const char *text, const char *const *prefixes, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (g_str_has_prefix(text, prefixes[i]))
            return TRUE;
    return FALSE;
}

static gboolean is_wrapper_code(const char *name, const ThaModule *module)
{
    return tha_name_is_cxx_library(name) ||
           has_any_prefix(name, wrapper_prefixes, G_N_ELEMENTS(wrapper_prefixes)) ||
           (module && has_any_prefix(module->name, wrapper_modules, G_N_ELEMENTS(wrapper_modules)));
}

guint32 tha_thread_find_outermost(const ThaThread *thread)
{
    for (guint32 context = 1; context < thread->n_contexts; context++) {
        const ThaFunction *function = tha_thread_get_function(thread, context);

        if (!is_wrapper_code(function->name, function->module))
            return context;
    }
    return 0;
}

gboolean tha_namer_is_hidden(const ThaNamer *namer, const ThaFunction *function)
{
    return namer->hidden[function->index];
}

gboolean tha_namer_is_wrapper(ThaNamer *namer, const ThaFunction *function)
{
    guint8 *role = &namer->roles[function->index];

    if (*role == ROLE_UNKNOWN)
        *role = tha_namer_is_hidden(namer, function) || is_wrapper_code(function->name, function->module)
                    ? ROLE_WRAPPER
                    : ROLE_USER;
    return *role == ROLE_WRAPPER;
}

const ThaFunction *tha_namer_get_user(ThaNamer *namer, const ThaThread *thread, guint32 context)
{
    guint32 shown = 0;

    for (; context != 0; context = thread->contexts[context].parent) {
        const ThaFunction *function = tha_thread_get_function(thread, context);

        if (!tha_namer_is_wrapper(namer, function))
            return function;
        if (shown == 0 && !tha_namer_is_hidden(namer, function))
            shown = context;
    }
    /* A library's own thread has nothing but wrappers. */
    return tha_thread_get_function(thread, shown);
}

static void append_symbol(const ThaNamer *namer, GString *name, const ThaSymbol *symbol)
{
    /* The compiler numbers a function's statics and clones: "lock.0", "run.part.0". */
    g_autofree char *plain = tha_demangle(symbol->name, namer->style);
    const char *dot = strrchr(plain, '.');

    g_string_append_len(name, plain, dot && g_ascii_isdigit(dot[1]) ? strchr(plain, '.') - plain : -1);
}

static void append_source(GString *name, const ThaSource *source)
{
    g_autofree char *file = g_path_get_basename(source->file);

    g_string_append_printf(name, " (%s:%d)", file, source->line);
}

/* The barrier of an OpenMP region has the address of the region's code. */
static void name_region(const ThaNamer *namer, const ThaObject *object, GString *name)
{
    ThaSymbol symbol;
    ThaSource source;

    if (tha_module_find_code(object->module, object->module_address, &symbol))
        append_symbol(namer, name, &symbol);
    else
        g_string_append_printf(name, "%s+0x%" G_GINT64_MODIFIER "x", object->module->name, object->module_address);
    if (tha_module_find_source(object->module, object->module_address, &source))
        append_source(name, &source);
}

/* Returns the address of the variable that holds it. */
static guint64 name_global(ThaNamer *namer, const ThaObject *object, GString *name)
{
    ThaSymbol symbol;

    if (!tha_module_find_data(object->module, object->module_address, &symbol)) {
        name_region(namer, object, name);
        return object->module_address;
    }

    guint64 offset = object->module_address - symbol.address;

    append_symbol(namer, name, &symbol);
    if (symbol.size > lock_sizes[object->kind] &&
        !tha_variables_append_path(namer->variables, object->module, symbol.address, offset, name) && offset > 0)
        g_string_append_printf(name, "+%" G_GUINT64_FORMAT, offset);
    return symbol.address;
}

/* "open_account (bank.c:42)", without DWARF "open_account+0x1c", and from inside a wrapper "open_account (mutex)".
 */
static void name_place(ThaNamer *namer, const ThaObject *object, GString *name)
{
    ThaModule *module = object->site_module;
    const ThaFunction *user = object->thread ? tha_namer_get_user(namer, object->thread, object->context) : NULL;
    g_autoptr(GString) host = g_string_new(NULL);
    ThaSymbol code = {0};
    ThaSource source;

    if (module && tha_module_find_code(module, object->site - 1, &code))
        append_symbol(namer, host, &code);
    else
        g_string_assign(host, module ? module->name : "[unknown]");
    /* Code without symbols has its module's name in brackets, which says no more than the host does. */
    gboolean has_user = user && user->kind == THA_FUNCTION_CODE && user->name[0] != '[';

    g_string_append(name, has_user ? tha_function_get_name(user, namer->style) : host->str);
    if (module && !is_wrapper_code("", module) && tha_module_find_own_source(module, object->site - 1, &source))
        append_source(name, &source);
    else if (!module || is_wrapper_code(host->str, module))
        g_string_append_printf(name, " (%s)", tha_object_kind_get_name(object->kind));
    else if (g_string_equal(name, host))
        g_string_append_printf(name, "+0x%" G_GINT64_MODIFIER "x", object->site - code.address);
    else
        g_string_append_printf(name, " (%s+0x%" G_GINT64_MODIFIER "x)", host->str, object->site - code.address);
}

static ThaLock *intern_lock(ThaNamer *namer, struct LockKey key, const struct ObjectKey *first)
{
    key.name = g_string_chunk_insert_const(namer->names, key.name);

    ThaLock *lock = &((NamedLock *)tha_groups_get(namer->locks, &key))->lock;

    if (!lock->name)
        *lock = (ThaLock){key.name, key.kind, first->process, first->object, 0, lock};
    return lock;
}

static const ThaLock *name_object(ThaNamer *namer, const struct ObjectKey *which)
{
    const ThaObject *object = tha_process_get_object(which->process, which->object);
    g_autoptr(GString) name = g_string_new(NULL);

    if (!object || object->kind == 0 || object->kind > THA_OBJECT_FUTEX)
        return intern_lock(namer, (struct LockKey){.name = which->kind ? "[other]" : "[join]", .kind = which->kind},
                           which);

    struct LockKey key = {.module = object->module, .kind = object->kind};

    if (object->module)
        key.variable = name_global(namer, object, name);
    else if (tha_object_is_openmp_idling(object))
        g_string_assign(name, "[OpenMP idle]");
    else
        name_place(namer, object, name);
    key.name = name->str;

    ThaLock *lock = intern_lock(namer, key, which);

    lock->instances += MAX(object->instances, 1);
    if (object->module) {
        g_autofree char *family = g_regex_replace_literal(namer->subscript, name->str, -1, 0, "[*]", 0, NULL);

        key.name = family;
        lock->family = intern_lock(namer, key, which);
    }
    return lock;
}

const ThaLock *tha_namer_get_lock(ThaNamer *namer, const ThaProcess *process, guint32 object, guint kind)
{
    static const guint8 object_kinds[THA_TALLY_KINDS] = {
        [THA_TALLY_MUTEX] = THA_OBJECT_MUTEX,         [THA_TALLY_HOLD] = THA_OBJECT_MUTEX,
        [THA_TALLY_RDLOCK] = THA_OBJECT_RWLOCK,       [THA_TALLY_WRLOCK] = THA_OBJECT_RWLOCK,
        [THA_TALLY_SEMAPHORE] = THA_OBJECT_SEMAPHORE, [THA_TALLY_CONDITION] = THA_OBJECT_CONDITION,
        [THA_TALLY_BARRIER] = THA_OBJECT_BARRIER,     [THA_TALLY_FUTEX] = THA_OBJECT_FUTEX,
        [THA_TALLY_SPIN] = THA_OBJECT_SPINLOCK,
    };
    const ThaObject *known = kind == THA_TALLY_JOIN ? NULL : tha_process_get_object(process, object);
    struct ObjectKey key = {process, known ? object : 0, known ? known->kind : object_kinds[kind]};
    NamedObject *named = tha_groups_get(namer->objects, &key);

    if (!named->lock)
        named->lock = name_object(namer, &key);
    return named->lock;
}

const char *tha_object_kind_get_name(enum tha_object_kind kind)
{
    static const char *const names[] = {"join",    "mutex", "rwlock", "spinlock", "semaphore", "condition",
                                        "barrier", "futex", "file",   "pipe",     "socket"};

    return kind < G_N_ELEMENTS(names) ? names[kind] : "unknown";
}

gboolean tha_lock_matches(const ThaLock *lock, const char *pattern)
{
    if (!pattern || g_str_equal(pattern, lock->family->name))
        return TRUE;
    if (g_str_has_prefix(lock->name, pattern) && strchr(" .[+", lock->name[strlen(pattern)]))
        return TRUE;

    g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
    g_autofree char *valid_name = g_utf8_make_valid(lock->name, -1);

    return g_pattern_match_simple(valid_pattern, valid_name);
}
