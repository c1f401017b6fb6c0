#include "window/shortcuts.h"

#include "window/sheet.h"

#define COLUMNS 3

typedef struct {
    const char *keys; /* an accelerator if there is an action, else words; NULL in a heading */
    const char *meaning;
    const char *action; /* NULL where a widget handles the keys */
} Shortcut;

/* Each column ends with a zeroed entry. */
static const Shortcut *const columns[COLUMNS] = {
    (const Shortcut[]){
        {.meaning = "Traces"},
        {"<Control>o", "Load a trace", "win.load"},
        {"<Control>r", "Reload", "win.reload"},
        {"<Control>l", "Follow live", "win.follow"},
        {"<Control>d", "Compare with another run", "win.compare"},
        {"Escape", "Clear the range, or cancel loading", NULL},
        {.meaning = "Window"},
        {"<Alt>1", "Summary", "win.page::summary"},
        {"<Alt>2", "Timeline", "win.page::timeline"},
        {"<Control>Page_Down", "Next page", "win.next-page"},
        {"<Control>Page_Up", "Previous page", "win.previous-page"},
        {"<Alt>Left", "Back", "win.back"},
        {"<Control>w", "Close the page", "win.close-page"},
        {"F6", "Focus the hierarchy or the page", "win.switch-focus"},
        {"F9", "Show or hide the hierarchy", "win.hierarchy"},
        {"<Control>f", "Search", "win.search"},
        {"<Control>question", "This list", "win.shortcuts"},
        {"<Control>q", "Quit", "window.close"},
        {0},
    },
    (const Shortcut[]){
        {.meaning = "For the selected glyph"},
        {"<Control>g", "Graph", "win.graph"},
        {"<Control><Shift>p", "Gprof table", "win.gprof"},
        {"<Control>p", "Prof table", "win.prof"},
        {"<Control><Shift>m", "Sorted metric profile table", "win.sorted"},
        {"<Control>m", "Metric table", "win.metrics"},
        {"<Control>t", "Filter threads by CPU", "win.filter-threads"},
        {"<Control><Shift>t", "Filter functions by CPU", "win.filter-functions"},
        {.meaning = "Tables"},
        {"Enter", "Open the row", NULL},
        {"Ctrl+Enter", "Show the row on the timeline", NULL},
        {"Left, Right", "Collapse, expand", NULL},
        {"Menu", "The row's menu", NULL},
        {"Ctrl+C", "Copy", NULL},
        {"Shift+Ctrl+C", "Copy as CSV", NULL},
        {"Ctrl+S", "Export CSV", NULL},
        {0},
    },
    (const Shortcut[]){
        {.meaning = "Glyphs and charts"},
        {"Arrows", "Move the selection", NULL},
        {"Space", "Expand, collapse or zoom to it", NULL},
        {"Enter", "Function detail", NULL},
        {"Delete", "Hide the glyph", NULL},
        {"R", "Make its time the range", NULL},
        {"+, -, 0", "Zoom in, out, reset", NULL},
        {"Ctrl+Arrows", "Scroll", NULL},
        {"Ctrl+S", "Save as a picture", NULL},
        {.meaning = "Pointer"},
        {"Right click", "Expand or collapse", NULL},
        {"Middle click", "Hide the glyph", NULL},
        {"Double click", "Function detail", NULL},
        {"Drag", "Select a range of time", NULL},
        {"Shift+Drag", "Pan", NULL},
        {"Ctrl+Scroll", "Zoom, as a pinch does", NULL},
        {0},
    },
};

void tha_shortcuts_bind(GtkApplication *application)
{
    for (guint i = 0; i < COLUMNS; i++)
        for (const Shortcut *shortcut = columns[i]; shortcut->meaning; shortcut++)
            if (shortcut->action)
                gtk_application_set_accels_for_action(application, shortcut->action,
                                                      (const char *[]){shortcut->keys, NULL});
}

static GtkWidget *keys_label_new(const Shortcut *shortcut)
{
    guint key = 0;
    GdkModifierType modifiers = 0;
    g_autofree char *keys = shortcut->action && gtk_accelerator_parse(shortcut->keys, &key, &modifiers)
                                ? gtk_accelerator_get_label(key, modifiers)
                                : g_strdup(shortcut->keys);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", keys, "halign", GTK_ALIGN_END, NULL);
    gtk_widget_add_css_class(label, "keys");
    return label;
}

void tha_shortcuts_show(GtkWidget *window)
{
    GtkWidget *content = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 32, "shortcut-list", NULL);
    for (guint i = 0; i < COLUMNS; i++) {
        GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 10, "row-spacing", 5, NULL);
        for (int row = 0; columns[i][row].meaning; row++) {
            const Shortcut *shortcut = &columns[i][row];
            if (shortcut->keys)
                gtk_grid_attach(grid, keys_label_new(shortcut), 0, row, 1, 1);
            gtk_grid_attach(grid, tha_label_new(shortcut->meaning, shortcut->keys ? NULL : "heading"),
                            shortcut->keys ? 1 : 0, row, shortcut->keys ? 1 : 2, 1);
        }
        gtk_box_append(GTK_BOX(content), GTK_WIDGET(grid));
    }
    gtk_window_present(GTK_WINDOW(tha_sheet_new(window, "Keyboard Shortcuts", NULL, content, NULL)));
}
