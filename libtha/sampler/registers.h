/* The processor's registers, by their DWARF numbers. */
#pragma once

#include <glib.h>

#if defined(__x86_64__)
enum {
    THA_REGISTER_FRAME = 6,
    THA_REGISTER_STACK = 7,
    THA_REGISTER_RETURN = 16,
    THA_REGISTER_PC = 16,
    THA_REGISTERS = 17,
};
/* The registers to ask perf for, and the number of each in the order that it gives them. */
#define THA_PERF_REGISTER_MASK 0xff01ffULL
#define THA_PERF_REGISTER_ORDER                                                                                    \
    {                                                                                                              \
        0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15                                                   \
    }
#define THA_CODE_ADDRESS_MASK G_MAXUINT64

#elif defined(__aarch64__)
enum {
    THA_REGISTER_FRAME = 29,
    THA_REGISTER_RETURN = 30,
    THA_REGISTER_STACK = 31,
    THA_REGISTER_PC = 32,
    THA_REGISTERS = 33,
};
#define THA_PERF_REGISTER_MASK 0x1ffffffffULL
#define THA_PERF_REGISTER_ORDER                                                                                    \
    {                                                                                                              \
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,  \
            29, 30, 31, 32                                                                                         \
    }
/* The bits above hold a return address's signature. */
#define THA_CODE_ADDRESS_MASK 0xffffffffffffULL

#else
#error "tha supports x86-64 and aarch64"
#endif

/* A thread as it was at one instant. The stack is a copy from the stack pointer up, and is never written out. */
typedef struct {
    guint64 registers[THA_REGISTERS];
    const guint8 *stack;
    gsize stack_size;
} ThaSnapshot;
