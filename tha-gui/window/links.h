/* From one view to another. */
#pragma once

#include "window/navigator.h"

/* Goes to the page that shows what the link points at, and opens it first if need be. */
void tha_follow_link(ThaNavigator *navigator, ThaSession *session, const ThaLink *link);

/* Likewise for the page that `make` gives for the scope. With no title it is named for the function. */
void tha_open_page(ThaNavigator *navigator, ThaSession *session, ThaScope scope, const char *title,
                   const char *icon, ThaPageFunc make);
