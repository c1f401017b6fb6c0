#include "runtime/process/header.h"

#include "runtime/base/text.h"
#include "runtime/process/process.h"
#include "runtime/process/settings.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

static uint32_t count_cores(void)
{
    static uint64_t mask[128];
    long size = SYS(SYS_sched_getaffinity, 0, sizeof mask, mask);
    uint32_t cores = 0;
    for (long i = 0; i < size / (long)sizeof *mask; i++)
        cores += (uint32_t)__builtin_popcountll(mask[i]);
    return cores;
}

static void name_program(struct tha_file_header *header)
{
    static char path[PATH_MAX];
    long length = SYS(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    const char *name = length > 0 ? path : (const char *)getauxval(AT_EXECFN);
    size_t size = length > 0 ? (size_t)length : string_length(name);
    size_t kept = MIN(size, sizeof header->program - 1);
    memcpy(header->program, name + size - kept, kept);
}

void header_describe(struct tha_file_header *header, uint32_t forked_from, uint32_t flags)
{
    static struct utsname system;
    SYS(SYS_uname, &system);
    memcpy(header->host, system.nodename, sizeof header->host - 1);
    name_program(header);
    header->version = THA_FORMAT_VERSION;
    header->pid = process.pid;
    header->parent_pid = forked_from ? forked_from : (uint32_t)SYS(SYS_getppid);
    header->rank = settings.rank;
    header->cores = count_cores();
    header->flags = (forked_from ? THA_PROCESS_FORKED : 0) | (settings.fold ? 0 : THA_PROCESS_UNFOLDED) |
                    (settings.allocations ? THA_PROCESS_ALLOCATIONS : 0) |
                    (settings.stacks ? THA_PROCESS_UNWOUND : 0) | flags;
    memcpy(header->magic, THA_FORMAT_MAGIC, sizeof header->magic);
}
