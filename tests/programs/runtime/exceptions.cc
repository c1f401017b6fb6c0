// Throwing through frames, whose exit hooks clang does not run.
#include "common.h"

struct Guard {
    UNTRACED Guard()
    {
    }
    ~Guard()
    {
    }
};

void thrower()
{
    throw 1;
}

NOINLINE void middle()
{
    thrower();
}

NOINLINE void guarded()
{
    Guard guard;
    middle();
}

void recover()
{
}

NOINLINE void after()
{
    volatile char large[4096];
    large[0] = 0;
}

void rethrower()
{
    try {
        middle();
    } catch (...) {
        recover();
        throw;
    }
}

UNTRACED NOINLINE void untraced_catcher()
{
    try {
        middle();
    } catch (int) {
    }
    recover();
}

void catcher(void (*body)())
{
    try {
        body();
    } catch (int) {
        recover();
    }
}

// All of it is inlined into main at -O2, so that the stack pointer tells nothing.
inline void inlined_thrower()
{
    throw 2;
}

// It has a handler, but not for what is thrown.
inline void bystander()
{
    try {
        middle();
    } catch (char) {
        recover();
    }
}

NOINLINE void past_a_bystander()
{
    try {
        bystander();
    } catch (int) {
    }
}

NOINLINE void loop_past_a_bystander()
{
    REPEAT (1000) {
        try {
            bystander();
        } catch (int) {
        }
    }
}

int main()
{
    loop_past_a_bystander();
    REPEAT (1000) {
        catcher(guarded);
        catcher(rethrower);
        untraced_catcher();
        past_a_bystander();
        try {
            inlined_thrower();
        } catch (int) {
        }
        after();
    }
}
