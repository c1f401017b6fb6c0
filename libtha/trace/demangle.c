/* From the linker's names to people's. */
#include "trace/module.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

/* The demangler's stack grows with the symbol, and its output can grow exponentially. */
#define MAX_SYMBOL 8192
#define MAX_NAME (1 << 18)

#define ANONYMOUS "(anonymous namespace)"

typedef struct {
    GString *text;
    jmp_buf too_long;
} Output;

static void append_output(const char *text, size_t length, void *data)
{
    Output *output = data;

    g_string_append_len(output->text, text, (gssize)length);
    if (output->text->len > MAX_NAME)
        longjmp(output->too_long, 1); /* the callback form of the demangler allocates only on the stack */
}

static gboolean demangle_cxx(const char *symbol, ThaNameStyle style, GString *name)
{
    Output output = {.text = name};

    if (!g_str_has_prefix(symbol, "_Z") || strlen(symbol) > MAX_SYMBOL)
        return FALSE;
    if (setjmp(output.too_long))
        return FALSE;
    int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
    if (style == THA_NAME_SIGNATURE)
        options |= DMGL_PARAMS | DMGL_RET_DROP;
    return cplus_demangle_v3_callback(symbol, options, append_output, &output);
}

/* The length of text at `at` whose brackets are not to be folded, or 0. */
static gsize measure_literal(const char *name, const char *at)
{
    static const char *const literals[] = {
        "operator<=>", "operator<<=", "operator>>=", "operator<<", "operator>>", "operator<=",
        "operator>=",  "operator->",  "operator<",   "operator>",  ANONYMOUS,    "->",
    };

    if (*at == 'o' && at > name && (g_ascii_isalnum(at[-1]) || at[-1] == '_'))
        return 0;
    for (gsize i = 0; i < G_N_ELEMENTS(literals); i++)
        if (*at == literals[i][0] && g_str_has_prefix(at, literals[i]))
            return strlen(literals[i]);
    return 0;
}

/* Empties <...> and (...), and drops ABI tags. Inside parentheses, < and > may be comparisons. */
static char *fold_brackets(const char *name)
{
    GString *folded = g_string_new(NULL);
    guint angles = 0, parentheses = 0;

    for (const char *at = name; *at;) {
        gboolean outside = !angles && !parentheses;
        gsize literal = measure_literal(name, at);

        if (literal) {
            g_string_append_len(folded, at, outside ? (gssize)literal : 0);
            at += literal;
        } else if (*at == '[' && g_str_has_prefix(at, "[abi:") && strchr(at, ']')) {
            at = strchr(at, ']') + 1;
        } else {
            parentheses += (*at == '(') - (*at == ')' && parentheses);
            if (!parentheses)
                angles += (*at == '<') - (*at == '>' && angles);
            if (outside || (!angles && !parentheses))
                g_string_append_c(folded, *at);
            at++;
        }
    }
    return g_string_free(folded, FALSE);
}

/* Compilers add these only to keep names apart. Others, such as .cold or ._omp_fn.0, tell something. */
static gboolean is_noise(const char *suffix)
{
    return suffix[1 + strspn(suffix + 1, "0123456789")] == '\0' || g_str_has_prefix(suffix, ".lto_priv.") ||
           g_str_has_prefix(suffix, ".llvm.") || g_str_has_prefix(suffix, ".__uniq.") ||
           g_str_has_prefix(suffix, ".localalias");
}

char *tha_demangle(const char *symbol, ThaNameStyle style)
{
    const char *procedure = g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    const char *start = procedure ? procedure + strlen("_MOD_") : symbol;
    gboolean is_identifier = *start && start[strcspn(start, " /:[")] == '\0';
    const char *suffix = is_identifier ? start + 1 + strcspn(start + 1, ".@") : start + strlen(start);
    g_autofree char *base = g_strndup(start, suffix - start);
    GString *name = g_string_new(NULL);

    if (procedure) {
        g_string_append_len(name, symbol + 2, procedure - symbol - 2);
        g_string_append_printf(name, "::%s", base);
    } else if (!demangle_cxx(base, style, name)) {
        g_string_assign(name, base);
    } else if (style == THA_NAME_SHORT) {
        g_autofree char *folded = fold_brackets(name->str);
        g_string_assign(name, folded);
    }
    if (*suffix == '.' && !is_noise(suffix))
        g_string_append(name, suffix);
    return g_string_free(name, FALSE);
}

gboolean tha_name_is_cxx_library(const char *name)
{
    return g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_cxx::") ||
           g_str_has_prefix(name, "__gthread") || g_str_equal(name, "operator new") ||
           g_str_equal(name, "operator delete");
}
