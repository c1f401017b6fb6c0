/* How to stop tracing the functions that cost more to trace than to run. */
#pragma once

#include "analysis/profile/overhead.h"

/* Each compiler's way to leave out the standard library. gcc matches these anywhere in a file's path. */
#define THA_SYSTEM_HEADER_PATHS "/usr/include/,/usr/local/include/,/include/c++/,/lib/gcc/"
#define THA_GCC_EXCLUDE_SYSTEM_HEADERS "-finstrument-functions-exclude-file-list=" THA_SYSTEM_HEADER_PATHS
#define THA_CLANG_AFTER_INLINING "-finstrument-functions-after-inlining"

typedef enum {
    THA_REMEDY_NAME,      /* gcc's list of function names */
    THA_REMEDY_HEADERS,   /* it is in a system header */
    THA_REMEDY_ATTRIBUTE, /* any pattern for it would take functions that matter with it */
} ThaRemedy;

typedef struct {
    ThaFunctionOverhead costs;
    ThaRemedy remedy;
    char *pattern;         /* for gcc's list, which matches substrings; NULL for THA_REMEDY_HEADERS */
    GPtrArray *bystanders; /* the names of the functions that it matches and should not, by falling time */
} ThaAdvice;

/* A ThaAdvice for each such function that adds noticeably to the run, the costliest first. */
GArray *tha_advice_list(const ThaProfile *profile, ThaNameStyle style);
