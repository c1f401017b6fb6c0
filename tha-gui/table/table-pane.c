#include "table/table-pane.h"

#include "core/file-chooser.h"
#include "report/table/text.h"
#include "table/arrangement.h"
#include "table/export.h"
#include "table/grid.h"
#include "table/menus.h"

#define MOST_NOTE_LINES 4

struct _ThaTablePane {
    ThaPane parent;
    ThaGrid *grid;
    ThaListing *listing;  /* the grid's */
    ThaScope listed;      /* what the listed table is about */
    ThaTable *next_table; /* computed, and not yet arranged */
    ThaScope next;
    ThaScope wanted; /* for the cursor */
    ThaTablePrefs prefs;
    ThaJob arranging, exporting;
    GtkWidget *placeholder, *notes, *folding, *row_menu;
};

G_DEFINE_FINAL_TYPE(ThaTablePane, tha_table_pane, THA_TYPE_PANE)

/* ---- Showing ---- */

static const char *search_text(ThaTablePane *self)
{
    return gtk_editable_get_text(GTK_EDITABLE(tha_pane_search_entry(self)));
}

/* The trace's own notes are on the summary page. */
static void show_notes(ThaTablePane *self)
{
    const GPtrArray *notes = tha_table_notes(self->listing->table);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < notes->len; i++) {
        if (g_strv_contains(self->listed.trace->notes, notes->pdata[i]))
            continue;
        /* A line separator keeps the notes one paragraph, whose lines the label can limit. */
        g_string_append(text, text->len ? "\u2028" : "");
        tha_text_append_safe(text, notes->pdata[i]);
    }
    gtk_label_set_text(GTK_LABEL(self->notes), text->str);
    gtk_widget_set_visible(self->notes, text->len > 0);
}

static void show_placeholder(ThaTablePane *self)
{
    const ThaTable *table = self->listing->table;
    const char *sentence =
        tha_table_placeholder(table) ? tha_table_placeholder(table) : "There is nothing to list.";
    g_autofree char *text = tha_text_safe(tha_table_row_count(table) ? "No row matches the search." : sentence);
    gtk_label_set_text(GTK_LABEL(self->placeholder), text);
    gtk_widget_set_visible(self->placeholder, tha_listing_row_count(self->listing) == 0);
}

static guint find_row(ThaTablePane *self, ThaScope scope)
{
    for (guint row = 0; row < tha_table_row_count(self->listing->table); row++) {
        ThaScope about = tha_scope_of_row(self->listed.trace, tha_table_row(self->listing->table, row));
        if (about.thread == scope.thread && about.function == scope.function &&
            (scope.thread || about.process == scope.process))
            return row;
    }
    return THA_ROW_NONE;
}

static void arranged(gpointer owner, ThaArrangement *arrangement)
{
    ThaTablePane *self = owner;
    guint cursor = tha_grid_cursor_row(self->grid);
    tha_arrangement_apply(arrangement, self->listing);
    if (self->next_table) {
        g_clear_pointer(&self->next_table, tha_table_unref);
        tha_scope_set(&self->listed, self->next);
        cursor = THA_ROW_NONE;
        show_notes(self);
        gtk_widget_set_visible(self->folding, tha_table_is_tree(self->listing->table));
    }
    if (self->wanted.trace) {
        cursor = find_row(self, self->wanted);
        tha_scope_clear(&self->wanted);
        tha_grid_scroll_to_cursor(self->grid);
    }
    tha_grid_set_cursor_row(self->grid, cursor);
    tha_grid_update(self->grid);
    show_placeholder(self);
    tha_pane_set_preparing(self, FALSE);
}

static void arrange(ThaTablePane *self)
{
    ThaTable *table = self->next_table ? self->next_table : self->listing->table;
    if (!table)
        return;
    tha_arrange(&self->arranging, table, &self->prefs, search_text(self), self->listing->style, arranged, self);
    tha_pane_set_preparing(self, TRUE);
}

static void show(ThaPane *pane, const ThaWork *work, gpointer table)
{
    ThaTablePane *self = THA_TABLE_PANE(pane);
    g_clear_pointer(&self->next_table, tha_table_unref);
    self->next_table = table;
    self->listing->names = work->request.query->names;
    tha_scope_set(&self->next, work->scope);
    arrange(self);
}

static void search_changed(ThaTablePane *self)
{
    tha_folds_reset(&self->prefs.search_folds, THA_FOLD_NONE);
    tha_grid_scroll_to_top(self->grid);
    arrange(self);
}

static void toggle_row(ThaTablePane *self)
{
    guint row = tha_grid_cursor_row(self->grid);
    self->listing->collapsed[row] ^= 1;
    tha_folds_toggle(tha_table_prefs_folds(&self->prefs, search_text(self)), self->listing->table, row);
    arrange(self);
}

/* ---- Links ---- */

