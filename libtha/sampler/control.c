#include "sampler/control.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler/procfs.h"

typedef struct {
    guint32 pid;
    struct tha_file_header *header;
} Search;

/* Closes the descriptor. NULL unless it is a trace of ours that a process is writing. */
static struct tha_file_header *map_header(int fd)
{
    if (fd < 0)
        return NULL;
    struct tha_file_header copy;
    struct stat status;
    void *header = MAP_FAILED;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && pread(fd, &copy, sizeof copy, 0) == sizeof copy &&
        memcmp(copy.magic, THA_FORMAT_MAGIC, sizeof copy.magic) == 0 && copy.version == THA_FORMAT_VERSION &&
        copy.ending == THA_ENDING_NONE)
        header = mmap(NULL, sizeof copy, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return header == MAP_FAILED ? NULL : header;
}

static void ask(struct tha_file_header *header, gboolean paused)
{
    __atomic_store_n(&header->paused, paused, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&header->doorbell, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &header->doorbell, FUTEX_WAKE, G_MAXINT, NULL, NULL, 0);
}

static gboolean is_applied(const struct tha_file_header *header, gboolean paused)
{
    return __atomic_load_n(&header->pause_applied, __ATOMIC_SEQ_CST) == (guint32)paused;
}

static gboolean await_applied(const struct tha_file_header *header, gboolean paused)
{
    gint64 deadline = g_get_monotonic_time() + THA_CONTROL_TIMEOUT;
    while (!is_applied(header, paused)) {
        if (g_get_monotonic_time() > deadline)
            return FALSE;
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return TRUE;
}

/* The pid that the process knows itself by, which differs in a container. */
static guint32 read_inner_pid(guint32 pid)
{
    g_autofree char *status = tha_procfs_read(pid, "status");
    char *line = status ? strstr(status, "\nNSpid:") : NULL;
    if (!line)
        return pid;
    *strchrnul(line + 1, '\n') = '\0';
    return g_ascii_strtoull(strrchr(line, '\t'), NULL, 10);
}

static void map_if_own_trace(const ThaMapping *mapping, gpointer data)
{
    Search *search = data;
    if (search->header || mapping->offset != 0 || !g_str_has_suffix(mapping->path, "/" THA_TRACE_FILE))
        return;
    struct tha_file_header *header = map_header(tha_procfs_open_mapped(search->pid, mapping, O_RDWR));
    /* A forked child or a viewer can have another process's trace mapped. */
    if (header && header->pid == read_inner_pid(search->pid))
        search->header = header;
    else if (header)
        tha_control_unmap_header(header);
}

struct tha_file_header *tha_control_map_header(guint32 pid)
{
    Search search = {.pid = pid};
    tha_procfs_read_mappings(pid, map_if_own_trace, &search);
    return search.header;
}

void tha_control_unmap_header(struct tha_file_header *header)
{
    munmap(header, sizeof *header);
}

gboolean tha_control_is_paused(const struct tha_file_header *header)
{
    return is_applied(header, TRUE);
}

gboolean tha_control_set_paused(guint32 pid, gboolean paused, gboolean *applied, GError **error)
{
    if (!tha_procfs_is_running(pid))
        return tha_procfs_fail_gone(pid, error);
    struct tha_file_header *header = tha_control_map_header(pid);
    if (!header) {
        g_autofree char *mappings = tha_procfs_read(pid, "maps");
        if (!mappings || tha_procfs_read_status(pid, "Uid", 10) != geteuid())
            return tha_procfs_fail_foreign(pid, error);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "process %u is not recording; link it with -ltha, or start it with tha record", pid);
        return FALSE;
    }
    ask(header, paused);
    *applied = await_applied(header, paused);
    tha_control_unmap_header(header);
    return TRUE;
}

gboolean tha_control_pause_all(const char *directory)
{
    gboolean applied = TRUE;
    GQueue pending = G_QUEUE_INIT;
    g_queue_push_tail(&pending, g_strdup(directory));
    while (!g_queue_is_empty(&pending)) {
        g_autofree char *path = g_queue_pop_head(&pending);
        g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));)
            if (g_str_has_prefix(name, "tha."))
                g_queue_push_tail(&pending, g_build_filename(path, name, NULL));

        g_autofree char *trace = g_build_filename(path, THA_TRACE_FILE, NULL);
        struct tha_file_header *header = map_header(open(trace, O_RDWR | O_CLOEXEC | O_NOFOLLOW));
        if (header) {
            ask(header, TRUE);
            applied &= is_applied(header, TRUE) || !tha_procfs_is_running(header->pid);
            tha_control_unmap_header(header);
        }
    }
    return applied;
}
