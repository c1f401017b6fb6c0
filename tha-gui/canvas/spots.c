#include "canvas/spots.h"

#include "core/scrollable.h"
#include "core/widgets.h"

#define REST_MS 120
#define MOST_SPOTS 150
#define GOLDEN_RATIO 2654435769U /* of 2^32 */

typedef struct {
    GtkWidget *widget;
    cairo_rectangle_t box;
} Spot;

struct ThaSpots {
    GtkWidget *parent;
    ThaChart *const *chart;
    GArray *spots;
    guint timer;
};

ThaSpots *tha_spots_new(GtkWidget *parent, ThaChart *const *chart)
{
    ThaSpots *self = g_new(ThaSpots, 1);
    *self = (ThaSpots){parent, chart, g_array_new(FALSE, TRUE, sizeof(Spot)), 0};
    return self;
}

void tha_spots_free(ThaSpots *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_array_unref(self->spots);
    g_free(self);
}

static void resize(ThaSpots *self, guint count)
{
    for (guint i = count; i < self->spots->len; i++)
        gtk_widget_unparent(g_array_index(self->spots, Spot, i).widget);
    guint had = self->spots->len;
    g_array_set_size(self->spots, count);
    for (guint i = had; i < count; i++) {
        GtkWidget *widget =
            g_object_new(ADW_TYPE_BIN, "accessible-role", GTK_ACCESSIBLE_ROLE_TREE_ITEM, "can-target", FALSE, NULL);
        gtk_widget_set_parent(widget, self->parent);
        g_array_index(self->spots, Spot, i).widget = widget;
    }
}

static void describe(Spot *spot, ThaChart *chart, const ThaItem *item)
{
    g_autofree char *name = tha_chart_tooltip(chart, item);
    g_autofree char *description = tha_chart_describe(chart, item);
    name[strcspn(name, "\n")] = '\0';
    tha_chart_item_box(chart, item, &spot->box);
    gtk_accessible_update_property(GTK_ACCESSIBLE(spot->widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
    gtk_accessible_update_state(GTK_ACCESSIBLE(spot->widget), GTK_ACCESSIBLE_STATE_SELECTED,
                                tha_item_equal(item, tha_chart_selected(chart)), -1);
}

/* Where there are too many items, the selected one stays, then those with no time, such as lanes, then the longest.
 * Multiplying by the golden ratio spreads the choice among equals evenly. */
static guint64 rank_of(ThaChart *chart, const ThaItem *item, guint index)
{
    guint64 weight = item->range.to ? g_bit_storage(item->range.to - item->range.from) : G_MAXUINT8 - 1;
    return (tha_item_equal(item, tha_chart_selected(chart)) ? G_MAXUINT8 : weight) << 32 |
           (guint32)(index * GOLDEN_RATIO);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return (*(const guint64 *)a < *(const guint64 *)b) - (*(const guint64 *)a > *(const guint64 *)b);
}

static guint64 least_rank(ThaChart *chart, const GArray *items)
{
    if (items->len <= MOST_SPOTS)
        return 0;
    g_autofree guint64 *ranks = g_new(guint64, items->len);
    for (guint i = 0; i < items->len; i++)
        ranks[i] = rank_of(chart, &g_array_index(items, ThaItem, i), i);
    qsort(ranks, items->len, sizeof *ranks, compare_ranks);
    return ranks[MOST_SPOTS - 1];
}

static gboolean follow_chart(gpointer data)
{
    ThaSpots *self = data;
    ThaChart *chart = *self->chart;
    self->timer = 0;
    g_autoptr(GArray) items = tha_chart_visible_items(chart);
    guint64 least = least_rank(chart, items);
    resize(self, MIN(items->len, MOST_SPOTS));
    for (guint i = 0, placed = 0; placed < self->spots->len; i++)
        if (rank_of(chart, &g_array_index(items, ThaItem, i), i) >= least)
            describe(&g_array_index(self->spots, Spot, placed++), chart, &g_array_index(items, ThaItem, i));
    tha_scrollable_relayout(self->parent);
    return G_SOURCE_REMOVE;
}

void tha_spots_invalidate(ThaSpots *self)
{
    if (!*self->chart)
        return;
    if (!self->timer)
        gtk_accessible_update_state(GTK_ACCESSIBLE(self->parent), GTK_ACCESSIBLE_STATE_BUSY, TRUE, -1);
    g_clear_handle_id(&self->timer, g_source_remove);
    self->timer = g_timeout_add(REST_MS, follow_chart, self);
}

void tha_spots_allocate(ThaSpots *self)
{
    graphene_rect_t viewport =
        GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(self->parent), gtk_widget_get_height(self->parent));
    for (guint i = 0; i < self->spots->len; i++) {
        const Spot *spot = &g_array_index(self->spots, Spot, i);
        graphene_rect_t box = GRAPHENE_RECT_INIT(spot->box.x, spot->box.y, spot->box.width, spot->box.height);
        graphene_rect_intersection(&box, &viewport, &box);
        tha_widget_place(spot->widget, box.origin.x, box.origin.y, (int)box.size.width, (int)box.size.height);
    }
    /* Only now do the spots have their places. */
    if (*self->chart && !self->timer)
        gtk_accessible_update_state(GTK_ACCESSIBLE(self->parent), GTK_ACCESSIBLE_STATE_BUSY,
                                    tha_chart_is_loading(*self->chart), -1);
}
