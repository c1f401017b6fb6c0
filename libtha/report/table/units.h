/* Values and their units, written as people read them and parsed as people type them. Nothing here depends on the
 * locale. */
#pragma once

#include "trace/trace.h"

typedef enum {
    THA_UNIT_TEXT,
    THA_UNIT_ID, /* a PID, a depth: an integer that is written without separators */
    THA_UNIT_COUNT,
    THA_UNIT_TIME, /* nanoseconds */
    THA_UNIT_BYTES,
    THA_UNIT_INSTANT, /* nanoseconds since the trace began */
    /* The units above but TEXT hold `integer`; those below hold `real`. */
    THA_UNIT_PERCENT,    /* 0 to 100 */
    THA_UNIT_COUNT_RATE, /* per second */
    THA_UNIT_BYTE_RATE,  /* per second */
    THA_UNIT_NUMBER,
} ThaUnit;

/* All zeros is a blank: a value that is not known, or does not apply. */
typedef struct {
    union {
        gint64 integer;
        double real;
        const char *text; /* raw: may hold any bytes, so show it through report/table/text.h */
    };
    guint8 known;
    guint8 estimate; /* comes from ticks or samples, not from a clock */
} ThaValue;

#define THA_BLANK ((ThaValue){.known = FALSE})

static inline ThaValue tha_value_integer(gint64 integer)
{
    return (ThaValue){.integer = integer, .known = TRUE};
}

static inline ThaValue tha_value_real(double real)
{
    return (ThaValue){.real = real, .known = TRUE};
}

/* Blank if `text` is NULL. */
static inline ThaValue tha_value_text(const char *text)
{
    return (ThaValue){.text = text, .known = text != NULL};
}

/* Blank if `whole` is zero. */
static inline ThaValue tha_value_percent(double part, double whole)
{
    return whole != 0 ? tha_value_real(100 * part / whole) : THA_BLANK;
}

static inline ThaValue tha_value_estimated(ThaValue value, gboolean estimate)
{
    value.estimate = estimate != FALSE;
    return value;
}

/* An integer as a percentage of `whole`: blank or an estimate if it is. */
static inline ThaValue tha_value_share(ThaValue part, double whole)
{
    return part.known && whole != 0
               ? tha_value_estimated(tha_value_percent((double)part.integer, whole), part.estimate)
               : THA_BLANK;
}

static inline gboolean tha_unit_is_real(ThaUnit unit)
{
    return unit >= THA_UNIT_PERCENT;
}

/* 0 for a blank or for text. */
static inline double tha_value_number(ThaValue value, ThaUnit unit)
{
    if (!value.known || unit == THA_UNIT_TEXT)
        return 0;
    return tha_unit_is_real(unit) ? value.real : (double)value.integer;
}

/* The order of rows: blanks come last either way, and "2" before "10". */
int tha_value_compare(ThaValue a, ThaValue b, ThaUnit unit, gboolean descending);

/* For people: "1.25 s", "~310 ms", "1,048,576", "4.00 MiB/s", "12.5%"; nothing for a blank; text made safe. */
void tha_value_append(GString *out, ThaValue value, ThaUnit unit);
char *tha_value_format(ThaValue value, ThaUnit unit);

/* For programs: a number in the unit's base, without separators; nothing for a blank. Not for text. */
void tha_value_append_exact(GString *out, ThaValue value, ThaUnit unit);

/* A number for people, to use inside one expression: g_strdup_printf("%s", tha_format(THA_UNIT_TIME, ns).text). */
typedef struct {
    char text[48];
} ThaFormatted;

ThaFormatted tha_format(ThaUnit unit, double number);

/* As tha_format, without zeros at the end of the decimals. */
ThaFormatted tha_format_tick(ThaUnit unit, double number);

guint tha_count_digits(guint64 number);

/* The least of 1, 2, 5, 10, 20... that is at least `least`. */
double tha_round_step(double least);

/* Each fails with THA_ERROR_USAGE that shows what is expected. */
gboolean tha_parse_time(const char *text, guint64 *ns, GError **error);        /* 250ms, 1.5s, 10us; 2 is 2s */
gboolean tha_parse_percent(const char *text, double *percent, GError **error); /* 8, 8%, 0.5 */
gboolean tha_parse_count(const char *text, guint64 *count, GError **error);    /* 20, 1,000 */
gboolean tha_parse_number(const char *text, double *number, GError **error);   /* not negative */

/* The index of `text`, in any letter case, among the NULL-terminated `choices`, or -1 with the error
 * "unknown WHAT 'text'; choose from ...", which suggests a near match. */
int tha_parse_choice(const char *text, const char *what, const char *const *choices, GError **error);

/* Sets that error. `listed`, unless NULL, is said in place of all the choices. */
void tha_refuse_choice(const char *text, const char *what, const char *const *choices, const char *listed,
                       GError **error);
