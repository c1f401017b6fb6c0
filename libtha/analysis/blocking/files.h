/* I/O by file, pipe and socket. */
#pragma once

#include "analysis/namer.h"
#include "analysis/profile/profile.h"

typedef struct {
    const ThaFunction *function;
    ThaCosts costs; /* only bytes, operations and waits */
} ThaFileUser;

/* The objects of one kind and name, in every process. */
typedef struct {
    const char *name;
    enum tha_object_kind kind; /* 0 if not known */
    const ThaProcess *process; /* with `object`, the first of them */
    guint32 object;
    ThaCosts costs;
    GArray *users; /* ThaFileUser, the heaviest first */
} ThaFile;

/* The ThaFiles that the profile's threads read or wrote in the flagged functions, the heaviest first. */
GArray *tha_files_list(const ThaProfile *profile, ThaNamer *namer, const guint8 *functions);

/* The name of the object of a read or write. */
const char *tha_file_get_name(const ThaProcess *process, guint32 object);
