#include "trace/fortran.h"

#include <string.h>

#define MAIN_SYMBOL "MAIN__"
#define NAMELESS_MAIN "(main program)"

/* The length of the symbol without the suffix of a contained procedure (.1) or a parallel region (._omp_fn.0). */
static gsize measure_stem(const char *symbol)
{
    return strcspn(symbol, ".");
}

static gboolean is_main(const char *symbol)
{
    return g_str_has_prefix(symbol, MAIN_SYMBOL) && measure_stem(symbol) == strlen(MAIN_SYMBOL);
}

static gboolean is_contained(const char *symbol)
{
    const char *suffix = symbol + measure_stem(symbol);

    return *suffix && g_ascii_isdigit(suffix[1]);
}

gboolean tha_fortran_needs_scopes(const char *symbol)
{
    return is_main(symbol) || is_contained(symbol);
}

/* What the compiler made of a procedure, such as a parallel region, keeps its suffix. */
static char *join_scopes(const char *symbol, const GPtrArray *scopes)
{
    GString *name = g_string_new(NULL);
    const char *suffix = symbol + measure_stem(symbol);

    for (guint i = 0; i < scopes->len; i++) {
        const char *scope = scopes->pdata[i];
        if (i == 0 || !strchr(scope, '.'))
            g_string_append_printf(name, "%s%s", i ? "::" : "", is_main(scope) ? NAMELESS_MAIN : scope);
    }
    g_string_append(name, is_contained(symbol) ? suffix + 1 + strspn(suffix + 1, G_CSET_DIGITS) : suffix);
    return g_string_free(name, FALSE);
}

char *tha_fortran_name(const char *symbol, const GPtrArray *scopes)
{
    gsize stem = measure_stem(symbol);

    if (scopes && scopes->len > 0)
        return join_scopes(symbol, scopes);
    if (is_main(symbol))
        return g_strconcat(NAMELESS_MAIN, symbol + stem, NULL);

    /* The symbol of an external procedure ends with an underscore that its name lacks. */
    if (g_ascii_islower(*symbol) && symbol[stem - 1] == '_' && !is_contained(symbol) &&
        strspn(symbol, G_CSET_a_2_z G_CSET_DIGITS "_") == stem)
        return g_strdup_printf("%.*s%s", (int)stem - 1, symbol, symbol + stem);
    return NULL;
}
