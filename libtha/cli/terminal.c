#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/progress.h"
#include "report/table/text.h"

#define USUAL_WIDTH 80
#define LEAST_WIDTH 20

/* $COLUMNS wins, so that a pipe to a pager can be fitted too. */
static guint find_width(int fd)
{
    const char *columns = g_getenv("COLUMNS");
    struct winsize size = {0};
    guint64 width = 0;

    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, G_MAXUINT16, &width, NULL))
        return MAX(width, LEAST_WIDTH);
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return THA_WIDTH_UNLIMITED;
    return size.ws_col ? MAX(size.ws_col, LEAST_WIDTH) : USUAL_WIDTH;
}

static gboolean wants_colour(int fd)
{
    const char *no_colour = g_getenv("NO_COLOR");

    return isatty(fd) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

ThaWriter *tha_output_open(const char *path, GError **error)
{
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDOUT_FILENO;

    if (fd < 0) {
        int cause = errno;
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(cause), "cannot write %s: %s", path,
                    g_strerror(cause));
        return NULL;
    }

    g_autoptr(GOutputStream) stream = g_unix_output_stream_new(fd, path != NULL);
    ThaWriter *writer = tha_writer_new(stream);
    writer->name = path ? path : "the output";
    if (!path) {
        tha_progress_hide();
        writer->width = find_width(fd);
        writer->colour = wants_colour(fd);
    }
    return writer;
}

gboolean tha_output_close(ThaWriter *writer, GError **error)
{
    return tha_writer_finish(writer, error) && g_output_stream_close(writer->stream, NULL, error);
}

void tha_cli_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = tha_text_safe(text);
    tha_progress_hide();
    fprintf(stderr, "tha: %s\n", safe);
}

void tha_cli_say_notes(const char *const *notes)
{
    for (; *notes; notes++)
        tha_cli_say("note: %s", *notes);
}
