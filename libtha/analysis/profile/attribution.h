/* From what a thread's counters grew by to the own costs of its contexts. */
#pragma once

#include "analysis/costs.h"
#include "trace/events.h"

/* As a context: the tracer's own work. */
#define THA_TRACER_CONTEXT G_MAXUINT32

typedef void (*ThaChargeFunc)(guint32 context, ThaCost cost, guint64 amount, gpointer data);

typedef struct ThaAttribution ThaAttribution;

ThaAttribution *tha_attribution_new(const ThaThread *thread);
void tha_attribution_free(ThaAttribution *attribution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaAttribution, tha_attribution_free)

/* Charges everything in a portion of the thread's life but wall time, which is the sum of the states. */
void tha_attribution_charge(ThaAttribution *attribution, const ThaSlice *portion, ThaChargeFunc charge,
                            gpointer data);
/* The sum of those charges, which is quicker to find. */
void tha_attribution_sum(const ThaThread *thread, const ThaSlice *portion, ThaCosts *sum);

typedef enum {
    THA_ESTIMATED_OWN = 1 << 0,
    THA_ESTIMATED_INCLUSIVE = 1 << 1,
} ThaEstimated;

/* For each context, which of its times come from ticks or samples. Free it. */
guint8 *tha_attribution_find_estimated(const ThaThread *thread);
