#include "report/table/units.h"

#include <math.h>
#include <string.h>

#include "report/table/text.h"
#include "trace/numbers.h"

#define LARGEST 9e18 /* fits a gint64 */

int tha_value_compare(ThaValue a, ThaValue b, ThaUnit unit, gboolean descending)
{
    int order;

    if (!a.known || !b.known)
        return b.known - a.known;
    if (unit == THA_UNIT_TEXT)
        order = a.text == b.text ? 0 : strverscmp(a.text, b.text);
    else
        order = tha_unit_is_real(unit) ? THA_COMPARE(a.real, b.real) : THA_COMPARE(a.integer, b.integer);
    return descending ? -order : order;
}

/* ---- Writing ----
 *
 * By hand, as printf takes most of the time of a large table and groups digits only by the locale. Each `put`
 * function returns the end of what it wrote, which fits a ThaFormatted. */

static const guint64 powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

guint tha_count_digits(guint64 number)
{
    guint fewer = g_bit_storage(number) * 1233 >> 12; /* 1233 / 4096 is just below log10(2) */

    return fewer + ((number | 1) >= powers[fewer]);
}

static guint64 magnitude(gint64 integer)
{
    return integer < 0 ? -(guint64)integer : (guint64)integer;
}

/* The last `count` digits, two at a time. */
static inline char *put_digits(char *at, guint64 number, guint count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    guint left = count;

    for (; left >= 2; left -= 2, number /= 100)
        memcpy(at + left - 2, pairs + 2 * (number % 100), 2);
    if (left)
        *at = (char)('0' + number % 10);
    return at + count;
}

static inline char *put_integer(char *at, gint64 integer, gboolean grouped)
{
    guint64 size = magnitude(integer);
    guint count = tha_count_digits(size);

    if (integer < 0)
        *at++ = '-';
    while (grouped && count > 3) {
        guint group = (count - 1) % 3 + 1;

        count -= group;
        at = put_digits(at, size / powers[count], group);
        *at++ = ',';
    }
    return put_digits(at, size, count);
}

static char *put_fixed(char *at, double number, guint decimals, gboolean grouped)
{
    double size = MIN(fabs(number), LARGEST);
    gint64 whole = (gint64)size, power = (gint64)powers[decimals];
    gint64 fraction = ((gint64)((size - (double)whole) * (double)(2 * power)) + 1) / 2;

    if (number < 0 && (whole > 0 || fraction > 0))
        *at++ = '-';
    at = put_integer(at, whole + (fraction == power), grouped);
    if (decimals > 0)
        *at++ = '.';
    return put_digits(at, fraction, decimals);
}

/* Three significant digits, or more if they are all before the point. */
static char *put_significant(char *at, double number)
{
    double size = fabs(number);

    return put_fixed(at, number, (size < 99.95) + (size < 9.995), TRUE);
}

/* In the first unit that keeps it below 1,000. */
static char *put_bytes(char *at, double number)
{
    static const char *const names[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
    const char *const *name = names;

    for (; fabs(number) >= 999.5 && name[1]; name++)
        number /= 1024;
    return stpcpy(name == names ? put_fixed(at, number, 0, TRUE) : put_significant(at, number), *name);
}

/* Likewise, and in integers: a list of calls is mostly times. */
static char *put_time(char *at, guint64 ns)
{
    static const char names[][8] = {" ns", " µs", " ms", " s"};
    guint count = tha_count_digits(ns);

    if (ns >= 999500000000)
        return stpcpy(put_integer(at, (gint64)((ns + 500000000) / 1000000000), TRUE), " s");
    if (count <= 3)
        return stpcpy(put_digits(at, ns, count), " ns");

    guint32 leading = (ns + 5 * powers[count - 4]) / powers[count - 3];
    if (leading == 1000) {
        leading = 100;
        count++;
    }
    at = put_digits(at, leading / 100, 1);
    if (count % 3 == 1)
        *at++ = '.';
    at = put_digits(at, leading / 10, 1);
    if (count % 3 == 2)
        *at++ = '.';
    return stpcpy(put_digits(at, leading, 1), names[(count - 1) / 3]);
}

static char *put_instant(char *at, guint64 ns)
{
    guint64 microseconds = (ns + 500) / 1000;

    at = put_integer(at, (gint64)(microseconds / 1000000), FALSE);
    *at++ = '.';
    return stpcpy(put_digits(at, microseconds, 6), " s");
}

static char *put_whole(char *at, gint64 integer, ThaUnit unit)
{
    if (unit == THA_UNIT_ID || unit == THA_UNIT_COUNT || (integer == 0 && unit != THA_UNIT_INSTANT))
        return put_integer(at, integer, unit == THA_UNIT_COUNT);
    if (unit == THA_UNIT_BYTES)
        return put_bytes(at, (double)integer);
    if (integer < 0)
        *at++ = '-';
    return unit == THA_UNIT_TIME ? put_time(at, magnitude(integer)) : put_instant(at, magnitude(integer));
}

static char *put_real(char *at, double number, ThaUnit unit)
{
    if (number == 0 && unit != THA_UNIT_PERCENT)
        return stpcpy(at, "0");
    switch (unit) {
    case THA_UNIT_BYTE_RATE:
        return stpcpy(put_bytes(at, number), "/s");
    case THA_UNIT_PERCENT:
        return stpcpy(put_fixed(at, number, 1, TRUE), "%");
    case THA_UNIT_COUNT_RATE:
        return stpcpy(put_significant(at, number), "/s");
    default:
        return put_significant(at, number);
    }
}

void tha_value_append(GString *out, ThaValue value, ThaUnit unit)
{
    if (!value.known)
        return;
    if (value.estimate)
        g_string_append_c(out, '~');
    if (unit == THA_UNIT_TEXT) {
        tha_text_append_safe(out, value.text);
        return;
    }

    char *at = tha_text_reserve(out, sizeof(ThaFormatted));
    tha_text_commit(out,
                    tha_unit_is_real(unit) ? put_real(at, value.real, unit) : put_whole(at, value.integer, unit));
}

char *tha_value_format(ThaValue value, ThaUnit unit)
{
    GString *text = g_string_new(NULL);

    tha_value_append(text, value, unit);
    return g_string_free(text, FALSE);
}

void tha_value_append_exact(GString *out, ThaValue value, ThaUnit unit)
{
    char *at = tha_text_reserve(out, sizeof(ThaFormatted));

    if (value.known && tha_unit_is_real(unit) && value.real != 0) {
        at = put_fixed(at, value.real, 6, FALSE);
        while (at[-1] == '0')
            at--;
        at -= at[-1] == '.';
    } else if (value.known) {
        at = put_integer(at, tha_unit_is_real(unit) ? 0 : value.integer, FALSE);
    }
    tha_text_commit(out, at);
}

ThaFormatted tha_format(ThaUnit unit, double number)
{
    ThaFormatted formatted;
    char *end = tha_unit_is_real(unit) ? put_real(formatted.text, number, unit)
                                       : put_whole(formatted.text, llround(CLAMP(number, -LARGEST, LARGEST)), unit);

    *end = '\0';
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

    if (!parse_scaled(text, suffixes, LARGEST, &number))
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

    if (!parse_scaled(text, suffixes, LARGEST, &number) || number != floor(number))
        return refuse(text, "a whole number such as 20", error);
    *count = (guint64)number;
    return TRUE;
}

gboolean tha_parse_number(const char *text, double *number, GError **error)
{
    static const Suffix none = {"", 1};

    return parse_scaled(text, &none, G_MAXDOUBLE, number) || refuse(text, "a number such as 3 or 1.5", error);
}
