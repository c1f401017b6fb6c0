#pragma once

#define FUNCTION_COUNT 50000

extern void (*const functions[FUNCTION_COUNT])(long next);

/* Calls functions[index], which calls no further. A negative index calls nothing. */
__attribute__((no_instrument_function)) void call_function(long index);
