#include "cli/viewer.h"

#include <unistd.h>

#include "cli/install-paths.h"

static gboolean is_set(const char *variable)
{
    const char *value = g_getenv(variable);

    return value && *value;
}

/* Options such as --format ask for the summary. */
static gboolean suits_viewer(const ThaInvocation *invocation)
{
    guint suited = (tha_invocation_option(invocation, "exec") != NULL) + (invocation->source_maps != NULL);

    return g_hash_table_size(invocation->request.options) == suited;
}

void tha_viewer_start(const ThaInvocation *invocation)
{
    if (!suits_viewer(invocation) || !(is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")))
        return;

    g_autofree char *viewer = tha_install_find_viewer();
    if (!viewer)
        return;

    const char *executable = tha_invocation_option(invocation, "exec");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, viewer);
    if (executable)
        g_strv_builder_add_many(words, "-exec", executable, NULL);
    for (char **map = invocation->source_maps; map && *map; map++)
        g_strv_builder_add_many(words, "--source-map", *map, NULL);
    g_strv_builder_addv(words, (const char **)invocation->arguments);

    /* Only the viewer can tell whether the display works. If not, it comes back to us without one. */
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (self)
        g_setenv("THA_FALLBACK", self, TRUE);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    execv(viewer, argv);
}
