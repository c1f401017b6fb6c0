/* The pages of the window. Each is about a scope, and keeps itself up to date with the session. */
#pragma once

#include "core/pane.h"

typedef GtkWidget *(*ThaPageFunc)(ThaSession *session, ThaScope scope);

GtkWidget *tha_summary_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_flame_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_compare_page_new(ThaSession *session, ThaScope scope);

GtkWidget *tha_timeline_page_new(ThaSession *session, ThaScope scope);
/* Goes to the scope's thread and function during the range; all zeros is the thread's life. */
void tha_timeline_page_reveal(GtkWidget *page, ThaScope scope, ThaRange range);
void tha_timeline_page_show_path(GtkWidget *page);

/* Holds any number of graphs, one above the other. */
GtkWidget *tha_graphs_page_new(void);
void tha_graphs_page_add(GtkWidget *page, ThaSession *session, ThaScope scope, const char *const *metrics);

GtkWidget *tha_function_page_new(ThaSession *session, ThaScope scope);
/* The same for half the width. */
GtkWidget *tha_narrow_function_page_new(ThaSession *session, ThaScope scope);
/* What a THA_LINK_BOTH_RUNS points at, side by side. */
GtkWidget *tha_both_runs_page_new(ThaSession *session, const ThaLink *link);

/* ---- Tables ---- */

GtkWidget *tha_functions_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_threads_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_tree_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_locks_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_blame_page_new(ThaSession *session, ThaScope scope);
/* Takes a name or pattern as `tha blame --lock` does, or NULL for every lock. */
void tha_blame_page_show_lock(GtkWidget *page, const char *lock);
GtkWidget *tha_path_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_stacks_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_io_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_tprof_page_new(ThaSession *session, ThaScope scope);
GtkWidget *tha_advice_page_new(ThaSession *session, ThaScope scope);

/* The classic's tables, for a glyph. */
GtkWidget *tha_prof_page_new(ThaSession *session, ThaScope glyph);
GtkWidget *tha_gprof_page_new(ThaSession *session, ThaScope glyph);
GtkWidget *tha_sorted_page_new(ThaSession *session, ThaScope glyph, const char *const *metric);
GtkWidget *tha_metrics_page_new(ThaSession *session, ThaScope glyph, const char *const *metrics);
