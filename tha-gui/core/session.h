/* What a window is looking at: the trace, a second run to compare it with, the selected range and the selected
 * glyph. Views meet only here, through these signals:
 *
 *   loaded      another trace took the place of the last
 *   changed     the same trace was read again, or the range changed
 *   compared    there is a new second run
 *   status      loading began, advanced or ended, or following was switched
 *   message     (ThaMessageKind, text) for the footer
 *   link        (const ThaLink *) a view asks for another */
#pragma once

#include "core/scope.h"

#define THA_TYPE_SESSION (tha_session_get_type())
G_DECLARE_FINAL_TYPE(ThaSession, tha_session, THA, SESSION, GObject)

typedef enum {
    THA_MESSAGE_HINT, /* about what is under the pointer; empty when it leaves */
    THA_MESSAGE_NEWS,
    THA_MESSAGE_ERROR,
} ThaMessageKind;

typedef enum {
    THA_LINK_FUNCTION,  /* the detail of the scope's function */
    THA_LINK_FUNCTIONS, /* the prof table of the scope's functions */
    THA_LINK_TIMELINE,  /* the scope's thread, during `range` */
    THA_LINK_REPORT,    /* the page of `report` */
    THA_LINK_BOTH_RUNS, /* the details of `scope` and `other` side by side; a run without it has no trace */
} ThaLinkKind;

typedef struct {
    ThaLinkKind kind;
    ThaScope scope;
    ThaScope other;
    ThaRange range;
    const char *report;
    const char *name; /* of a lock, or of what is compared; raw, or NULL */
} ThaLink;

/* `source_maps` is as in ThaLoadOptions, and may be NULL. */
ThaSession *tha_session_new(const char *const *source_maps);

/* If loading fails, there is an error message and everything stays as it was. `executable` may be NULL, and so
 * may `paths`, for the newest trace here if there is one. */
void tha_session_load(ThaSession *session, const char *const *paths, const char *executable);
void tha_session_load_other(ThaSession *session, const char *path);
void tha_session_reload(ThaSession *session);
void tha_session_cancel_load(ThaSession *session);
/* Makes the second run the loaded one, and the reverse. */
void tha_session_swap_runs(ThaSession *session);
/* From 0 to 1, or negative if nothing that the user asked for is being loaded. */
double tha_session_progress(ThaSession *session);

/* Reloads again and again, until the program ends. */
void tha_session_set_following(ThaSession *session, gboolean following);
gboolean tha_session_is_following(ThaSession *session);

/* Each is NULL if there is none. */
const ThaTrace *tha_session_trace(ThaSession *session);
const ThaTrace *tha_session_other(ThaSession *session);
/* Where one of those two was loaded from. Safe text. */
char *tha_session_describe_origin(ThaSession *session, const ThaTrace *trace);

/* All zeros is the whole run. */
ThaRange tha_session_range(ThaSession *session);
void tha_session_set_range(ThaSession *session, ThaRange range);

/* How names are written: the same in every view. */
ThaNameStyle tha_session_names(ThaSession *session);
void tha_session_set_names(ThaSession *session, ThaNameStyle names);

ThaScope tha_session_selection(ThaSession *session);
void tha_session_select(ThaSession *session, ThaScope scope);

/* The text may hold any bytes. */
void tha_session_say(ThaSession *session, ThaMessageKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void tha_session_follow_link(ThaSession *session, const ThaLink *link);
