#include "cli/compiler-line.h"

#include <libiberty/libiberty.h>
#include <string.h>
#include <unistd.h>

static const char separate_value_options[] =
    "^(-[ABDIJLTUelouxz]|-M[FJQT]|-X(assembler|clang|linker|preprocessor)|-aux-info|-dump(base|base-ext|dir)|"
    "-i(dirafter|macros|multilib|nclude|nclude-pch|prefix|quote|sysroot|system|withprefix|withprefixbefore)|"
    "-mllvm|-rpath|-specs|-target|-wrapper|--param|--serialize-diagnostics|--sysroot)$";

typedef enum {
    PATTERN_LAUNCHER,
    PATTERN_TAKES_VALUE,
    PATTERN_STOPS_EARLY,
    PATTERN_SOURCE,
    PATTERN_HEADER,
    PATTERN_PROBE_FILE,
    PATTERN_CONFIGURE,
    PATTERN_CMAKE_OBJECT,
    PATTERN_MODULE_DECLARATION,
    PATTERNS,
} Pattern;

static const char *const patterns[PATTERNS] = {
    [PATTERN_LAUNCHER] = "(^|/)(s?ccache|distcc|icecc)$",
    [PATTERN_TAKES_VALUE] = separate_value_options,
    [PATTERN_STOPS_EARLY] = "^(-[cESr]|-MM?|-fsyntax-only|--precompile)$",
    [PATTERN_SOURCE] = "(?i)\\.(c|cc|cpp?|cxx|c\\+\\+|cppm|ixx|ii?|mm?|f|for|ftn|fpp|f[0-9][0-9])$",
    [PATTERN_HEADER] = "(?i)\\.(h|hh|hpp?|hxx|h\\+\\+|tcc)$",
    /* Autoconf's, CMake's and Meson's. */
    [PATTERN_PROBE_FILE] =
        "(^|/)(conftest(\\.\\w+)?$|cmTC_|CMake\\w+CompilerId\\.|meson-private/|sanitycheck(c|cpp|f)[._])",
    [PATTERN_CONFIGURE] = "(^|/)[Cc]onfigure(\\.sh|\\.py)?$",
    [PATTERN_CMAKE_OBJECT] = "(^|/)CMakeFiles/[^/]+\\.dir/.+\\.o$",
    [PATTERN_MODULE_DECLARATION] = "(?m)^[ \\t]*(export\\s+)?module(\\s+[\\w.:]+)?\\s*;",
};

static gboolean matches(Pattern pattern, const char *word)
{
    static GRegex *compiled[PATTERNS];
    if (!compiled[pattern])
        compiled[pattern] = g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL);
    return g_regex_match(compiled[pattern], word, 0, NULL);
}

static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *field = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    return field ? (pid_t)g_ascii_strtoll(field + strlen("\nPPid:"), NULL, 10) : 0;
}

/* Hand-written configure scripts name their test programs as they like. */
static gboolean runs_under_configure(void)
{
    for (pid_t pid = getppid(); pid > 1; pid = parent_of(pid)) {
        g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
        g_autofree char *words = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &words, &size, NULL))
            return FALSE;
        /* The script follows its interpreter. `make configure` may well build everything. */
        gsize script = strlen(words) + 1;
        if (script < size && matches(PATTERN_CONFIGURE, words + script) && !g_str_has_suffix(words, "make"))
            return TRUE;
    }
    return FALSE;
}

typedef struct {
    const char *language; /* of the latest -x, or NULL */
    gboolean has_linker_input;
    gboolean stops_early;
    gboolean names_libc;
    const char *source; /* the last one */
} Scan;

static void scan_input(ThaCompilerLine *line, Scan *scan, const char *file)
{
    gboolean by_suffix = !scan->language || g_str_equal(scan->language, "none");
    gboolean header = by_suffix ? matches(PATTERN_HEADER, file) : g_str_has_suffix(scan->language, "-header");
    gboolean source = by_suffix ? matches(PATTERN_SOURCE, file) : !g_str_has_prefix(scan->language, "assembler");
    line->compiles |= header || source;
    if (source)
        scan->source = file;
    scan->has_linker_input |= !header;
    line->is_probe |= matches(PATTERN_PROBE_FILE, file);
}

/* `value` is the rest of the word after a one-letter option, or the next word if the option takes that. */
static void scan_option(ThaCompilerLine *line, Scan *scan, const char *option, const char *value)
{
    if (option[1] == 'o') {
        g_free(line->output);
        line->output = g_strdup(value);
    } else if (option[1] == 'x') {
        scan->language = value;
    }
    scan->names_libc |= option[1] == 'l' && g_str_equal(value, "c");
    scan->stops_early |= matches(PATTERN_STOPS_EARLY, option);
    line->is_static |= g_str_equal(option, "-static") || g_str_equal(option, "-static-pie");
    line->lacks_libc |= g_str_equal(option, "-nostdlib") || g_str_equal(option, "-ffreestanding");
}

static gboolean declares_module(const char *source)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(source, &text, NULL, NULL) && matches(PATTERN_MODULE_DECLARATION, text);
}

void tha_compiler_line_parse(ThaCompilerLine *line, char **words)
{
    *line = (ThaCompilerLine){.driver_words = 1};
    while (words[line->driver_words] && matches(PATTERN_LAUNCHER, words[line->driver_words - 1]))
        line->driver_words++;

    int count = (int)g_strv_length(words);
    char **expanded = words;
    expandargv(&count, &expanded);

    Scan scan = {0};
    for (int i = (int)line->driver_words; i < count; i++) {
        const char *word = expanded[i];
        if (word[0] != '-' || !word[1])
            scan_input(line, &scan, word);
        else if (i + 1 < count && matches(PATTERN_TAKES_VALUE, word))
            scan_option(line, &scan, word, expanded[++i]);
        else
            scan_option(line, &scan, word, word + 2);
    }

    const char *output = line->output ? line->output : "";
    line->links = scan.has_linker_input && !scan.stops_early;
    line->lacks_libc &= !scan.names_libc;
    line->is_probe = line->is_probe || matches(PATTERN_PROBE_FILE, output) || runs_under_configure();
    line->is_for_cmake = scan.source && matches(PATTERN_CMAKE_OBJECT, output);
    line->declares_module = line->is_for_cmake && declares_module(scan.source);
    if (expanded != words)
        freeargv(expanded);
}

void tha_compiler_line_clear(ThaCompilerLine *line)
{
    g_clear_pointer(&line->output, g_free);
}
