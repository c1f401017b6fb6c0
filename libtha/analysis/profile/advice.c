#include "analysis/profile/advice.h"

#include <string.h>

#include "trace/numbers.h"

/* As shares of the CPU time: the least overhead that is worth a flag, and the most that a pattern may take out of
 * the profile by accident. The first also bounds the number of patterns. */
#define NOTICEABLE 0.002
#define MATTERS 0.01

/* A function that a pattern should not match. */
typedef struct {
    const char *symbol;
    char *gcc_name;
    guint64 time;
} Innocent;

/* As gcc's list sees a name: qualified in C++, bare in Fortran. Template arguments are spelt in another way. */
static char *name_for_gcc(const char *symbol, const char *name)
{
    const char *procedure = symbol && !tha_symbol_is_cxx(symbol) ? g_strrstr(name, "::") : NULL;
    if (procedure)
        return g_strdup(procedure + strlen("::"));
    GString *spelt = g_string_new(name);
    g_string_replace(spelt, "(anonymous namespace)", "{anonymous}", 0);
    g_string_replace(spelt, "[abi:cxx11]", "", 0);
    for (char *number = spelt->str; (number = strchr(number, '#')); number++) {
        char *end = number + 1 + strspn(number + 1, "0123456789");
        if (*end == '}') /* {lambda()#1} is <lambda()> */
            *end = '>';
    }
    return g_string_free(spelt, FALSE);
}

/* The longest piece of the name around the function's own that has no template arguments. */
static char *make_pattern(const ThaFunction *function)
{
    g_autofree char *name = name_for_gcc(function->symbol, function->name);
    if (g_str_has_suffix(name, "<>"))
        name[strlen(name) - 1] = '\0';
    const char *after_arguments = g_strrstr(name, ">::");
    return g_strdup(after_arguments ? after_arguments : name);
}

static gboolean is_in_system_header(const ThaFunction *function)
{
    ThaSource source;
    if (!tha_function_get_source(function, &source))
        return g_str_has_prefix(function->name, "std::") || g_str_has_prefix(function->name, "__gnu_cxx::");
    g_auto(GStrv) paths = g_strsplit(THA_SYSTEM_HEADER_PATHS, ",", -1);
    for (char **path = paths; *path; path++) {
        if (strstr(source.file, *path))
            return TRUE;
    }
    return FALSE;
}

static void innocent_clear(gpointer data)
{
    g_free(((Innocent *)data)->gcc_name);
}

static void add_innocent(GArray *innocents, const char *symbol, guint64 time)
{
    g_autofree char *name = tha_demangle(symbol, THA_NAME_FULL);
    Innocent innocent = {symbol, name_for_gcc(symbol, name), time};
    g_array_append_val(innocents, innocent);
}

static int compare_innocents(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const Innocent *)b)->time, ((const Innocent *)a)->time);
}

/* Suffixes such as .cold mark parts and copies of a function that is listed by itself. */
static void add_uncalled(GArray *innocents, ThaModule *module, GHashTable *seen)
{
    g_autoptr(GPtrArray) symbols = tha_module_list_code(module);
    for (guint i = 0; i < symbols->len; i++) {
        const char *symbol = symbols->pdata[i];
        if (!strchr(symbol, '.') && g_hash_table_add(seen, (gpointer)symbol))
            add_innocent(innocents, symbol, 0);
    }
}

/* Every function of the instrumented modules but those in `list`, the one with the most time first. */
static GArray *list_innocents(const ThaBreakdown *merged, const GArray *list)
{
    GArray *innocents = g_array_new(FALSE, FALSE, sizeof(Innocent));
    g_array_set_clear_func(innocents, innocent_clear);
    g_autoptr(GHashTable) guilty = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < list->len; i++)
        g_hash_table_add(guilty, (gpointer)g_array_index(list, ThaAdvice, i).costs.function);

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    for (guint i = 0; i < merged->n_functions; i++) {
        const ThaFunctionCosts *costs = &merged->functions[i];
        const ThaFunction *function = costs->function;
        if (!costs->own->counted || !function->symbol || !function->module)
            continue;
        g_hash_table_add(seen, (gpointer)function->symbol);
        if (!g_ptr_array_find(modules, function->module, NULL))
            g_ptr_array_add(modules, function->module);
        if (!g_hash_table_contains(guilty, function))
            add_innocent(innocents, function->symbol, costs->incl->value[THA_COST_WALL]);
    }
    for (guint i = 0; i < modules->len; i++)
        add_uncalled(innocents, modules->pdata[i], seen);
    g_array_sort(innocents, compare_innocents);
    return innocents;
}

/* Overloads, and in the short style a template's instances, share a name. */
static void add_bystander(ThaAdvice *advice, GHashTable *named, const char *symbol, ThaNameStyle style)
{
    g_autofree char *name = tha_demangle(symbol, style);
    gboolean is_namesake = g_str_equal(name, tha_function_get_name(advice->costs.function, style));
    if (g_hash_table_add(named, g_strdup(name)))
        g_ptr_array_add(advice->bystanders, g_strconcat(is_namesake ? "another " : "", name, NULL));
}

static void find_remedy(ThaAdvice *advice, const GArray *innocents, double cpu, ThaNameStyle style)
{
    if (is_in_system_header(advice->costs.function)) {
        advice->remedy = THA_REMEDY_HEADERS;
        return;
    }
    advice->pattern = make_pattern(advice->costs.function);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint64 lost_time = 0;
    for (guint i = 0; i < innocents->len; i++) {
        const Innocent *innocent = &g_array_index(innocents, Innocent, i);
        if (strstr(innocent->gcc_name, advice->pattern)) {
            add_bystander(advice, named, innocent->symbol, style);
            lost_time += innocent->time;
        }
    }
    gboolean by_name = advice->costs.function->symbol && (double)lost_time < MATTERS * cpu;
    advice->remedy = by_name ? THA_REMEDY_NAME : THA_REMEDY_ATTRIBUTE;
}

static void advice_clear(gpointer data)
{
    ThaAdvice *advice = data;
    g_free(advice->pattern);
    g_ptr_array_unref(advice->bystanders);
}

GArray *tha_advice_list(const ThaProfile *profile, ThaNameStyle style)
{
    double cpu = (double)profile->total.value[THA_COST_CPU];
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaAdvice));
    g_array_set_clear_func(list, advice_clear);

    g_autoptr(GArray) overheads = tha_overhead_list(profile);
    for (guint i = 0; i < overheads->len; i++) {
        const ThaFunctionOverhead *costs = &g_array_index(overheads, ThaFunctionOverhead, i);
        if (costs->overhead > costs->cpu && (double)costs->overhead >= NOTICEABLE * cpu) {
            ThaAdvice advice = {.costs = *costs, .bystanders = g_ptr_array_new_with_free_func(g_free)};
            g_array_append_val(list, advice);
        }
    }
    if (list->len == 0)
        return list;

    g_autoptr(GArray) innocents = list_innocents(tha_profile_get_merged(profile, NULL), list);
    for (guint i = 0; i < list->len; i++)
        find_remedy(&g_array_index(list, ThaAdvice, i), innocents, cpu, style);
    return list;
}
