/* Joined to the object that defines main when `tha cc` compiles for CMake, whose compiler launcher does not see
 * the link. If libtha was not linked after all, the program starts again with it preloaded. That happens before
 * any constructor, so nothing runs twice, and the program sees its own environment. */

#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The dynamic linker obeys the last LD_PRELOAD, and skips the empty names that mark this one as ours. */
#define PRELOAD "LD_PRELOAD="
#define OUR_PRELOAD PRELOAD ":::"

/* Defined by `tha cc`. */
extern const char tha_preloader_runtime[] __attribute__((visibility("hidden")));

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static int is_runtime(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    (void)data;
    return strstr(module->dlpi_name, "libtha.so") != NULL;
}

static void restart(char **arguments, char **environment, size_t count)
{
    const char *theirs = "";
    for (size_t i = 0; i < count; i++) {
        if (starts_with(environment[i], PRELOAD))
            theirs = environment[i] + strlen(PRELOAD);
    }
    size_t size = sizeof OUR_PRELOAD + strlen(tha_preloader_runtime) + 1 + strlen(theirs);
    char *ours = __builtin_alloca(size);
    snprintf(ours, size, OUR_PRELOAD "%s:%s", tha_preloader_runtime, theirs);

    char **extended = __builtin_alloca((count + 2) * sizeof *extended);
    memcpy(extended, environment, count * sizeof *extended);
    extended[count] = ours;
    extended[count + 1] = NULL;
    execve((const char *)getauxval(AT_EXECFN), arguments, extended);
}

static void preload(int argument_count, char **arguments, char **environment)
{
    (void)argument_count;
    size_t count = 0;
    while (environment[count])
        count++;
    if (count > 0 && starts_with(environment[count - 1], OUR_PRELOAD)) {
        environment[count - 1] = NULL;
        return;
    }
    bool can_preload = getauxval(AT_BASE) != 0 && !getauxval(AT_SECURE);
    if (can_preload && !dl_iterate_phdr(is_runtime, NULL) && access(tha_preloader_runtime, R_OK) == 0)
        restart(arguments, environment, count);
}

__attribute__((used, section(".preinit_array"))) static void (*const run_first)(int, char **, char **) = preload;
