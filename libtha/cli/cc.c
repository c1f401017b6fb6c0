#include "cli/cc.h"

#include <string.h>

#include "analysis/profile/advice.h"
#include "cli/child.h"
#include "cli/compiler-line.h"
#include "cli/install-paths.h"
#include "cli/preloader.h"

typedef struct {
    char **words;
    ThaCompilerLine line;
    GStrv driver;
    char *runtime_dir;
} Compilation;

static void compilation_clear(Compilation *compilation)
{
    tha_compiler_line_clear(&compilation->line);
    g_strfreev(compilation->driver);
    g_free(compilation->runtime_dir);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

/* cc, c++ and mpicc can be any compiler, and each rejects the others' flags. */
static char *ask_version(const Compilation *compilation, GError **error)
{
    char *command[] = {compilation->words[compilation->line.driver_words - 1], (char *)"--version", NULL};
    char *version = NULL;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version, NULL,
                 NULL, error);
    return version;
}

static gboolean add_compile_flags(GStrvBuilder *command, const Compilation *compilation, GError **error)
{
    g_autofree char *version = ask_version(compilation, error);
    if (!version)
        return FALSE;
    g_strv_builder_add(command, strstr(version, "clang") ? THA_CLANG_AFTER_INLINING : "-finstrument-functions");
    if (strstr(version, "Free Software Foundation"))
        g_strv_builder_add(command, THA_GCC_EXCLUDE_SYSTEM_HEADERS);

    g_autofree char *include_dir = tha_install_find_include_dir(error);
    if (!include_dir)
        return FALSE;
    /* gfortran does not take the option. */
    if (!strstr(version, "Fortran"))
        g_strv_builder_add_many(command, "-idirafter", include_dir, NULL);
    return TRUE;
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

static gboolean is_left_alone(const ThaCompilerLine *line)
{
    return line->is_probe || line->lacks_libc;
}

static GStrv build_command(const Compilation *compilation, GError **error)
{
    const ThaCompilerLine *line = &compilation->line;
    if (is_left_alone(line))
        return g_strdupv(compilation->words);
    if (line->links && line->is_static)
        tha_cli_say("a static program cannot record; link it without -static to trace it");

    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)compilation->driver);
    if (line->compiles && !add_compile_flags(command, compilation, error))
        return NULL;
    add_arguments(command, compilation, line->links && !line->is_static);
    return g_strv_builder_end(command);
}

static gboolean add_preloader(const Compilation *compilation, GError **error)
{
    const ThaCompilerLine *line = &compilation->line;
    /* LD_PRELOAD has no quoting. */
    gboolean can_preload = !line->is_sanitized && !strpbrk(compilation->runtime_dir, " :");
    if (is_left_alone(line) || !line->may_be_main || !can_preload || !tha_preloader_fits(line->output))
        return TRUE;
    return tha_preloader_join(line->output, compilation->driver, compilation->runtime_dir, error);
}

static gboolean run_compiler(GStrv command, int *status, GError **error)
{
    /* Open descriptors include make's job server. */
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN;
    int wait_status = 0;
    if (!g_spawn_sync(NULL, command, NULL, flags, NULL, NULL, NULL, NULL, &wait_status, error))
        return FALSE;
    *status = tha_child_pass_status(wait_status);
    return TRUE;
}

static gboolean check_compiler(const char *compiler, GError **error)
{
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
    g_auto(Compilation) compilation = {.words = invocation->arguments};
    if (!check_compiler(compilation.words[0], error))
        return FALSE;
    compilation.runtime_dir = tha_install_find_runtime_dir(error);
    if (!compilation.runtime_dir)
        return FALSE;
    tha_compiler_line_parse(&compilation.line, compilation.words);
    compilation.driver = g_new0(char *, compilation.line.driver_words + 1);
    for (guint i = 0; i < compilation.line.driver_words; i++)
        compilation.driver[i] = g_strdup(compilation.words[i]);

    g_auto(GStrv) command = build_command(&compilation, error);
    if (!command || !run_compiler(command, &invocation->status, error))
        return FALSE;
    return invocation->status != 0 || add_preloader(&compilation, error);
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
