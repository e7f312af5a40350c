// [JUNCTIONS], [RESERVOIRS], [TANKS], [DEMANDS] and [EMITTERS].
#include "water/document/sections.h"
#include "water/model/names.h"

#include <math.h>

static cg_node *add_node(cg_inp *in)
{
    const char *id = cg_inp_define(in, CG_NODES);
    if (!id)
        return NULL;
    cg_node *node = &in->model->nodes[in->model->node_count++];
    *node = (cg_node){
        .id = id, .min_pressure_ft = -1, .required_pressure_ft = -1, .source_pattern = CG_NONE, .position = {NAN, NAN}};
    return node;
}

// A base demand in one field, and its pattern in the next.
static cg_demand read_category(cg_inp *in, int field)
{
    double base = 0;
    cg_inp_number(in, field, CG_INP_SIGNED, "demand", &base);
    const int pattern = cg_inp_optional(in, field + 1, CG_PATTERNS);
    return (cg_demand){base / in->model->units.flow_per_cfs,
                       pattern == CG_NONE ? in->model->options.default_pattern : pattern, NULL};
}

void cg_inp_read_junction(cg_inp *in)
{
    cg_node *node = add_node(in);
    if (!node)
        return;
    double elevation = 0;
    cg_inp_number(in, 1, CG_INP_SIGNED, "elevation", &elevation);
    node->elevation_ft = elevation / in->model->units.length_per_ft;
    cg_demand *demand = cg_inp_append(in, &in->demands, sizeof *demand, in->model->junction_count++);
    if (demand)
        *demand = read_category(in, 2);
}

// A line of [TANKS], as written.
typedef struct vessel {
    double elevation, initial_level, min_level, max_level, diameter, min_volume;
    int curve;
} vessel;

static bool read_vessel(cg_inp *in, vessel *written, cg_tank *tank)
{
    const int faults = in->errors->total;
    cg_inp_number(in, 2, CG_INP_NOT_NEGATIVE, "initial level", &written->initial_level);
    cg_inp_number(in, 3, CG_INP_NOT_NEGATIVE, "minimum level", &written->min_level);
    cg_inp_number(in, 4, CG_INP_NOT_NEGATIVE, "maximum level", &written->max_level);
    cg_inp_number(in, 5, CG_INP_ZERO_OR_POSITIVE, "diameter", &written->diameter);
    cg_inp_number(in, 6, CG_INP_NOT_NEGATIVE, "minimum volume", &written->min_volume);
    written->curve = cg_inp_optional(in, 7, CG_CURVES);
    if (in->field_count > 8)
        tank->can_overflow =
            cg_inp_choose(in, 8, (const char *const[]){"NO", "YES", NULL}, "a choice for overflow") == 1;
    return in->errors->total == faults;
}

static bool shape_by_curve(cg_inp *in, const vessel *written, const char *id, cg_tank *tank)
{
    const cg_model *model = in->model;
    const cg_curve *curve = &model->curves[written->curve];
    if (curve->count < 2)
        return cg_inp_fault(in, "the volume curve '%s' of tank '%s' needs at least two points", curve->id, id);
    const cg_point first = model->curve_points[curve->first],
                   last = model->curve_points[curve->first + curve->count - 1];
    const double slack = 1e-6, area = (last.y - first.y) / (last.x - first.x);
    if (written->min_level < first.x - slack || written->max_level > last.x + slack)
        return cg_inp_fault(in, "the volume curve '%s' covers levels %g to %g, but tank '%s' runs from %g to %g",
                            curve->id, first.x, last.x, id, written->min_level, written->max_level);
    if (area < slack)
        return cg_inp_fault(in, "the volume curve '%s' of tank '%s' must rise with the level", curve->id, id);
    tank->volume_curve = written->curve;
    tank->area_ft2 = area / (model->units.length_per_ft * model->units.length_per_ft);
    return true;
}

static void shape_tank(cg_inp *in, const vessel *written, const cg_node *node, cg_tank *tank)
{
    const cg_model *model = in->model;
    const double length_per_ft = model->units.length_per_ft, diameter_ft = written->diameter / length_per_ft;
    const int index = (int)(tank - model->tanks);
    if (written->min_level > written->initial_level || written->initial_level > written->max_level)
        cg_inp_fault(in, "the initial level of tank '%s' (%g) must lie between its minimum (%g) and its maximum (%g)",
                     node->id, written->initial_level, written->min_level, written->max_level);
    tank->min_head_ft = node->elevation_ft + written->min_level / length_per_ft;
    tank->max_head_ft = node->elevation_ft + written->max_level / length_per_ft;
    tank->area_ft2 = M_PI * diameter_ft * diameter_ft / 4;
    tank->has_min_volume = written->min_volume > 0;
    if (written->curve != CG_NONE && shape_by_curve(in, written, node->id, tank))
        tank->min_volume_ft3 = cg_model_tank_volume_ft3(model, index, tank->min_head_ft);
    else if (written->min_volume > 0)
        tank->min_volume_ft3 = written->min_volume / model->units.volume_per_ft3;
    else
        tank->min_volume_ft3 = tank->area_ft2 * written->min_level / length_per_ft;
    tank->initial_volume_ft3 = cg_model_tank_volume_ft3(model, index, tank->initial_head_ft);
    tank->max_volume_ft3 = cg_model_tank_volume_ft3(model, index, tank->max_head_ft);
}

