#include "runtime/process/descriptors.h"

#include "runtime/base/text.h"
#include "runtime/process/objects.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

uint32_t descriptor_objects[MAX_NAMED_DESCRIPTORS];

static struct lock naming_lock;
static unsigned named_below;

void descriptors_forget(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= last && fd < LOAD(named_below); fd++)
        STORE(descriptor_objects[fd], 0);
}

void descriptors_start(void)
{
    naming_lock = (struct lock){0};
    descriptors_forget(0, UINT_MAX);
}

union socket_address {
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_storage any;
};

static void add_internet_address(struct text *name, const union socket_address *address)
{
    bool v6 = address->any.ss_family == AF_INET6;
    const uint8_t *bytes = v6 ? address->v6.sin6_addr.s6_addr : (const uint8_t *)&address->v4.sin_addr;
    for (size_t i = 0; i < (v6 ? 8 : 4); i++) {
        text_add(name, i == 0 ? (v6 ? "[" : "") : (v6 ? ":" : "."));
        text_add_number(name, v6 ? bytes[2 * i] << 8 | bytes[2 * i + 1] : bytes[i], v6 ? 16 : 10);
    }
    text_add(name, v6 ? "]:" : ":");
    text_add_number(name, __builtin_bswap16(address->v4.sin_port), 10);
}

/* Leaves `name` alone for a socket with no address. */
static void name_socket(int fd, char *name, size_t size)
{
    static union socket_address own;
    static union socket_address peer;
    own = peer = (union socket_address){.any = {0}};
    int type = 0;
    SYS(SYS_getsockname, fd, &own, &(socklen_t){sizeof own});
    SYS(SYS_getpeername, fd, &peer, &(socklen_t){sizeof peer});
    SYS(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});

    if (own.any.ss_family == AF_INET || own.any.ss_family == AF_INET6) {
        struct text text = text_in(name, size);
        text_add(&text, type == SOCK_STREAM ? "tcp " : type == SOCK_DGRAM ? "udp " : "ip ");
        add_internet_address(&text, &own);
        if (peer.any.ss_family) {
            text_add(&text, " -> ");
            add_internet_address(&text, &peer);
        }
    } else if (own.any.ss_family == AF_UNIX) {
        const char *path =
            own.local.sun_path[0] || own.local.sun_path[1] ? own.local.sun_path : peer.local.sun_path;
        if (path[0] || path[1]) {
            struct text text = text_in(name, size);
            text_add(&text, path[0] ? "unix " : "unix @");
            text_add(&text, path[0] ? path : path + 1);
        }
    }
}

static uint32_t identify(int fd, mode_t mode)
{
    static char name[PATH_MAX];
    char link[48];
    struct text text = TEXT_IN(link);
    text_add(&text, "/proc/thread-self/fd/");
    text_add_number(&text, (uint64_t)fd, 10);
    long length = SYS(SYS_readlinkat, AT_FDCWD, link, name, sizeof name - 1);
    if (length > 0) {
        name[length] = '\0';
    } else {
        text = TEXT_IN(name);
        text_add(&text, "descriptor ");
        text_add_number(&text, (uint64_t)fd, 10);
    }
    if (S_ISSOCK(mode))
        name_socket(fd, name, sizeof name);
    return objects_named(S_ISSOCK(mode)   ? THA_OBJECT_SOCKET
                         : S_ISFIFO(mode) ? THA_OBJECT_PIPE
                                          : THA_OBJECT_FILE,
                         name);
}

uint32_t descriptors_object(int fd)
{
    if ((unsigned)fd >= MAX_NAMED_DESCRIPTORS)
        return 0;
    uint32_t known = LOAD(descriptor_objects[fd]);
    if (known)
        return known - 1;
    struct stat status = {0};
    if (SYS(SYS_fstat, fd, &status))
        return 0;

    lock_take(&naming_lock);
    uint32_t object = identify(fd, status.st_mode);
    STORE(named_below, MAX(named_below, (unsigned)fd + 1));
    STORE(descriptor_objects[fd], object + 1);
    lock_drop(&naming_lock);
    return object;
}
