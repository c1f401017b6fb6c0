/* A table: typed columns and rows, immutable once built, so any thread may read it. Sorting, searching and
 * collapsing are in report/table/view.h. Text is not copied: it comes from the trace, which must outlive the table,
 * or from tha_table_intern. */
#pragma once

#include "report/table/units.h"

typedef struct ThaTable ThaTable;

typedef enum {
    THA_COLUMN_HIDDEN = 1 << 0,      /* in text and the viewer only on request; CSV and JSON have every column */
    THA_COLUMN_OPTIONAL = 1 << 1,    /* hidden if all its cells are blank or zero */
    THA_COLUMN_MINOR = 1 << 2,       /* left out of text, last first, when the terminal is too narrow */
    THA_COLUMN_NAME = 1 << 3,        /* names the row; in a tree it is indented by depth */
    THA_COLUMN_HEADING = 1 << 4,     /* text starts a block under this heading whenever its value changes */
    THA_COLUMN_BAR = 1 << 5,         /* text also draws its share as a bar, if there is room */
    THA_COLUMN_LAST = 1 << 6,        /* text puts it after the others, where long names push no number aside */
    THA_COLUMN_RIGHT = 1 << 7,       /* text that holds formatted numbers, aligned as numbers are */
    THA_COLUMN_INDENTED = 1 << 8,    /* text indents it by the row's depth, though the table is no tree */
    THA_COLUMN_VARIED = 1 << 9,      /* text that is hidden unless two of its cells differ */
    THA_COLUMN_INDIVIDUAL = 1 << 10, /* differs between rows that are alike: see tha_table_set_likeness */
} ThaColumnFlags;

#define THA_ROW_NONE G_MAXUINT32

/* What a row is about, as the trace's indexes, so that the viewer can link it to other views. */
typedef struct {
    guint32 process;
    guint32 thread;
    guint32 function;
    guint32 depth; /* in a tree, whose rows are in preorder */
    guint64 start; /* a span of time, if end > 0 */
    guint64 end;
} ThaRow;

/* THA_ROW(.thread = t, .function = f): the other indexes are THA_ROW_NONE. */
#define THA_ROW(...)                                                                                               \
    __extension__({                                                                                                \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Woverride-init\"") ThaRow tha_row_ = {   \
            .process = THA_ROW_NONE, .thread = THA_ROW_NONE, .function = THA_ROW_NONE, __VA_ARGS__};               \
        _Pragma("GCC diagnostic pop") tha_row_;                                                                    \
    })

typedef struct ThaColumn ThaColumn;

struct ThaColumn {
    const char *key;   /* in CSV, JSON and options; the strings are static or interned */
    const char *title; /* for people */
    ThaUnit unit;
    ThaColumnFlags flags;
    const char *help;
    double total; /* what a cell is a share of, for bars; 0 if none. Percentages need not set it */
    /* Computes cells on demand from the row's item (see tha_table_new_over), so that they take no memory. If NULL,
     * cells are stored with tha_table_set. */
    ThaValue (*get)(const ThaColumn *column, gconstpointer item, gconstpointer table_data);
    gconstpointer data; /* for the getters */
    /* In place of `get`: computes cells from the row's identity. */
    ThaValue (*describe)(const ThaColumn *column, const ThaRow *row);
};

/* Some rows or columns are an array of guint, where NULL stands for `all`. */
static inline guint tha_selected_count(const GArray *selected, guint all)
{
    return selected ? selected->len : all;
}

static inline guint tha_selected_at(const GArray *selected, guint index)
{
    return selected ? g_array_index(selected, guint, index) : index;
}

/* ---- Building ---- */

/* A table whose rows are added one by one. The title is copied. */
ThaTable *tha_table_new(const char *title);

/* A table with a row for each element of `items`, which it refers to. `identify` may be NULL. */
ThaTable *tha_table_new_over(const char *title, GArray *items,
                             ThaRow (*identify)(gconstpointer item, gconstpointer table_data),
                             gconstpointer table_data);

/* Frees `data` with the table. */
void tha_table_keep(ThaTable *table, gpointer data, GDestroyNotify destroy);

