#include "sampler/perf-sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "sampler/perf-ring.h"

enum {
    MAX_RING_SIZE = 8 << 20,
    MAX_TOTAL_RING_SIZE = 256 << 20,
    MIN_RING_SIZE = 128 << 10,
    MAX_STACK_SIZE = 63 << 10, /* a record's size has 16 bits */
    MIN_SAMPLES_IN_RING = 32,
    MAX_ATTACH_ROUNDS = 8,
};

struct ThaPerfSampler {
    guint32 period;
    gboolean sees_kernel;
    gboolean watches_processors;
    gsize ring_size;
    GArray *rings;
    GArray *events; /* descriptors */
    int epoll_fd;
};

static int open_event(struct perf_event_attr *attr, int target, int cpu, unsigned long flags)
{
    attr->size = sizeof *attr;
    attr->type = PERF_TYPE_SOFTWARE;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
    return (int)syscall(SYS_perf_event_open, attr, target, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);
}

static gboolean fail_refused(int code, int allowed_level, GError **error)
{
    g_autofree char *setting = NULL;
    g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &setting, NULL, NULL);
    gint64 level = setting ? g_ascii_strtoll(setting, NULL, 10) : 0;

    if (code != EACCES && code != EPERM && code != ENOSYS)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "perf_event_open failed: %s", g_strerror(code));
    else if (code == EACCES && level > allowed_level)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "kernel.perf_event_paranoid is %" G_GINT64_FORMAT
                    ", which forbids this sampling; run as root, or: sysctl kernel.perf_event_paranoid=%d",
                    level, allowed_level);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "perf_event_open is refused (%s) by a seccomp filter or sandbox rather than by "
                    "kernel.perf_event_paranoid; give a container --cap-add PERFMON",
                    g_strerror(code));
    return FALSE;
}

/* ---- Rings ---- */

/* A ring belongs to an event of our own that counts nothing, so that it outlasts any thread that writes to it. */
static int open_ring_owner(int cpu, gsize ring_size, gboolean with_kernel)
{
    struct perf_event_attr attr = {
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = !with_kernel,
        .watermark = 1,
        .wakeup_watermark = ring_size / 4,
    };
    return open_event(&attr, 0, cpu, 0);
}

static gboolean map_rings(ThaPerfSampler *sampler)
{
    for (int cpu = 0; cpu < get_nprocs_conf(); cpu++) {
        int fd = open_ring_owner(cpu, sampler->ring_size, FALSE);
        if (fd < 0)
            continue; /* offline */
        ThaPerfRing ring;
        if (!tha_perf_ring_map(&ring, cpu, fd, sampler->ring_size)) {
            close(fd);
            g_array_set_size(sampler->rings, 0);
            return FALSE;
        }
        g_array_append_val(sampler->rings, ring);
        epoll_ctl(sampler->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
    }
    return sampler->rings->len > 0;
}

static gboolean map_largest_rings(ThaPerfSampler *sampler, GError **error)
{
    for (sampler->ring_size = MAX_RING_SIZE; sampler->ring_size >= MIN_RING_SIZE; sampler->ring_size /= 2)
        if (sampler->ring_size * get_nprocs() <= MAX_TOTAL_RING_SIZE && map_rings(sampler))
            return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "too little memory may be locked for samples; raise ulimit -l or kernel.perf_event_mlock_kb");
    return FALSE;
}

static gboolean is_permitted(gboolean with_kernel)
{
    int fd = open_ring_owner(-1, MIN_RING_SIZE, with_kernel);
    return fd >= 0 && close(fd) == 0;
}

static void close_event(gpointer fd)
{
    close(*(int *)fd);
}

ThaPerfSampler *tha_perf_sampler_new(guint32 period, GError **error)
{
    if (!is_permitted(FALSE)) {
        fail_refused(errno, 2, error);
        return NULL;
    }
    ThaPerfSampler *sampler = g_new0(ThaPerfSampler, 1);
    sampler->period = period;
    sampler->sees_kernel = is_permitted(TRUE);
    sampler->rings = g_array_new(FALSE, FALSE, sizeof(ThaPerfRing));
    g_array_set_clear_func(sampler->rings, (GDestroyNotify)tha_perf_ring_clear);
    sampler->events = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_set_clear_func(sampler->events, close_event);
    sampler->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (!map_largest_rings(sampler, error))
        g_clear_pointer(&sampler, tha_perf_sampler_free);
    return sampler;
}

void tha_perf_sampler_free(ThaPerfSampler *sampler)
{
    g_array_unref(sampler->events);
    g_array_unref(sampler->rings);
    close(sampler->epoll_fd);
    g_free(sampler);
}

gboolean tha_perf_sampler_sees_kernel(const ThaPerfSampler *sampler)
{
    return sampler->sees_kernel;
}

int tha_perf_sampler_get_fd(const ThaPerfSampler *sampler)
{
    return sampler->epoll_fd;
}

