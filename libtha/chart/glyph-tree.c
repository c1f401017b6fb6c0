#include "chart/glyph-tree.h"

#include "report/profile/cost-table.h"

/* A job with more threads than this starts with its processes collapsed. */
#define FEW_THREADS 32

static guint64 extend_id(guint64 id, guint64 part)
{
    id = (id ^ part) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return id ^ id >> 29;
}

/* The id of the item's program, process, thread or function. */
static guint64 make_id(const ThaItem *item, ThaItemKind kind)
{
    guint64 id = 1;

    if (kind >= THA_ITEM_PROCESS)
        id = extend_id(extend_id(id, item->process->pid), item->process->start);
    if (kind >= THA_ITEM_THREAD)
        id = extend_id(id, item->thread->number);
    if (kind >= THA_ITEM_FUNCTION)
        id = extend_id(extend_id(id, item->function->address), g_str_hash(item->function->name));
    return id;
}

static GHashTable *new_id_set(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void add_id(gpointer id, gpointer value G_GNUC_UNUSED, gpointer set)
{
    g_hash_table_add(set, g_memdup2(id, sizeof(guint64)));
}

void tha_glyph_choices_copy(ThaGlyphChoices *to, const ThaGlyphChoices *from)
{
    g_hash_table_foreach(from->toggled, add_id, to->toggled);
    g_hash_table_foreach(from->hidden, add_id, to->hidden);
    to->order = from->order;
    to->min_thread_cpu = from->min_thread_cpu;
    to->min_function_cpu = from->min_function_cpu;
}

void tha_glyph_choices_toggle(ThaGlyphChoices *choices, const ThaItem *item)
{
    if (!g_hash_table_remove(choices->toggled, &item->id))
        add_id((gpointer)&item->id, NULL, choices->toggled);
}

void tha_glyph_choices_hide(ThaGlyphChoices *choices, const ThaItem *item)
{
    add_id((gpointer)&item->id, NULL, choices->hidden);
}

static void clear_glyph(gpointer data)
{
    ThaGlyph *glyph = data;

    g_clear_pointer(&glyph->children, g_array_unref);
}

/* Gives the glyph an empty list of children if it is expanded. */
static gboolean expand(const ThaGlyphTree *tree, ThaGlyph *glyph, gboolean at_first)
{
    if (at_first == g_hash_table_contains(tree->choices.toggled, &glyph->item.id))
        return FALSE;
    glyph->children = g_array_new(FALSE, FALSE, sizeof(ThaGlyph));
    g_array_set_clear_func(glyph->children, clear_glyph);
    return TRUE;
}

static void add_child(const ThaGlyphTree *tree, ThaGlyph *parent, ThaGlyph child, double min_cpu)
{
    if (min_cpu > 0 && !tha_costs_reach_min_cpu(child.costs, tree->profile, &(ThaQuery){.min_cpu = min_cpu}))
        return;
    child.item.id = make_id(&child.item, child.item.kind);
    child.parent = parent;
    child.level = parent->level + 1;
    child.place = parent->children->len;
    child.n_columns = 1;
    if (!g_hash_table_contains(tree->choices.hidden, &child.item.id))
        g_array_append_val(parent->children, child);
}

static int compare_functions(gconstpointer a, gconstpointer b, gpointer order)
{
    const ThaFunctionCosts *x = *(const ThaFunctionCosts *const *)a, *y = *(const ThaFunctionCosts *const *)b;

    if (*(const ThaGlyphOrder *)order == THA_GLYPHS_BY_CPU) {
        guint64 x_cpu = x->own->value[THA_COST_CPU], y_cpu = y->own->value[THA_COST_CPU];

        if (x_cpu != y_cpu)
            return x_cpu > y_cpu ? -1 : 1;
    }
    if (x->function->kind != y->function->kind)
        return (int)x->function->kind - (int)y->function->kind;

    int by_name = g_ascii_strcasecmp(x->function->name, y->function->name);
    return by_name ? by_name : (int)x->function->index - (int)y->function->index;
}

static const GPtrArray *sort_functions(ThaGlyphTree *tree, const ThaBreakdown *breakdown)
{
    GHashTable *sorted = tree->sorted[tree->choices.order];
    GPtrArray *rows = g_hash_table_lookup(sorted, breakdown);

    if (rows)
        return rows;
    rows = g_ptr_array_sized_new(breakdown->n_functions);
    for (guint i = 0; i < breakdown->n_functions; i++) {
        const ThaFunctionCosts *row = &breakdown->functions[i];

        if (row->function->kind == THA_FUNCTION_CODE || row->own->value[THA_COST_WALL] > 0)
            g_ptr_array_add(rows, (gpointer)row);
    }
    g_ptr_array_sort_with_data(rows, compare_functions, &tree->choices.order);
    g_hash_table_insert(sorted, (gpointer)breakdown, rows);
    return rows;
}

static void add_functions(ThaGlyphTree *tree, ThaGlyph *thread)
{
    const GPtrArray *rows = sort_functions(tree, thread->breakdown);

    for (guint i = 0; i < rows->len; i++) {
        const ThaFunctionCosts *row = rows->pdata[i];
        ThaGlyph glyph = {thread->item, row->own, .column = thread->column};

        glyph.item.kind = THA_ITEM_FUNCTION;
        glyph.item.function = row->function;
        add_child(tree, thread, glyph, tree->choices.min_function_cpu);
    }
    tree->longest_column = MAX(tree->longest_column, thread->children->len);
}

static void add_threads(ThaGlyphTree *tree, ThaGlyph *parent, const ThaBreakdown *const *threads, guint n_threads)
{
    for (guint i = 0; i < n_threads; i++) {
        const ThaThread *thread = threads[i]->thread;
        ThaGlyph glyph = {{THA_ITEM_THREAD, thread->process, .thread = thread},
                          threads[i]->total,
                          threads[i],
                          .column = parent->column + parent->children->len};

        add_child(tree, parent, glyph, tree->choices.min_thread_cpu);
    }
    for (guint i = 0; i < parent->children->len; i++) {
        ThaGlyph *glyph = &g_array_index(parent->children, ThaGlyph, i);

        tree->n_levels = glyph->level + 1;
        if (expand(tree, glyph, FALSE))
            add_functions(tree, glyph);
    }
    parent->n_columns = MAX(parent->children->len, 1);
}

static void add_processes(ThaGlyphTree *tree)
{
    const ThaProfile *profile = tree->profile;
    ThaGlyph *root = &tree->root;
    guint column = 0, source = 0;

    for (guint i = 0; i < profile->n_processes; i++) {
        const ThaProcessCosts *costs = &profile->processes[i];
        ThaGlyph glyph = {{THA_ITEM_PROCESS, .process = costs->process}, .costs = &costs->total};

        add_child(tree, root, glyph, tree->choices.min_thread_cpu);
    }
    for (guint i = 0; i < root->children->len; i++) {
        ThaGlyph *glyph = &g_array_index(root->children, ThaGlyph, i);

        while (profile->processes[source].process != glyph->item.process)
            source++;
        glyph->column = column;
        tree->n_levels = MAX(tree->n_levels, 2);
        if (expand(tree, glyph, profile->trace->n_threads <= FEW_THREADS))
            add_threads(tree, glyph, profile->processes[source].threads, profile->processes[source].n_threads);
        column += glyph->n_columns;
    }
    root->n_columns = MAX(column, 1);
}

void tha_glyph_tree_update(ThaGlyphTree *tree)
{
    const ThaProfile *profile = tree->profile;

    clear_glyph(&tree->root);
    tree->root = (ThaGlyph){{.kind = THA_ITEM_PROGRAM}, &profile->total, .n_columns = 1};
    tree->root.item.id = make_id(&tree->root.item, THA_ITEM_PROGRAM);
    tree->longest_column = 0;
    tree->n_levels = 1;
    if (!expand(tree, &tree->root, TRUE))
        return;
    if (profile->trace->n_processes > 1)
        add_processes(tree);
    else
        add_threads(tree, &tree->root, profile->threads, profile->n_threads);
}

void tha_glyph_tree_init(ThaGlyphTree *tree, const ThaProfile *profile)
{
    *tree = (ThaGlyphTree){tha_profile_ref(profile), .choices = {.toggled = new_id_set(), .hidden = new_id_set()}};
    for (guint i = 0; i < G_N_ELEMENTS(tree->sorted); i++)
        tree->sorted[i] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    tha_glyph_tree_update(tree);
}

void tha_glyph_tree_clear(ThaGlyphTree *tree)
{
    clear_glyph(&tree->root);
    g_hash_table_unref(tree->choices.toggled);
    g_hash_table_unref(tree->choices.hidden);
    for (guint i = 0; i < G_N_ELEMENTS(tree->sorted); i++)
        g_hash_table_unref(tree->sorted[i]);
    tha_profile_unref(tree->profile);
}

const ThaGlyph *tha_glyph_tree_find(const ThaGlyphTree *tree, const ThaItem *item)
{
    const ThaGlyph *glyph = &tree->root;

    while (tha_glyph_count_children(glyph) && tha_glyph_get_child(glyph, 0)->item.kind <= item->kind) {
        guint64 id = make_id(item, tha_glyph_get_child(glyph, 0)->item.kind);
        guint place = 0;

        while (place < glyph->children->len && tha_glyph_get_child(glyph, place)->item.id != id)
            place++;
        if (place == glyph->children->len)
            break;
        glyph = tha_glyph_get_child(glyph, place);
    }
    return glyph;
}
