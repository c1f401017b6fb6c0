#include "cli/install-paths.h"

#include <string.h>

static gboolean holds(const char *directory, const char *file)
{
    g_autofree char *path = g_build_filename(directory, file, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* From the executable rather than from the build's options, so that an installation can be moved. */
static char *find_prefix(const char *bin_dir)
{
    if (g_str_has_suffix(bin_dir, "/" THA_BINDIR))
        return g_strndup(bin_dir, strlen(bin_dir) - strlen(THA_BINDIR));
    return g_path_get_dirname(bin_dir);
}

static char *find_bin_dir(GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    return executable ? g_path_get_dirname(executable) : NULL;
}

char *tha_install_find_viewer(void)
{
    static const char *const places[] = {"tha-gui", "../../tha-gui/tha-gui"};
    g_autofree char *bin_dir = find_bin_dir(NULL);

    for (guint i = 0; bin_dir && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], bin_dir);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_find_program_in_path("tha-gui");
}

/* `in_build` is relative to the executable, and `in_prefix` to the prefix. */
static char *find_dir_of(const char *file, const char *in_build, const char *in_prefix, GError **error)
{
    g_autofree char *bin_dir = find_bin_dir(error);
    if (!bin_dir)
        return NULL;

    g_autofree char *built = g_canonicalize_filename(in_build, bin_dir);
    if (holds(built, file))
        return g_steal_pointer(&built);

    g_autofree char *prefix = find_prefix(bin_dir);
    g_autofree char *installed = g_canonicalize_filename(in_prefix, prefix);
    if (holds(installed, file))
        return g_steal_pointer(&installed);

    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s is not in %s; install tha again", file, installed);
    return NULL;
}

char *tha_install_find_runtime_dir(GError **error)
{
    return find_dir_of(THA_RUNTIME_SONAME, "../runtime", THA_LIBDIR, error);
}

char *tha_install_find_include_dir(GError **error)
{
    return find_dir_of("tha.h", "../linking", THA_INCLUDEDIR, error);
}
