/* Names for what gfortran's symbols do not spell out. Those of module procedures are for tha_demangle. */
#pragma once

#include <glib.h>

/* Whether it may be of a main program, or of a procedure inside another: only DWARF has their whole names. */
gboolean tha_fortran_needs_scopes(const char *symbol);

/* `scopes` are from tha_debug_info_find_fortran_scopes, or NULL. NULL if tha_demangle does as well. */
char *tha_fortran_name(const char *symbol, const GPtrArray *scopes);
