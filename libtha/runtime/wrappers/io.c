/* Reads, writes, polls and sleeps, and the calls that change what a descriptor means. */
#include "runtime/base/real.h"
#include "runtime/wrappers/calls.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

/* `moved` gives the bytes from `result`; below zero it means that the call failed. */
#define WRAP(type, name, kind, descriptor, moved, parameters, ...)                                                 \
    EXPORT type name parameters;                                                                                   \
    type name parameters                                                                                           \
    {                                                                                                              \
        struct call call;                                                                                          \
        call_begin_io(&call, kind, descriptor);                                                                    \
        type result = REAL(name)(__VA_ARGS__);                                                                     \
        call_end_io(&call, moved);                                                                                 \
        return result;                                                                                             \
    }

#define WRAP_READ(name, parameters, ...) WRAP(ssize_t, name, THA_TALLY_READ, fd, result, parameters, __VA_ARGS__)
#define WRAP_WRITE(name, parameters, ...) WRAP(ssize_t, name, THA_TALLY_WRITE, fd, result, parameters, __VA_ARGS__)
#define WRAP_POLL(name, parameters, ...)                                                                           \
    WRAP(int, name, THA_TALLY_POLL, -1, MIN(result, 0), parameters, __VA_ARGS__)
#define WRAP_SLEEP(type, name, parameters, ...) WRAP(type, name, THA_TALLY_SLEEP, -1, 0, parameters, __VA_ARGS__)

static long bytes_in_messages(const struct mmsghdr *messages, int count)
{
    long bytes = MIN(count, 0);
    for (int i = 0; i < count; i++)
        bytes += messages[i].msg_len;
    return bytes;
}

