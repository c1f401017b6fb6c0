#include "sampler/tracee.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/xattr.h>

#include "sampler/procfs.h"

enum {
    USER_CODE_SEGMENT_64 = 0x33,
    SYSCALL_INSTRUCTION_SIZE = 2,
    KERNEL_ERESTARTNOHAND = 514, /* restart the call, or fail with EINTR if a handler runs */
    KERNEL_MAX_TRANSFER = 0x7ffff000,
    MEMORY_DEVICE_MAJOR = 1, /* /dev/zero, /dev/urandom and their like */
};

typedef struct user_regs_struct Registers;

struct ThaRemainder {
    Registers returning; /* as the program's own call ended, with the bytes moved so far in rax */
    guint64 length;
    gboolean entered;
};

static gboolean get_registers(guint32 tid, Registers *registers)
{
    return ptrace(PTRACE_GETREGS, tid, NULL, registers) == 0 && registers->cs == USER_CODE_SEGMENT_64;
}

static gssize read_memory(guint32 tid, guint64 address, void *buffer, gsize size)
{
    struct iovec remote = {GSIZE_TO_POINTER(address), size};
    return process_vm_readv((pid_t)tid, &(struct iovec){buffer, size}, 1, &remote, 1, 0);
}

gboolean tha_tracee_is_supported(guint32 tid)
{
    Registers registers;
    return get_registers(tid, &registers);
}

gboolean tha_tracee_read(guint32 tid, ThaSnapshot *snapshot, guint8 *stack, gsize capacity, gboolean *in_call)
{
    Registers r;
    if (!get_registers(tid, &r))
        return FALSE;
    gssize size = read_memory(tid, r.rsp, stack, capacity);
    *snapshot = (ThaSnapshot){
        {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14,
         r.r15, r.rip},
        stack,
        MAX(size, 0),
    };
    *in_call = (gint64)r.orig_rax >= 0;
    return TRUE;
}

/* ---- Transfers that were cut short ---- */

/* Other files are allowed short reads. */
static gboolean is_memory_device(guint32 tid, int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/fd/%d", tid, fd);
    struct stat status;
    return stat(path, &status) == 0 && S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICE_MAJOR;
}

/* On other sockets a short message is a whole one. */
static gboolean waits_for_all(guint32 tid, int fd, guint64 flags)
{
    if ((flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) != MSG_WAITALL)
        return FALSE;
    g_autofree char *path = g_strdup_printf("/proc/%u/fd/%d", tid, fd);
    char protocol[32] = "";
    return getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1) > 0 &&
           (g_str_has_prefix(protocol, "TCP") || g_str_equal(protocol, "UNIX-STREAM"));
}

static void skip_bytes(unsigned long long *address, unsigned long long *length, guint64 count)
{
    *address += count;
    *length -= count;
}

/* Points the call at the rest of the buffer in which it stopped. */
static gboolean aim_at_vector(guint32 tid, Registers *call, guint64 vector, guint64 count, guint64 done)
{
    for (guint64 i = 0; i < MIN(count, IOV_MAX); i++) {
        struct iovec part;
        if (read_memory(tid, vector + i * sizeof part, &part, sizeof part) != sizeof part)
            return FALSE;
        if (done < part.iov_len) {
            call->rsi = GPOINTER_TO_SIZE(part.iov_base) + done;
            call->rdx = part.iov_len - done;
            return TRUE;
        }
        done -= part.iov_len;
    }
    return FALSE;
}

static gboolean aim_at_message(guint32 tid, Registers *call, guint64 done)
{
    struct msghdr message;
    call->r10 = call->rdx;
    call->r8 = call->r9 = 0;
    return read_memory(tid, call->rsi, &message, sizeof message) == sizeof message &&
           aim_at_vector(tid, call, GPOINTER_TO_SIZE(message.msg_iov), message.msg_iovlen, done);
}

static gboolean aim_at_buffer(Registers *call, guint64 done)
{
    gboolean is_short = done < call->rdx;
    skip_bytes(&call->rsi, &call->rdx, done);
    return is_short;
}

/* Turns the registers of a call that returned into those of a call for its remainder, and gives its length. */
static guint64 plan_remainder(guint32 tid, Registers *call)
{
    guint64 done = call->rax;
    int fd = (int)call->rdi;
    gboolean is_short = FALSE;
    call->rax = call->orig_rax;

    if (call->rax == SYS_getrandom) {
        skip_bytes(&call->rdi, &call->rsi, done);
        return call->rsi;
    }
    if (call->rax == SYS_write || call->rax == SYS_sendto) {
        is_short = aim_at_buffer(call, done);
    } else if (call->rax == SYS_read) {
        is_short = aim_at_buffer(call, done) && is_memory_device(tid, fd);
    } else if (call->rax == SYS_recvfrom) {
        is_short = aim_at_buffer(call, done) && waits_for_all(tid, fd, call->r10);
    } else if (call->rax == SYS_writev) {
        call->rax = SYS_write;
        is_short = aim_at_vector(tid, call, call->rsi, call->rdx, done);
    } else if (call->rax == SYS_sendmsg) {
        call->rax = SYS_sendto;
        is_short = aim_at_message(tid, call, done);
    }
    return is_short ? call->rdx : 0;
}

static gboolean is_caught(guint32 tid, int signal)
{
    return signal != 0 && (tha_procfs_read_status(tid, "SigCgt", 16) >> (signal - 1) & 1);
}

ThaRemainder *tha_tracee_mend_call(guint32 tid, int signal)
{
    Registers returning;
    if (!get_registers(tid, &returning) || (gint64)returning.orig_rax < 0)
        return NULL;

    gint64 result = (gint64)returning.rax;
    if (result == -EINTR && returning.orig_rax != SYS_close) {
        returning.rax = -KERNEL_ERESTARTNOHAND;
        ptrace(PTRACE_SETREGS, tid, NULL, &returning);
    }
    if (result <= 0 || result >= KERNEL_MAX_TRANSFER)
        return NULL;

    /* A traced thread is also woken by the signals that it ignores. One that it catches may cut the call short. */
    Registers call = returning;
    ThaRemainder remainder = {returning, plan_remainder(tid, &call), FALSE};
    if (remainder.length == 0 || is_caught(tid, signal))
        return NULL;
    call.rip -= SYSCALL_INSTRUCTION_SIZE;
    ptrace(PTRACE_SETREGS, tid, NULL, &call);
    return g_memdup2(&remainder, sizeof remainder);
}

ThaRemainder *tha_tracee_advance_remainder(guint32 tid, ThaRemainder *remainder)
{
    if (!remainder->entered) {
        remainder->entered = TRUE;
        return remainder;
    }
    Registers registers;
    gint64 moved = get_registers(tid, &registers) ? (gint64)registers.rax : 0;
    gboolean is_whole = moved == (gint64)remainder->length;
    remainder->returning.rax += MAX(moved, 0);
    tha_tracee_drop_remainder(tid, remainder);
    /* A vector may have more buffers. If this part was cut short too, the stop for that follows. */
    return is_whole ? tha_tracee_mend_call(tid, 0) : NULL;
}

void tha_tracee_drop_remainder(guint32 tid, ThaRemainder *remainder)
{
    ptrace(PTRACE_SETREGS, tid, NULL, &remainder->returning);
    g_free(remainder);
}
