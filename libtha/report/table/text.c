#include "report/table/text.h"

#define ELLIPSIS "…"
#define FIRST_COMBINING_BYTE 0xcc /* starts U+0300. All characters before that take one column */

/* Control characters, and those that break a line or reverse the text around them. */
static gboolean is_unsafe(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe ||
           c == 0xffff;
}

static gboolean is_plain(char c, gboolean json)
{
    return c >= ' ' && c <= '~' && !(json && (c == '"' || c == '\\'));
}

/* Appends the character or stray byte at `text`, which is not plain, and returns what follows it. */
static const char *append_special(GString *out, const char *text, gboolean json)
{
    gunichar c = g_utf8_get_char_validated(text, -1);

    if (!g_unichar_validate(c)) {
        g_string_append_printf(out, json ? "\\\\x%02x" : "\\x%02x", (guchar)*text);
        return text + 1;
    }
    if (c == '"' || c == '\\')
        g_string_append_printf(out, "\\%c", (char)c);
    else if (!is_unsafe(c))
        g_string_append_unichar(out, c);
    else
        g_string_append_printf(out, json || c >= 0x80 ? "\\u%04x" : "\\x%02x", c);
    return g_utf8_next_char(text);
}

static void append_escaped(GString *out, const char *text, gboolean json)
{
    while (*text) {
        const char *run = text;

        while (is_plain(*text, json))
            text++;
        tha_text_append_bytes(out, run, text - run);
        if (*text)
            text = append_special(out, text, json);
    }
}

void tha_text_append_safe(GString *out, const char *text)
{
    append_escaped(out, text, FALSE);
}

char *tha_text_safe(const char *text)
{
    GString *safe = g_string_new(NULL);

    tha_text_append_safe(safe, text);
    return g_string_free(safe, FALSE);
}

void tha_text_append_json(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    append_escaped(out, text, TRUE);
    g_string_append_c(out, '"');
}

void tha_text_append_csv(GString *out, const char *text)
{
    char first = text[strspn(text, " ")];
    gboolean quoted = strpbrk(text, ",\";") != NULL; /* spreadsheets in decimal-comma locales split at ';' */

    if (quoted)
        g_string_append_c(out, '"');
    if (first && strchr("=+-@", first))
        g_string_append_c(out, '\'');
    if (quoted && strchr(text, '"')) {
        g_autoptr(GString) field = g_string_new(NULL);

        tha_text_append_safe(field, text);
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append(out, field->str);
    } else {
        tha_text_append_safe(out, text);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

char *tha_text_shell_word(const char *text)
{
    g_autofree char *safe = tha_text_safe(text);

    if (*safe && !safe[strspn(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@%=")])
        return g_steal_pointer(&safe);
    return g_shell_quote(safe);
}

static guint character_width(const char *at)
{
    if ((guchar)*at < FIRST_COMBINING_BYTE)
        return 1;

    gunichar c = g_utf8_get_char(at);
    if (g_unichar_iszerowidth(c))
        return 0;
    return g_unichar_iswide(c) ? 2 : 1;
}

guint tha_text_width(const char *safe)
{
    const char *at = safe;

    while (is_plain(*at, FALSE))
        at++;

    guint width = at - safe;
    for (; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

/* The longest end of a scoped name or a call path that starts at a separator and fits, or NULL. */
static const char *find_last_parts(const char *safe, guint whole, guint width)
{
    int nesting = 0;

    for (const char *at = safe; *at && (nesting > 0 || !strchr(" (", *at)); at = g_utf8_next_char(at)) {
        if (nesting == 0 && whole <= width && (*at == ';' || g_str_has_prefix(at, "::")))
            return at;
        nesting = MAX(0, nesting + (*at == '<') - (*at == '>'));
        whole -= character_width(at);
    }
    return NULL;
}

guint tha_text_append_fitted(GString *out, const char *safe, guint width)
{
    guint whole = tha_text_width(safe);

    if (whole <= width) {
        tha_text_append_bytes(out, safe, strlen(safe));
        return whole;
    }
    if (width == 0)
        return 0;

    const char *parts = find_last_parts(safe, whole, width - 1);
    if (parts && 2 * tha_text_width(parts) >= width) {
        g_string_append_printf(out, ELLIPSIS "%s", parts);
        return 1 + tha_text_width(parts);
    }

    /* The end gets more room: it holds the base name of a path. */
    guint used = 1;
    const char *head = safe;
    const char *tail = safe + strlen(safe);
    for (; used + character_width(head) <= 1 + width * 2 / 5; head = g_utf8_next_char(head))
        used += character_width(head);
    for (; used + character_width(g_utf8_prev_char(tail)) <= width; tail = g_utf8_prev_char(tail))
        used += character_width(g_utf8_prev_char(tail));

    g_string_append_len(out, safe, head - safe);
    g_string_append(out, ELLIPSIS);
    g_string_append(out, tail);
    return used;
}

void tha_text_append_wrapped(GString *out, const char *safe, guint indent, guint width)
{
    g_auto(GStrv) words = g_strsplit(safe, " ", -1);
    guint column = indent;

    for (char **word = words; *word; word++) {
        if (column > indent && column + 1 + tha_text_width(*word) > width) {
            g_string_append_c(out, '\n');
            tha_text_append_spaces(out, indent);
            column = indent;
        } else if (column > indent) {
            g_string_append_c(out, ' ');
            column++;
        }
        column += tha_text_append_fitted(out, *word, MAX(width, indent + 1) - indent);
    }
    g_string_append_c(out, '\n');
}
