/* Every way to read and write. Built also with _FORTIFY_SOURCE and _FILE_OFFSET_BITS, which rename the calls. */
#include "common.h"
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

static char bytes[4096];
static struct iovec parts[] = {{bytes, 10}, {bytes + 10, 20}};
static volatile size_t thirty = 30; /* not a constant, so that fortified calls check it at run time */

static void use_file(void)
{
    int file = open("data", O_RDWR | O_CREAT, 0600);
    CHECK(write(file, bytes, thirty) == 30 && writev(file, parts, 2) == 30);
    CHECK(pwrite(file, bytes, thirty, 60) == 30 && pwritev(file, parts, 2, 90) == 30);
    CHECK(pwritev2(file, parts, 2, 120, 0) == 30);
    lseek(file, 0, SEEK_SET);
    CHECK(read(file, bytes, thirty) == 30 && readv(file, parts, 2) == 30);
    CHECK(pread(file, bytes, thirty, 0) == 30 && preadv(file, parts, 2, 0) == 30);
    CHECK(preadv2(file, parts, 2, 140, 0) == 10);
    close(file);
}

static void use_socket(void)
{
    int ends[2];
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    struct mmsghdr messages[] = {{message, 0}, {message, 0}};
    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    CHECK(send(ends[0], bytes, 1, 0) == 1 && recv(ends[1], bytes, thirty, 0) == 1);
    CHECK(sendto(ends[0], bytes, 2, 0, NULL, 0) == 2 && recvfrom(ends[1], bytes, thirty, 0, NULL, NULL) == 2);
    CHECK(sendmsg(ends[0], &message, 0) == 30 && recvmsg(ends[1], &message, 0) == 30);
    CHECK(sendmmsg(ends[0], messages, 2, 0) == 2 && recvmmsg(ends[1], messages, 2, 0, NULL) == 2);
}

static void use_eventfd(void)
{
    eventfd_t value;
    int counter = eventfd(0, 0);
    CHECK(eventfd_write(counter, 5) == 0 && eventfd_read(counter, &value) == 0 && value == 5);
}

static void use_sendfile(void)
{
    CHECK(sendfile(open("copy", O_WRONLY | O_CREAT, 0600), open("data", O_RDONLY), NULL, 100) == 100);
}

static void fail(void)
{
    CHECK(read(-1, bytes, thirty) == -1 && errno == EBADF);
    CHECK(write(1 << 30, bytes, thirty) == -1 && errno == EBADF);
}

static void flood(void)
{
    int null = open("/dev/null", O_WRONLY);
    REPEAT (200000)
        CHECK(write(null, bytes, 3) == 3);
}

int main(void)
{
    use_file();
    use_socket();
    use_eventfd();
    use_sendfile();
    fail();
    flood();
}
