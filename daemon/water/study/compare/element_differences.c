#include "proto/codes.h"
#include "water/study/compare/differences.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PROPERTIES = 40 };

// An element's inputs. Those of one kind of element come in the same order, with blanks for what does not apply.
typedef struct inputs {
    const cg_model *model;
    const cg_model *units_of; // the first model
    int count;
    struct {
        const char *name, *unit;
        cg_stated value;
    } rows[MOST_PROPERTIES];
    char outline[200]; // in a line, for an element that is added or removed
    char more_demands[200];
} inputs;

bool cg_stated_alike(cg_stated a, cg_stated b)
{
    if (a.text || b.text)
        return a.text && b.text && strcmp(a.text, b.text) == 0;
    return a.number == b.number || (isnan(a.number) && isnan(b.number)) ||
           fabs(a.number - b.number) <= 1e-9 * fmin(fabs(a.number), fabs(b.number));
}

static void number(inputs *s, const char *name, double value, const char *unit)
{
    s->rows[s->count].name = name;
    s->rows[s->count].unit = unit;
    s->rows[s->count++].value = (cg_stated){NULL, value};
}

static void text(inputs *s, const char *name, const char *value)
{
    number(s, name, NAN, NULL);
    s->rows[s->count - 1].value.text = value;
}

static void length(inputs *s, const char *name, double ft)
{
    number(s, name, ft * s->units_of->units.length_per_ft, s->units_of->units.length_name);
}

