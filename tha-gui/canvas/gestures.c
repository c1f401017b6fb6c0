#include "canvas/gestures.h"

#include <math.h>

#define DRAG_THRESHOLD 5
/* Touchpads scroll in pixels, and wheels in notches. */
#define PIXELS_PER_NOTCH 25.0

typedef enum {
    DRAG_NONE,
    DRAG_RANGE,
    DRAG_PAN,
} DragKind;

typedef struct {
    ThaCanvas *canvas;
    ThaPane *pane;
    const char *help;
    double x, y; /* of the pointer */
    DragKind drag;
    guint64 drag_time;
    double drag_offsets[2];
    double pinch_scale;
    ThaScope clicked; /* by the first click of a double click, which may move what is under the pointer */
} Gestures;

static ThaChart *chart_of(Gestures *self)
{
    return tha_canvas_chart(self->canvas);
}

static void describe(Gestures *self, const ThaItem *item)
{
    g_autofree char *text = item->kind == THA_ITEM_NONE ? NULL : tha_chart_describe(chart_of(self), item);
    tha_session_say(tha_pane_session(self->pane), THA_MESSAGE_HINT, "%s", text ? text : self->help);
}

static void open_function(Gestures *self, ThaScope scope)
{
    tha_session_follow_link(tha_pane_session(self->pane), &(ThaLink){.kind = THA_LINK_FUNCTION, .scope = scope});
}

static void toggle_or_focus(Gestures *self, const ThaItem *item)
{
    if (!tha_chart_act(chart_of(self), item, THA_ACTION_TOGGLE))
        tha_chart_act(chart_of(self), item, THA_ACTION_FOCUS);
}

static gboolean selects_ranges(Gestures *self)
{
    return tha_chart_has_time(chart_of(self)) && !tha_pane_is_on_other_run(self->pane);
}

/* ---- Pointer ---- */

static void moved(Gestures *self, double x, double y)
{
    self->x = x;
    self->y = y;
    if (!chart_of(self) || self->drag != DRAG_NONE)
        return;
    if (tha_chart_hover(chart_of(self), x, y))
        gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
    ThaItem item;
    tha_chart_item_at(chart_of(self), x, y, &item);
    describe(self, &item);
}

static void left(Gestures *self)
{
    if (chart_of(self) && tha_chart_hover(chart_of(self), -1, -1))
        gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void click_primary(Gestures *self, const ThaItem *item, gboolean twice, gboolean on_expander)
{
    if (twice && self->clicked.function) {
        open_function(self, self->clicked);
        return;
    }
    tha_scope_set(&self->clicked, tha_canvas_scope_of(self->canvas, item));
    if (item->kind == THA_ITEM_NONE)
        return;
    tha_chart_select(chart_of(self), item);
    if (on_expander || twice)
        tha_chart_act(chart_of(self), item, THA_ACTION_TOGGLE);
    else if (item->kind != THA_ITEM_CALL && !tha_chart_has_time(chart_of(self)))
        tha_chart_act(chart_of(self), item, THA_ACTION_FOCUS);
}

static void released(Gestures *self, G_GNUC_UNUSED int presses, double x, double y, GtkGestureSingle *gesture)
{
    ThaChart *chart = chart_of(self);
    if (!chart)
        return;
    ThaItem item;
    gboolean found = tha_chart_item_at(chart, x, y, &item);
    guint button = gtk_gesture_single_get_current_button(gesture);
    if (button == GDK_BUTTON_PRIMARY)
        click_primary(self, &item, tha_is_double_click(gesture, x, y), tha_chart_is_expander_at(chart, x, y));
    else if (found && button == GDK_BUTTON_SECONDARY)
        toggle_or_focus(self, &item);
    else if (found && button == GDK_BUTTON_MIDDLE)
        tha_chart_act(chart, &item, THA_ACTION_HIDE);
    tha_canvas_changed(self->canvas);
}

static void drag_began(Gestures *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void start_drag(Gestures *self, GtkGestureDrag *gesture)
{
    double x;
    gtk_gesture_drag_get_start_point(gesture, &x, NULL);
    gboolean plain =
        gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) == GDK_BUTTON_PRIMARY &&
        !(gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) & GDK_SHIFT_MASK);
    self->drag = plain && selects_ranges(self) ? DRAG_RANGE : DRAG_PAN;
    if (self->drag == DRAG_RANGE)
        self->drag_time = tha_chart_time_at(chart_of(self), x);
    for (ThaAxis axis = THA_AXIS_X; axis <= THA_AXIS_Y; axis++)
        self->drag_offsets[axis] = tha_chart_scroll(chart_of(self), axis).offset;
    gtk_gesture_set_state(GTK_GESTURE(gesture), GTK_EVENT_SEQUENCE_CLAIMED);
}

static ThaRange dragged_range(Gestures *self, GtkGestureDrag *gesture, double dx)
{
    double x;
    gtk_gesture_drag_get_start_point(gesture, &x, NULL);
    guint64 time = tha_chart_time_at(chart_of(self), x + dx);
    return time == self->drag_time ? (ThaRange){0}
                                   : (ThaRange){MIN(time, self->drag_time), MAX(time, self->drag_time)};
}

static void dragged(Gestures *self, double dx, double dy, GtkGestureDrag *gesture)
{
    ThaChart *chart = chart_of(self);
    if (chart && self->drag == DRAG_NONE && hypot(dx, dy) >= DRAG_THRESHOLD)
        start_drag(self, gesture);
    if (self->drag == DRAG_RANGE) {
        ThaRange range = dragged_range(self, gesture, dx);
        g_autofree char *text = tha_range_describe(range);
        tha_chart_mark_range(chart, range);
        tha_session_say(tha_pane_session(self->pane), THA_MESSAGE_HINT, "%s", text);
    } else if (self->drag == DRAG_PAN) {
        tha_chart_scroll_to(chart, THA_AXIS_X, self->drag_offsets[THA_AXIS_X] - dx);
        tha_chart_scroll_to(chart, THA_AXIS_Y, self->drag_offsets[THA_AXIS_Y] - dy);
    }
    tha_canvas_update(self->canvas);
}

