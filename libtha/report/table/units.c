#include "report/table/units.h"

#include <math.h>
#include <string.h>

#include "report/table/text.h"

/* ---- Writing ---- */

/* By hand, as printf takes most of the time of a large table and groups digits only by the locale. */
static void append_integer(GString *out, gint64 integer, gboolean grouped)
{
    char digits[32];
    char *start = digits + sizeof digits;
    guint64 rest = integer < 0 ? -(guint64)integer : (guint64)integer;

    for (guint count = 0; count == 0 || rest > 0; count++, rest /= 10) {
        if (grouped && count > 0 && count % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + rest % 10);
    }
    if (integer < 0)
        *--start = '-';
    g_string_append_len(out, start, digits + sizeof digits - start);
}

static void append_fixed(GString *out, double number, guint decimals, gboolean grouped)
{
    static const gint64 powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    gint64 power = powers[decimals];
    double size = fmin(fabs(number), 9e18);
    gint64 whole = (gint64)size;
    gint64 fraction = llround((size - (double)whole) * (double)power);

    if (number < 0 && (whole > 0 || fraction > 0))
        g_string_append_c(out, '-');
    append_integer(out, whole + fraction / power, grouped);
    if (decimals > 0)
        g_string_append_c(out, '.');
    for (gint64 place = power / 10; place > 0; place /= 10)
        g_string_append_c(out, (char)('0' + fraction / place % 10));
}

/* Three significant digits, or more if they are all before the point. */
static void append_significant(GString *out, double number)
{
    double size = fabs(number);
    guint decimals = (size < 99.95) + (size < 9.995);

    append_fixed(out, number, size == 0 ? 0 : decimals, TRUE);
}

/* In the first of `names` that keeps it below 1,000. The smallest unit has no fractions. */
static void append_scaled(GString *out, double number, double step, const char *const *names)
{
    const char *const *name = names;

    for (; fabs(number) >= 999.5 && name[1]; name++)
        number /= step;
    if (name == names)
        append_fixed(out, number, 0, TRUE);
    else
        append_significant(out, number);
    g_string_append(out, *name);
}

static void append_number(GString *out, double number, ThaUnit unit)
{
    static const char *const times[] = {" ns", " µs", " ms", " s", NULL};
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};

    if (number == 0 && unit != THA_UNIT_INSTANT && unit != THA_UNIT_PERCENT) {
        g_string_append_c(out, '0');
        return;
    }
    switch (unit) {
    case THA_UNIT_TIME:
        append_scaled(out, number, 1000, times);
        break;
    case THA_UNIT_INSTANT:
        append_fixed(out, number / 1e9, 6, FALSE);
        g_string_append(out, " s");
        break;
    case THA_UNIT_BYTES:
    case THA_UNIT_BYTE_RATE:
        append_scaled(out, number, 1024, sizes);
        break;
    case THA_UNIT_PERCENT:
        append_fixed(out, number, 1, TRUE);
        g_string_append_c(out, '%');
        break;
    case THA_UNIT_COUNT_RATE:
    case THA_UNIT_NUMBER:
        append_significant(out, number);
        break;
    default:
        append_fixed(out, number, 0, unit == THA_UNIT_COUNT);
    }
    if (unit == THA_UNIT_COUNT_RATE || unit == THA_UNIT_BYTE_RATE)
        g_string_append(out, "/s");
}

void tha_value_append(GString *out, ThaValue value, ThaUnit unit)
{
    if (!value.known)
        return;
    if (value.estimate)
        g_string_append_c(out, '~');
    if (unit == THA_UNIT_TEXT)
        tha_text_append_safe(out, value.text);
    else if (unit == THA_UNIT_ID || unit == THA_UNIT_COUNT)
        append_integer(out, value.integer, unit == THA_UNIT_COUNT);
    else
        append_number(out, tha_value_number(value, unit), unit);
}

char *tha_value_format(ThaValue value, ThaUnit unit)
{
    GString *text = g_string_new(NULL);

    tha_value_append(text, value, unit);
    return g_string_free(text, FALSE);
}

