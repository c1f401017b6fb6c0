#include "analysis/advice.h"

#include <string.h>

/* As shares of the CPU time: the least overhead that is worth a flag, and the most that a pattern may take out of
 * the profile by accident. The first also bounds the number of patterns. */
#define NOTICEABLE 0.002
#define MATTERS 0.01

typedef struct {
    const ThaBreakdown *merged;
    GPtrArray *gcc_names; /* by function index */
    guint8 *too_small;    /* likewise */
} Adviser;

/* As gcc's list sees a name: qualified in C++, bare in Fortran. Template arguments are spelt in another way. */
static char *name_for_gcc(const ThaFunction *function, ThaNameStyle style)
{
    const char *name = tha_function_get_name(function, style);
    const char *procedure = function->symbol ? strstr(function->symbol, "_MOD_") : NULL;
    if (procedure)
        return g_strdup(procedure + strlen("_MOD_"));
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
    g_autofree char *name = name_for_gcc(function, THA_NAME_SHORT);
    ThaSource source;
    gboolean fortran = tha_function_get_source(function, &source) &&
                       g_regex_match_simple("\\.f(or|\\d\\d)?$", source.file, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (g_str_has_suffix(name, "<>") || (fortran && g_str_has_suffix(name, "_")))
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

static void find_bystanders(const Adviser *adviser, ThaAdvice *advice)
{
    guint64 lost_time = 0;
    for (guint i = 0; i < adviser->merged->n_functions; i++) {
        const ThaFunctionCosts *other = &adviser->merged->functions[i];
        guint index = other->function->index;
        if (other->own->value[THA_COST_CALLS] > 0 && !adviser->too_small[index] &&
            strstr(adviser->gcc_names->pdata[index], advice->pattern)) {
            g_ptr_array_add(advice->bystanders, (gpointer)other->function);
            lost_time += other->incl->value[THA_COST_WALL];
        }
    }
    if ((double)lost_time >= MATTERS * (double)adviser->merged->total->value[THA_COST_CPU])
        advice->remedy = THA_REMEDY_ATTRIBUTE;
}

static void find_remedy(const Adviser *adviser, ThaAdvice *advice)
{
    advice->bystanders = g_ptr_array_new();
    if (is_in_system_header(advice->costs.function)) {
        advice->remedy = THA_REMEDY_HEADERS;
        return;
    }
    advice->pattern = make_pattern(advice->costs.function);
    advice->remedy = advice->costs.function->symbol ? THA_REMEDY_NAME : THA_REMEDY_ATTRIBUTE;
    find_bystanders(adviser, advice);
}

static void advice_clear(gpointer data)
{
    ThaAdvice *advice = data;
    g_free(advice->pattern);
    g_ptr_array_unref(advice->bystanders);
}

GArray *tha_advice_list(const ThaProfile *profile)
{
    const ThaTrace *trace = profile->trace;
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaAdvice));
    g_array_set_clear_func(list, advice_clear);

    g_autofree guint8 *too_small = g_new0(guint8, trace->n_functions);
    g_autoptr(GArray) overheads = tha_overhead_list(profile);
    for (guint i = 0; i < overheads->len; i++) {
        ThaAdvice advice = {.costs = g_array_index(overheads, ThaFunctionOverhead, i)};
        if (advice.costs.overhead > advice.costs.cpu &&
            (double)advice.costs.overhead >= NOTICEABLE * (double)profile->total.value[THA_COST_CPU]) {
            too_small[advice.costs.function->index] = TRUE;
            g_array_append_val(list, advice);
        }
    }

    g_autoptr(GPtrArray) gcc_names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; list->len > 0 && i < trace->n_functions; i++)
        g_ptr_array_add(gcc_names, name_for_gcc(trace->functions[i], THA_NAME_FULL));
    Adviser adviser = {tha_profile_get_merged(profile, NULL), gcc_names, too_small};
    for (guint i = 0; i < list->len; i++)
        find_remedy(&adviser, &g_array_index(list, ThaAdvice, i));
    return list;
}
