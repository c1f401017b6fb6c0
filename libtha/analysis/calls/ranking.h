/* The first few calls in some order, out of any number that tha_calls_scan gives. Of equals the earlier wins. */
#pragma once

#include "analysis/calls/calls.h"

typedef struct ThaRanking ThaRanking;

/* `compare` is called on several threads at once. */
ThaRanking *tha_ranking_new(guint count, GCompareDataFunc compare, gpointer data);
/* The longest first, by wall or CPU time. This is much quicker. */
ThaRanking *tha_ranking_new_by_time(guint count, gboolean cpu);
void tha_ranking_free(ThaRanking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaRanking, tha_ranking_free)

/* A ThaCallScanFunc. */
void tha_ranking_add(const ThaCall *calls, guint n_calls, guint worker, gpointer ranking);

/* Fills an empty array of ThaCall with them, in order. */
void tha_ranking_list(const ThaRanking *ranking, GArray *calls);
