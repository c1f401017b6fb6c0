/* What a command line for gcc, clang or gfortran will do. */
#pragma once

#include <glib.h>

typedef struct {
    guint driver_words; /* the compiler, and launchers such as ccache before it */
    char *output;       /* -o, or NULL */
    gboolean compiles;  /* some input is source code or a header */
    gboolean links;     /* a program or a shared library */
    gboolean is_static;
    gboolean lacks_libc;
    gboolean is_probe;        /* a build system is trying out the compiler */
    gboolean is_for_cmake;    /* it makes an object of a CMake target */
    gboolean declares_module; /* its source is a unit of a C++ module */
} ThaCompilerLine;

/* `words` is not empty and ends with NULL. Response files are read. */
void tha_compiler_line_parse(ThaCompilerLine *line, char **words);
void tha_compiler_line_clear(ThaCompilerLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ThaCompilerLine, tha_compiler_line_clear)
