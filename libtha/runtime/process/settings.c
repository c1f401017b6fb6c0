#include "runtime/process/settings.h"

#include "runtime/base/text.h"
#include "runtime/process/messages.h"

#include <sys/auxv.h>
#include <unistd.h>

#define DEFAULT_MAX_SIZE (1024 * MIB)
#define SMALLEST_MAX_SIZE (64 * KIB)
#define WORD_SIZE 32

struct settings settings;

static const char *variable(const char *name)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *rest = string_after(*entry, name);
        if (rest && rest[0] == '=' && rest[1])
            return rest + 1;
    }
    return NULL;
}

/* The value in lower case and without blanks; false if it is not set. */
static bool read_word(const char *name, char word[WORD_SIZE])
{
    struct text text = text_in(word, WORD_SIZE);
    for (const char *c = variable(name); c && *c; c++) {
        char lower = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
        if ((uint8_t)lower > ' ')
            text_add_bytes(&text, &lower, 1);
    }
    return text.length > 0;
}

static bool read_switch(const char *name, bool usual)
{
    static const char *const off_then_on[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    char word[WORD_SIZE];
    if (!read_word(name, word))
        return usual;
    for (size_t i = 0; i < COUNT_OF(off_then_on); i++)
        if (string_equal(word, off_then_on[i]))
            return i % 2;
    messages_complain(name, " must be 0 or 1; ignoring it", 0);
    return usual;
}

/* Returns 0 unless it reads like 4096, 64k, 500mb or 1.5gib. */
static uint64_t parse_size(const char *cursor)
{
    unsigned __int128 size = string_take_number(&cursor, 10);
    uint64_t divisor = 1;
    if (*cursor == '.') {
        for (cursor++; *cursor >= '0' && *cursor <= '9' && divisor < SECOND; cursor++, divisor *= 10)
            size = size * 10 + (unsigned)(*cursor - '0');
    }
    for (unsigned power = 0; power < 4; power++) {
        if (*cursor == "kmgt"[power]) {
            size <<= 10 * (power + 1);
            cursor += cursor[1] == 'i' ? 2 : 1;
            break;
        }
    }
    cursor += *cursor == 'b';
    size /= divisor;
    return *cursor ? 0 : (uint64_t)MIN(size, UINT64_C(1) << 50);
}

static uint64_t read_max_size(void)
{
    char word[WORD_SIZE];
    if (!read_word("THA_MAX_SIZE", word))
        return DEFAULT_MAX_SIZE;
    uint64_t size = parse_size(word);
    if (size >= SMALLEST_MAX_SIZE)
        return size;
    messages_complain("THA_MAX_SIZE", " must be a size of at least 64K, such as 500M or 2G; using 1G", 0);
    return DEFAULT_MAX_SIZE;
}

static int32_t read_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *digits = variable(names[i]);
        if (digits)
            return (int32_t)(string_take_number(&digits, 10) & INT32_MAX);
    }
    return -1;
}

void settings_read(void)
{
    settings.disabled = getauxval(AT_SECURE) || read_switch("THA_DISABLE", false);
    if (settings.disabled)
        return;
    settings.directory = variable("THA_DIR");
    settings.max_size = read_max_size();
    settings.rank = read_rank();
    settings.fold = read_switch("THA_FOLD", true);
    settings.paused = read_switch("THA_PAUSED", false);
    settings.allocations = read_switch("THA_ALLOC", false);
    settings.openmp_tool = variable("OMP_TOOL_LIBRARIES");
    settings.stacks = read_switch("THA_STACKS", false);
}
