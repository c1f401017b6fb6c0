/* Commands that are more than a report's table. Listing one in cli/commands.c gives it options, help and
 * completion. One that is named like a report gives only `run`, for that report's command. */
#pragma once

#include "report/report.h"

#define THA_OPTIONS_OF_REPORTS (THA_OPTION_TRACE | THA_OPTION_TABLE | THA_OPTION_OUTPUT)

typedef struct ThaCommand ThaCommand;

/* A parsed command line. */
typedef struct {
    const ThaCommand *command;
    char **arguments;   /* what is not an option, NULL-terminated; never NULL */
    const char *output; /* -o, or NULL */
    ThaFormat format;   /* --format, else by the ending of -o, else text */
    GStrv source_maps;  /* of --source-map, or NULL */
    ThaQuery query;     /* from the shared options */
    ThaRequest request; /* that query, and every option given */
    int status;         /* to exit with if `run` succeeds; starts as 0 */
} ThaInvocation;

typedef enum {
    THA_ARGUMENTS_MIXED,   /* options may follow arguments */
    THA_ARGUMENTS_COMMAND, /* the first argument and all after it are another program's command line */
} ThaArgumentStyle;

struct ThaCommand {
    ThaUsage usage;
    ThaArgumentStyle argument_style;
    /* On failure `tha` prints the error on one line, and exits with 2 for THA_ERROR_USAGE, else with 1. */
    gboolean (*run)(ThaInvocation *invocation, GError **error);
};

/* The value of an option, own or shared, by its long name: "" for a switch, NULL if it was not given. */
const char *tha_invocation_option(const ThaInvocation *invocation, const char *name);

/* Opens the trace in `directories` (NULL-terminated; usually invocation->arguments; none means the newest here)
 * with progress on a terminal. */
ThaTrace *tha_invocation_load(ThaInvocation *invocation, char **directories, GError **error);

/* Writes a table to -o or stdout as --format, --sort, --columns and --limit say, and its notes to stderr. `report`
 * gives write_text and text_limit, and may be NULL. */
gboolean tha_invocation_write(ThaInvocation *invocation, const ThaTable *table, const ThaReport *report,
                              GError **error);

/* Loads, builds and writes: all that a report's command does. */
gboolean tha_invocation_run_report(ThaInvocation *invocation, const ThaReport *report, GError **error);
