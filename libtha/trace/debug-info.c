#include "trace/debug-info.h"

#include "trace/file.h"
#include "trace/numbers.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <unistd.h>

typedef struct {
    guint64 start;
    guint64 end;
    Dwarf_Die unit;
} UnitRange;

struct ThaDebugInfo {
    Dwfl *dwfl;
    Dwfl_Module *module;
    char *path; /* of a file of this build, or NULL */
    const char *const *source_maps;
    GArray *ranges;          /* UnitRange, by start. Not from .debug_aranges, which clang leaves out */
    GHashTable *read_units;  /* offsets of the units whose functions are in `definitions` */
    GHashTable *definitions; /* address -> offset of the function's DIE */
    GStringChunk *files;
};

gboolean tha_build_read(ThaBuild *build, const char *path)
{
    struct stat status;
    int fd = tha_file_open(path, &status);

    if (fd < 0)
        return FALSE;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    gboolean is_elf = elf_kind(elf) == ELF_K_ELF;
    const void *id = NULL;
    ssize_t id_size = is_elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

    *build =
        (ThaBuild){.file_size = status.st_size,
                   .file_mtime = status.st_mtim.tv_sec * G_GUINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec};
    if (id_size > 0) {
        build->id_size = MIN((gsize)id_size, sizeof build->id);
        memcpy(build->id, id, build->id_size);
    }
    elf_end(elf);
    close(fd);
    errno = ENOEXEC;
    return is_elf;
}

gboolean tha_build_equal(const ThaBuild *a, const ThaBuild *b)
{
    if (a->id_size || b->id_size)
        return a->id_size == b->id_size && memcmp(a->id, b->id, a->id_size) == 0;
    return a->file_size == b->file_size && a->file_mtime == b->file_mtime;
}

static int find_elf(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base, char **file_name,
                    Elf **elf)
{
    const ThaDebugInfo *info = *user_data;
    struct stat status;

    if (!info->path) {
        /* A debug file serves as the module too: it has the symbols and the layout. */
        int fd = dwfl_build_id_find_elf(module, user_data, name, base, file_name, elf);
        return fd >= 0 ? fd : dwfl_standard_find_debuginfo(module, user_data, name, base, NULL, NULL, 0, file_name);
    }
    int fd = tha_file_open(info->path, &status);
    if (fd >= 0) {
        *file_name = strdup(info->path);
        *elf = elf_begin(fd, ELF_C_READ, NULL); /* elfutils would map it, and it can be overwritten */
    }
    return fd;
}

ThaDebugInfo *tha_debug_info_new(const ThaBuild *build, const char *const *paths, const char *const *source_maps)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf, .find_debuginfo = dwfl_standard_find_debuginfo};
    ThaDebugInfo *info = g_new0(ThaDebugInfo, 1);
    ThaBuild found;
    void **user_data;

    for (; *paths && !info->path; paths++)
        if (tha_build_read(&found, *paths) && tha_build_equal(build, &found))
            info->path = g_strdup(*paths);
    info->source_maps = source_maps;
    info->read_units = g_hash_table_new(NULL, NULL);
    info->definitions = g_hash_table_new(NULL, NULL);
    info->files = g_string_chunk_new(1024);
    info->dwfl = dwfl_begin(&callbacks);
    info->module = dwfl_report_module(info->dwfl, "module", 0, G_MAXINT64);
    if (!info->path && build->id_size)
        dwfl_module_report_build_id(info->module, build->id, build->id_size, 0);
    dwfl_module_info(info->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
    *user_data = info;
    dwfl_report_end(info->dwfl, NULL, NULL);
    return info;
}

void tha_debug_info_free(ThaDebugInfo *info)
{
    dwfl_end(info->dwfl);
    g_free(info->path);
    g_clear_pointer(&info->ranges, g_array_unref);
    g_hash_table_unref(info->read_units);
    g_hash_table_unref(info->definitions);
    g_string_chunk_free(info->files);
    g_free(info);
}

Dwfl_Module *tha_debug_info_get_module(ThaDebugInfo *info)
{
    return info->module;
}

Dwarf *tha_debug_info_get_dwarf(ThaDebugInfo *info)
{
    Dwarf_Addr bias;

    return dwfl_module_getdwarf(info->module, &bias);
}

static gint compare_ranges(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const UnitRange *)a)->start, ((const UnitRange *)b)->start);
}

