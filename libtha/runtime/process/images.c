#include "runtime/process/images.h"

#include "runtime/base/text.h"

#include <fcntl.h>

#define MAX_SEGMENTS 48

struct peephole peephole_open(void)
{
    struct peephole peephole = {{-1, -1}};
    SYS(SYS_pipe2, peephole.ends, O_CLOEXEC | O_NONBLOCK);
    return peephole;
}

void peephole_close(const struct peephole *peephole)
{
    SYS(SYS_close, peephole->ends[0]);
    SYS(SYS_close, peephole->ends[1]);
}

static bool read_memory(const struct peephole *peephole, uintptr_t address, void *to, size_t size)
{
    return SYS(SYS_write, peephole->ends[1], address, size) > 0 &&
           SYS(SYS_read, peephole->ends[0], to, size) == (long)size;
}

bool images_is_elf(const Elf64_Ehdr *header)
{
    return string_after((const char *)header->e_ident, ELFMAG) && header->e_ident[EI_CLASS] == ELFCLASS64;
}

static void read_build_id(const struct peephole *peephole, const Elf64_Phdr *segment,
                          struct tha_module_record *record)
{
    uint32_t notes[128] = {0};
    size_t size = MIN(segment->p_filesz, sizeof notes);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    if (!read_memory(peephole, record->bias + segment->p_vaddr, notes, size))
        return;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)((char *)notes + at);
        size_t body = ROUND_UP(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            note->n_descsz <= sizeof record->build_id && body + note->n_descsz <= size) {
            record->build_id_size = note->n_descsz;
            memcpy(record->build_id, (char *)notes + body, note->n_descsz);
        }
        at = ROUND_UP(body + note->n_descsz, alignment);
    }
}

bool images_read_layout(const struct peephole *peephole, uintptr_t start, struct tha_module_record *record,
                        uintptr_t *code_end)
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr segments[MAX_SEGMENTS] = {0};
    if (!read_memory(peephole, start, &header, sizeof header) || !images_is_elf(&header) ||
        header.e_phnum > MAX_SEGMENTS ||
        !read_memory(peephole, start + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return false;

    record->start = start;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (!record->end)
            record->bias = start - (segment->p_vaddr - segment->p_offset);
        record->end = record->bias + segment->p_vaddr + segment->p_memsz;
        if (segment->p_flags & PF_X)
            *code_end = record->end;
    }
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id(peephole, segment, record);
    return record->end > start;
}
