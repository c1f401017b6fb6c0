/* A table as it is on screen: which rows and columns, in what order, and how wide. */
#pragma once

#include <gtk/gtk.h>

#include "core/session.h"
#include "report/table/view.h"

#define THA_CELL_PADDING 8
#define THA_EXPANDER_WIDTH 18

typedef struct {
    guint index; /* in the table */
    int x;
    int width;
} ThaListedColumn;

/* What sets one kind of table apart. Any member may be NULL. */
typedef struct {
    /* Where a double click on the row leads, which is otherwise to its function, its time or its thread. `link`
     * arrives as THA_LINK_TIMELINE, with the row's scope and span, and the second run as `other`. */
    void (*link)(const ThaTable *table, guint row, ThaLink *link);
    const char *help; /* says so, in the footer */
    /* Moves rows after sorting, on a worker. */
    void (*reorder)(const ThaTable *table, GArray *rows);
    /* Whether to rule a line between two listed rows. If the table is a tree, its roots are then bold. */
    gboolean (*separates)(const ThaTable *table, guint above, guint below);
    /* A column of percentages. A large tree starts with the rows collapsed that have little of it. */
    const char *weight_key;
    /* Its rows are changes from one run to another. An increase gets a colour of its own. */
    gboolean compares;
    gboolean notes_first;
} ThaTableStyle;

typedef struct {
    const ThaTableStyle *style;
    ThaTable *table;   /* NULL until there is one */
    GArray *rows;      /* guint */
    GArray *columns;   /* ThaListedColumn */
    guint8 *collapsed; /* for each row of a tree */
    ThaNameStyle names;
    int sort_column;
    gboolean descending;
    gboolean percentages; /* in place of bars */
    GHashTable *widths;   /* column key to the width that the user dragged it to */

    /* See tha_listing_fit_depths. */
    int indent_room;
    int indent_step;
    guint first_depth;
} ThaListing;

void tha_listing_init(ThaListing *listing);
void tha_listing_clear(ThaListing *listing);
/* Drops the table with its rows, columns and flags, for the caller to put others in. */
void tha_listing_forget_table(ThaListing *listing);

static inline guint tha_listing_row_count(const ThaListing *listing)
{
    return listing->rows ? listing->rows->len : 0;
}

static inline guint tha_listing_row(const ThaListing *listing, guint position)
{
    return g_array_index(listing->rows, guint, position);
}

static inline ThaListedColumn *tha_listing_column(const ThaListing *listing, guint position)
{
    return &g_array_index(listing->columns, ThaListedColumn, position);
}

/* Safe text. */
char *tha_listing_text(const ThaListing *listing, guint row, guint column);
/* The room before a cell's text, for its depth and its expander. */
int tha_listing_indent(const ThaListing *listing, guint row, guint column);
/* The column at `x`, or NULL. */
const ThaListedColumn *tha_listing_column_at(const ThaListing *listing, double x);

/* Sizes the columns by their text in the widget's font, to fill `width` if they can. Returns their total. */
int tha_listing_fit(ThaListing *listing, GtkWidget *widget, int width);
/* A tree can be deeper than its column is wide, so the indents are fitted to the rows in sight, from position
 * `first`. TRUE if they changed. */
gboolean tha_listing_fit_depths(ThaListing *listing, guint first, guint count);
