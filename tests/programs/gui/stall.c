/* Preloaded, it stands for a slow disk: listing a directory waits for a writer to the FIFO `stall` in it. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

DIR *opendir(const char *name)
{
    int directory = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return NULL;
    int stall = openat(directory, "stall", O_RDONLY | O_CLOEXEC);
    if (stall >= 0)
        close(stall);
    return fdopendir(directory);
}
