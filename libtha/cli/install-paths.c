#include "cli/install-paths.h"

#include <string.h>

static gboolean holds_runtime(const char *directory)
{
    g_autofree char *path = g_build_filename(directory, THA_RUNTIME_SONAME, NULL);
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

char *tha_install_find_runtime_dir(GError **error)
{
    g_autofree char *bin_dir = find_bin_dir(error);
    if (!bin_dir)
        return NULL;

    g_autofree char *built = g_canonicalize_filename("../runtime", bin_dir);
    if (holds_runtime(built))
        return g_steal_pointer(&built);

    g_autofree char *prefix = find_prefix(bin_dir);
    g_autofree char *installed = g_canonicalize_filename(THA_LIBDIR, prefix);
    if (holds_runtime(installed))
        return g_steal_pointer(&installed);

    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s is not in %s; install tha again", THA_RUNTIME_SONAME,
                installed);
    return NULL;
}