/* The same, and makes it what tha_table_data gives. */
void tha_table_set_data(ThaTable *table, gpointer data, GDestroyNotify destroy);

/* Columns are copied and numbered from 0 in order. Returns the first one's number. */
guint tha_table_add_columns(ThaTable *table, const ThaColumn *columns, guint count);

/* To adjust a column's flags or total while building. */
ThaColumn *tha_table_edit_column(ThaTable *table, guint column);

/* Returns the row's number. Its cells start blank. */
guint tha_table_add_row(ThaTable *table, ThaRow identity);
void tha_table_set(ThaTable *table, guint row, guint column, ThaValue value);

/* Sets a cell of a THA_COLUMN_RIGHT column, whose rows can differ in unit. */
void tha_table_set_formatted(ThaTable *table, guint row, guint column, ThaValue value, ThaUnit unit);

/* Text that lives as long as the table. */
const char *tha_table_intern(ThaTable *table, const char *text);
const char *tha_table_printf(ThaTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A sentence for the reader; one that is already there is not repeated. */
void tha_table_add_note(ThaTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says that rows are a forest in preorder, with `depth` in their identity. */
void tha_table_set_tree(ThaTable *table);

/* What text and the viewer say in place of a table with no rows. */
void tha_table_set_placeholder(ThaTable *table, const char *sentence);

/* Says that the rows of equal items have the same depth and cells, except in THA_COLUMN_INDIVIDUAL columns. Those
 * cells are then measured and formatted once for them all. */
void tha_table_set_likeness(ThaTable *table, GHashFunc hash, GEqualFunc equal);

/* For more rows than fit in memory: the table holds the first, and the feed appends the next ones to an empty array
 * each time that it is called, or nothing at the end. Such a table can be written once. */
typedef void (*ThaTableFeed)(GArray *items, gconstpointer table_data);
void tha_table_set_feed(ThaTable *table, ThaTableFeed feed);

/* ---- Reading ---- */

ThaTable *tha_table_ref(ThaTable *table);
void tha_table_unref(ThaTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaTable, tha_table_unref)

const char *tha_table_title(const ThaTable *table);
const char *tha_table_placeholder(const ThaTable *table);
const GPtrArray *tha_table_notes(const ThaTable *table); /* its pdata ends with NULL */
gboolean tha_table_is_tree(const ThaTable *table);
gconstpointer tha_table_data(const ThaTable *table);
guint tha_table_row_count(const ThaTable *table);
guint tha_table_column_count(const ThaTable *table);
const ThaColumn *tha_table_column(const ThaTable *table, guint column);

/* In any letter case. -1, with an error that lists the keys, if there is none. */
int tha_table_find_column(const ThaTable *table, const char *key, GError **error);

/* Whether people see it without asking. Reads every cell of an OPTIONAL column that is empty. */
gboolean tha_table_column_is_shown(const ThaTable *table, guint column);

ThaRow tha_table_row(const ThaTable *table, guint row);
gconstpointer tha_table_item(const ThaTable *table, guint row);

/* Computed text may be overwritten by this thread's next call. */
ThaValue tha_table_get(const ThaTable *table, guint row, guint column);

/* The cell that an item would have, were it in the table. Not for stored cells. */
ThaValue tha_table_get_for_item(const ThaTable *table, gconstpointer item, guint column);

/* For a getter that puts text together: this thread's buffer, emptied. */
GString *tha_table_scratch(void);

/* The cell as a fraction of its column's total, or NAN if it has none. */
double tha_table_share(const ThaTable *table, guint row, guint column);

/* The sets of rows that are alike. */
typedef struct {
    GArray *first_rows; /* of guint */
    guint *set_of_row;
} ThaLikeness;

/* Found on first use. NULL without tha_table_set_likeness. */
const ThaLikeness *tha_table_get_likeness(const ThaTable *table);

/* Rows that between them have every cell of the column, or NULL for all. */
const GArray *tha_table_get_distinct_rows(const ThaTable *table, guint column);

gboolean tha_table_has_feed(const ThaTable *table);

/* The feed's next rows, as a table that must not outlive this one; NULL at the end. One call at a time. */
ThaTable *tha_table_take_piece(const ThaTable *table);
