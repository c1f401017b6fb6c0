/* All that a window shows of one loaded trace: the sidebar, the hierarchy and the pages. It follows the session's
 * links, and is replaced when another trace is loaded. */
#pragma once

#include "window/navigator.h"

#define THA_TYPE_WORKSPACE (tha_workspace_get_type())
G_DECLARE_FINAL_TYPE(ThaWorkspace, tha_workspace, THA, WORKSPACE, GtkBox)

ThaWorkspace *tha_workspace_new(ThaSession *session);
ThaSession *tha_workspace_session(ThaWorkspace *workspace);
ThaNavigator *tha_workspace_navigator(ThaWorkspace *workspace);
GtkWidget *tha_workspace_hierarchy(ThaWorkspace *workspace);

/* Moves the focus between the hierarchy and the page. */
void tha_workspace_switch_focus(ThaWorkspace *workspace);
/* Focuses the search entry nearest to the focus. */
void tha_workspace_search(ThaWorkspace *workspace);
