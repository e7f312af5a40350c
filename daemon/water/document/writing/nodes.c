// [JUNCTIONS], [RESERVOIRS], [TANKS], [DEMANDS] and [EMITTERS].
#include "water/document/writing/writing.h"
#include "water/model/scalar.h"

// A demand in one field, and its pattern in the next.
static void write_demand(cg_writing *w, cg_draft_line *line, int field, int index, cg_patterned demand)
{
    const cg_demand *old = &w->old->demands[index];
    const bool has_new_pattern = demand.pattern != cg_pattern_id(w, old->pattern);
    if (cg_differs(old->base_cfs, demand.base) || has_new_pattern)
        cg_draft_set_number(w->draft, line, field, demand.base * w->old->units.flow_per_cfs);
    if (has_new_pattern && demand.pattern)
        cg_draft_set(w->draft, line, field + 1, cg_draft_id(w->draft, demand.pattern));
    else if (has_new_pattern)
        cg_draft_erase(w->draft, line, field + 1, 1);
}

// A demand that names no pattern follows the default one.
static cg_patterned without_default(cg_writing *w, cg_patterned demand)
{
    if (!demand.pattern && w->old->options.default_pattern != CG_NONE)
        demand.pattern = cg_constant_pattern(w);
    return demand;
}

static cg_patterned demand_of(cg_writing *w, int index)
{
    const cg_demand *demand = &w->now->demands[index];
    return without_default(
        w, cg_series_of(w, CG_EDIT_BASE_DEMAND, CG_EDIT_DEMAND_PATTERN, index, demand->base_cfs, demand->pattern));
}

static void append_demand(cg_writing *w, const char *id, cg_patterned demand, const char *comment)
{
    cg_draft *draft = w->draft;
    const char *fields[5] = {cg_draft_id(draft, id), cg_draft_number(draft, demand.base * w->old->units.flow_per_cfs)};
    fields[2] = demand.pattern ? cg_draft_id(draft, demand.pattern) : comment;
    fields[3] = demand.pattern ? comment : NULL;
    cg_draft_append(draft, CG_INP_DEMANDS, cg_draft_row(draft, fields));
}

// Returns how many lines each junction has in [DEMANDS].
static int *write_listed_demands(cg_writing *w)
{
    int *counts = cg_draft_alloc(w->draft, (size_t)w->old->junction_count, sizeof *counts);
    CG_EACH_LINE(line, w->draft, CG_INP_DEMANDS)
    {
        const int j = cg_draft_element(w->draft, line, 0, w->old, CG_NODES);
        if (!counts || j == CG_NONE || j >= w->old->junction_count || counts[j] == w->old->nodes[j].demand_count)
            continue;
        const int index = w->old->nodes[j].first_demand + counts[j]++;
        write_demand(w, line, 1, index, demand_of(w, index));
    }
    return counts;
}

static void write_junction(cg_writing *w, cg_draft_line *line, int j, bool is_listed)
{
    const cg_node *old = &w->old->nodes[j], *now = &w->now->nodes[j];
    cg_patterned added = cg_series_of(w, CG_EDIT_EXTRA_DEMAND, CG_NONE, j, now->added_demand_cfs, CG_NONE);
    if (now->required_pressure_ft >= 0 || now->min_pressure_ft >= 0)
        cg_draft_refuse(w->draft,
                        "a file has one pair of pressure limits for all junctions, so it cannot say the %s of '%.100s'",
                        now->required_pressure_ft >= 0 ? "node_required_pressure" : "node_minimum_pressure", old->id);
    if (cg_differs(old->elevation_ft, now->elevation_ft))
        cg_draft_set_number(w->draft, line, 1, now->elevation_ft * w->old->units.length_per_ft);
    if (!is_listed) {
        const cg_patterned own = demand_of(w, old->first_demand);
        if (own.base != 0 || own.pattern != cg_pattern_id(w, w->old->demands[old->first_demand].pattern))
            cg_draft_fill(w->draft, line, 1, "0");
        write_demand(w, line, 2, old->first_demand, own);
        if (added.base != 0) // the first line of [DEMANDS] replaces the junction's own
            append_demand(w, old->id, own, NULL);
    }
    added.base /= w->now->options.demand_multiplier;
    if (added.base != 0)
        append_demand(w, old->id, without_default(w, added), ";added");
}