static ThaLink link_of_row(ThaTablePane *self, guint row)
{
    /* The identities of a comparison are in the second run, and its link function reads them itself. */
    ThaRow identity = self->listing->style->compares ? THA_ROW() : tha_table_row(self->listing->table, row);
    return (ThaLink){.kind = THA_LINK_TIMELINE,
                     .scope = tha_scope_of_row(self->listed.trace, identity),
                     .range = {identity.start, identity.end}};
}

static void follow_row(ThaTablePane *self, ThaLinkKind kind)
{
    guint row = tha_grid_cursor_row(self->grid);
    if (row == THA_ROW_NONE)
        return;
    ThaLink link = link_of_row(self, row);
    link.kind = kind;
    if (kind == THA_LINK_FUNCTION ? link.scope.function != NULL : link.scope.thread != NULL)
        tha_session_follow_link(tha_pane_session(self), &link);
}

static void activate_row(ThaTablePane *self)
{
    guint row = tha_grid_cursor_row(self->grid);
    ThaLink link = link_of_row(self, row);
    link.other.trace = tha_session_other(tha_pane_session(self));
    if (self->listing->style->link)
        self->listing->style->link(self->listing->table, row, &link);
    else if (link.scope.function)
        link.kind = THA_LINK_FUNCTION;
    else if (!link.scope.thread && !link.scope.process)
        return;
    else if (!link.scope.thread || !link.range.to)
        link.kind = THA_LINK_FUNCTIONS;
    tha_session_follow_link(tha_pane_session(self), &link);
}

static void show_row_menu(ThaTablePane *self, double x, double y)
{
    ThaScope scope = link_of_row(self, tha_grid_cursor_row(self->grid)).scope;
    g_autoptr(GMenuModel) menu = tha_row_menu_new(scope);
    gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(self->row_menu), menu);
    gtk_popover_set_pointing_to(GTK_POPOVER(self->row_menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->row_menu));
}

/* ---- Actions ---- */

static void sort_by(ThaTablePane *self, guint index)
{
    const ThaColumn *column = tha_table_column(self->listing->table, index);
    tha_table_prefs_cycle_sort(&self->prefs, column);
    tha_grid_scroll_to_top(self->grid);
    arrange(self);
}

static void collapse_all(ThaTablePane *self, gboolean collapsed)
{
    tha_folds_reset(tha_table_prefs_folds(&self->prefs, search_text(self)),
                    collapsed ? THA_FOLD_ALL : THA_FOLD_NONE);
    arrange(self);
}

static void copy(ThaTablePane *self, GArray *rows, ThaFormat format)
{
    tha_export_copy(&self->exporting, tha_pane_session(self), self->listing, rows, format);
}

static void copy_row(ThaTablePane *self)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint));
    guint row = tha_grid_cursor_row(self->grid);
    if (row != THA_ROW_NONE)
        copy(self, g_array_append_val(rows, row), THA_FORMAT_TEXT);
}

static void save_as(gpointer pane, const char *path)
{
    ThaTablePane *self = pane;
    tha_export_save(&self->exporting, tha_pane_session(self), self->listing, path);
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter)
{
    ThaTablePane *self = THA_TABLE_PANE(widget);
    const char *name = action + strlen("table.");
    if (!self->listing->table)
        return;
    if (g_str_equal(name, "sort"))
        sort_by(self, g_variant_get_uint32(parameter));
    else if (g_str_equal(name, "expand") || g_str_equal(name, "collapse"))
        collapse_all(self, g_str_equal(name, "collapse"));
    else if (g_str_equal(name, "copy") || g_str_equal(name, "copy-csv"))
        copy(self, self->listing->rows, g_str_equal(name, "copy") ? THA_FORMAT_TEXT : THA_FORMAT_CSV);
    else if (g_str_equal(name, "copy-row"))
        copy_row(self);
    else if (g_str_equal(name, "export"))
        tha_choose_new_file(self, "Export CSV", tha_pane_title(self), ".csv", save_as);
    else
        follow_row(self, g_str_equal(name, "detail") ? THA_LINK_FUNCTION : THA_LINK_TIMELINE);
}

static void percentages_toggled(ThaTablePane *self, GtkToggleButton *toggle)
{
    self->listing->percentages = gtk_toggle_button_get_active(toggle);
    tha_grid_update(self->grid);
}

static void column_toggled(gpointer pane, const char *key, gboolean shown)
{
    ThaTablePane *self = pane;
    tha_table_prefs_show_column(&self->prefs, key, shown);
    arrange(self);
}

/* ---- The type ---- */

