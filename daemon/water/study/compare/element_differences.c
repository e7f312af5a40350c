#include "proto/codes.h"
#include "water/study/compare/differences.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PROPERTIES = 64 };
static const double least_rounding = 1e-9;

typedef struct row {
    const char *name, *unit;
    cg_stated value;
    double rounding;
} row;

// An element's inputs. Those of one kind of element come in the same order, with blanks for what does not apply.
typedef struct inputs {
    const cg_model *model;
    const cg_model *units_of;
    double rounding;
    int count;
    row rows[MOST_PROPERTIES];
    char outline[200]; // in a line, for an element that is added or removed
    char demand_names[2][24];
} inputs;

// EPANET's factors between units are out by up to 1.2e-4, and a converted file may have as few as four digits.
double cg_rounding_between(cg_model_pair pair)
{
    const cg_units *a = &pair.before->units, *b = &pair.after->units;
    return a->flow_code == b->flow_code && a->pressure_code == b->pressure_code ? least_rounding : 1e-3;
}

bool cg_numbers_alike(double a, double b, double rounding)
{
    return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= rounding * fmin(fabs(a), fabs(b));
}

static void add_row(inputs *s, row added)
{
    assert(s->count < MOST_PROPERTIES);
    s->rows[s->count++] = added;
}

// One that is the same in any units.
static void number(inputs *s, const char *name, double value, const char *unit)
{
    add_row(s, (row){name, unit, {NULL, value}, least_rounding});
}

static void converted(inputs *s, const char *name, double value, const char *unit)
{
    add_row(s, (row){name, unit, {NULL, value}, s->rounding});
}

static void text(inputs *s, const char *name, const char *value)
{
    add_row(s, (row){name, NULL, {value, NAN}, 0});
}

static void length(inputs *s, const char *name, double ft)
{
    converted(s, name, ft * s->units_of->units.length_per_ft, s->units_of->units.length_name);
}

// Its size says nothing of its precision, since the datum is arbitrary.
static void height(inputs *s, const char *name, double ft)
{
    const double most_rounding_ft = 0.02;
    length(s, name, ft);
    s->rows[s->count - 1].rounding = fmin(s->rounding, most_rounding_ft / fabs(ft));
}

static void pressure(inputs *s, const char *name, double ft)
{
    converted(s, name, ft * s->units_of->units.pressure_per_ft, s->units_of->units.pressure_name);
}

static void flow(inputs *s, const char *name, double cfs)
{
    converted(s, name, cfs * s->units_of->units.flow_per_cfs, s->units_of->units.flow_name);
}

// What multiplies a length as it is written.
static double length_ratio(const inputs *s)
{
    return s->units_of->units.length_per_ft / s->model->units.length_per_ft;
}

// It is a length a day, or for order 0 a mass a day on each unit of area.
static void wall_coefficient(inputs *s, const char *name, double written)
{
    converted(s, name, written * pow(length_ratio(s), s->model->quality.wall_order == 0 ? -2 : 1), NULL);
}

static const char *pattern_id(const cg_model *model, int pattern)
{
    if (pattern == CG_NONE)
        return NULL;
    return pattern < model->pattern_count && model->patterns[pattern].id ? model->patterns[pattern].id : "(a list)";
}

static const char *curve_id(const cg_model *model, int curve)
{
    return curve == CG_NONE ? NULL : model->curves[curve].id;
}

static void list_demands(inputs *s, const cg_node *node, int count)
{
    const cg_units *own = &s->model->units, *units = &s->units_of->units;
    double sum_cfs = count > 0 ? 0 : NAN;
    for (int d = 0; d < count; d++)
        sum_cfs += s->model->demands[node->first_demand + d].base_cfs;
    flow(s, "demand", sum_cfs);
    text(s, "pattern", count > 0 ? pattern_id(s->model, s->model->demands[node->first_demand].pattern) : NULL);
    flow(s, "added demand", node->added_demand_cfs);
    converted(
        s, "emitter",
        node->emitter_coefficient * (units->flow_per_cfs / own->flow_per_cfs) *
            pow(own->emitter_pressure_per_ft / units->emitter_pressure_per_ft, s->model->options.emitter_exponent),
        NULL);
}

static void list_further_demand(inputs *s, int n, int d)
{
    const cg_node *node = &s->model->nodes[n];
    const cg_demand *demand = d < node->demand_count ? &s->model->demands[node->first_demand + d] : NULL;
    snprintf(s->demand_names[0], sizeof *s->demand_names, "demand %d", d + 1);
    snprintf(s->demand_names[1], sizeof *s->demand_names, "pattern %d", d + 1);
    flow(s, s->demand_names[0], demand ? demand->base_cfs : NAN);
    text(s, s->demand_names[1], demand ? pattern_id(s->model, demand->pattern) : NULL);
}

