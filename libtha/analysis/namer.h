/* Names for locks, and for the code that uses them. They are made when first asked for, since that can mean reading
 * DWARF. For one thread of ours at a time. */
#pragma once

#include "trace/query.h"

/* The objects that have one name: a global, or all the locks made in one place, in every process. */
typedef struct ThaLock ThaLock;

struct ThaLock {
    const char *name;
    enum tha_object_kind kind; /* 0 for the one that stands for all joins */
    const ThaProcess *process; /* with `object`, the first of them */
    guint32 object;
    guint64 instances;     /* of the objects asked about so far */
    const ThaLock *family; /* "forks[*]" for "forks[3]"; itself if it is in no array */
};

typedef struct ThaNamer ThaNamer;

/* It takes the query's style of names, and looks through the functions that it hides. */
ThaNamer *tha_namer_new(const ThaTrace *trace, const ThaQuery *query);
void tha_namer_free(ThaNamer *namer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaNamer, tha_namer_free)

/* `kind` is that of the tally or wait that refers to the object. */
const ThaLock *tha_namer_get_lock(ThaNamer *namer, const ThaProcess *process, guint32 object, guint kind);

gboolean tha_namer_is_hidden(const ThaNamer *namer, const ThaFunction *function);
/* Whether it is hidden, or only passes calls on to the threads library, as std::lock_guard does. */
gboolean tha_namer_is_wrapper(ThaNamer *namer, const ThaFunction *function);
/* The innermost function on a context's stack that is no wrapper. */
const ThaFunction *tha_namer_get_user(ThaNamer *namer, const ThaThread *thread, guint32 context);

/* The context of the first function that a thread entered and that is no library's wrapper, or 0. */
guint32 tha_thread_find_outermost(const ThaThread *thread);

/* "mutex", "rwlock", ..., "file", "pipe" or "socket"; "join" for 0. */
const char *tha_object_kind_get_name(enum tha_object_kind kind);
/* Whether a glob names the lock, its family, or the variable or function that it is in. NULL names all. */
gboolean tha_lock_matches(const ThaLock *lock, const char *pattern);