void tha_value_append_exact(GString *out, ThaValue value, ThaUnit unit)
{
    if (!value.known)
        return;
    if (!tha_unit_is_real(unit)) {
        append_integer(out, value.integer, FALSE);
        return;
    }

    append_fixed(out, value.real, 6, FALSE);
    gsize length = out->len;
    while (out->str[length - 1] == '0')
        length--;
    g_string_truncate(out, length - (out->str[length - 1] == '.'));
}

ThaFormatted tha_format(ThaUnit unit, double number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ThaFormatted formatted;

    append_number(text, number, unit);
    g_strlcpy(formatted.text, text->str, sizeof formatted.text);
    return formatted;
}

ThaFormatted tha_format_tick(ThaUnit unit, double number)
{
    ThaFormatted formatted = tha_format(unit, number);
    char *point = strchr(formatted.text, '.');

    if (point) {
        char *rest = point + 1 + strspn(point + 1, "0123456789"), *end = rest;

        while (end[-1] == '0')
            end--;
        memmove(end == point + 1 ? point : end, rest, strlen(rest) + 1);
    }
    return formatted;
}

double tha_round_step(double least)
{
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* ---- Parsing ---- */

typedef struct {
    const char *suffix;
    double factor;
} Suffix;

/* A comma before exactly three digits separates thousands, except after a lone 0. Any other is a decimal point. */
static char *without_separators(const char *text)
{
    GString *plain = g_string_new(NULL);

    for (const char *at = text; *at; at++) {
        if (*at != ',')
            g_string_append_c(plain, *at);
        else if (strspn(at + 1, G_CSET_DIGITS) != 3 || plain->len == 0 || g_str_equal(plain->str, "0"))
            g_string_append_c(plain, '.');
    }
    return g_strstrip(g_string_free(plain, FALSE));
}

/* A number that is not negative, times the factor of its suffix. `suffixes` ends with "". */
static gboolean parse_scaled(const char *text, const Suffix *suffixes, double most, double *number)
{
    g_autofree char *plain = without_separators(text);
    char *rest = NULL;

    if ((!g_ascii_isdigit(*plain) && *plain != '.') || strpbrk(plain, "xX"))
        return FALSE;
    *number = g_ascii_strtod(plain, &rest);
    if (rest == plain)
        return FALSE;

    g_strchug(rest);
    while (*suffixes->suffix && g_ascii_strcasecmp(rest, suffixes->suffix) != 0)
        suffixes++;
    *number *= suffixes->factor;
    return (*suffixes->suffix || !*rest) && *number <= most;
}

static gboolean refuse(const char *text, const char *expected, GError **error)
{
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' is not %s", text, expected);
    return FALSE;
}

gboolean tha_parse_time(const char *text, guint64 *ns, GError **error)
{
    static const Suffix suffixes[] = {{"ns", 1},     {"us", 1e3},   {"µs", 1e3},  {"μs", 1e3},
                                      {"ms", 1e6},   {"s", 1e9},    {"sec", 1e9}, {"m", 60e9},
                                      {"min", 60e9}, {"h", 3600e9}, {"", 1e9}};
    double number = 0;

    if (!parse_scaled(text, suffixes, 9e18, &number))
        return refuse(text, "a time such as 10us, 250ms or 1.5s; the units are ns, us, ms, s, min and h", error);
    *ns = llround(number);
    return TRUE;
}

gboolean tha_parse_percent(const char *text, double *percent, GError **error)
{
    static const Suffix suffixes[] = {{"%", 1}, {"", 1}};

    return parse_scaled(text, suffixes, G_MAXDOUBLE, percent) ||
           refuse(text, "a percentage such as 8, 8% or 0.5", error);
}

gboolean tha_parse_count(const char *text, guint64 *count, GError **error)
{
    static const Suffix suffixes[] = {{"k", 1e3}, {"", 1}};
    double number = 0;

    if (!parse_scaled(text, suffixes, 9e18, &number) || number != floor(number))
        return refuse(text, "a whole number such as 20", error);
    *count = (guint64)number;
    return TRUE;
}

gboolean tha_parse_number(const char *text, double *number, GError **error)
{
    static const Suffix none = {"", 1};

    return parse_scaled(text, &none, G_MAXDOUBLE, number) || refuse(text, "a number such as 3 or 1.5", error);
}
