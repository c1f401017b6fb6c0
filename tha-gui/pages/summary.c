#include "report/summary/summary.h"

#include "pages/meter.h"
#include "pages/pages.h"
#include "report/table/text.h"

#define MOST_NOTES 20

#define THA_TYPE_SUMMARY_PANE (tha_summary_pane_get_type())
G_DECLARE_FINAL_TYPE(ThaSummaryPane, tha_summary_pane, THA, SUMMARY_PANE, ThaPane)

struct _ThaSummaryPane {
    ThaPane parent;
    ThaSummary *summary;
    GtkWidget *headline, *findings, *states, *functions;
};

G_DEFINE_FINAL_TYPE(ThaSummaryPane, tha_summary_pane, THA_TYPE_PANE)

static gpointer compute(const ThaWork *work, GError **error)
{
    return tha_summary_new(work->trace, work->request.query, work->request.cancellable, error);
}

static GtkWidget *safe_paragraph_new(const char *raw, const char *style)
{
    g_autofree char *text = tha_text_safe(raw);
    return tha_paragraph_new(text, style);
}

static void link_clicked(ThaSummaryPane *self, GObject *button)
{
    const ThaSummaryLink *link = g_object_get_data(button, "link");
    ThaSession *session = tha_pane_session(self);
    ThaRange range = link->range;
    tha_session_follow_link(session, &(ThaLink){.kind = THA_LINK_REPORT,
                                                .scope = {.trace = self->summary->profile->trace},
                                                .report = link->view,
                                                .name = link->lock});
    if (range.to)
        tha_session_set_range(session, range);
}

/* The link lives as long as the summary, and so as the card. */
static void add_card(ThaSummaryPane *self, const char *style, const char *title, const char *text,
                     const ThaSummaryLink *link)
{
    GtkWidget *words = tha_box_new(GTK_ORIENTATION_VERTICAL, 3, NULL, safe_paragraph_new(title, "heading"),
                                   safe_paragraph_new(text, NULL), NULL);
    gtk_widget_set_hexpand(words, TRUE);
    GtkWidget *card = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 12, "finding", words, NULL);
    gtk_widget_add_css_class(card, style);
    gtk_box_append(GTK_BOX(self->findings), card);
    if (!link)
        return;
    GtkWidget *command = safe_paragraph_new(link->command, "command");
    tha_label_set_selectable(command);
    gtk_box_append(GTK_BOX(words), command);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Show", "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                     "Open the view that has the evidence", NULL);
    g_object_set_data(G_OBJECT(button), "link", (gpointer)link);
    tha_connect(button, "clicked", link_clicked, self);
    gtk_box_append(GTK_BOX(card), button);
}

static void show_findings(ThaSummaryPane *self)
{
    const ThaSummary *summary = self->summary;
    for (guint i = 0; i < summary->findings->len; i++) {
        const ThaSummaryFinding *finding = &g_array_index(summary->findings, ThaSummaryFinding, i);
        add_card(self, "trouble", finding->title, finding->text, &finding->link);
    }
    if (summary->findings->len == 0)
        add_card(self, "healthy", "No findings", "No lock, barrier or serial stretch holds the program up.", NULL);
    if (summary->overhead)
        add_card(self, "note", "Tracing overhead", summary->overhead, &summary->overhead_link);
    const char *const *notes = summary->profile->trace->notes;
    for (const char *const *note = notes; *note && note < notes + MOST_NOTES; note++)
        add_card(self, "note", "About this trace", *note, NULL);
}

static void function_activated(ThaSummaryPane *self, GtkListBoxRow *row)
{
    guint index = gtk_list_box_row_get_index(row);
    ThaScope scope = {.trace = self->summary->profile->trace,
                      .function = g_array_index(self->summary->functions, ThaSummaryFunction, index).function};
    tha_session_follow_link(tha_pane_session(self), &(ThaLink){.kind = THA_LINK_FUNCTION, .scope = scope});
}

/* As wide as the others in its group, so that the bars line up. */
static GtkWidget *title_new(const char *raw, GtkSizeGroup *group)
{
    g_autofree char *text = tha_text_safe(raw);
    GtkWidget *title = tha_label_new(text, NULL);
    gtk_size_group_add_widget(group, title);
    return title;
}

