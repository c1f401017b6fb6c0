#include "window/navigator.h"

#define SIDEBAR_WIDTH 184

/* Where a summary's finding can name a page, the key is that name. */
static const struct {
    const char *key, *icon, *title, *help;
    ThaPageFunc make;
    gboolean starts_group;
} standing[] = {
    {"summary", "tha-summary-symbolic", "Summary", "Where the time went, and what to look at next",
     tha_summary_page_new, FALSE},
    {"timeline", "tha-timeline-symbolic", "Timeline", "What each thread did, and when", tha_timeline_page_new,
     FALSE},
    {"prof", "tha-threads-symbolic", "Threads", "The profile of each thread", tha_threads_page_new, FALSE},
    {"functions", "tha-function-symbolic", "Functions", "The profile of each function", tha_functions_page_new,
     FALSE},
    {"tree", "tha-tree-symbolic", "Call Tree", "Time by calling context", tha_tree_page_new, FALSE},
    {"flame", "tha-flame-symbolic", "Flame Graph", "Any metric by calling context", tha_flame_page_new, FALSE},
    {"tprof", "tha-table-symbolic", "Tprof", "CPU time by process, thread, module and symbol", tha_tprof_page_new,
     FALSE},
    {"locks", "tha-lock-symbolic", "Locks", "Waits and holds of each lock", tha_locks_page_new, TRUE},
    {"blame", "tha-blame-symbolic", "Blame", "Who held the lock while others waited", tha_blame_page_new, FALSE},
    {"path", "tha-path-symbolic", "Critical Path", "The chain of work that set the elapsed time", tha_path_page_new,
     FALSE},
    {"stacks", "tha-stacks-symbolic", "Stacks", "Where each thread was at the end, and any deadlock",
     tha_stacks_page_new, FALSE},
    {"io", "tha-io-symbolic", "I/O", "Bytes and waits of each file, pipe and socket", tha_io_page_new, FALSE},
};

typedef struct {
    char *key;
    ThaPageFunc make; /* NULL if the user opened it */
    GtkWidget *page;
    GtkWidget *row;
    gboolean on_other_run;
} Entry;

struct _ThaNavigator {
    GObject parent;
    ThaSession *session;
    GtkWidget *sidebar, *list, *stack;
    GPtrArray *entries; /* in the order of the list */
    GPtrArray *history; /* the entries that were shown, each once, the current one last */
};

G_DEFINE_FINAL_TYPE(ThaNavigator, tha_navigator, G_TYPE_OBJECT)

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free(entry->key);
    g_free(entry);
}

static Entry *current_entry(ThaNavigator *self)
{
    return self->history->pdata[self->history->len - 1];
}

static Entry *entry_of_row(ThaNavigator *self, gpointer row)
{
    return self->entries->pdata[gtk_list_box_row_get_index(row)];
}

static void row_selected(ThaNavigator *self, GtkListBoxRow *row)
{
    if (!row)
        return;
    Entry *entry = entry_of_row(self, row);
    if (!entry->page) {
        entry->page = entry->make(self->session, (ThaScope){.trace = tha_session_trace(self->session)});
        gtk_stack_add_child(GTK_STACK(self->stack), entry->page);
    }
    g_ptr_array_remove(self->history, entry);
    g_ptr_array_add(self->history, entry);
    gtk_stack_set_visible_child(GTK_STACK(self->stack), entry->page);
    /* The stack would offer its other pages to screen readers. */
    for (GtkWidget *page = gtk_widget_get_first_child(self->stack); page; page = gtk_widget_get_next_sibling(page))
        gtk_accessible_update_state(GTK_ACCESSIBLE(page), GTK_ACCESSIBLE_STATE_HIDDEN, page != entry->page, -1);
}

static void focus_page(ThaNavigator *self)
{
    tha_widget_focus_content(current_entry(self)->page);
}

static void scroll_to_current(ThaNavigator *self)
{
    GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->sidebar));
    graphene_rect_t box;
    if (self->history->len && gtk_widget_compute_bounds(current_entry(self)->row, self->list, &box))
        gtk_adjustment_clamp_page(adjustment, box.origin.y, box.origin.y + box.size.height);
}

static void go_to(ThaNavigator *self, const Entry *entry)
{
    gtk_list_box_select_row(GTK_LIST_BOX(self->list), GTK_LIST_BOX_ROW(entry->row));
    scroll_to_current(self);
    focus_page(self);
}

static void close_entry(ThaNavigator *self, Entry *entry)
{
    gboolean was_current = entry == current_entry(self);
    g_ptr_array_remove(self->history, entry);
    if (was_current)
        go_to(self, self->history->len ? current_entry(self) : self->entries->pdata[0]);
    gtk_stack_remove(GTK_STACK(self->stack), entry->page);
    gtk_list_box_remove(GTK_LIST_BOX(self->list), entry->row);
    g_ptr_array_remove(self->entries, entry);
}

static void close_clicked(ThaNavigator *self, GtkWidget *button)
{
    close_entry(self, entry_of_row(self, gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW)));
}

