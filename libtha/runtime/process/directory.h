/* The trace directory. Only the keeper calls these: the descriptor is in its table. */
#pragma once

/* Makes tha.PID: in a forked child inside the parent's, else in THA_DIR. These return 0 or minus an errno. */
long directory_create(void);
long directory_reopen(void);
void directory_remove(void);

long directory_fd(void);
/* Where the last attempt was made, for messages. */
const char *directory_parent(void);
