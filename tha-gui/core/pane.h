/* A titled view that keeps itself up to date. It computes its content on a worker whenever the session or its own
 * query has changed, but only while it is on screen. A pane on the session's second run ignores the range. */
#pragma once

#include "core/session.h"
#include "core/widgets.h"
#include "report/report.h"

#define THA_TYPE_PANE (tha_pane_get_type())
G_DECLARE_DERIVABLE_TYPE(ThaPane, tha_pane, THA, PANE, GtkBox)

/* A copy of all that a worker needs. */
typedef struct ThaWork ThaWork;

/* Gives a result of the pane's class. */
typedef gpointer (*ThaComputeFunc)(const ThaWork *work, GError **error);

struct ThaWork {
    ThaScope scope;
    ThaTrace *trace;    /* the scope's */
    ThaTrace *other;    /* the session's second run, or NULL */
    ThaRequest request; /* the pane's query and options, with the scope and the range filled in */
    gconstpointer recipe;
};

struct _ThaPaneClass {
    GtkBoxClass parent;
    GDestroyNotify free_result;
    /* Takes the result, which is about `work`. */
    void (*show)(ThaPane *self, const ThaWork *work, gpointer result);
};

/* Completes a new pane. `recipe` is static, and reaches `compute` in its work. */
void tha_pane_setup(gpointer self, ThaSession *session, ThaScope scope, const char *title, ThaComputeFunc compute,
                    gconstpointer recipe);
/* For a pane with no `compute`, whose results come from the pane around it. Takes the result. */
void tha_pane_feed(gpointer self, const ThaWork *work, gpointer result);
/* Keeps the pane busy while it has more work to do on a result. */
void tha_pane_set_preparing(gpointer self, gboolean preparing);
void tha_pane_set_content(gpointer self, GtkWidget *content);

/* Controls follow the title; tools are at the far end. */
void tha_pane_add_control(gpointer self, GtkWidget *control);
void tha_pane_add_tool(gpointer self, GtkWidget *tool);
/* The tool that Ctrl+F reaches. Returns the entry. */
GtkWidget *tha_pane_add_search(gpointer self, const char *name);
GtkWidget *tha_pane_search_entry(gpointer self);
/* Types raw text, or nothing for NULL, into that entry. */
void tha_pane_search(gpointer self, const char *text);

/* For a pane that is one part of a page, which names the scope. */
void tha_pane_set_compact(gpointer self);
/* For a pane that shows the selected range itself. */
void tha_pane_ignore_range(gpointer self);

ThaSession *tha_pane_session(gpointer self);
ThaScope tha_pane_scope(gpointer self);
const char *tha_pane_title(gpointer self);
gboolean tha_pane_is_on_other_run(gpointer self);

/* Both may be changed; then call tha_pane_refresh. */
ThaQuery *tha_pane_query(gpointer self);
void tha_pane_set_option(gpointer self, const char *name, const char *value);
void tha_pane_refresh(gpointer self);
