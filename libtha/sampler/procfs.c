#include "sampler/procfs.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"

static void strip_suffix(char *text, const char *suffix)
{
    if (g_str_has_suffix(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

char *tha_procfs_read(guint32 id, const char *file)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/%s", id, file);
    char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        strip_suffix(text, "\n");
    return text;
}

guint64 tha_procfs_read_status(guint32 id, const char *field, guint base)
{
    g_autofree char *status = tha_procfs_read(id, "status");
    g_autofree char *label = g_strdup_printf("\n%s:", field);
    const char *line = status ? strstr(status, label) : NULL;
    return line ? g_ascii_strtoull(line + strlen(label), NULL, base) : 0;
}

char *tha_procfs_read_program(guint32 pid)
{
    g_autofree char *link = g_strdup_printf("/proc/%u/exe", pid);
    char *program = g_file_read_link(link, NULL);
    if (!program)
        return tha_procfs_read(pid, "comm");
    strip_suffix(program, DELETED_SUFFIX);
    return program;
}

GArray *tha_procfs_list_threads(guint32 pid)
{
    GArray *tids = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        guint32 tid = g_ascii_strtoull(name, NULL, 10);
        g_array_append_val(tids, tid);
    }
    return tids;
}

gboolean tha_procfs_is_running(guint32 pid)
{
    /* The first thread is also a zombie when it has called pthread_exit. */
    g_autofree char *status = tha_procfs_read(pid, "status");
    return status && !(strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static ThaMapping parse_mapping(char *line)
{
    ThaMapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    mapping.executable = line[strlen(" rw")] == 'x';
    mapping.offset = strtoull(line + strlen(" rwxp"), &line, 16);
    guint32 device_major = strtoul(line, &line, 16);
    guint32 device_minor = strtoul(line + 1, &line, 16);
    mapping.device = makedev(device_major, device_minor);
    mapping.inode = strtoull(line, &line, 10);
    strip_suffix(line, "\n");
    strip_suffix(line, DELETED_SUFFIX);
    mapping.path = line + strspn(line, " ");
    return mapping;
}

void tha_procfs_read_mappings(guint32 id, void (*visit)(const ThaMapping *mapping, gpointer data), gpointer data)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", id);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        ThaMapping mapping = parse_mapping(line);
        visit(&mapping, data);
    }
    free(line);
    fclose(file);
}

/* Overlay file systems change the device and the high bits of the inode number. */
static gboolean is_mapped_file(const struct stat *status, const ThaMapping *mapping)
{
    return S_ISREG(status->st_mode) && (guint32)status->st_ino == (guint32)mapping->inode;
}

int tha_procfs_open_mapped(guint32 id, const ThaMapping *mapping, int flags)
{
    g_autofree char *in_root = g_strdup_printf("/proc/%u/root%s", id, mapping->path);
    g_autofree char *executable = g_strdup_printf("/proc/%u/exe", id);
    g_autofree char *privileged = g_strdup_printf(
        "/proc/%u/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", id, mapping->start, mapping->end);
    const char *paths[] = {in_root, mapping->path, executable, privileged};

    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        /* Before opening, as that can set a device off, and after, as the name can be taken over. */
        struct stat status;
        if (stat(paths[i], &status) != 0 || !is_mapped_file(&status, mapping))
            continue;
        int fd = open(paths[i], flags | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0)
            continue;
        if (fstat(fd, &status) == 0 && is_mapped_file(&status, mapping))
            return fd;
        close(fd);
    }
    return -1;
}

gboolean tha_procfs_fail_gone(guint32 pid, GError **error)
{
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "no process %u is running", pid);
    return FALSE;
}

gboolean tha_procfs_fail_foreign(guint32 pid, GError **error)
{
    guint64 owner = tha_procfs_read_status(pid, "Uid", 10);
    if (owner == geteuid())
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "process %u does not permit inspection: it is setuid, has capabilities or is not dumpable",
                    pid);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "process %u belongs to another user (uid %" G_GUINT64_FORMAT "); run tha as that user", pid,
                    owner);
    return FALSE;
}
