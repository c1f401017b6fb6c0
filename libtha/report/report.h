/* The registry of reports. A report is a function from a trace and a request to a table. Listing it in
 * report/registry.c gives it its `tha` command, with options, help, completion and formats. */
#pragma once

#include "report/metric.h"
#include "report/table/writer.h"
#include "trace/query.h"
#include "trace/trace.h"

/* The shared options that a report or a command takes. */
typedef enum {
    THA_OPTION_THREAD = 1 << 0, /* --thread, --process */
    THA_OPTION_FUNCTION = 1 << 1,
    THA_OPTION_MIN_CPU = 1 << 2,
    THA_OPTION_RANGE = 1 << 3, /* --from, --to */
    THA_OPTION_HIDE = 1 << 4,
    THA_OPTION_LEVEL = 1 << 5,
    THA_OPTION_MERGE_THREADS = 1 << 6,
    THA_OPTION_METRIC = 1 << 7,
    THA_OPTION_DEPTH = 1 << 8,
    THA_OPTION_MIN_TIME = 1 << 9,
    /* Every report has these three; other commands ask for them. */
    THA_OPTION_TRACE = 1 << 10,  /* -exec, --signatures, --templates, --source-map */
    THA_OPTION_TABLE = 1 << 11,  /* --sort, --columns, --limit, --format */
    THA_OPTION_OUTPUT = 1 << 12, /* -o */
    THA_OPTIONS_QUERY =
        THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_MIN_CPU | THA_OPTION_RANGE | THA_OPTION_HIDE,
} ThaOptionSet;

/* An option of one report or command. Lists end with a zeroed one. */
typedef struct {
    const char *name;  /* without dashes */
    char letter;       /* of its short form, or 0 */
    const char *value; /* what help calls its value, or NULL for a switch. "a|b|c" are completed as choices */
    const char *help;
} ThaOption;

/* What is asked for. It owns nothing. A report applies all of the query but `sort`, `columns` and `limit`. */
typedef struct {
    const ThaQuery *query;
    GHashTable *options; /* as given: long name to value ("" for a switch); may be NULL */
    GCancellable *cancellable;
    gboolean once; /* the table will only be written, once, so it may have a feed */
} ThaRequest;

/* NULL if it was not given. */
const char *tha_request_option(const ThaRequest *request, const char *name);

/* What help and completion know about a report or a command. */
typedef struct {
    const char *name;
    const char *summary;   /* for the list of commands: lower case, no full stop, at most 64 characters */
    const char *arguments; /* after the options in the usage line; NULL for "[DIR...]" */
    const char *example;   /* one or two whole command lines */
    ThaOptionSet options;
    const ThaOption *own_options; /* or NULL */
} ThaUsage;

typedef struct {
    ThaUsage usage;
    /* The rows are in the order that people want most. The trace's own notes are added by tha_report_build. */
    ThaTable *(*build)(ThaTrace *trace, const ThaRequest *request, GError **error);
    /* Optional: text that is not a plain table. `rows` are those that --sort and --limit leave; with --columns
     * the plain table is written instead. */
    gboolean (*write_text)(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error);
    /* Optional: a terminal shows this many rows unless --limit is given, and says how many it left out. */
    guint text_limit;
    /* --limit means something other than rows to it, and `build` applies it. */
    gboolean limits_itself;
} ThaReport;

/* NULL-terminated. */
extern const ThaReport *const tha_reports[];

const ThaReport *tha_report_find(const char *name);

/* The table keeps the trace alive, and has its notes. */
ThaTable *tha_report_build(const ThaReport *report, ThaTrace *trace, const ThaRequest *request, GError **error);
