/* The two ways in which `tha record` runs, from the making of the directory to the line that names it. */
#pragma once

#include "sampler/sampling.h"

typedef struct {
    const char *parent; /* of the new directory, or NULL for the current one */
    ThaTarget target;   /* its period is 0 for no samples */
    guint64 duration;   /* or 0 */
} ThaRecordPlan;

/* Gives the program's wait status. A program that cannot be run is no error here: it is said, and has a status. */
gboolean tha_record_program(const ThaRecordPlan *plan, char **command, int *status, GError **error);
gboolean tha_record_running(const ThaRecordPlan *plan, GError **error);
