/* Names come from the traced program and may hold any bytes. Whatever shows one passes it through here. */
#pragma once

#include <glib.h>
#include <string.h>

/* Appending in line, since GString's own calls take more than half the time of a large table. Write up to `size`
 * bytes where tha_text_reserve points, and give their end to tha_text_commit. */
static inline char *tha_text_reserve(GString *out, gsize size)
{
    gsize length = out->len;

    if (G_UNLIKELY(length + size >= out->allocated_len))
        g_string_truncate(g_string_set_size(out, length + size), length);
    return out->str + length;
}

static inline void tha_text_commit(GString *out, char *end)
{
    *end = '\0';
    out->len = end - out->str;
}

static inline void tha_text_append_bytes(GString *out, const char *bytes, gsize size)
{
    tha_text_commit(out, mempcpy(tha_text_reserve(out, size), bytes, size));
}

static inline void tha_text_append_spaces(GString *out, gint64 count)
{
    if (count > 0)
        tha_text_commit(out, (char *)memset(tha_text_reserve(out, count), ' ', count) + count);
}

/* Appends `text` as valid UTF-8 on one line: invalid bytes and control characters become \xNN or \uNNNN. The
 * result is safe on a terminal and in Pango or GTK as plain text. Markup also needs g_markup_escape_text. */
void tha_text_append_safe(GString *out, const char *text);
char *tha_text_safe(const char *text);

/* A JSON string, with its quotes. */
void tha_text_append_json(GString *out, const char *text);

/* A CSV field, quoted if need be, that no spreadsheet takes for a formula. */
void tha_text_append_csv(GString *out, const char *text);

/* One safe word of a shell command, quoted only if need be. */
char *tha_text_shell_word(const char *text);

/* The terminal columns that safe text takes. */
guint tha_text_width(const char *safe);

/* Appends safe text, cut with an ellipsis if it is wider than `width`: a C++ name or a call path loses its
 * outer parts, and anything else its middle. Returns the width added. */
guint tha_text_append_fitted(GString *out, const char *safe, guint width);

/* Appends safe text broken at spaces into lines of at most `width`, each ended with a newline. The first line goes
 * on from what `out` ends with; the others start with `indent` spaces. */
void tha_text_append_wrapped(GString *out, const char *safe, guint indent, guint width);
