/* CPU samples on disk. `tha record` writes one such file for all the processes that it samples.
 *
 * The file is a header followed by entries, and only grows, so any prefix of it is valid. An entry is a tag
 * byte and the listed fields as unsigned LEB128; a field in quotes is a length and that many bytes. Ids count
 * the entries of one tag, from 1, and an entry refers only to earlier ones. Times are nanoseconds since the
 * header's start_monotonic. Addresses are those of the module's symbols, not those in memory. */
#pragma once

#include <stdint.h>

#define THA_SAMPLES_FILE "samples"
#define THA_SAMPLES_MAGIC "THASAMPL"
#define THA_SAMPLES_VERSION 1

enum tha_samples_flag {
    THA_SAMPLES_USER_ONLY = 1 << 0, /* time in the kernel gave no samples */
    THA_SAMPLES_PTRACE = 1 << 1,    /* perf was refused; time in the kernel is charged to its caller */
    THA_SAMPLES_LAUNCHED = 1 << 2,  /* the processes were seen from their start, with libtha preloaded */
};

struct tha_samples_header {
    char magic[8];
    uint32_t version;
    uint32_t flags; /* enum tha_samples_flag */
    uint64_t start_monotonic;
    uint64_t start_realtime;
    uint32_t period; /* the CPU time that one hit stands for */
    uint32_t cores;
    char host[64];
};

enum tha_samples_module_kind {
    THA_SAMPLES_MODULE_FILE,
    THA_SAMPLES_MODULE_MEMORY, /* code that is in no file; its addresses are 0 */
    THA_SAMPLES_MODULE_KERNEL,
    THA_SAMPLES_MODULE_TRACER, /* libtha */
};

/* The parent of a stack's outermost frame. Frames follow from id 2. */
enum {
    THA_SAMPLES_ROOT,
    THA_SAMPLES_CUT_ROOT, /* the callers from here on could not be found */
    THA_SAMPLES_FIRST_FRAME,
};

enum tha_samples_tag {
    /* kind, file size, file mtime, "path", "build id": see struct tha_module_record. */
    THA_SAMPLES_MODULE = 1,
    /* module, address, size, "name": only functions that a frame is in, and maybe after that frame. */
    THA_SAMPLES_SYMBOL,
    /* parent frame, module, address inside the function: the tree of all stacks. */
    THA_SAMPLES_FRAME,
    /* time, pid, parent's pid, "program". An exec starts a new one. Pid 0 stands for idle processors. */
    THA_SAMPLES_PROCESS,
    /* time, process, tid */
    THA_SAMPLES_THREAD,
    /* thread, "name" */
    THA_SAMPLES_THREAD_NAME,
    /* time, thread */
    THA_SAMPLES_THREAD_END,
    /* microseconds since the last HIT, thread, innermost frame */
    THA_SAMPLES_HIT,
    /* count: samples that the kernel dropped because the recorder fell behind. */
    THA_SAMPLES_LOST,
    /* time, finished: the recording lasted at least until then. */
    THA_SAMPLES_CHECKPOINT,
    /* part, whole: CPU time that gave no sample, and all CPU time. */
    THA_SAMPLES_UNSAMPLED,
};

_Static_assert(sizeof(struct tha_samples_header) == 104, "on disk");