void tha_perf_sampler_read(ThaPerfSampler *sampler, ThaRecorder *recorder)
{
    tha_perf_rings_drain(sampler->rings, recorder);
}

void tha_perf_sampler_finish(ThaPerfSampler *sampler, ThaRecorder *recorder)
{
    guint64 cpu = 0;
    for (guint i = 0; i < sampler->events->len; i++) {
        int fd = g_array_index(sampler->events, int, i);
        guint64 count = 0;
        if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) == 0 && read(fd, &count, sizeof count) == sizeof count)
            cpu += count;
    }
    tha_perf_sampler_read(sampler, recorder);
    /* The clock of a whole processor also counts sleep so deep that no sample is taken. */
    if (!sampler->watches_processors)
        tha_recorder_set_cpu_time(recorder, cpu);
}

/* ---- What to sample ---- */

/* Returns an errno, or 0. */
static int watch(ThaPerfSampler *sampler, int target, unsigned long flags, gboolean from_exec)
{
    struct perf_event_attr attr = {
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = sampler->period,
        .sample_type = THA_PERF_SAMPLE_TYPE,
        .sample_regs_user = THA_PERF_REGISTER_MASK,
        .sample_stack_user = MIN(MAX_STACK_SIZE, sampler->ring_size / MIN_SAMPLES_IN_RING),
        .sample_id_all = 1,
        .exclude_callchain_user = 1,
        .exclude_kernel = !sampler->sees_kernel,
        .inherit = target > 0 && !(flags & PERF_FLAG_PID_CGROUP),
        .disabled = from_exec,
        .enable_on_exec = from_exec,
        .task = 1,
        .comm = 1,
        .comm_exec = 1,
        .mmap = 1,
        .mmap2 = 1,
    };
    for (guint i = 0; i < sampler->rings->len; i++) {
        const ThaPerfRing *ring = &g_array_index(sampler->rings, ThaPerfRing, i);
        int fd = open_event(&attr, target, ring->cpu, flags);
        if (fd < 0 && errno == ENODEV)
            continue; /* offline */
        if (fd < 0)
            return errno;
        g_array_append_val(sampler->events, fd);
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0)
            return errno;
    }
    return 0;
}

gboolean tha_perf_sampler_watch_from_exec(ThaPerfSampler *sampler, guint32 pid, GError **error)
{
    int code = watch(sampler, (int)pid, 0, TRUE);
    return code == 0 || fail_refused(code, 2, error);
}

gboolean tha_perf_sampler_watch_process(ThaPerfSampler *sampler, guint32 pid, ThaRecorder *recorder, GError **error)
{
    /* A thread that starts meanwhile either inherits its creator's events, and then the recorder hears of it, or
     * is found by the next round. */
    gboolean found = TRUE;
    for (int round = 0; found && round < MAX_ATTACH_ROUNDS; round++) {
        g_autoptr(GArray) tids = tha_procfs_list_threads(pid);
        tha_perf_sampler_read(sampler, recorder);
        found = FALSE;
        for (guint i = 0; i < tids->len; i++) {
            guint32 tid = g_array_index(tids, guint32, i);
            if (!tha_recorder_adopt(recorder, pid, tid))
                continue;
            found = TRUE;
            int code = watch(sampler, (int)tid, 0, FALSE);
            if (code == EACCES || code == EPERM)
                return tha_procfs_fail_foreign(pid, error);
            if (code != 0 && code != ESRCH)
                return fail_refused(code, 2, error);
        }
    }
    return sampler->events->len > 0 || tha_procfs_fail_gone(pid, error);
}

static int open_cgroup(const char *cgroup)
{
    static const char *const roots[] = {"", "/sys/fs/cgroup/perf_event/", "/sys/fs/cgroup/unified/",
                                        "/sys/fs/cgroup/"};
    for (gsize i = 0; i < G_N_ELEMENTS(roots); i++) {
        g_autofree char *directory = g_strconcat(roots[i], cgroup, NULL);
        g_autofree char *members = g_build_filename(directory, "cgroup.procs", NULL);
        if (g_file_test(members, G_FILE_TEST_EXISTS))
            return open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    return -1;
}

gboolean tha_perf_sampler_watch_machine(ThaPerfSampler *sampler, const char *cgroup, GError **error)
{
    int target = cgroup && *cgroup ? open_cgroup(cgroup) : -1;
    if (cgroup && target < 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "'%s' is not a cgroup; give a directory below /sys/fs/cgroup, or a path from /proc/PID/cgroup",
                    cgroup);
        return FALSE;
    }
    sampler->watches_processors = TRUE;
    int code = watch(sampler, target, cgroup ? PERF_FLAG_PID_CGROUP : 0, FALSE);
    if (cgroup)
        close(target);
    if (cgroup && (code == ENOENT || code == EBADF)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "cgroup '%s' is not in the hierarchy that has the perf_event controller", cgroup);
        return FALSE;
    }
    return code == 0 || fail_refused(code, 0, error);
}