// NaN where it follows from the tank's shape, even if the file spells it out.
static double own_min_volume_ft3(const cg_tank *tank, double floor_ft)
{
    const bool is_own = tank->has_min_volume && tank->volume_curve == CG_NONE &&
                        !cg_numbers_alike(tank->min_volume_ft3, tank->area_ft2 * (tank->min_head_ft - floor_ft), 1e-3);
    return is_own ? tank->min_volume_ft3 : NAN;
}

static const char *node_type(const cg_model *model, int n)
{
    return n < model->junction_count                              ? "junction"
           : model->tanks[n - model->junction_count].area_ft2 > 0 ? "tank"
                                                                  : "reservoir";
}

static void list_node(inputs *s, int n)
{
    static const cg_tank no_tank = {NAN, NAN, NAN, NAN, .volume_curve = CG_NONE, .head_pattern = CG_NONE};
    static const char *const sources[] = {NULL, "concen", "mass", "setpoint", "flowpaced"};
    static const char *const mixings[] = {"mixed", "2comp", "fifo", "lifo"};
    const cg_model *model = s->model;
    const cg_node *node = &model->nodes[n];
    const cg_tank *tank = n < model->junction_count ? &no_tank : &model->tanks[n - model->junction_count];
    const double floor_ft = tank->area_ft2 > 0 ? node->elevation_ft : NAN, per_ft = s->units_of->units.length_per_ft;
    text(s, "type", node_type(model, n));
    height(s, "elevation", tank->area_ft2 == 0 ? NAN : node->elevation_ft);
    height(s, "head", tank->area_ft2 == 0 ? tank->initial_head_ft : NAN);
    list_demands(s, node, tank == &no_tank ? node->demand_count : 0);
    number(s, "leak opening", node->leak_opening_ft2 * per_ft * per_ft, s->units_of->units.si ? "m2" : "ft2");
    pressure(s, "minimum pressure", node->min_pressure_ft < 0 ? NAN : node->min_pressure_ft);
    pressure(s, "required pressure", node->required_pressure_ft < 0 ? NAN : node->required_pressure_ft);
    length(s, "level", tank->initial_head_ft - floor_ft);
    length(s, "lowest level", tank->min_head_ft - floor_ft);
    length(s, "highest level", tank->max_head_ft - floor_ft);
    length(s, "diameter", tank->area_ft2 > 0 ? sqrt(4 * tank->area_ft2 / M_PI) : NAN);
    converted(s, "minimum volume", own_min_volume_ft3(tank, floor_ft) * s->units_of->units.volume_per_ft3,
              s->units_of->units.si ? "m3" : "ft3");
    text(s, "volume curve", curve_id(model, tank->volume_curve));
    text(s, "head pattern", pattern_id(model, tank->head_pattern));
    text(s, "overflow", tank->can_overflow ? "yes" : "no");
    text(s, "mixing", mixings[tank->mixing]);
    number(s, "mixing fraction", tank->mixing == CG_MIX_TWO_ZONES ? tank->mixing_fraction : NAN, NULL);
    number(s, "bulk coefficient", tank->has_own_bulk ? tank->bulk_per_day : NAN, NULL);
    number(s, "initial quality", node->initial_quality, NULL);
    text(s, "source type", sources[node->source_type]);
    number(s, "source strength", node->source_strength, NULL);
    text(s, "source pattern", node->source_type == CG_SOURCE_NONE ? NULL : pattern_id(model, node->source_pattern));
    number(s, "x", node->position.x, NULL);
    number(s, "y", node->position.y, NULL);
    text(s, "tag", node->tag);
}

static void outline_node(inputs *s, int n)
{
    snprintf(s->outline, sizeof s->outline, "%s at %g %s", node_type(s->model, n),
             s->model->nodes[n].elevation_ft * s->units_of->units.length_per_ft, s->units_of->units.length_name);
}

