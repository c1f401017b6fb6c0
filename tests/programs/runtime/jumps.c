/* Leaving frames by longjmp, in each of its forms. */
#include "common.h"
#include <setjmp.h>

static jmp_buf plain;
static sigjmp_buf with_mask;

static void b(int form)
{
    if (form == 0)
        longjmp(plain, 1);
    if (form == 1)
        _longjmp(plain, 1);
    siglongjmp(with_mask, 1);
}

static NOINLINE void a(int form)
{
    b(form);
}

/* Its large frame lies below the dead ones, as a child of theirs would. */
static NOINLINE void c(void)
{
    volatile char large[4096];
    large[0] = 0;
}

static void d(void)
{
}

/* The jump lands in the middle one of several frames of the same function. */
static NOINLINE void setter(int depth)
{
    if (depth == 3 && setjmp(plain))
        return;
    if (depth == 0)
        a(0);
    setter(depth - 1);
}

int main(void)
{
    for (volatile int i = 0; i < 100000; i++) {
        if (i % 3 == 2) {
            if (!sigsetjmp(with_mask, 0))
                a(2);
        } else if (!setjmp(plain)) {
            a(i % 3);
        }
        c();
    }
    REPEAT (1000) {
        setter(6);
        d();
    }
}
