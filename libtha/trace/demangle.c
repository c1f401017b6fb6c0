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
        longjmp(output->too_long, 1); /* the callback form of the printer allocates only on the stack */
}

static gboolean print_tree(struct demangle_component *tree, int options, GString *name)
{
    Output output = {.text = name};

    if (setjmp(output.too_long))
        return FALSE;
    return cplus_demangle_print_callback(options, tree, append_output, &output);
}

/* The parts through which a name can reach a conversion operator. They all have a left and a right. */
static gboolean is_branch(enum demangle_component_type type)
{
    static const enum demangle_component_type branches[] = {
        DEMANGLE_COMPONENT_QUAL_NAME,
        DEMANGLE_COMPONENT_LOCAL_NAME,
        DEMANGLE_COMPONENT_TYPED_NAME,
        DEMANGLE_COMPONENT_TAGGED_NAME,
        DEMANGLE_COMPONENT_TEMPLATE,
        DEMANGLE_COMPONENT_TEMPLATE_ARGLIST,
        DEMANGLE_COMPONENT_FUNCTION_TYPE,
        DEMANGLE_COMPONENT_ARGLIST,
        DEMANGLE_COMPONENT_POINTER,
        DEMANGLE_COMPONENT_REFERENCE,
        DEMANGLE_COMPONENT_RVALUE_REFERENCE,
        DEMANGLE_COMPONENT_CONST,
        DEMANGLE_COMPONENT_CONST_THIS,
        DEMANGLE_COMPONENT_REFERENCE_THIS,
        DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS,
        DEMANGLE_COMPONENT_CONVERSION,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(branches); i++)
        if (type == branches[i])
            return TRUE;
    return FALSE;
}

/* libiberty cannot print `template <class T> operator Box<T>`: it forgets T just before it needs it, unless the
 * type is wrapped in something else. A list of one prints as nothing more. Returns the wrappers, to free
 * afterwards. */
static GPtrArray *wrap_conversions(struct demangle_component *tree)
{
    GPtrArray *wrappers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (g_ptr_array_add(pending, tree); pending->len > 0;) {
        struct demangle_component *part = g_ptr_array_steal_index_fast(pending, pending->len - 1);

        if (!part || !is_branch(part->type) || !g_hash_table_add(seen, part))
            continue;
        g_ptr_array_add(pending, part->u.s_binary.left);
        g_ptr_array_add(pending, part->u.s_binary.right);
        if (part->type == DEMANGLE_COMPONENT_CONVERSION) {
            struct demangle_component *list = g_new0(struct demangle_component, 1);

            cplus_demangle_fill_component(list, DEMANGLE_COMPONENT_ARGLIST, part->u.s_binary.left, NULL);
            part->u.s_binary.left = list;
            g_ptr_array_add(wrappers, list);
        }
    }
    return wrappers;
}

static gboolean demangle_cxx(const char *symbol, ThaNameStyle style, GString *name)
{
    int options =
        DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (style == THA_NAME_SIGNATURE ? DMGL_PARAMS | DMGL_RET_DROP : 0);
    g_autofree void *memory = NULL;

    if (!tha_symbol_is_cxx(symbol) || strlen(symbol) > MAX_SYMBOL)
        return FALSE;

    struct demangle_component *tree = cplus_demangle_v3_components(symbol, options, &memory);
    g_autoptr(GPtrArray) wrappers = tree && strstr(symbol, "cv") ? wrap_conversions(tree) : NULL;
    return tree && print_tree(tree, options, name);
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
        gsize literal = strcspn(at, "<>()[-o") ?: measure_literal(name, at);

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
