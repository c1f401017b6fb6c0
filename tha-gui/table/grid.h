/* The scrolling part of a table, with a cursor. It has widgets only for the rows in sight: GtkColumnView keeps
 * 200 rows of them, and making those stalls the main thread.
 *
 * Signals: `activate` (the cursor's row), `toggle` (likewise, in a tree), `menu` (x, y). */
#pragma once

#include "core/scrollable.h"
#include "table/listing.h"

#define THA_TYPE_GRID (tha_grid_get_type())
G_DECLARE_FINAL_TYPE(ThaGrid, tha_grid, THA, GRID, ThaScrollable)

ThaGrid *tha_grid_new(void);

/* After changing the listing, call tha_grid_update. */
ThaListing *tha_grid_listing(ThaGrid *grid);
void tha_grid_update(ThaGrid *grid);

/* A row of the table, or THA_ROW_NONE. */
guint tha_grid_cursor_row(ThaGrid *grid);
/* Puts the cursor on the row, or nowhere if it is not listed. */
void tha_grid_set_cursor_row(ThaGrid *grid, guint row);
void tha_grid_scroll_to_cursor(ThaGrid *grid);
void tha_grid_scroll_to_top(ThaGrid *grid);
