/* Picking one of several words, and saying which was probably meant. */
#include <string.h>

#include "report/table/units.h"

#define LONGEST_WORD 32

static char fold(char c)
{
    return c == '-' || c == ' ' ? '_' : g_ascii_tolower(c);
}

static gboolean same_letter(char a, char b)
{
    return a == b || fold(a) == fold(b);
}

static gboolean same_word(const char *a, const char *b)
{
    for (; *a && same_letter(*a, *b); a++)
        b++;
    return *a == *b;
}

/* The letters to add, drop, replace or swap with a neighbour to turn one word into the other. */
static guint edit_distance(const char *a, const char *b)
{
    guint8 cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    gsize a_length = strlen(a);
    gsize b_length = strlen(b);

    if (a_length > LONGEST_WORD || b_length > LONGEST_WORD)
        return G_MAXUINT;
    for (gsize i = 0; i <= a_length; i++) {
        for (gsize j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

static gboolean starts_with(const char *word, const char *start)
{
    return strlen(start) >= 3 && g_ascii_strncasecmp(word, start, strlen(start)) == 0;
}

/* The choice that `text` may be a slip for, or NULL. */
static const char *find_nearest(const char *text, const char *const *choices)
{
    const char *nearest = NULL;
    guint least = strlen(text + strspn(text, "-")) < 5 ? 2 : 3;

    for (const char *const *choice = choices; *choice; choice++) {
        guint distance = edit_distance(text, *choice);
        if (distance < least) {
            least = distance;
            nearest = *choice;
        }
    }
    for (const char *const *choice = choices; *choice && !nearest; choice++)
        if (starts_with(*choice, text) || starts_with(text, *choice))
            nearest = *choice;
    return nearest;
}

void tha_refuse_choice(const char *text, const char *what, const char *const *choices, const char *listed,
                       GError **error)
{
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    const char *nearest = find_nearest(text, choices);
    g_autofree char *hint = nearest ? g_strdup_printf(" (did you mean %s?)", nearest) : g_strdup("");

    g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "unknown %s '%s'%s; choose from %s", what, text, hint,
                listed ? listed : all);
}

int tha_parse_choice(const char *text, const char *what, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (same_word(text, choices[i]))
            return i;
    if (error)
        tha_refuse_choice(text, what, choices, NULL, error);
    return -1;
}
