/* Strings without libc, whose functions the program may replace and whose printf may allocate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Builds a string in a fixed buffer, dropping what does not fit. */
struct text {
    char *bytes;
    size_t capacity;
    size_t length;
};

struct text text_in(char *buffer, size_t capacity);
#define TEXT_IN(array) text_in(array, sizeof(array))
void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t count);
void text_add_number(struct text *text, uint64_t number, unsigned base);

size_t string_length(const char *string);
bool string_equal(const char *a, const char *b);
/* What follows `prefix` in `string`, or NULL if it does not start so. */
const char *string_after(const char *string, const char *prefix);
bool bytes_equal(const void *a, const void *b, size_t size);
bool bytes_find(const char *bytes, size_t size, const void *wanted, size_t wanted_size);
bool bytes_contain(const char *bytes, size_t size, const char *string);
uint64_t string_hash(const char *string);
/* Reads digits and moves the cursor past them. */
uint64_t string_take_number(const char **cursor, unsigned base);
