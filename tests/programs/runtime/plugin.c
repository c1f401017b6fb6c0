/* A plugin. WORK is the name of its function. */
static __attribute__((noinline)) void WORK(void)
{
    __asm__ volatile("");
}

void run_plugin(int calls)
{
    while (calls-- > 0)
        WORK();
}
