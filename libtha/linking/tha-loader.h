/* Part of `tha cc`, not for programs to include.
 *
 * CMake's compiler launcher does not see the link, so it puts this into every object: if libtha turns out not to be
 * linked, a constructor loads it from THA_LOADER_RUNTIME. This comes before the program's own text, in any dialect
 * of C or C++, so it includes nothing and declares none of libc's names. */
#ifndef THA_LOADER_H
#define THA_LOADER_H
#pragma GCC system_header

#define THA_LOADER_RTLD_NOW 2
#define THA_LOADER_AT_BASE 7 /* the dynamic linker's address: 0 in a static program */

static void tha_loader_linked(void) __attribute__((__weakref__("tha_resume")));
/* Weak, or the linker would warn of it in a static program. */
static void *tha_loader_dlopen(const char *, int) __attribute__((__weakref__("dlopen")));
extern unsigned long tha_loader_getauxval(unsigned long) __asm__("__getauxval");
extern int tha_loader_dprintf(int, int, const char *, ...) __asm__("__dprintf_chk");

/* One for the whole executable or library. */
__attribute__((__weak__, __visibility__("hidden"))) int tha_loader_has_run;

__attribute__((__constructor__(101), __no_instrument_function__)) static void tha_loader_run(void)
{
    if (tha_loader_linked || tha_loader_has_run)
        return;
    tha_loader_has_run = 1;
    if (!tha_loader_getauxval(THA_LOADER_AT_BASE) || !tha_loader_dlopen ||
        !tha_loader_dlopen(THA_LOADER_RUNTIME, THA_LOADER_RTLD_NOW))
        tha_loader_dprintf(2, 0, "tha: cannot load %s, so nothing is recorded\n", THA_LOADER_RUNTIME);
}

#endif
