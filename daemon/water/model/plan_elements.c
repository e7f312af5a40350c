// The tables of options, nodes, links, patterns and curves.
#include "water/model/plan.h"
#include "water/model/scalar.h"

#include <string.h>

typedef double cg_real;
#define cg_real_log(x) log(x)
#define cg_real_exp(x) exp(x)
#include "shaders/water/laws/resistance.h"

// A plain value of the element that the engine numbers k.
#define COPY_VALUE(element, number, code, name) net->name[k] = (element)->name;

static void copy_options(const cg_model *model, cg_net *net)
{
    const cg_options *options = &model->options;
    net->accuracy = options->accuracy;
    net->damp_limit = options->damp_limit;
    net->head_error_ft = options->head_error_ft;
    net->flow_change_cfs = options->flow_change_cfs;
    net->head_tolerance_ft = options->head_tolerance_ft;
    net->flow_tolerance_cfs = options->flow_tolerance_cfs;
    net->gradient_floor = options->gradient_floor_ft_per_cfs;
    net->viscosity_ft2_per_s = options->viscosity_ft2_per_s;
    net->specific_gravity = options->specific_gravity;
    net->emitter_power = 1.0 / options->emitter_exponent;
    net->emitter_backflow = options->emitter_backflow;
    net->headloss = options->headloss;
    net->trials = options->trials;
    net->extra_trials = options->extra_trials;
    net->check_frequency = options->check_frequency < CG_MAX_TIME_S ? options->check_frequency : CG_MAX_TIME_S;
    net->max_check = options->max_check;
    net->emitter_pressure_per_ft = model->units.emitter_pressure_per_ft;
    net->flow_per_cfs = model->units.flow_per_cfs;
    net->length_per_ft = model->units.length_per_ft;
    net->volume_per_ft3 = model->units.volume_per_ft3;
    net->pump_efficiency_percent = model->pump_efficiency_percent;
    net->hydraulic_step_s = model->times.hydraulic_step_s;
    net->rule_step_s = model->times.rule_step_s > 0 ? model->times.rule_step_s : 1;
    net->pattern_step_s = model->times.pattern_step_s;
    net->pattern_start_s = model->times.pattern_start_s;
    net->report_step_s = model->times.report_step_s;
    net->start_clock_s = model->times.start_clock_s;
}

void cg_count_elements(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    copy_options(model, net);
    net->category_count = model->demand_count;
    net->pattern_count = model->pattern_count + 1;
    net->factor_count = model->factor_count + 1;
    net->curve_count = model->curve_count;
    net->point_count = model->curve_point_count;
}

static void fill_patterns_and_curves(const cg_model *model, cg_net *net)
{
    net->factors[0] = 1.0;
    net->factor_first[1] = 1;
    for (int p = 0; p < model->pattern_count; p++) {
        const cg_pattern *pattern = &model->patterns[p];
        memcpy(net->factors + net->factor_first[p + 1], model->factors + pattern->first,
               (size_t)pattern->count * sizeof(double));
        net->factor_first[p + 2] = net->factor_first[p + 1] + pattern->count;
    }
    double *next = net->points;
    for (int c = 0; c < model->curve_count; c++) {
        const cg_curve *curve = &model->curves[c];
        for (int i = curve->first; i < curve->first + curve->count; i++) {
            *next++ = model->curve_points[i].x;
            *next++ = model->curve_points[i].y;
        }
        net->point_first[c + 1] = net->point_first[c] + curve->count;
    }
}

static void fill_nodes(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    int category = 0;
    for (int j = 0; j < net->junction_slots; j++) {
        const cg_node *node = j < net->junction_count ? &model->nodes[network->node_source[j]] : &(cg_node){0};
        for (int d = node->first_demand; d < node->first_demand + node->demand_count; d++, category++) {
            network->category_at[d] = category;
            net->base_demand_cfs[category] = model->demands[d].base_cfs;
            net->category_pattern[category] = model->demands[d].pattern + 1;
        }
        net->category_first[j + 1] = category;
        network->has_emitters |= node->emitter_coefficient > 0.0;
    }
    for (int i = 0; i < model->node_count; i++) {
        const int k = network->node_at[i];
        CG_NODE_VALUES(COPY_VALUE, &model->nodes[i])
    }
    for (int t = 0; t < model->tank_count; t++) {
        const cg_tank *tank = &model->tanks[t];
        net->tank_has_min_volume[t] = tank->has_min_volume;
        net->tank_area_ft2[t] = tank->area_ft2;
        net->tank_min_head_ft[t] = tank->min_head_ft;
        net->tank_max_head_ft[t] = tank->max_head_ft;
        net->tank_min_ft3[t] = tank->min_volume_ft3;
        net->tank_max_ft3[t] = tank->max_volume_ft3;
        net->tank_curve[t] = tank->area_ft2 == 0.0 ? CG_NONE : tank->volume_curve;
        net->tank_overflows[t] = tank->can_overflow;
    }
}

