#include "trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int tha_file_open(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    errno = EINVAL;
    return S_ISREG(status->st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

gboolean tha_file_read(int fd, void *buffer, gsize size, guint64 offset)
{
    gsize done = 0;

    while (done < size) {
        ssize_t got = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got > 0) {
            done += got;
        } else if (got == 0 || errno != EINTR) {
            memset((char *)buffer + done, 0, size - done);
            return FALSE;
        }
    }
    return TRUE;
}
