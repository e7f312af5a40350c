// Water quality: its option, [QUALITY], [SOURCES] and [REACTIONS].
#include "water/document/writing/writing.h"

static void write_kind(cg_writing *w)
{
    static const char *const WORDS[] = {[CG_QUALITY_NONE] = "None", [CG_QUALITY_AGE] = "Age"};
    const cg_quality_options *old = &w->old->quality, *now = &w->now->quality;
    cg_draft *draft = w->draft;
    if (old->mode == now->mode && (now->mode != CG_QUALITY_TRACE || old->trace_node == now->trace_node))
        return;
    const char *node = now->mode == CG_QUALITY_TRACE ? cg_draft_id(draft, w->old->nodes[now->trace_node].id) : NULL;
    if (node && draft->places[CG_INP_OPTIONS].at < draft->places[CG_INP_TANKS].at) { // above the node that it names
        CG_EACH_LINE(line, draft, CG_INP_OPTIONS)
        line->is_dropped |= cg_inp_is(cg_draft_split(draft, line), 0, "QUALity");
        cg_draft_append_last(draft, CG_INP_OPTIONS, cg_draft_row(draft, CG_FIELDS("QUALITY", "Trace", node)));
    } else if (node || now->mode == CG_QUALITY_CHEMICAL) {
        cg_write_setting(w, CG_INP_OPTIONS, CG_FIELDS("QUALity"),
                         CG_FIELDS(node ? "Trace" : "Chemical", node ? node : "mg/L"));
    } else {
        cg_write_setting(w, CG_INP_OPTIONS, CG_FIELDS("QUALity"), CG_FIELDS(WORDS[now->mode]));
    }
}

static void write_nodes(cg_writing *w)
{
    static const char *const TYPES[] = {"CONCEN", "CONCEN", "MASS", "SETPOINT", "FLOWPACED"};
    cg_keyed_lines starts = {.section = CG_INP_QUALITY, .space = CG_NODES, .range_fields = 3};
    cg_keyed_lines sources = {.section = CG_INP_SOURCES, .space = CG_NODES};
    cg_draft *draft = w->draft;
    for (int i = 0; i < w->old->node_count && cg_draft_goes_on(draft); i++) {
        const cg_node *old = &w->old->nodes[i], *now = &w->now->nodes[i];
        if (cg_differs(old->initial_quality, now->initial_quality))
            cg_keyed_set(w, &starts, i, CG_FIELDS(cg_draft_number(draft, now->initial_quality)));
        const char *pattern = cg_pattern_id(w, now->source_pattern);
        if (old->source_type != now->source_type || cg_differs(old->source_strength, now->source_strength) ||
            pattern != cg_pattern_id(w, old->source_pattern))
            cg_keyed_set(w, &sources, i,
                         CG_FIELDS(TYPES[now->source_type], cg_draft_number(draft, now->source_strength),
                                   pattern ? cg_draft_id(draft, pattern) : NULL));
    }
}

static void write_reactions(cg_writing *w)
{
    cg_keyed_lines bulks = {.section = CG_INP_REACTIONS, .keyword = "BULK", .space = CG_LINKS, .range_fields = 4};
    cg_keyed_lines walls = {.section = CG_INP_REACTIONS, .keyword = "WALL", .space = CG_LINKS, .range_fields = 4};
    cg_keyed_lines tanks = {.section = CG_INP_REACTIONS, .keyword = "TANK", .space = CG_NODES, .range_fields = 4};
    const cg_model *old = w->old, *now = w->now;
    for (int k = 0; k < old->link_count && cg_draft_goes_on(w->draft); k++) {
        const cg_link *a = &old->links[k], *b = &now->links[k];
        if (cg_differs(a->bulk_per_day, b->bulk_per_day))
            cg_keyed_set(w, &bulks, k, CG_FIELDS(cg_draft_number(w->draft, b->bulk_per_day)));
        if (!b->wall_is_correlated && (a->wall_is_correlated || cg_differs(a->wall_per_day, b->wall_per_day)))
            cg_keyed_set(w, &walls, k, CG_FIELDS(cg_draft_number(w->draft, b->wall_per_day)));
    }
    for (int t = 0; t < old->tank_count; t++)
        if (old->tanks[t].area_ft2 > 0 && cg_differs(old->tanks[t].bulk_per_day, now->tanks[t].bulk_per_day))
            cg_keyed_set(w, &tanks, old->junction_count + t,
                         CG_FIELDS(cg_draft_number(w->draft, now->tanks[t].bulk_per_day)));
}

void cg_write_chemistry(cg_writing *w)
{
    write_kind(w);
    write_nodes(w);
    write_reactions(w);
}