static void dispose(GObject *object)
{
    ThaTablePane *self = THA_TABLE_PANE(object);
    tha_job_cancel(&self->arranging);
    tha_job_cancel(&self->exporting);
    G_OBJECT_CLASS(tha_table_pane_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    ThaTablePane *self = THA_TABLE_PANE(object);
    g_clear_pointer(&self->next_table, tha_table_unref);
    tha_scope_clear(&self->listed);
    tha_scope_clear(&self->next);
    tha_scope_clear(&self->wanted);
    tha_table_prefs_clear(&self->prefs);
    G_OBJECT_CLASS(tha_table_pane_parent_class)->finalize(object);
}

static void tha_table_pane_class_init(ThaTablePaneClass *class)
{
    static const struct {
        const char *name;
        guint key;
        GdkModifierType modifiers;
    } actions[] = {
        {"table.copy", GDK_KEY_c, GDK_CONTROL_MASK},
        {"table.copy-csv", GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK},
        {"table.export", GDK_KEY_s, GDK_CONTROL_MASK},
        {"table.timeline", GDK_KEY_Return, GDK_CONTROL_MASK},
        {.name = "table.detail"},
        {.name = "table.copy-row"},
        {.name = "table.expand"},
        {.name = "table.collapse"},
    };
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = (GDestroyNotify)tha_table_unref;
    gtk_widget_class_install_action(widget_class, "table.sort", "u", act);
    for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
        gtk_widget_class_install_action(widget_class, actions[i].name, NULL, act);
        if (actions[i].key)
            gtk_widget_class_add_binding_action(widget_class, actions[i].key, actions[i].modifiers, actions[i].name,
                                                NULL);
    }
}

static void add_tools(ThaTablePane *self)
{
    self->folding = tha_box_new(
        GTK_ORIENTATION_HORIZONTAL, 2, NULL, tha_icon_button_new("list-add-symbolic", "Expand all", "table.expand"),
        tha_icon_button_new("list-remove-symbolic", "Collapse all", "table.collapse"), NULL);
    gtk_widget_set_visible(self->folding, FALSE);
    tha_pane_add_tool(self, self->folding);
    tha_connect(tha_pane_add_search(self, "Search the table"), "search-changed", search_changed, self);
    GtkWidget *percentages = tha_toggle_new("%", "Show shares as percentages in place of bars");
    tha_connect(percentages, "toggled", percentages_toggled, self);
    tha_pane_add_tool(self, percentages);
    tha_pane_add_tool(self, tha_columns_button_new(self->listing, column_toggled, self));
    tha_pane_add_tool(self, tha_export_button_new());
}

static void tha_table_pane_init(ThaTablePane *self)
{
    tha_table_prefs_init(&self->prefs);
    self->grid = tha_grid_new();
    self->listing = tha_grid_listing(self->grid);
    tha_connect(self->grid, "activate", activate_row, self);
    tha_connect(self->grid, "toggle", toggle_row, self);
    tha_connect(self->grid, "menu", show_row_menu, self);
    self->row_menu = g_object_new(GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
    gtk_widget_set_parent(self->row_menu, GTK_WIDGET(self->grid));

    self->placeholder = tha_placeholder_new();
    self->notes = tha_paragraph_new(NULL, "notes");
    g_object_set(self->notes, "visible", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "lines", MOST_NOTE_LINES, NULL);
    tha_label_set_selectable(self->notes);
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child",
                                      tha_scrolled_new(GTK_WIDGET(self->grid), GTK_POLICY_AUTOMATIC), NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->placeholder);
    tha_pane_set_content(self, tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, overlay, self->notes, NULL));
    tha_widget_set_help(gtk_widget_get_parent(GTK_WIDGET(self->grid)),
                        "Double click a row for its detail. Right click leads to the timeline, and copies.");
    add_tools(self);
}

GtkWidget *tha_table_pane_new(ThaSession *session, ThaScope scope, const char *title, ThaComputeFunc compute,
                              gconstpointer recipe)
{
    ThaTablePane *self = g_object_new(THA_TYPE_TABLE_PANE, NULL);
    tha_pane_setup(self, session, scope, title, compute, recipe);
    tha_widget_set_name(self->grid, title);
    if (scope.thread) {
        tha_table_prefs_show_column(&self->prefs, "thread", FALSE);
        tha_table_prefs_show_column(&self->prefs, "thread_name", FALSE);
    }
    return GTK_WIDGET(self);
}

static gpointer build_report(const ThaWork *work, GError **error)
{
    return tha_report_build(work->recipe, work->trace, &work->request, error);
}

GtkWidget *tha_report_pane_new(ThaSession *session, ThaScope scope, const char *title, const char *report)
{
    return tha_table_pane_new(session, scope, title, build_report, tha_report_find(report));
}

void tha_table_pane_set_style(GtkWidget *pane, const ThaTableStyle *style)
{
    ThaTablePane *self = THA_TABLE_PANE(pane);
    self->listing->style = style;
    if (style->help)
        tha_widget_set_help(gtk_widget_get_parent(GTK_WIDGET(self->grid)), style->help);
    if (style->notes_first)
        gtk_box_reorder_child_after(GTK_BOX(gtk_widget_get_parent(self->notes)), self->notes, NULL);
}

void tha_table_pane_point_at(GtkWidget *pane, ThaScope scope)
{
    tha_scope_set(&THA_TABLE_PANE(pane)->wanted, scope);
    tha_folds_reset(&THA_TABLE_PANE(pane)->prefs.folds, THA_FOLD_NONE);
}

void tha_table_pane_hide_column(GtkWidget *pane, const char *key)
{
    tha_table_prefs_show_column(&THA_TABLE_PANE(pane)->prefs, key, FALSE);
}