static GArray *list_unit_ranges(Dwarf *dwarf)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(UnitRange));
    UnitRange range;
    Dwarf_Addr base;

    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;)
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
            if (range.start && range.end > range.start) /* code that the linker dropped is at 0 */
                g_array_append_val(ranges, range);
    g_array_sort(ranges, compare_ranges);
    return ranges;
}

static Dwarf_Die *find_unit(ThaDebugInfo *info, guint64 address)
{
    if (!info->ranges)
        info->ranges = list_unit_ranges(tha_debug_info_get_dwarf(info));

    UnitRange *ranges = (UnitRange *)info->ranges->data;
    gsize after = THA_COUNT_UP_TO(ranges, info->ranges->len, start, address);
    return after && address < ranges[after - 1].end ? &ranges[after - 1].unit : NULL;
}

static const char *resolve_file(ThaDebugInfo *info, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    gboolean relative = directory && g_path_is_absolute(directory) && !g_path_is_absolute(file);
    g_autofree char *path = relative ? g_canonicalize_filename(file, directory) : g_strdup(file);

    for (const char *const *map = info->source_maps; map && *map; map++) {
        gsize length = strcspn(*map, "=");
        if ((*map)[length] && strncmp(path, *map, length) == 0) {
            g_autofree char *mapped = g_build_filename(*map + length + 1, path + length, NULL);
            return g_string_chunk_insert_const(info->files, mapped);
        }
    }
    return g_string_chunk_insert_const(info->files, path);
}

gboolean tha_debug_info_find_line(ThaDebugInfo *info, guint64 address, ThaSource *source)
{
    Dwarf_Die *unit = find_unit(info, address);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;

    if (!file || dwarf_lineno(line, &source->line) != 0)
        return FALSE;
    source->file = resolve_file(info, unit, file);
    return TRUE;
}

static int add_definition(Dwarf_Die *function, void *definitions)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
        g_hash_table_insert(definitions, GSIZE_TO_POINTER(start), GSIZE_TO_POINTER(dwarf_dieoffset(function)));
    return DWARF_CB_OK;
}

static gboolean find_function(ThaDebugInfo *info, Dwarf_Die *unit, guint64 address, Dwarf_Die *function)
{
    if (g_hash_table_add(info->read_units, GSIZE_TO_POINTER(dwarf_dieoffset(unit))))
        dwarf_getfuncs(unit, add_definition, info->definitions, 0);

    Dwarf_Off offset = GPOINTER_TO_SIZE(g_hash_table_lookup(info->definitions, GSIZE_TO_POINTER(address)));
    return offset && dwarf_offdie(tha_debug_info_get_dwarf(info), offset, function);
}

/* The line table alone would give the function's first statement, which may be inlined from another file. */
gboolean tha_debug_info_find_definition(ThaDebugInfo *info, guint64 address, ThaSource *source)
{
    Dwarf_Die *unit = find_unit(info, address), function;

    if (!tha_debug_info_find_line(info, address, source))
        return FALSE;
    if (find_function(info, unit, address, &function) && dwarf_decl_line(&function, &source->line) == 0) {
        const char *file = dwarf_decl_file(&function);
        source->file = file ? resolve_file(info, unit, file) : source->file;
    }
    return TRUE;
}

static gboolean is_fortran(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

/* Moves to the child that is, or holds, the entry at this offset. dwarf_getscopes_die would visit all before it. */
static gboolean descend(Dwarf_Die *scope, Dwarf_Off target)
{
    if (dwarf_dieoffset(scope) >= target || dwarf_child(scope, scope) != 0)
        return FALSE;
    for (Dwarf_Die next; dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= target;)
        *scope = next;
    return TRUE;
}

GPtrArray *tha_debug_info_find_fortran_scopes(ThaDebugInfo *info, guint64 address)
{
    Dwarf_Die *unit = tha_debug_info_get_dwarf(info) ? find_unit(info, address) : NULL, function, scope;
    Dwarf_Attribute origin;

    if (!unit || !find_function(info, unit, address, &function))
        return NULL;
    /* The code of one that is also inlined is described apart from its place in the source. */
    if (dwarf_attr(&function, DW_AT_abstract_origin, &origin) && !dwarf_formref_die(&origin, &function))
        return NULL;
    if (!dwarf_diecu(&function, &scope, NULL, NULL) || !is_fortran(&scope))
        return NULL;

    GPtrArray *names = g_ptr_array_new();
    while (descend(&scope, dwarf_dieoffset(&function)))
        if (dwarf_diename(&scope))
            g_ptr_array_add(names, (gpointer)dwarf_diename(&scope));
    return names;
}
