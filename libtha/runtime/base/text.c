#include "runtime/base/text.h"

#include "runtime/base/system.h"

struct text text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.bytes = buffer, .capacity = capacity};
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
    count = MIN(count, text->capacity - 1 - text->length);
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, string_length(string));
}

void text_add_number(struct text *text, uint64_t number, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    text_add_bytes(text, digits + first, sizeof digits - first);
}

size_t string_length(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

const char *string_after(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix)
            return NULL;
    return string;
}

bool string_equal(const char *a, const char *b)
{
    const char *rest = string_after(a, b);
    return rest && !*rest;
}

bool bytes_equal(const void *a, const void *b, size_t size)
{
    for (size_t at = 0; at < size; at++)
        if (((const char *)a)[at] != ((const char *)b)[at])
            return false;
    return true;
}

bool bytes_find(const char *bytes, size_t size, const void *wanted, size_t wanted_size)
{
    for (size_t at = 0; at + wanted_size <= size; at++)
        if (bytes_equal(bytes + at, wanted, wanted_size))
            return true;
    return false;
}

bool bytes_contain(const char *bytes, size_t size, const char *string)
{
    return bytes_find(bytes, size, string, string_length(string));
}

uint64_t string_hash(const char *string)
{
    uint64_t hash = 1;
    for (; *string; string++)
        hash = hash_pair(hash, (uint8_t)*string);
    return hash;
}

uint64_t string_take_number(const char **cursor, unsigned base)
{
    for (uint64_t number = 0;; ++*cursor) {
        char c = **cursor;
        int digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
        if ((unsigned)digit >= base)
            return number;
        number = number * base + (unsigned)digit;
    }
}
