#include "runtime/process/directory.h"

#include "runtime/base/text.h"
#include "runtime/process/process.h"
#include "runtime/process/settings.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#define PATH_ONLY (O_PATH | O_CLOEXEC)

static char parent_path[PATH_MAX];
static char own_path[PATH_MAX];
static long own_fd;

/* Opens `name`, making it if it is missing. A symbolic link is followed only if it is ours or root's. */
static long descend(long parent, const char *name)
{
    long fd = SYS(SYS_openat, parent, name, PATH_ONLY | O_NOFOLLOW);
    if (fd == -ENOENT) {
        long error = SYS(SYS_mkdirat, parent, name, S_IRWXU);
        fd = error && error != -EEXIST ? error : SYS(SYS_openat, parent, name, PATH_ONLY | O_NOFOLLOW);
    }
    struct stat status = {0};
    if (fd < 0 || SYS(SYS_fstat, fd, &status) || !S_ISLNK(status.st_mode))
        return fd;
    SYS(SYS_close, fd);
    if (status.st_uid != 0 && status.st_uid != SYS(SYS_geteuid))
        return -ELOOP;
    return SYS(SYS_openat, parent, name, PATH_ONLY | O_DIRECTORY);
}

static long open_path(const char *path)
{
    long fd = SYS(SYS_openat, AT_FDCWD, *path == '/' ? "/" : ".", PATH_ONLY);
    while (fd >= 0 && *path) {
        size_t length = 0;
        while (path[length] && path[length] != '/')
            length++;
        if (length > 0) {
            char buffer[NAME_MAX + 2];
            struct text name = TEXT_IN(buffer);
            text_add_bytes(&name, path, length);
            long child = descend(fd, buffer);
            SYS(SYS_close, fd);
            fd = child;
        }
        path += MAX(length, 1);
    }
    return fd;
}

static long make_own(long parent)
{
    struct text path = TEXT_IN(own_path);
    /* Absolute, since forked children need it after the program has changed directory. */
    if (*parent_path != '/' && SYS(SYS_getcwd, own_path, sizeof own_path) > 0) {
        path.length = string_length(own_path);
        text_add(&path, "/");
    }
    text_add(&path, parent_path);
    text_add(&path, "/");
    const char *name = own_path + path.length;
    text_add(&path, "tha.");
    text_add_number(&path, process.pid, 10);
    size_t plain_length = path.length;
    if (plain_length + 32 > sizeof own_path)
        return -ENAMETOOLONG;

    long error;
    for (unsigned suffix = 2; (error = SYS(SYS_mkdirat, parent, name, S_IRWXU)) == -EEXIST; suffix++) {
        path.length = plain_length;
        text_add(&path, ".");
        text_add_number(&path, suffix, 10);
    }
    return error ? error : SYS(SYS_openat, parent, name, PATH_ONLY | O_DIRECTORY | O_NOFOLLOW);
}

long directory_create(void)
{
    struct text path = TEXT_IN(parent_path);
    text_add(&path, *own_path ? own_path : settings.directory ? settings.directory : ".");
    long parent = open_path(parent_path);
    own_fd = parent < 0 ? parent : make_own(parent);
    SYS(SYS_close, parent);
    return MIN(own_fd, 0);
}

long directory_reopen(void)
{
    own_fd = SYS(SYS_openat, AT_FDCWD, own_path, PATH_ONLY | O_DIRECTORY | O_NOFOLLOW);
    return MIN(own_fd, 0);
}

void directory_remove(void)
{
    if (own_fd >= 0) {
        SYS(SYS_unlinkat, own_fd, THA_TRACE_FILE, 0);
        SYS(SYS_unlinkat, AT_FDCWD, own_path, AT_REMOVEDIR);
    }
}

long directory_fd(void)
{
    return own_fd;
}

const char *directory_parent(void)
{
    return *parent_path && !string_equal(parent_path, ".") ? parent_path : "the current directory";
}