// Both sections take both kinds of node: the number of fields tells them apart.
void cg_inp_read_tank(cg_inp *in)
{
    cg_model *model = in->model;
    cg_node *node = add_node(in);
    if (!node)
        return;
    cg_tank *tank = &model->tanks[model->tank_count++];
    *tank = (cg_tank){.volume_curve = CG_NONE, .head_pattern = CG_NONE, .mixing_fraction = 1, .bulk_per_day = NAN};
    const bool is_reservoir = in->field_count <= 3;
    if (!cg_inp_needs(in, is_reservoir ? 2 : 6,
                      is_reservoir ? "ID head" : "ID elevation level min-level max-level diameter"))
        return;
    vessel written = {.curve = CG_NONE};
    cg_inp_number(in, 1, CG_INP_SIGNED, is_reservoir ? "head" : "elevation", &written.elevation);
    node->elevation_ft = written.elevation / model->units.length_per_ft;
    if (is_reservoir)
        tank->head_pattern = cg_inp_optional(in, 2, CG_PATTERNS);
    else if (!read_vessel(in, &written, tank))
        written.diameter = 0;
    tank->initial_head_ft = node->elevation_ft + written.initial_level / model->units.length_per_ft;
    tank->min_head_ft = tank->max_head_ft = tank->initial_head_ft;
    if (written.diameter > 0)
        shape_tank(in, &written, node, tank);
    else if (written.curve != CG_NONE)
        cg_inp_notice(in, "ignored_input",
                      "tank '%s' has diameter 0, so as in EPANET it is a reservoir and its volume curve is ignored",
                      node->id);
}

static int find_junction(cg_inp *in, const char *form)
{
    const int node = cg_inp_needs(in, 2, form) ? cg_inp_lookup(in, 0, CG_NODES) : CG_NONE;
    if (node < in->model->junction_count)
        return node;
    cg_inp_notice(in, "ignored_input", "'%s' is not a junction, so its line in [%s] is ignored",
                  in->model->nodes[node].id, cg_inp_section_name(in->block->section));
    return CG_NONE;
}

// EPANET up to 2.2 takes the demand multiplier here too. The later of the two lines counts.
static void read_multiplier(cg_inp *in)
{
    double multiplier = 1;
    if (cg_inp_needs(in, 2, "MULTIPLY factor") &&
        cg_inp_number(in, 1, CG_INP_POSITIVE, "demand multiplier", &multiplier) &&
        in->line > in->written.multiplier_line)
        in->model->options.demand_multiplier = multiplier;
}

void cg_inp_read_demand(cg_inp *in)
{
    if (cg_inp_is(in, 0, "MULTIPLY") && cg_names_find(in->model->names, CG_NODES, in->fields[0]) == CG_NONE) {
        read_multiplier(in);
        return;
    }
    const int junction = find_junction(in, "junction demand");
    if (junction == CG_NONE)
        return;
    // A junction's first line here replaces its demand in [JUNCTIONS].
    cg_demand *demand = in->demand_replaced[junction] ? cg_inp_append(in, &in->demands, sizeof *demand, junction)
                                                      : (cg_demand *)in->demands.items + junction;
    if (!demand)
        return;
    in->demand_replaced[junction] = true;
    *demand = read_category(in, 1);
    if (in->rest.length > 0 && in->rest.data[0] == ';') {
        const cg_span name = cg_inp_trim((cg_span){in->rest.data + 1, in->rest.length - 1});
        demand->category = name.length > 0 ? cg_inp_keep(in, name) : NULL;
    }
}

void cg_inp_read_emitter(cg_inp *in)
{
    const cg_model *model = in->model;
    const int junction = find_junction(in, "junction coefficient");
    double coefficient = 0;
    if (junction == CG_NONE || !cg_inp_number(in, 1, CG_INP_NOT_NEGATIVE, "emitter coefficient", &coefficient))
        return;
    // The solver uses the inverse law, pressure = (flow / coefficient)^(1 / exponent).
    if (coefficient > 0 && !(pow(model->units.flow_per_cfs / coefficient, 1 / model->options.emitter_exponent) < 1e200))
        cg_inp_fault(in, "the emitter coefficient %g is too small to compute with at exponent %g", coefficient,
                     model->options.emitter_exponent);
    model->nodes[junction].emitter_coefficient = coefficient;
}

static void place_demands(cg_model *model, int junction, int first, int count)
{
    model->nodes[junction].first_demand = first;
    model->nodes[junction].demand_count = count;
    model->demand_count += count;
}

void cg_inp_finish_demands(cg_inp *in)
{
    in->model->demands = cg_inp_group(in, &in->demands, sizeof(cg_demand), in->model->junction_count, place_demands);
}