static void drag_ended(Gestures *self, double dx, G_GNUC_UNUSED double dy, GtkGestureDrag *gesture)
{
    if (self->drag == DRAG_RANGE)
        tha_session_set_range(tha_pane_session(self->pane), dragged_range(self, gesture, dx));
    self->drag = DRAG_NONE;
}

static gboolean scrolled(Gestures *self, G_GNUC_UNUSED double dx, double dy, GtkEventControllerScroll *controller)
{
    if (!chart_of(self) ||
        !(gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller)) & GDK_CONTROL_MASK))
        return FALSE;
    gboolean in_pixels = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE;
    tha_chart_zoom(chart_of(self), pow(THA_ZOOM_STEP, in_pixels ? -dy / PIXELS_PER_NOTCH : -dy), self->x, self->y);
    tha_canvas_update(self->canvas);
    return TRUE;
}

static void pinch_began(Gestures *self)
{
    self->pinch_scale = 1;
}

static void pinched(Gestures *self, double scale, GtkGesture *gesture)
{
    double x, y;
    if (!chart_of(self) || !gtk_gesture_get_bounding_box_center(gesture, &x, &y))
        return;
    tha_chart_zoom(chart_of(self), scale / self->pinch_scale, x, y);
    self->pinch_scale = scale;
    tha_canvas_update(self->canvas);
}

/* ---- Keyboard ---- */

static gboolean act_on_selection(Gestures *self, guint key)
{
    ThaItem item = *tha_chart_selected(chart_of(self));
    if (item.kind == THA_ITEM_NONE)
        return FALSE;
    gboolean enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
    if (enter && item.function)
        open_function(self, tha_canvas_scope_of(self->canvas, &item));
    else if (enter || key == GDK_KEY_space)
        toggle_or_focus(self, &item);
    else if (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace)
        tha_chart_act(chart_of(self), &item, THA_ACTION_HIDE);
    else if (key == GDK_KEY_r && item.range.to && selects_ranges(self))
        tha_session_set_range(tha_pane_session(self->pane), item.range);
    else
        return FALSE;
    return TRUE;
}

static gboolean move_or_zoom(Gestures *self, guint key)
{
    static const guint arrows[] = {[THA_MOVE_LEFT] = GDK_KEY_Left,
                                   [THA_MOVE_RIGHT] = GDK_KEY_Right,
                                   [THA_MOVE_UP] = GDK_KEY_Up,
                                   [THA_MOVE_DOWN] = GDK_KEY_Down};
    for (ThaMove move = 0; move < G_N_ELEMENTS(arrows); move++) {
        if (key == arrows[move]) {
            tha_chart_move(chart_of(self), move);
            describe(self, tha_chart_selected(chart_of(self)));
            return TRUE;
        }
    }
    if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
        tha_canvas_zoom(self->canvas, THA_ZOOM_STEP);
    else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
        tha_canvas_zoom(self->canvas, 1 / THA_ZOOM_STEP);
    else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0)
        tha_canvas_zoom(self->canvas, 0);
    else
        return FALSE;
    return TRUE;
}

/* The scrolled window has Ctrl with the arrows. */
static gboolean key_pressed(Gestures *self, guint key, G_GNUC_UNUSED guint code, GdkModifierType modifiers)
{
    gboolean is_arrow = key >= GDK_KEY_Left && key <= GDK_KEY_Down;
    if (!chart_of(self) || modifiers & GDK_ALT_MASK || (modifiers & GDK_CONTROL_MASK && is_arrow))
        return FALSE;
    if (!move_or_zoom(self, key) && (modifiers & GDK_CONTROL_MASK || !act_on_selection(self, key)))
        return FALSE;
    tha_canvas_changed(self->canvas);
    return TRUE;
}

static void gestures_free(gpointer data)
{
    Gestures *self = data;
    tha_scope_clear(&self->clicked);
    g_free(self);
}

static gpointer on(Gestures *self, gpointer controller, const char *signal, GCallback callback)
{
    if (!gtk_event_controller_get_widget(controller))
        gtk_widget_add_controller(GTK_WIDGET(self->canvas), controller);
    g_signal_connect_swapped(controller, signal, callback, self);
    return controller;
}

void tha_gestures_attach(ThaCanvas *canvas, ThaPane *pane, const char *help)
{
    Gestures *self = g_new(Gestures, 1);
    *self = (Gestures){.canvas = canvas, .pane = pane, .help = help};
    g_object_set_data_full(G_OBJECT(canvas), "gestures", self, gestures_free);

    gpointer motion = on(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(moved));
    on(self, motion, "leave", G_CALLBACK(left));
    gtk_gesture_single_set_button(on(self, gtk_gesture_click_new(), "released", G_CALLBACK(released)), 0);
    gpointer drag = on(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(drag_began));
    gtk_gesture_single_set_button(drag, 0);
    on(self, drag, "drag-update", G_CALLBACK(dragged));
    on(self, drag, "drag-end", G_CALLBACK(drag_ended));
    on(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll", G_CALLBACK(scrolled));
    on(self, on(self, gtk_gesture_zoom_new(), "begin", G_CALLBACK(pinch_began)), "scale-changed",
       G_CALLBACK(pinched));
    on(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(key_pressed));
}