static void pressure(inputs *s, const char *name, double ft)
{
    number(s, name, ft * s->units_of->units.pressure_per_ft, s->units_of->units.pressure_name);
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
    const cg_units *units = &s->units_of->units;
    double sum_cfs = count > 0 ? 0 : NAN;
    size_t used = 0;
    for (int d = 0; d < count; d++) {
        const cg_demand *demand = &s->model->demands[node->first_demand + d];
        const char *pattern = pattern_id(s->model, demand->pattern);
        sum_cfs += demand->base_cfs;
        if (d > 0 && used < sizeof s->more_demands)
            used += (size_t)snprintf(s->more_demands + used, sizeof s->more_demands - used, "%s%g %s", used ? ", " : "",
                                     demand->base_cfs * units->flow_per_cfs, pattern ? pattern : "constant");
    }
    number(s, "demand", sum_cfs * units->flow_per_cfs, units->flow_name);
    text(s, "pattern", count > 0 ? pattern_id(s->model, s->model->demands[node->first_demand].pattern) : NULL);
    text(s, "further demands", used ? s->more_demands : NULL);
    number(s, "added demand", node->added_demand_cfs * units->flow_per_cfs, units->flow_name);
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
    length(s, "elevation", tank->area_ft2 == 0 ? NAN : node->elevation_ft);
    length(s, "head", tank->area_ft2 == 0 ? tank->initial_head_ft : NAN);
    list_demands(s, node, tank == &no_tank ? node->demand_count : 0);
    number(s, "emitter", node->emitter_coefficient, NULL);
    number(s, "leak opening", node->leak_opening_ft2 * per_ft * per_ft, s->units_of->units.si ? "m2" : "ft2");
    pressure(s, "minimum pressure", node->min_pressure_ft < 0 ? NAN : node->min_pressure_ft);
    pressure(s, "required pressure", node->required_pressure_ft < 0 ? NAN : node->required_pressure_ft);
    length(s, "level", tank->initial_head_ft - floor_ft);
    length(s, "lowest level", tank->min_head_ft - floor_ft);
    length(s, "highest level", tank->max_head_ft - floor_ft);
    length(s, "diameter", tank->area_ft2 > 0 ? sqrt(4 * tank->area_ft2 / M_PI) : NAN);
    text(s, "volume curve", curve_id(model, tank->volume_curve));
    text(s, "head pattern", pattern_id(model, tank->head_pattern));
    text(s, "overflow", tank->can_overflow ? "yes" : "no");
    text(s, "mixing", mixings[tank->mixing]);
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
    number(s, "diameter", link->is_absent ? 0 : link->diameter_ft * units->diameter_per_ft, units->si ? "mm" : "in");
    number(s, "roughness", link->roughness * (is_like ? units : &model->units)->roughness_per_internal, NULL);
    number(s, "minor loss", link->minor_loss, NULL);
    text(s, "status", link->state == CG_ACTIVE ? "active" : link->state == CG_OPEN ? "open" : "closed");
    text(s, "held", link->is_held ? "yes" : "no");
    number(s, is_pump ? "speed" : "setting",
           link->setting == CG_NO_SETTING ? NAN : link->setting * cg_model_setting_scale(s->units_of, link->type),
           NULL);
    text(s, "curve", curve_id(model, is_pump ? pump->curve : has_curve ? link->curve : CG_NONE));
    number(s, "power", pump->power_hp * (units->si ? 0.7457 : 1), units->si ? "kW" : "hp");
    text(s, "schedule", pattern_id(model, pump->speed_pattern));
    text(s, "efficiency curve", curve_id(model, pump->efficiency_curve));
    number(s, "price", pump->has_own_price ? pump->price_per_kwh : NAN, NULL);
    text(s, "price pattern", pattern_id(model, pump->price_pattern));
    number(s, "leak area", link->leak_area, NULL);
    number(s, "leak expansion", link->leak_expansion, NULL);
    number(s, "bulk coefficient", link->has_own_bulk ? link->bulk_per_day : NAN, NULL);
    number(s, "wall coefficient", link->has_own_wall ? link->wall_per_day : NAN, NULL);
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
    static const char *const laws[] = {"H-W", "D-W", "C-M"}, *const modes[] = {"none", "chemical", "age", "trace"};
    const cg_model *model = s->model;
    const cg_options *options = &model->options;
    text(s, "flow units", model->units.flow_name);
    text(s, "headloss", laws[options->headloss]);
    text(s, "demand model", options->pressure_driven ? "PDA" : "DDA");
    number(s, "demand multiplier", options->demand_multiplier, NULL);
    pressure(s, "minimum pressure", options->pressure_driven ? options->min_pressure_ft : NAN);
    pressure(s, "required pressure", options->pressure_driven ? options->required_pressure_ft : NAN);
    number(s, "pressure exponent", options->pressure_exponent, NULL);
    number(s, "emitter exponent", options->emitter_exponent, NULL);
    text(s, "emitter backflow", options->emitter_backflow ? "yes" : "no");
    number(s, "specific gravity", options->specific_gravity, NULL);
    number(s, "viscosity", options->viscosity_ft2_per_s, "ft2/s");
    number(s, "accuracy", options->accuracy, NULL);
    number(s, "trials", options->trials, NULL);
    number(s, "duration", model->times.duration_s, "s");
    number(s, "hydraulic step", model->times.hydraulic_step_s, "s");
    number(s, "quality step", model->times.quality_step_s, "s");
    number(s, "rule step", model->times.rule_step_s, "s");
    number(s, "pattern step", model->times.pattern_step_s, "s");
    number(s, "pattern start", model->times.pattern_start_s, "s");
    number(s, "report step", model->times.report_step_s, "s");
    number(s, "start clock", model->times.start_clock_s, "s");
    number(s, "energy price", model->price_per_kwh, NULL);
    number(s, "pump efficiency", model->pump_efficiency_percent, "%");
    number(s, "demand charge", model->demand_charge_per_kw, NULL);
    text(s, "quality", modes[model->quality.mode]);
    text(s, "trace node", model->quality.mode == CG_QUALITY_TRACE ? model->nodes[model->quality.trace_node].id : NULL);
    number(s, "bulk coefficient", model->quality.bulk_per_day, NULL);
    number(s, "wall coefficient", model->quality.wall_per_day, NULL);
}

static void tell_changes(inputs *a, inputs *b, const char *kind, const char *id, cg_difference_sink sink)
{
    for (int i = 0; i < a->count; i++)
        if (!cg_stated_alike(a->rows[i].value, b->rows[i].value))
            sink.take(sink.context,
                      &(cg_difference){kind, id, a->rows[i].name, a->rows[i].value, b->rows[i].value, a->rows[i].unit});
    a->count = b->count = 0;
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
        }
    }
}

void cg_differences_of_elements(const cg_model *before, const cg_model *after, cg_difference_sink sink)
{
    inputs a = {.model = before, .units_of = before}, b = {.model = after, .units_of = before};
    list_options(&a);
    list_options(&b);
    tell_changes(&a, &b, "option", "", sink);
    for (int space = CG_NODES; space <= CG_LINKS; space++) {
        walk(&a, &b, false, (cg_name_space)space, sink);
        walk(&b, &a, true, (cg_name_space)space, sink);
    }
}
