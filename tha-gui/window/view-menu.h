/* The View menu, which acts on the selected glyph, and the other actions that need a loaded trace. */
#pragma once

#include "window/workspace.h"

/* Adds the actions to the window, in place of those of its last workspace. */
void tha_view_actions_install(GActionMap *window, ThaWorkspace *workspace);
