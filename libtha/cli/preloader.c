#include "cli/preloader.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <link.h>

#include "cli/install-paths.h"

/* The linker puts this at the start of our own executable. */
extern const ElfW(Ehdr) __ehdr_start;

static gboolean defines_main(Elf *elf)
{
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = (int)header.sh_info; gelf_getsym(symbols, i, &symbol); i++) {
            if (symbol.st_shndx != SHN_UNDEF && !g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), "main"))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean tha_preloader_fits(const char *object)
{
    int fd = open(object, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    gboolean fits = gelf_getehdr(elf, &header) && header.e_machine == __ehdr_start.e_machine && defines_main(elf);
    elf_end(elf);
    close(fd);
    return fits;
}

gboolean tha_preloader_join(const char *object, char **driver, const char *runtime_dir, GError **error)
{
    g_autofree char *preloader_dir = tha_install_find_preloader_dir(error);
    if (!preloader_dir)
        return FALSE;
    g_autofree char *runtime = g_build_filename(runtime_dir, THA_RUNTIME_SONAME, NULL);
    g_autofree char *literal = g_strescape(runtime, NULL);
    g_autofree char *source = g_strdup_printf("const char tha_preloader_runtime[] = \"%s\";\n", literal);
    g_autofree char *preloader = g_build_filename(preloader_dir, THA_PRELOADER_ARCHIVE, NULL);
    g_autofree char *joined = g_strconcat(object, ".tha", NULL);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)driver);
    g_strv_builder_add_many(builder, "-r", "-nostdlib", "-w", "-o", joined, object, "-Wl,--whole-archive",
                            preloader, "-Wl,--no-whole-archive", "-x", "c", "-", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    g_autoptr(GSubprocess) linker =
        g_subprocess_newv((const char *const *)command, G_SUBPROCESS_FLAGS_STDIN_PIPE, error);
    if (!linker || !g_subprocess_communicate_utf8(linker, source, NULL, NULL, NULL, error) ||
        !g_subprocess_wait_check(linker, NULL, error))
        return FALSE;
    if (g_rename(joined, object) != 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot replace %s: %s", object,
                    g_strerror(errno));
        return FALSE;
    }
    return TRUE;
}
