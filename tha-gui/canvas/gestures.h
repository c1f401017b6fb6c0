/* What the pointer, the touchpad and the keyboard do to a chart. */
#pragma once

#include "canvas/canvas.h"
#include "core/pane.h"

#define THA_ZOOM_STEP 1.25

/* `pane` holds the canvas, and gives the session. The footer shows `help` where there is no item. */
void tha_gestures_attach(ThaCanvas *canvas, ThaPane *pane, const char *help);
