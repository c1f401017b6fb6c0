#include "runtime/process/messages.h"

#include "runtime/base/system.h"
#include "runtime/base/text.h"

#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static struct stat first_stderr;

void messages_start(void)
{
    SYS(SYS_fstat, STDERR_FILENO, &first_stderr);
}

static bool is_first_stderr(void)
{
    struct stat status = {0};
    SYS(SYS_fstat, STDERR_FILENO, &status);
    return status.st_mode && status.st_dev == first_stderr.st_dev && status.st_ino == first_stderr.st_ino;
}

static void write_stderr(const char *bytes, size_t size)
{
    if (!is_first_stderr())
        return;
    signals_block();
    long result = SYS(SYS_write, STDERR_FILENO, bytes, size);
    if (result == -EPIPE || result == -EFBIG) {
        /* Take back the signal that the write raised. */
        uint64_t raised = UINT64_C(1) << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        SYS(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    }
    signals_restore();
}

/* strerror may allocate, to translate. */
static const char *describe_error(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case EAGAIN:
        return "too many threads or processes";
    case EDQUOT:
        return "disk quota exceeded";
    case EFBIG:
        return "file size limit exceeded (ulimit -f)";
    case ELOOP:
        return "the path goes through another user's symbolic link";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENAMETOOLONG:
        return "the path is too long";
    case ENOENT:
        return "no such directory";
    case ENOMEM:
        return "out of memory";
    case ENOSPC:
        return "no space left on device";
    case ENOTDIR:
        return "not a directory";
    case EOVERFLOW:
        return "the totals alone outgrew THA_MAX_SIZE";
    case EROFS:
        return "read-only file system";
    case ETIMEDOUT:
        return "the recording thread does not answer";
    default:
        return NULL;
    }
}

void messages_complain(const char *subject, const char *predicate, int error)
{
    char buffer[512];
    struct text line = TEXT_IN(buffer);
    text_add(&line, "tha: ");
    text_add(&line, subject);
    text_add_bytes(&line, predicate, MIN(string_length(predicate), sizeof buffer - 128));
    if (error) {
        const char *reason = describe_error(error);
        text_add(&line, ": ");
        text_add(&line, reason ? reason : "error ");
        if (!reason)
            text_add_number(&line, (uint64_t)error, 10);
    }
    for (size_t i = 0; i < line.length; i++)
        if ((uint8_t)buffer[i] < ' ')
            buffer[i] = '?';
    text_add(&line, "\n");
    write_stderr(buffer, line.length);
}