static Entry *add_entry(ThaNavigator *self, const ThaPageLabel *label, const char *help)
{
    GtkWidget *words = tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, tha_label_new(label->title, NULL),
                                   label->subtitle ? tha_label_new(label->subtitle, "subtitle") : NULL, NULL);
    g_object_set(words, "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
    GtkWidget *content =
        tha_box_new(GTK_ORIENTATION_HORIZONTAL, 9, NULL, gtk_image_new_from_icon_name(label->icon), words, NULL);
    Entry *entry = g_new0(Entry, 1);
    entry->key = g_strdup(label->key);
    entry->on_other_run = label->on_other_run;
    entry->row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", content, NULL);
    tha_widget_set_help(entry->row, help);
    tha_widget_set_name(entry->row, label->title);
    g_ptr_array_add(self->entries, entry);
    gtk_list_box_append(GTK_LIST_BOX(self->list), entry->row);
    return entry;
}

void tha_navigator_open(ThaNavigator *self, const ThaPageLabel *label, GtkWidget *page)
{
    g_autofree char *help = g_strjoin(": ", label->title, label->subtitle, NULL);
    Entry *entry = add_entry(self, label, help);
    GtkWidget *close = tha_icon_button_new("window-close-symbolic", "Close the page", NULL);
    tha_connect(close, "clicked", close_clicked, self);
    gtk_box_append(GTK_BOX(gtk_list_box_row_get_child(GTK_LIST_BOX_ROW(entry->row))), close);
    entry->page = page;
    gtk_stack_add_child(GTK_STACK(self->stack), page);
    go_to(self, entry);
}

GtkWidget *tha_navigator_show(ThaNavigator *self, const char *key)
{
    for (guint i = 0; i < self->entries->len; i++) {
        const Entry *entry = self->entries->pdata[i];
        if (g_strcmp0(entry->key, key) == 0) {
            go_to(self, entry);
            return entry->page;
        }
    }
    return NULL;
}

GtkWidget *tha_navigator_current(ThaNavigator *self)
{
    return current_entry(self)->page;
}

void tha_navigator_step(ThaNavigator *self, int pages)
{
    int count = (int)self->entries->len;
    int index = gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(current_entry(self)->row));
    go_to(self, self->entries->pdata[(index + pages + count) % count]);
}

void tha_navigator_go_back(ThaNavigator *self)
{
    if (self->history->len < 2)
        return;
    g_ptr_array_remove_index(self->history, self->history->len - 1);
    go_to(self, current_entry(self));
}

void tha_navigator_close_current(ThaNavigator *self)
{
    if (!current_entry(self)->make)
        close_entry(self, current_entry(self));
}

void tha_navigator_close_other_run(ThaNavigator *self)
{
    for (guint i = self->entries->len; i-- > 0;) {
        Entry *entry = self->entries->pdata[i];
        if (entry->on_other_run)
            close_entry(self, entry);
    }
}

GtkWidget *tha_navigator_sidebar(ThaNavigator *self)
{
    return self->sidebar;
}

GtkWidget *tha_navigator_stack(ThaNavigator *self)
{
    return self->stack;
}

static void separate_groups(GtkListBoxRow *row, G_GNUC_UNUSED GtkListBoxRow *before, G_GNUC_UNUSED gpointer data)
{
    guint index = gtk_list_box_row_get_index(row);
    gboolean starts =
        index < G_N_ELEMENTS(standing) ? standing[index].starts_group : index == G_N_ELEMENTS(standing);
    gtk_list_box_row_set_header(row, starts ? gtk_separator_new(GTK_ORIENTATION_HORIZONTAL) : NULL);
}

static void finalize(GObject *object)
{
    ThaNavigator *self = THA_NAVIGATOR(object);
    g_ptr_array_unref(self->entries);
    g_ptr_array_unref(self->history);
    G_OBJECT_CLASS(tha_navigator_parent_class)->finalize(object);
}

static void tha_navigator_class_init(ThaNavigatorClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void tha_navigator_init(ThaNavigator *self)
{
    self->entries = g_ptr_array_new_with_free_func(entry_free);
    self->history = g_ptr_array_new();
    self->stack = g_object_new(GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
    self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_BROWSE, NULL);
    gtk_widget_add_css_class(self->list, "navigation-sidebar");
    tha_widget_set_name(self->list, "Pages");
    gtk_list_box_set_header_func(GTK_LIST_BOX(self->list), separate_groups, NULL, NULL);
    tha_connect(self->list, "row-selected", row_selected, self);
    tha_connect(self->list, "row-activated", focus_page, self);
    self->sidebar = tha_scrolled_new(self->list, GTK_POLICY_NEVER);
    g_object_set(self->sidebar, "width-request", SIDEBAR_WIDTH, "hexpand", FALSE, NULL);
    tha_connect(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->sidebar)), "changed",
                scroll_to_current, self);
}

ThaNavigator *tha_navigator_new(ThaSession *session)
{
    ThaNavigator *self = g_object_new(THA_TYPE_NAVIGATOR, NULL);
    self->session = session;
    for (guint i = 0; i < G_N_ELEMENTS(standing); i++) {
        ThaPageLabel label = {.key = standing[i].key, .icon = standing[i].icon, .title = standing[i].title};
        add_entry(self, &label, standing[i].help)->make = standing[i].make;
    }
    const Entry *first = self->entries->pdata[0];
    gtk_list_box_select_row(GTK_LIST_BOX(self->list), GTK_LIST_BOX_ROW(first->row));
    return self;
}