// EPANET stops a pump at the head of its curve's first point, though it solves with that segment extended to no flow.
static double zero_flow_head_ft(const cg_model *model, const cg_pump *pump)
{
    if (pump->law != CG_PUMP_CURVE)
        return pump->shutoff_ft;
    const cg_point *p = model->curve_points + model->curves[pump->curve].first;
    return (p[0].y + p[0].x * (p[0].y - p[1].y) / (p[1].x - p[0].x)) / model->units.length_per_ft;
}

static void fill_pump(const cg_model *model, cg_net *net, int p, const cg_pump *pump)
{
    net->has_speed_patterns |= pump->speed_pattern != CG_NONE;
    net->pump_zero_flow_ft[p] = fmin(zero_flow_head_ft(model, pump), CG_HUGE);
    net->device_curve[p] = pump->curve;
    net->pump_law[p] = pump->law;
    net->pump_shutoff_ft[p] = fmin(pump->shutoff_ft, CG_HUGE);
    net->pump_resistance[p] = pump->resistance;
    net->pump_exponent[p] = pump->exponent;
    net->pump_power_hp[p] = pump->power_hp;
    net->pump_design_cfs[p] = pump->design_flow_cfs;
    net->pump_efficiency_curve[p] = pump->efficiency_curve;
    net->pump_tariff[p] = pump->price_per_kwh;
    net->pump_has_tariff[p] = pump->has_own_price;
    net->pump_tariff_pattern[p] = pump->price_pattern + 1;
}

static void fill_links(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    // Padding is a closed pipe from the first fixed head to itself.
    for (int k = model->link_count - net->device_count; k < net->pipe_slots; k++) {
        net->link_from[k] = net->link_to[k] = net->junction_slots;
        net->link_type[k] = CG_PIPE;
        net->link_source[k] = CG_NONE;
        net->diameter_ft[k] = net->roughness[k] = net->resistance[k] = 1.0;
    }
    double starting_flow_cfs = 1.0;
    for (int i = 0; i < model->link_count; i++) {
        const cg_link *link = &model->links[i];
        int k = network->link_at[i];
        net->link_from[k] = network->node_at[link->from];
        net->link_to[k] = network->node_at[link->to];
        net->link_type[k] = link->type;
        net->link_source[k] = i;
        network->is_open_pipe[k] = link->type <= CG_PIPE && link->state == CG_OPEN;
        CG_LINK_VALUES(COPY_VALUE, link)
        if (link->type == CG_PUMP) {
            fill_pump(model, net, k - net->pipe_slots, &model->pumps[link->pump]);
            continue;
        }
        net->minor[k] = cg_minor_factor(link->minor_loss, link->diameter_ft);
        net->has_quirky_valves |= link->type == CG_PBV || link->type == CG_GPV || link->type == CG_PCV;
        if (link->type > CG_PUMP)
            net->device_curve[k - net->pipe_slots] = link->curve;
        else
            net->resistance[k] = cg_pipe_resistance(net->headloss, link->length_ft, link->diameter_ft, link->roughness);
        starting_flow_cfs += fmin(cg_area_ft2(link->diameter_ft), 100.0); // a dummy pipe may be any size
        network->has_leaks |= link->leak_area > 0.0 || link->leak_expansion > 0.0;
    }
    // Sums stay exact up to 2^53 quanta: for flows a thousand times those that Newton's method starts from.
    net->quanta_per_cfs = ldexp(1.0, 42 - ilogb(starting_flow_cfs));
}

void cg_fill_elements(cg_network *network)
{
    fill_patterns_and_curves(network->model, &network->net);
    fill_nodes(network);
    fill_links(network);
}
