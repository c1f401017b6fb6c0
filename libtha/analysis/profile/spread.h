/* How evenly the ranks of a job, or the processes of a program, spend something in each function. */
#pragma once

#include "analysis/profile/profile.h"

typedef struct {
    guint64 least; /* 0 if some rank never ran the function */
    guint64 most;
    double mean;
    guint ranks; /* that ran it */
} ThaSpread;

typedef guint64 (*ThaSpreadAmount)(const ThaFunctionCosts *function, gconstpointer data);

/* A ThaSpread for each ThaFunction.index; free it. NULL unless there are several to compare. Processes with the
 * same rank count as one. Where some have ranks, those that have none, such as the launcher, are left out. */
ThaSpread *tha_spread_new(const ThaProfile *profile, ThaSpreadAmount amount, gconstpointer data);