static void write_reservoir(cg_writing *w, cg_draft_line *line, int node)
{
    const int t = node - w->old->junction_count;
    const cg_tank *old = &w->old->tanks[t], *now = &w->now->tanks[t];
    const cg_patterned head =
        cg_series_of(w, CG_EDIT_HEAD, CG_EDIT_HEAD_PATTERN, node, now->initial_head_ft, now->head_pattern);
    if (!cg_differs(old->initial_head_ft, head.base) && head.pattern == cg_pattern_id(w, old->head_pattern))
        return;
    cg_draft_set_number(w->draft, line, 1, head.base * w->old->units.length_per_ft);
    if (head.pattern)
        cg_draft_set(w->draft, line, 2, cg_draft_id(w->draft, head.pattern));
    cg_draft_erase(w->draft, line, head.pattern ? 3 : 2, CG_INP_MAX_FIELDS); // it may have been written as a tank
}

enum { TANK_FIELDS = 7 };

// Those of its line, in feet.
static void list_tank(const cg_model *model, int node, double fields[TANK_FIELDS])
{
    const cg_tank *tank = &model->tanks[node - model->junction_count];
    fields[1] = model->nodes[node].elevation_ft;
    fields[2] = tank->initial_head_ft - fields[1];
    fields[3] = tank->min_head_ft - fields[1];
    fields[4] = tank->max_head_ft - fields[1];
    fields[5] = tank->volume_curve == CG_NONE ? sqrt(4 * tank->area_ft2 / M_PI) : 0;
}

static void write_tank(cg_writing *w, cg_draft_line *line, int node)
{
    const double rounding_ft = 1e-9;
    double old[TANK_FIELDS], now[TANK_FIELDS];
    list_tank(w->old, node, old);
    list_tank(w->now, node, now);
    for (int field = 1; field <= 5; field++)
        if (fabs(old[field] - now[field]) > rounding_ft)
            cg_draft_set_number(w->draft, line, field, round(now[field] * w->old->units.length_per_ft * 1e10) / 1e10);
}

static void write_emitters(cg_writing *w)
{
    const cg_units *units = &w->old->units;
    const double per_opening = CG_ROOT_2G * units->flow_per_cfs / sqrt(units->emitter_pressure_per_ft);
    cg_keyed_lines lines = {.section = CG_INP_EMITTERS, .space = CG_NODES};
    for (int j = 0; j < w->old->junction_count && cg_draft_goes_on(w->draft); j++) {
        const cg_node *node = &w->now->nodes[j];
        const double coefficient = node->emitter_coefficient + node->leak_opening_ft2 * per_opening;
        if (cg_differs(w->old->nodes[j].emitter_coefficient, coefficient))
            cg_keyed_set(w, &lines, j, CG_FIELDS(cg_draft_number(w->draft, coefficient)));
    }
}

void cg_write_nodes(cg_writing *w)
{
    const cg_model *model = w->old;
    const int *listed = write_listed_demands(w);
    for (cg_inp_section section = CG_INP_JUNCTIONS; listed && section <= CG_INP_TANKS; section++) {
        CG_EACH_LINE(line, w->draft, section)
        {
            const int node = cg_draft_element(w->draft, line, 0, model, CG_NODES);
            if (node == CG_NONE)
                continue;
            if (node < model->junction_count)
                write_junction(w, line, node, listed[node] > 0);
            else if (model->tanks[node - model->junction_count].area_ft2 == 0)
                write_reservoir(w, line, node);
            else
                write_tank(w, line, node);
        }
    }
    write_emitters(w);
}
