#include "analysis/variables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/groups.h"

/* Damaged DWARF can make a type contain itself. */
#define MAX_NESTING 32

typedef struct {
    struct VariableKey {
        const ThaModule *module;
        guint64 address;
    } key;
    Dwarf_Die die;
} Variable;

struct ThaVariables {
    GHashTable *indexed; /* modules */
    ThaGroups *variables;
};

ThaVariables *tha_variables_new(void)
{
    ThaVariables *variables = g_new(ThaVariables, 1);

    *variables = (ThaVariables){g_hash_table_new(NULL, NULL), THA_GROUPS_NEW(Variable)};
    return variables;
}

void tha_variables_free(ThaVariables *variables)
{
    g_hash_table_unref(variables->indexed);
    tha_groups_free(variables->variables);
    g_free(variables);
}

static gboolean get_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;

    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static gboolean get_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;

    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static gboolean get_fixed_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *ops;
    size_t n_ops;

    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &ops, &n_ops) != 0 || n_ops != 1)
        return FALSE;
    *address = ops->number;
    if (ops->atom == DW_OP_addrx)
        return dwarf_getlocation_attr(&location, ops, &indexed) == 0 && dwarf_formaddr(&indexed, address) == 0;
    return ops->atom == DW_OP_addr;
}

static void index_scope(ThaVariables *variables, const ThaModule *module, Dwarf_Die *scope, GArray *scopes)
{
    Dwarf_Die die;

    for (int end = dwarf_child(scope, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        Dwarf_Addr address;

        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            g_array_append_val(scopes, die);
        else if (tag == DW_TAG_variable && get_fixed_address(&die, &address))
            ((Variable *)tha_groups_get(variables->variables, &(struct VariableKey){module, address}))->die = die;
    }
}

static void index_module(ThaVariables *variables, const ThaModule *module, Dwarf *dwarf)
{
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die scope;

    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &scope, NULL) == 0;)
        g_array_append_val(scopes, scope);
    while (scopes->len > 0) {
        scope = g_array_index(scopes, Dwarf_Die, scopes->len - 1);
        g_array_set_size(scopes, scopes->len - 1);
        index_scope(variables, module, &scope, scopes);
    }
}

static Dwarf_Word get_dimension(Dwarf_Die *subrange)
{
    Dwarf_Word number;

    if (get_number(subrange, DW_AT_count, &number))
        return number;
    return get_number(subrange, DW_AT_upper_bound, &number) ? number + 1 : 0;
}

/* The two steps inward move `type` and `offset` to the part that holds the offset. */
static gboolean step_into_array(Dwarf_Die *type, guint64 *offset, GString *name)
{
    Dwarf_Word stride;
    Dwarf_Die subrange;

    if (dwarf_aggregate_size(type, &stride) != 0)
        return FALSE;
    for (int end = dwarf_child(type, &subrange); end == 0; end = dwarf_siblingof(&subrange, &subrange)) {
        Dwarf_Word dimension = get_dimension(&subrange);

        if (dimension == 0 || stride < dimension)
            return FALSE;
        stride /= dimension;
        g_string_append_printf(name, "[%" G_GUINT64_FORMAT "]", *offset / stride);
        *offset %= stride;
    }
    return get_type(type, type);
}

static gboolean step_into_struct(Dwarf_Die *type, guint64 *offset, GString *name)
{
    Dwarf_Die member;

    for (int end = dwarf_child(type, &member); end == 0; end = dwarf_siblingof(&member, &member)) {
        Dwarf_Word start;
        Dwarf_Word size;
        Dwarf_Die inner;

        /* An empty base class shares its offset with the first member. */
        if (!get_number(&member, DW_AT_data_member_location, &start) || !get_type(&member, &inner) ||
            dwarf_aggregate_size(&inner, &size) != 0 || size <= 1 || *offset < start || *offset - start >= size)
            continue;

        const char *label = dwarf_diename(&member);

        /* The standard library's own members, as in std::array and std::mutex, mean nothing to the user. */
        if (label && !g_str_has_prefix(label, "_M_") && !g_str_has_prefix(label, "__"))
            g_string_append_printf(name, ".%s", label);
        *offset -= start;
        *type = inner;
        return TRUE;
    }
    return FALSE;
}

/* It stops at a union, which is what each of libc's lock types is. */
static gboolean step_inward(Dwarf_Die *type, guint64 *offset, GString *name)
{
    int tag = dwarf_tag(type);

    if (tag == DW_TAG_array_type)
        return step_into_array(type, offset, name);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && step_into_struct(type, offset, name);
}

gboolean tha_variables_append_path(ThaVariables *variables, ThaModule *module, guint64 address, guint64 offset,
                                   GString *name)
{
    Dwarf *dwarf = tha_module_lock_dwarf(module);
    Dwarf_Die type;

    if (dwarf && g_hash_table_add(variables->indexed, module))
        index_module(variables, module, dwarf);

    Variable *variable = tha_groups_find(variables->variables, &(struct VariableKey){module, address});
    gboolean found = variable && get_type(&variable->die, &type);

    for (guint depth = 0; found && depth < MAX_NESTING && step_inward(&type, &offset, name);)
        depth++;
    if (found && offset > 0)
        g_string_append_printf(name, "+%" G_GUINT64_FORMAT, offset);
    tha_module_unlock_dwarf(module);
    return found;
}

static gboolean is_system_header(const char *file)
{
    return g_str_has_prefix(file, "/usr/include/") || strstr(file, "/include/c++/") || strstr(file, "/lib/gcc/");
}

static void move_to_call_site(Dwarf_Die *unit, Dwarf_Die *inlined, ThaSource *source)
{
    Dwarf_Files *files;
    Dwarf_Word file;
    Dwarf_Word line;

    if (get_number(inlined, DW_AT_call_file, &file) && get_number(inlined, DW_AT_call_line, &line) &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_filesrc(files, file, NULL, NULL))
        *source = (ThaSource){dwarf_filesrc(files, file, NULL, NULL), (int)line};
}

static void leave_system_headers(Dwarf_Die *unit, guint64 address, ThaSource *source)
{
    Dwarf_Die *lexical = NULL;
    Dwarf_Die *physical = NULL;
    /* Past an inlined call, the first list goes on in the callee's definition and the second in its caller. */
    int count = dwarf_getscopes(unit, address, &lexical) > 0 ? dwarf_getscopes_die(lexical, &physical) : 0;

    for (int i = 0; i < count && is_system_header(source->file); i++)
        move_to_call_site(unit, &physical[i], source);
    free(lexical);
    free(physical);
}

gboolean tha_module_find_own_source(ThaModule *module, guint64 address, ThaSource *source)
{
    if (!tha_module_find_source(module, address, source))
        return FALSE;
    if (!is_system_header(source->file))
        return TRUE;

    Dwarf *dwarf = tha_module_lock_dwarf(module);
    Dwarf_Die die;

    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        if (dwarf_haspc(&die, address) > 0)
            leave_system_headers(&die, address, source);
    tha_module_unlock_dwarf(module);
    return !is_system_header(source->file);
}