static void list_link(inputs *s, int k)
{
    static const cg_pump no_pump = {.speed_pattern = CG_NONE, .efficiency_curve = CG_NONE, .price_pattern = CG_NONE};
    const cg_model *model = s->model;
    const cg_units *units = &s->units_of->units;
    const cg_link *link = &model->links[k];
    const bool is_pump = link->type == CG_PUMP, has_curve = link->type == CG_GPV || link->type == CG_PCV;
    const cg_pump *pump = is_pump ? &model->pumps[link->pump] : &no_pump;
    const bool is_like = model->options.headloss == s->units_of->options.headloss;
    text(s, "type", cg_link_type_words[link->type]);
    text(s, "from", model->nodes[link->from].id);
    text(s, "to", model->nodes[link->to].id);
    length(s, "length", link->length_ft);
    converted(s, "diameter", link->is_absent ? 0 : link->diameter_ft * units->diameter_per_ft, units->si ? "mm" : "in");
    (model->options.headloss == CG_DARCY_WEISBACH ? converted : number)(
        s, "roughness", link->roughness * (is_like ? units : &model->units)->roughness_per_internal, NULL);
    number(s, "minor loss", link->minor_loss, NULL);
    text(s, "status", link->state == CG_ACTIVE ? "active" : link->state == CG_OPEN ? "open" : "closed");
    text(s, "held", link->is_held ? "yes" : "no");
    (is_pump ? number : converted)(
        s, is_pump ? "speed" : "setting",
        link->setting == CG_NO_SETTING ? NAN : link->setting * cg_model_setting_scale(s->units_of, link->type), NULL);
    text(s, "curve", curve_id(model, is_pump ? pump->curve : has_curve ? link->curve : CG_NONE));
    converted(s, "power", pump->power_hp * (units->si ? 0.7457 : 1), units->si ? "kW" : "hp");
    text(s, "schedule", pattern_id(model, pump->speed_pattern));
    text(s, "efficiency curve", curve_id(model, pump->efficiency_curve));
    number(s, "price", pump->has_own_price ? pump->price_per_kwh : NAN, NULL);
    text(s, "price pattern", pattern_id(model, pump->price_pattern));
    converted(s, "leak area", link->leak_area / length_ratio(s), NULL);
    converted(s, "leak expansion", link->leak_expansion / length_ratio(s), NULL);
    number(s, "bulk coefficient", link->has_own_bulk ? link->bulk_per_day : NAN, NULL);
    wall_coefficient(s, "wall coefficient", link->has_own_wall ? link->wall_per_day : NAN);
    text(s, "tag", link->tag);
}

static void outline_link(inputs *s, int k)
{
    const cg_link *link = &s->model->links[k];
    const cg_units *units = &s->units_of->units;
    char size[80] = "";
    if (link->type <= CG_PIPE)
        snprintf(size, sizeof size, ", %g %s of %g %s", link->length_ft * units->length_per_ft, units->length_name,
                 link->diameter_ft * units->diameter_per_ft, units->si ? "mm" : "in");
    snprintf(s->outline, sizeof s->outline, "%s from %.40s to %.40s%s", cg_link_type_words[link->type],
             s->model->nodes[link->from].id, s->model->nodes[link->to].id, size);
}

static void list_options(inputs *s)
{
    static const char *const laws[] = {"H-W", "D-W", "C-M"};
    static const char *const statistics[] = {"none", "average", "minimum", "maximum", "range"};
    const cg_model *model = s->model;
    const cg_options *options = &model->options;
    text(s, "flow units", model->units.flow_name);
    text(s, "pressure units", model->units.pressure_name);
    text(s, "headloss", laws[options->headloss]);
    text(s, "demand model", options->pressure_driven ? "PDA" : "DDA");
    number(s, "demand multiplier", options->demand_multiplier, NULL);
    pressure(s, "minimum pressure", options->pressure_driven ? options->min_pressure_ft : NAN);
    pressure(s, "required pressure", options->pressure_driven ? options->required_pressure_ft : NAN);
    number(s, "pressure exponent", options->pressure_exponent, NULL);
    number(s, "emitter exponent", options->emitter_exponent, NULL);
    text(s, "emitter backflow", options->emitter_backflow ? "yes" : "no");
    number(s, "specific gravity", options->specific_gravity, NULL);
    converted(s, "viscosity", options->viscosity_ft2_per_s, "ft2/s");
    number(s, "accuracy", options->accuracy, NULL);
    number(s, "trials", options->trials, NULL);
    text(s, "unbalanced", options->extra_trials < 0 ? "stop" : "continue");
    number(s, "extra trials", fmax(options->extra_trials, 0), NULL);
    number(s, "check frequency", options->check_frequency, NULL);
    number(s, "maximum check", options->max_check, NULL);
    number(s, "damping limit", options->damp_limit, NULL);
    length(s, "head error", options->head_error_ft);
    flow(s, "flow change", options->flow_change_cfs);
    number(s, "head tolerance", options->head_tolerance_ft, "ft");
    number(s, "flow tolerance", options->flow_tolerance_cfs, "CFS");
    number(s, "least gradient", options->gradient_floor_ft_per_cfs, "ft/CFS");
    number(s, "duration", model->times.duration_s, "s");
    number(s, "hydraulic step", model->times.hydraulic_step_s, "s");
    number(s, "quality step", model->times.quality_step_s, "s");
    number(s, "rule step", model->times.rule_step_s, "s");
    number(s, "pattern step", model->times.pattern_step_s, "s");
    number(s, "pattern start", model->times.pattern_start_s, "s");
    number(s, "report step", model->times.report_step_s, "s");
    number(s, "report start", model->times.report_start_s, "s");
    text(s, "statistic", statistics[model->times.statistic]);
    number(s, "start clock", model->times.start_clock_s, "s");
    number(s, "energy price", model->price_per_kwh, NULL);
    number(s, "pump efficiency", model->pump_efficiency_percent, "%");
    number(s, "demand charge", model->demand_charge_per_kw, NULL);
}

