/* Which glyphs there are, given what is expanded, hidden and filtered, and in which column each stands. */
#pragma once

#include "chart/glyphs.h"

typedef struct ThaGlyph ThaGlyph;

struct ThaGlyph {
    ThaItem item; /* its id is the same in a reloaded trace */
    const ThaCosts *costs;
    const ThaBreakdown *breakdown; /* of a thread */
    ThaGlyph *parent;
    GArray *children; /* the ThaGlyphs that are shown; NULL if it is collapsed */
    guint level;      /* 0 for the program */
    guint column;     /* the first of those that it and its children take */
    guint n_columns;
    guint place; /* among its parent's children */
};

typedef struct {
    GHashTable *toggled; /* ids of glyphs that are not as they start out, expanded or collapsed */
    GHashTable *hidden;
    ThaGlyphOrder order;
    double min_thread_cpu;
    double min_function_cpu;
} ThaGlyphChoices;

typedef struct {
    ThaProfile *profile;
    ThaGlyphChoices choices;
    GHashTable *sorted[THA_GLYPHS_BY_CPU + 1]; /* by order: each breakdown that was expanded, to its functions */
    ThaGlyph root;
    guint longest_column; /* in functions */
    guint n_levels;       /* above the functions */
} ThaGlyphTree;

void tha_glyph_tree_init(ThaGlyphTree *tree, const ThaProfile *profile);
void tha_glyph_tree_clear(ThaGlyphTree *tree);
/* After a change of `choices`. Pointers to glyphs do not outlive it. */
void tha_glyph_tree_update(ThaGlyphTree *tree);
/* The item's glyph if it is shown, else the nearest above it that is. */
const ThaGlyph *tha_glyph_tree_find(const ThaGlyphTree *tree, const ThaItem *item);

void tha_glyph_choices_copy(ThaGlyphChoices *to, const ThaGlyphChoices *from);
void tha_glyph_choices_toggle(ThaGlyphChoices *choices, const ThaItem *item);
void tha_glyph_choices_hide(ThaGlyphChoices *choices, const ThaItem *item);

static inline guint tha_glyph_count_children(const ThaGlyph *glyph)
{
    return glyph->children ? glyph->children->len : 0;
}

static inline const ThaGlyph *tha_glyph_get_child(const ThaGlyph *glyph, guint place)
{
    return &g_array_index(glyph->children, ThaGlyph, place);
}
