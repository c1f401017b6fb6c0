/* The one line on stderr that says what went wrong. */
#pragma once

/* Notes which file stderr is. */
void messages_start(void);
/* Writes "tha: SUBJECT PREDICATE: ERROR"; `error` may be 0. Writes nothing if descriptor 2 is no longer what the
 * program started with: it may be one of its data files. */
void messages_complain(const char *subject, const char *predicate, int error);
