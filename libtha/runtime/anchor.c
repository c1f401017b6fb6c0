/* Linked into the program by the script that -ltha finds. libc has empty hooks of its own, so without a reference
 * that only libtha can satisfy, --as-needed and link-time optimisation would drop the library silently. */
#include "runtime/tha.h"

__attribute__((used, retain)) static void (*const tha_anchor)(void) = tha_resume;
