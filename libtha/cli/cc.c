#include "cli/cc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/profile/advice.h"
#include "cli/child.h"
#include "cli/compiler-line.h"
#include "cli/install-paths.h"
#include "cli/terminal.h"

/* cc, c++ and mpicc can be any compiler, and each rejects the others' flags. */
typedef struct {
    gboolean is_clang;
    gboolean is_gnu;
    gboolean is_fortran;
} Compiler;

typedef struct {
    char **words;
    ThaCompilerLine line;
    Compiler compiler; /* if the line compiles */
    const char *runtime_dir;
    const char *include_dir;
} Compilation;

static gboolean identify_compiler(Compilation *compilation, GError **error)
{
    char *command[] = {compilation->words[compilation->line.driver_words - 1], (char *)"--version", NULL};
    g_autofree char *version = NULL;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version,
                      NULL, NULL, error))
        return FALSE;
    compilation->compiler = (Compiler){
        .is_clang = strstr(version, "clang") != NULL,
        .is_gnu = strstr(version, "Free Software Foundation") != NULL,
        .is_fortran = strstr(version, "Fortran") != NULL,
    };
    return TRUE;
}

static GStrvBuilder *start_command(const Compilation *compilation)
{
    GStrvBuilder *command = g_strv_builder_new();
    for (guint i = 0; i < compilation->line.driver_words; i++)
        g_strv_builder_add(command, compilation->words[i]);
    return command;
}

static void add_compile_flags(GStrvBuilder *command, const Compilation *compilation)
{
    const Compiler *compiler = &compilation->compiler;
    g_strv_builder_add(command, compiler->is_clang ? THA_CLANG_AFTER_INLINING : "-finstrument-functions");
    if (compiler->is_gnu)
        g_strv_builder_add(command, THA_GCC_EXCLUDE_SYSTEM_HEADERS);
    if (!compiler->is_fortran)
        g_strv_builder_add_many(command, "-idirafter", compilation->include_dir, NULL);
}

/* libtha must come before libc, whose calls it wraps, and after the rest, so that it does not keep an archive's
 * malloc out of the program. */
static void add_arguments(GStrvBuilder *command, const Compilation *compilation, gboolean link)
{
    char **word = compilation->words + compilation->line.driver_words;
    for (; *word && !(link && g_str_equal(*word, "-lc")); word++)
        g_strv_builder_add(command, *word);
    if (link) {
        /* -Xlinker, as -Wl would split the path at commas. */
        g_strv_builder_add_many(command, "-L", compilation->runtime_dir, "-Xlinker", "-rpath", "-Xlinker",
                                compilation->runtime_dir, "-Wl,--push-state,-Bdynamic", "-ltha", "-Wl,--pop-state",
                                NULL);
    }
    g_strv_builder_addv(command, (const char **)word);
}

/* See linking/tha-loader.h. Last, since a precompiled header must be the first to be included. */
static void add_loader(GStrvBuilder *command, const Compilation *compilation)
{
    g_autofree char *directory = g_strescape(compilation->runtime_dir, NULL);
    g_autofree char *runtime = g_strdup_printf("-DTHA_LOADER_RUNTIME=\"%s/" THA_RUNTIME_SONAME "\"", directory);
    g_autofree char *header = g_build_filename(compilation->include_dir, "tha-loader.h", NULL);
    g_strv_builder_add_many(command, runtime, "-include", header, NULL);
}

static gboolean execute(char **command, GError **error)
{
    execvp(command[0], command);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot run %s: %s", command[0],
                g_strerror(errno));
    return FALSE;
}

static gboolean run_to_end(GStrvBuilder *builder, int *status, GError **error)
{
    /* Open descriptors include make's job server. */
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN;
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int wait_status = 0;
    if (!g_spawn_sync(NULL, command, NULL, flags, NULL, NULL, NULL, NULL, &wait_status, error))
        return FALSE;
    *status = tha_child_pass_status(wait_status);
    return TRUE;
}

/* Fortran cannot include C, so the loader is compiled by itself and linked into the finished object. */
static gboolean join_loader(const Compilation *compilation, int *status, GError **error)
{
    const char *object = compilation->line.output;
    g_autofree char *joined = g_strconcat(object, ".tha", NULL);
    g_autoptr(GStrvBuilder) command = start_command(compilation);
    g_strv_builder_add_many(command, "-r", "-nostdlib", "-w", "-fPIC", "-o", joined, object, "-x", "c", "/dev/null",
                            NULL);
    add_loader(command, compilation);
    if (!run_to_end(command, status, error))
        return FALSE;
    if (*status != 0 || rename(joined, object) == 0)
        return TRUE;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot replace %s: %s", object,
                g_strerror(errno));
    return FALSE;
}

static gboolean compile(Compilation *compilation, int *status, GError **error)
{
    const ThaCompilerLine *line = &compilation->line;
    if (line->is_probe || line->lacks_libc)
        return execute(compilation->words, error);
    if (line->compiles && !identify_compiler(compilation, error))
        return FALSE;
    if (line->links && line->is_static)
        tha_cli_say("a static program cannot record; link it without -static to trace it");

    g_autoptr(GStrvBuilder) builder = start_command(compilation);
    if (line->compiles)
        add_compile_flags(builder, compilation);
    add_arguments(builder, compilation, line->links && !line->is_static);
    if (line->is_for_cmake && compilation->compiler.is_fortran)
        return run_to_end(builder, status, error) && (*status != 0 || join_loader(compilation, status, error));
    /* Nothing may come before a module declaration. main is never in such a file. */
    if (line->is_for_cmake && !line->declares_module)
        add_loader(builder, compilation);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return execute(command, error);
}

static gboolean check_compiler(const char *compiler, GError **error)
{
    if (compiler && g_regex_match_simple("(^|/)([cg]?make|ninja|meson|configure)$", compiler, G_REGEX_RAW, 0)) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "%s is no compiler; configure the build with CC=\"tha cc gcc\" CXX=\"tha cc g++\"", compiler);
        return FALSE;
    }
    g_autofree char *path = compiler ? g_find_program_in_path(compiler) : NULL;
    if (path)
        return TRUE;
    g_autofree char *cause =
        compiler ? g_strdup_printf("'%s' is not a program", compiler) : g_strdup("no compiler");
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                "%s; start with one such as gcc, g++, gfortran, clang or clang++: tha cc gcc prog.c", cause);
    return FALSE;
}

static gboolean run(ThaInvocation *invocation, GError **error)
{
    if (!check_compiler(invocation->arguments[0], error))
        return FALSE;
    g_autofree char *runtime_dir = tha_install_find_runtime_dir(error);
    g_autofree char *include_dir = runtime_dir ? tha_install_find_include_dir(error) : NULL;
    if (!include_dir)
        return FALSE;

    g_auto(ThaCompilerLine) line = {0};
    tha_compiler_line_parse(&line, invocation->arguments);
    Compilation compilation = {
        .words = invocation->arguments, .line = line, .runtime_dir = runtime_dir, .include_dir = include_dir};
    return compile(&compilation, &invocation->status, error);
}

const ThaCommand tha_cc_command = {
    .usage =
        {
            .name = "cc",
            .summary = "run a compiler with the flags that make a program record",
            .arguments = "COMPILER [ARGUMENT...]",
            .example = "tha cc gcc -O2 prog.c -o prog\nmake CC=\"tha cc gcc\" CXX=\"tha cc g++\"",
        },
    .argument_style = THA_ARGUMENTS_COMMAND,
    .run = run,
};
