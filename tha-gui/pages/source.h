/* The source of the scope's function, with its first line marked. */
#pragma once

#include "core/pane.h"

GtkWidget *tha_source_pane_new(ThaSession *session, ThaScope scope);
