#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "report/table/text.h"
#include "window/shortcuts.h"
#include "window/window.h"

#define APPLICATION_ID "org.tha.Viewer"
#define EXIT_USAGE 2

typedef struct {
    GStrv directories;
    char *executable;
    char *compare;
    GStrv source_maps;
    gboolean version;
} Options;

static void options_clear(Options *options)
{
    g_strfreev(options->directories);
    g_free(options->executable);
    g_free(options->compare);
    g_strfreev(options->source_maps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"exec", 0, 0, G_OPTION_ARG_FILENAME, &options->executable, "Take function names from this program",
         "PROG"},
        {"compare", 0, 0, G_OPTION_ARG_FILENAME, &options->compare, "Compare the trace with this newer run", "DIR"},
        {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->source_maps,
         "Look under NEW for sources that were under OLD", "OLD=NEW"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->directories, NULL, "[DIR...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(context, "View the traces in each DIR, or the newest tha.* here.");
    g_option_context_set_description(context, "Example:\n  tha-gui tha.4711 --compare tha.4790\n");

    /* The classic spelling has one dash. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = argv; *word; word++)
        g_strv_builder_add(builder, g_str_equal(*word, "-exec") ? "--exec" : *word);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return g_option_context_parse_strv(context, &words, error);
}

static void open_window(GtkApplication *application, ThaSession *session)
{
    tha_shortcuts_bind(application);
    gtk_window_set_default_icon_name(APPLICATION_ID);
    gtk_window_present(GTK_WINDOW(tha_window_new(application, session)));
}

/* `tha` names itself here when it starts the viewer. It takes the same arguments, and gives the summary. */
static void return_to_tha(char **argv)
{
    g_autofree char *tha = g_strdup(g_getenv("THA_FALLBACK"));
    if (!tha)
        return;
    g_unsetenv("DISPLAY");
    g_unsetenv("WAYLAND_DISPLAY");
    execv(tha, argv);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_ALL, "");
    g_set_prgname("tha-gui");
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (!parse_options(&options, argv, &error)) {
        g_autofree char *message = tha_text_safe(error->message);
        fprintf(stderr, "tha-gui: %s; see tha-gui --help\n", message);
        return EXIT_USAGE;
    }
    if (options.version) {
        puts("tha-gui " THA_VERSION);
        return EXIT_SUCCESS;
    }
    /* Charts are drawn with Cairo in any case. Where there is no GPU, as over ssh or VNC, OpenGL in software takes
     * six times the CPU time for a frame. */
    g_setenv("GSK_RENDERER", "cairo", FALSE);
    if (!gtk_init_check()) {
        return_to_tha(argv);
        fputs("tha-gui: cannot open a display; `tha summary` reads a trace without one\n", stderr);
        return EXIT_FAILURE;
    }

    /* The trace loads while the window is being made. */
    g_autoptr(ThaSession) session = tha_session_new((const char *const *)options.source_maps);
    tha_session_load(session, (const char *const *)options.directories, options.executable);
    if (options.compare)
        tha_session_load_other(session, options.compare);

    g_autoptr(AdwApplication) application = adw_application_new(APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "activate", G_CALLBACK(open_window), session);
    return g_application_run(G_APPLICATION(application), 0, NULL);
}