/* clang-format off */
WRAP_READ(read, (int fd, void *to, size_t size), fd, to, size)
WRAP_READ(__read_chk, (int fd, void *to, size_t size, size_t room), fd, to, size, room)
WRAP_READ(pread, (int fd, void *to, size_t size, off_t at), fd, to, size, at)
WRAP_READ(pread64, (int fd, void *to, size_t size, off64_t at), fd, to, size, at)
WRAP_READ(__pread_chk, (int fd, void *to, size_t size, off_t at, size_t room), fd, to, size, at, room)
WRAP_READ(__pread64_chk, (int fd, void *to, size_t size, off64_t at, size_t room), fd, to, size, at, room)
WRAP_READ(readv, (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_READ(preadv, (int fd, const struct iovec *parts, int count, off_t at), fd, parts, count, at)
WRAP_READ(preadv64, (int fd, const struct iovec *parts, int count, off64_t at), fd, parts, count, at)
WRAP_READ(preadv2, (int fd, const struct iovec *parts, int count, off_t at, int flags), fd, parts, count, at, flags)
WRAP_READ(preadv64v2, (int fd, const struct iovec *parts, int count, off64_t at, int flags), fd, parts, count, at, flags)
WRAP_READ(recv, (int fd, void *to, size_t size, int flags), fd, to, size, flags)
WRAP_READ(__recv_chk, (int fd, void *to, size_t size, size_t room, int flags), fd, to, size, room, flags)
WRAP_READ(recvfrom, (int fd, void *to, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
          fd, to, size, flags, from, from_size)
WRAP_READ(__recvfrom_chk, (int fd, void *to, size_t size, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
          fd, to, size, room, flags, from, from_size)
WRAP_READ(recvmsg, (int fd, struct msghdr *message, int flags), fd, message, flags)
WRAP(int, recvmmsg, THA_TALLY_READ, fd, bytes_in_messages(messages, result),
     (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout), fd, messages, count, flags, timeout)
WRAP(int, eventfd_read, THA_TALLY_READ, fd, result ? -1 : (long)sizeof *value, (int fd, eventfd_t *value), fd, value)

WRAP_WRITE(write, (int fd, const void *from, size_t size), fd, from, size)
WRAP_WRITE(pwrite, (int fd, const void *from, size_t size, off_t at), fd, from, size, at)
WRAP_WRITE(pwrite64, (int fd, const void *from, size_t size, off64_t at), fd, from, size, at)
WRAP_WRITE(writev, (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_WRITE(pwritev, (int fd, const struct iovec *parts, int count, off_t at), fd, parts, count, at)
WRAP_WRITE(pwritev64, (int fd, const struct iovec *parts, int count, off64_t at), fd, parts, count, at)
WRAP_WRITE(pwritev2, (int fd, const struct iovec *parts, int count, off_t at, int flags), fd, parts, count, at, flags)
WRAP_WRITE(pwritev64v2, (int fd, const struct iovec *parts, int count, off64_t at, int flags), fd, parts, count, at, flags)
WRAP_WRITE(send, (int fd, const void *from, size_t size, int flags), fd, from, size, flags)
WRAP_WRITE(sendto, (int fd, const void *from, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size),
           fd, from, size, flags, to, to_size)
WRAP_WRITE(sendmsg, (int fd, const struct msghdr *message, int flags), fd, message, flags)
WRAP(int, sendmmsg, THA_TALLY_WRITE, fd, bytes_in_messages(messages, result),
     (int fd, struct mmsghdr *messages, unsigned count, int flags), fd, messages, count, flags)
WRAP(int, eventfd_write, THA_TALLY_WRITE, fd, result ? -1 : (long)sizeof value, (int fd, eventfd_t value), fd, value)
/* A copy inside the kernel is one operation: a write to its destination. */
WRAP_WRITE(sendfile, (int fd, int source, off_t *at, size_t size), fd, source, at, size)
WRAP_WRITE(sendfile64, (int fd, int source, off64_t *at, size_t size), fd, source, at, size)
WRAP_WRITE(splice, (int source, off64_t *source_at, int fd, off64_t *at, size_t size, unsigned flags),
           source, source_at, fd, at, size, flags)
WRAP_WRITE(copy_file_range, (int source, off64_t *source_at, int fd, off64_t *at, size_t size, unsigned flags),
           source, source_at, fd, at, size, flags)

WRAP_POLL(poll, (struct pollfd *fds, nfds_t count, int timeout), fds, count, timeout)
WRAP_POLL(__poll_chk, (struct pollfd *fds, nfds_t count, int timeout, size_t room), fds, count, timeout, room)
WRAP_POLL(ppoll, (struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
          fds, count, timeout, mask)
WRAP_POLL(__ppoll_chk, (struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t room),
          fds, count, timeout, mask, room)
WRAP_POLL(select, (int count, fd_set *in, fd_set *out, fd_set *other, struct timeval *timeout), count, in, out, other, timeout)
WRAP_POLL(pselect, (int count, fd_set *in, fd_set *out, fd_set *other, const struct timespec *timeout, const sigset_t *mask),
          count, in, out, other, timeout, mask)
WRAP_POLL(epoll_wait, (int fd, struct epoll_event *events, int count, int timeout), fd, events, count, timeout)
WRAP_POLL(epoll_pwait, (int fd, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
          fd, events, count, timeout, mask)
#if __GLIBC_PREREQ(2, 35)
WRAP_POLL(epoll_pwait2, (int fd, struct epoll_event *events, int count, const struct timespec *timeout, const sigset_t *mask),
          fd, events, count, timeout, mask)
#endif
WRAP_POLL(accept, (int fd, __SOCKADDR_ARG from, socklen_t *from_size), fd, from, from_size)
WRAP_POLL(accept4, (int fd, __SOCKADDR_ARG from, socklen_t *from_size, int flags), fd, from, from_size, flags)

WRAP_SLEEP(int, nanosleep, (const struct timespec *span, struct timespec *left), span, left)
WRAP_SLEEP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *span, struct timespec *left),
           clock, flags, span, left)
WRAP_SLEEP(int, usleep, (useconds_t span), span)
WRAP_SLEEP(unsigned, sleep, (unsigned span), span)
WRAP_SLEEP(int, pause, (void), )
/* clang-format on */

/* Forgotten before, since another thread may get the number at once; and after, since one may still be using it. */
#define WRAP_CLOSE(name, first, last, parameters, ...)                                                             \
    EXPORT int name parameters                                                                                     \
    {                                                                                                              \
        descriptors_forget((unsigned)(first), (unsigned)(last));                                                   \
        int result = REAL(name)(__VA_ARGS__);                                                                      \
        descriptors_forget((unsigned)(first), (unsigned)(last));                                                   \
        return result;                                                                                             \
    }

WRAP_CLOSE(close, fd, fd, (int fd), fd)
WRAP_CLOSE(dup2, fd, fd, (int source, int fd), source, fd)
WRAP_CLOSE(dup3, fd, fd, (int source, int fd, int flags), source, fd, flags)

#if __GLIBC_PREREQ(2, 34)
WRAP_CLOSE(close_range, first, last, (unsigned first, unsigned last, int flags), first, last, flags)

EXPORT void closefrom(int first)
{
    REAL(closefrom)(first);
    descriptors_forget((unsigned)MAX(first, 0), UINT_MAX);
}
#endif
