/* Long output, formatted in parts on all cores and written in order. Each core has a writer of its own. */
#pragma once

#include "report/table/writer.h"

/* These fail only when tha_writer_flush does. `data` is shared between the cores. */
typedef gboolean (*ThaRangeFunc)(ThaWriter *writer, guint from, guint to, gconstpointer data, GError **error);
typedef gboolean (*ThaPieceFunc)(ThaWriter *writer, const ThaTable *piece, gconstpointer data, GError **error);

/* Calls `func` for ranges that together run from 0 to `count`. */
gboolean tha_write_in_ranges(ThaWriter *writer, guint count, ThaRangeFunc func, gconstpointer data, GError **error);

/* Calls `func` for each piece that the table's feed gives, if it has one. */
gboolean tha_write_pieces(ThaWriter *writer, const ThaTable *table, ThaPieceFunc func, gconstpointer data,
                          GError **error);

/* For the writer: waits until all earlier parts are written. FALSE if one could not be. */
gboolean tha_part_await_turn(struct ThaPart *part);