static void list_quality_options(inputs *s)
{
    static const char *const modes[] = {"none", "chemical", "age", "trace"};
    const cg_quality_options *quality = &s->model->quality;
    text(s, "quality", modes[quality->mode]);
    text(s, "chemical", quality->mode == CG_QUALITY_CHEMICAL ? quality->name : NULL);
    text(s, "chemical units", quality->mode == CG_QUALITY_CHEMICAL ? quality->unit : NULL);
    text(s, "trace node", quality->mode == CG_QUALITY_TRACE ? s->model->nodes[quality->trace_node].id : NULL);
    number(s, "quality tolerance", quality->tolerance, NULL);
    converted(s, "diffusivity", quality->diffusivity_ft2_per_s, "ft2/s");
    number(s, "bulk order", quality->bulk_order, NULL);
    number(s, "tank order", quality->tank_order, NULL);
    number(s, "wall order", quality->wall_order, NULL);
    number(s, "bulk coefficient", quality->bulk_per_day, NULL);
    wall_coefficient(s, "wall coefficient", quality->wall_per_day);
    wall_coefficient(s, "roughness correlation", quality->roughness_correlation);
    number(s, "limiting potential", quality->limiting_potential, NULL);
}

static bool are_alike(const row *a, const row *b)
{
    if (a->value.text || b->value.text)
        return a->value.text && b->value.text && strcmp(a->value.text, b->value.text) == 0;
    return cg_numbers_alike(a->value.number, b->value.number, a->rounding);
}

static void tell_changes(inputs *a, inputs *b, const char *kind, const char *id, cg_difference_sink sink)
{
    for (int i = 0; i < a->count; i++)
        if (!are_alike(&a->rows[i], &b->rows[i]))
            sink.take(sink.context,
                      &(cg_difference){kind, id, a->rows[i].name, a->rows[i].value, b->rows[i].value, a->rows[i].unit});
    a->count = b->count = 0;
}

static void tell_of_further_demands(inputs *a, int in_a, inputs *b, int in_b, cg_difference_sink sink)
{
    for (int d = 1; d < a->model->nodes[in_a].demand_count || d < b->model->nodes[in_b].demand_count; d++) {
        list_further_demand(a, in_a, d);
        list_further_demand(b, in_b, d);
        tell_changes(a, b, "node", b->model->nodes[in_b].id, sink);
    }
}

// Goes through the elements of one of the two. Those that both have are compared when that is the later one.
static void walk(inputs *own, inputs *other, bool is_after, cg_name_space space, cg_difference_sink sink)
{
    const bool are_nodes = space == CG_NODES;
    const char *kind = are_nodes ? "node" : "link";
    const cg_stated nothing = {NULL, NAN}, outline = {own->outline, NAN};
    for (int e = 0; e < (are_nodes ? own->model->node_count : own->model->link_count); e++) {
        const char *id = are_nodes ? own->model->nodes[e].id : own->model->links[e].id;
        const int match = cg_model_find(other->model, space, id);
        if (match == CG_NONE) {
            (are_nodes ? outline_node : outline_link)(own, e);
            sink.take(sink.context, is_after ? &(cg_difference){kind, id, "added", nothing, outline, NULL}
                                             : &(cg_difference){kind, id, "removed", outline, nothing, NULL});
        } else if (is_after) {
            (are_nodes ? list_node : list_link)(own, e);
            (are_nodes ? list_node : list_link)(other, match);
            tell_changes(other, own, kind, id, sink);
            if (are_nodes)
                tell_of_further_demands(other, match, own, e, sink);
        }
    }
}

void cg_differences_of_elements(cg_model_pair pair, cg_difference_sink sink)
{
    inputs a = {pair.before, pair.units_of, .rounding = cg_rounding_between(pair)}, b = a;
    b.model = pair.after;
    list_options(&a);
    list_options(&b);
    list_quality_options(&a);
    list_quality_options(&b);
    tell_changes(&a, &b, "option", "", sink);
    for (int space = CG_NODES; space <= CG_LINKS; space++) {
        walk(&a, &b, false, (cg_name_space)space, sink);
        walk(&b, &a, true, (cg_name_space)space, sink);
    }
}
