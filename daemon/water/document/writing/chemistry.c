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

// A pattern can silence a source, but not change its type.
static cg_source_type source_type_of(cg_writing *w, int node)
{
    cg_source_type type = w->now->nodes[node].source_type;
    const cg_edit_range edits = cg_later_edits(w, CG_EDITS_NODES, node);
    for (const cg_edit *edit = edits.first; edit != edits.end; edit++) {
        const cg_source_type given = edit->kind == CG_EDIT_SOURCE_TYPE ? (cg_source_type)edit->offset : CG_SOURCE_NONE;
        if (given != CG_SOURCE_NONE && type != CG_SOURCE_NONE && given != type)
            cg_draft_refuse(w->draft, "a file cannot change the source_type of '%.100s' at %s", w->old->nodes[node].id,
                            cg_clock_time(edit->time_s).text);
        type = given == CG_SOURCE_NONE ? type : given;
    }
    return type;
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
        const cg_source_type type = source_type_of(w, i);
        const cg_patterned source = cg_series_of(w, CG_EDIT_SOURCE_STRENGTH, CG_EDIT_SOURCE_PATTERN, i,
                                                 now->source_strength, now->source_pattern);
        if (old->source_type != type || cg_differs(old->source_strength, source.base) ||
            source.pattern != cg_pattern_id(w, old->source_pattern))
            cg_keyed_set(w, &sources, i,
                         CG_FIELDS(TYPES[type], cg_draft_number(draft, source.base),
                                   source.pattern ? cg_draft_id(draft, source.pattern) : NULL));
    }
}

static void write_global(cg_writing *w, const char *keyword, double value)
{
    if (!isnan(value))
        cg_write_setting(w, CG_INP_REACTIONS, CG_FIELDS("GLOBal", keyword),
                         CG_FIELDS(cg_draft_number(w->draft, value)));
}

static void write_reactions(cg_writing *w)
{
    cg_keyed_lines bulks = {.section = CG_INP_REACTIONS, .keyword = "BULK", .space = CG_LINKS, .range_fields = 4};
    cg_keyed_lines walls = {.section = CG_INP_REACTIONS, .keyword = "WALL", .space = CG_LINKS, .range_fields = 4};
    const cg_model *old = w->old, *now = w->now;
    double global_bulk = NAN, global_wall = NAN; // if they have changed
    for (int k = 0; k < old->link_count && cg_draft_goes_on(w->draft); k++) {
        const cg_link *a = &old->links[k], *b = &now->links[k];
        const bool has_new_bulk = a->has_own_bulk != b->has_own_bulk || cg_differs(a->bulk_per_day, b->bulk_per_day);
        const bool has_new_wall = a->has_own_wall != b->has_own_wall || cg_differs(a->wall_per_day, b->wall_per_day);
        if (has_new_bulk && b->has_own_bulk)
            cg_keyed_set(w, &bulks, k, CG_FIELDS(cg_draft_number(w->draft, b->bulk_per_day)));
        else if (has_new_bulk)
            global_bulk = b->bulk_per_day;
        if (has_new_wall && b->has_own_wall)
            cg_keyed_set(w, &walls, k, CG_FIELDS(cg_draft_number(w->draft, b->wall_per_day)));
        else if (has_new_wall && !b->wall_is_correlated)
            global_wall = b->wall_per_day;
    }
    for (int t = 0; t < old->tank_count; t++)
        if (cg_differs(old->tanks[t].bulk_per_day, now->tanks[t].bulk_per_day))
            global_bulk = now->tanks[t].bulk_per_day;
    write_global(w, "BULK", global_bulk);
    write_global(w, "WALL", global_wall);
}

void cg_write_chemistry(cg_writing *w)
{
    write_kind(w);
    write_nodes(w);
    write_reactions(w);
}