static void show_states(ThaSummaryPane *self)
{
    g_autoptr(GtkSizeGroup) titles = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    for (guint i = 0; i < self->summary->states->len; i++) {
        const ThaSummaryState *state = &g_array_index(self->summary->states, ThaSummaryState, i);
        GtkWidget *meter = tha_meter_new(title_new(state->metric->title, titles),
                                         tha_value_integer((gint64)state->time), state->share, state->cost);
        gtk_widget_set_tooltip_text(meter, state->metric->help);
        gtk_box_append(GTK_BOX(self->states), meter);
    }
}

static void show_functions(ThaSummaryPane *self, ThaNameStyle names)
{
    const ThaSummary *summary = self->summary;
    g_autoptr(GtkSizeGroup) titles = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    for (GtkWidget *row; (row = gtk_widget_get_first_child(self->functions));)
        gtk_list_box_remove(GTK_LIST_BOX(self->functions), row);
    for (guint i = 0; i < summary->functions->len; i++) {
        const ThaSummaryFunction *top = &g_array_index(summary->functions, ThaSummaryFunction, i);
        ThaSubject subject = tha_subject_of(summary->profile, top->own, NULL);
        GtkWidget *title = title_new(tha_function_get_name(top->function, names), titles);
        GtkWidget *meter =
            tha_meter_new(title, tha_metric_get(tha_metric_find("cpu", NULL), &subject), top->share, THA_COST_CPU);
        gtk_label_set_ellipsize(GTK_LABEL(title), tha_name_ellipsis(names));
        gtk_widget_set_tooltip_text(meter, gtk_label_get_text(GTK_LABEL(title)));
        gtk_list_box_append(GTK_LIST_BOX(self->functions), meter);
    }
}

static void show(ThaPane *pane, const ThaWork *work, gpointer result)
{
    ThaSummaryPane *self = THA_SUMMARY_PANE(pane);
    tha_box_clear(self->findings);
    tha_box_clear(self->states);
    g_clear_pointer(&self->summary, tha_summary_free);
    self->summary = result;

    g_autofree char *sentence =
        g_strdup_printf("%s %s, and used %s of %u %s on average.", work->trace->name, self->summary->headline,
                        tha_format(THA_UNIT_NUMBER, self->summary->cores_used).text, self->summary->cores,
                        self->summary->cores == 1 ? "core" : "cores");
    g_autofree char *headline = tha_text_safe(sentence);
    gtk_label_set_text(GTK_LABEL(self->headline), headline);
    show_findings(self);
    show_states(self);
    show_functions(self, work->request.query->names);
}

static void finalize(GObject *object)
{
    g_clear_pointer(&THA_SUMMARY_PANE(object)->summary, tha_summary_free);
    G_OBJECT_CLASS(tha_summary_pane_parent_class)->finalize(object);
}

static void tha_summary_pane_class_init(ThaSummaryPaneClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = (GDestroyNotify)tha_summary_free;
}

static GtkWidget *section_new(const char *title, GtkWidget *content)
{
    return tha_box_new(GTK_ORIENTATION_VERTICAL, 5, NULL, tha_label_new(title, "section-title"), content, NULL);
}

static void tha_summary_pane_init(ThaSummaryPane *self)
{
    self->headline = tha_label_new(NULL, NULL);
    tha_pane_add_control(self, self->headline);
    self->findings = tha_box_new(GTK_ORIENTATION_VERTICAL, 8, NULL, NULL);
    self->states = tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, NULL);
    self->functions = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_widget_set_hexpand(self->functions, TRUE);
    tha_widget_set_name(self->functions, "Top functions");
    tha_connect(self->functions, "row-activated", function_activated, self);

    GtkWidget *meters =
        tha_box_new(GTK_ORIENTATION_HORIZONTAL, 32, "meters", section_new("Time by state", self->states),
                    section_new("Top functions by CPU", self->functions), NULL);
    GtkWidget *sections =
        tha_box_new(GTK_ORIENTATION_VERTICAL, 16, "summary", section_new("Findings", self->findings), meters, NULL);
    tha_pane_set_content(self, tha_scrolled_new(sections, GTK_POLICY_NEVER));
}

GtkWidget *tha_summary_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = g_object_new(THA_TYPE_SUMMARY_PANE, NULL);
    tha_pane_setup(page, session, scope, "Summary", compute, NULL);
    return page;
}
