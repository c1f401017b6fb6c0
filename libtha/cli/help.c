#include "cli/help.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "report/table/text.h"

#define HELP_WIDTH 80
#define OPTION_WIDTH 26

static void write_heading(ThaWriter *writer, const char *heading)
{
    g_string_append_c(writer->buffer, '\n');
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", heading);
}

static void write_entry(ThaWriter *writer, const char *term, guint indent, const char *meaning)
{
    guint used = 2 + strlen(term);

    g_string_append_printf(writer->buffer, "  %s", term);
    if (used + 2 > indent) {
        g_string_append_c(writer->buffer, '\n');
        used = 0;
    }
    tha_text_append_spaces(writer->buffer, indent - used);
    tha_text_append_wrapped(writer->buffer, meaning, indent, writer->width);
}

static void write_example(ThaWriter *writer, const char *example)
{
    g_auto(GStrv) lines = g_strsplit(example, "\n", -1);

    write_heading(writer, "Example:");
    for (char **line = lines; *line; line++)
        g_string_append_printf(writer->buffer, "  %s\n", *line);
}

static void write_commands(ThaWriter *writer, const char *heading, gboolean read_traces)
{
    write_heading(writer, heading);
    for (const ThaCommand *const *command = tha_commands(); *command; command++)
        if ((((*command)->usage.options & THA_OPTION_TRACE) != 0) == read_traces)
            write_entry(writer, (*command)->usage.name, 12, (*command)->usage.summary);
}

static void write_overview(ThaWriter *writer)
{
    tha_writer_printf(writer, THA_STYLE_BOLD, "Usage:");
    g_string_append(writer->buffer, " tha COMMAND [OPTION...] [DIR...]\n"
                                    "       tha [-exec PROG] [DIR]    the viewer; with no display, the summary\n");
    tha_writer_paragraph(writer, THA_STYLE_PLAIN,
                         "Shows where a program's threads spend their time, and what they wait for. "
                         "DIR is a trace or holds traces; the default is the newest tha.* here.");
    write_commands(writer, "Reading a trace:", TRUE);
    write_commands(writer, "Making a trace:", FALSE);
    write_example(writer, "cc -finstrument-functions -pthread prog.c -ltha -o prog && ./prog\ntha summary");
    g_string_append(writer->buffer, "\nMore: tha COMMAND --help, tha --version, man tha\n");
}

static void write_command(ThaWriter *writer, const ThaUsage *usage)
{
    g_autoptr(GPtrArray) options = tha_options_of(usage);

    tha_writer_printf(writer, THA_STYLE_BOLD, "Usage:");
    g_string_append_printf(writer->buffer, " tha %s%s %s\n", usage->name, options->len > 1 ? " [OPTION...]" : "",
                           usage->arguments ? usage->arguments : "[DIR...]");
    tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%c%s.", g_ascii_toupper(*usage->summary), usage->summary + 1);
    if (options->len > 1)
        write_heading(writer, "Options:");
    for (guint i = 0; i + 1 < options->len; i++) { /* the last is --help */
        const ThaOption *option = options->pdata[i];
        g_autoptr(GString) term = g_string_new(NULL);

        if (option->letter)
            g_string_append_printf(term, "-%c, ", option->letter);
        g_string_append_printf(term, "--%s", option->name);
        if (option->value)
            g_string_append_printf(term, " %s", option->value);
        write_entry(writer, term->str, OPTION_WIDTH, option->help);
    }
    write_example(writer, usage->example);
}

gboolean tha_help_print(const ThaCommand *command, GError **error)
{
    g_autoptr(ThaWriter) writer = tha_output_open(NULL, error);

    if (!writer)
        return FALSE;
    writer->width = MIN(writer->width, HELP_WIDTH);
    if (command)
        write_command(writer, &command->usage);
    else
        write_overview(writer);
    return tha_output_close(writer, error);
}
