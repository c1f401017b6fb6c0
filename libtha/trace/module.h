/* Modules and their functions. Both are shared by all processes of a trace, live as long as it does, and are
 * compared by pointer. Everything here may be called from any thread. Names are raw bytes, maybe not UTF-8. */
#pragma once

#include <gio/gio.h>

struct Dwarf;

/* One build of an executable or library. Addresses are those of its file: address in memory minus bias. */
typedef struct ThaModule {
    const char *path; /* where it was when it ran */
    const char *name; /* base name */
} ThaModule;

typedef enum {
    THA_NAME_SHORT,     /* ns::Box<>::get: no parameters, template arguments folded */
    THA_NAME_FULL,      /* ns::Box<int>::get */
    THA_NAME_SIGNATURE, /* ns::Box<int>::get(int) const */
    THA_NAME_UNIQUE,    /* the full name, with parameters, file or module added only if another function has it */
    THA_NAME_STYLES
} ThaNameStyle;

typedef enum {
    THA_FUNCTION_CODE,
    THA_FUNCTION_THREAD, /* [thread]: the root of every thread */
    THA_FUNCTION_TRACER, /* [tracer] */
    THA_FUNCTION_MERGED, /* [merged] */
} ThaFunctionKind;

/* Overloads and same-named statics are different functions with the same name. */
typedef struct ThaFunction {
    guint index; /* in ThaTrace.functions */
    ThaFunctionKind kind;
    const char *name;   /* THA_NAME_SHORT; "module+0x1234" without a symbol */
    const char *symbol; /* as the linker knows it, or NULL */
    const char *unit;   /* the source file that the symbol table gives for a static function, or NULL */
    ThaModule *module;  /* or NULL */
    guint64 address;
    guint64 size;
} ThaFunction;

typedef struct {
    const char *name; /* as the linker knows it */
    guint64 address;
    guint64 size;
} ThaSymbol;

typedef struct {
    const char *file; /* absolute if the DWARF allows, and remapped */
    int line;
} ThaSource;

const char *tha_function_get_name(const ThaFunction *function, ThaNameStyle style);
/* Reads DWARF on first use, which can be slow. FALSE if there is none of this build. */
gboolean tha_function_get_source(const ThaFunction *function, ThaSource *source);

/* The function or variable that holds an address. For a return address, pass it less one. */
gboolean tha_module_find_code(ThaModule *module, guint64 address, ThaSymbol *symbol);
gboolean tha_module_find_data(ThaModule *module, guint64 address, ThaSymbol *symbol);
gboolean tha_module_find_source(ThaModule *module, guint64 address, ThaSource *source);
/* The symbols of all its functions, called or not, as far as loading the trace has read them. */
GPtrArray *tha_module_list_code(ThaModule *module);
/* libdw is not thread-safe, so the module stays locked until the unlock, also when this returns NULL. DWARF
 * addresses are symbol addresses. The find functions must not be called in between. */
struct Dwarf *tha_module_lock_dwarf(ThaModule *module);
void tha_module_unlock_dwarf(ThaModule *module);

static inline gboolean tha_symbol_is_cxx(const char *symbol)
{
    return g_str_has_prefix(symbol, "_Z");
}

/* The readable form of a C, C++ or Fortran symbol. */
char *tha_demangle(const char *symbol, ThaNameStyle style);
/* Whether a readable name is from the C++ standard library's headers. */
gboolean tha_name_is_cxx_library(const char *name);
