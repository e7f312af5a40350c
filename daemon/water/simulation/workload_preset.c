// The state that every scenario of a job starts from, before its edits: the file as it stands.
#include "water/model/scalar.h"
#include "water/simulation/workload.h"

#include <string.h>

void cg_leak_shares(const cg_model *model, int pipe, double *fixed_per_area, double *growing_per_expansion)
{
    // An orifice with a discharge coefficient of 0.6, whose area is in mm^2 per 100 length units of pipe. Its growth
    // is per metre of head in either system of units.
    const double orifice = 4.8149766e-6, m_per_ft = 0.3048;
    const cg_link *link = &model->links[pipe];
    bool is_shared = link->from < model->junction_count && link->to < model->junction_count;
    double hundreds = link->length_ft * model->units.length_per_ft / 100.0;
    *growing_per_expansion = orifice * hundreds / m_per_ft * (is_shared ? 0.5 : 1.0);
    *fixed_per_area = *growing_per_expansion / m_per_ft;
}

static void preset_links(const cg_network *network, const cg_preset *state)
{
    const cg_net *net = &network->net;
    for (int k = 0; k < net->link_count; k++) {
        if (network->is_open_pipe[k]) { // most links, which this spares a visit to the model
            state->link_code[k] = 2 * CG_OPEN;
            state->flow_cfs[k] = cg_area_ft2(net->diameter_ft[k]);
            continue;
        }
        if (net->link_source[k] == CG_NONE) {
            state->link_code[k] = 2 * CG_CLOSED;
            continue;
        }
        const cg_link *link = &network->model->links[net->link_source[k]];
        int device = k - net->pipe_slots;
        state->link_code[k] = 2 * link->state;
        state->flow_cfs[k] = link->state <= CG_CLOSED ? CG_TINY
                             : link->type == CG_PUMP  ? link->setting * net->pump_design_cfs[device]
                                                      : cg_area_ft2(link->diameter_ft);
        if (device >= 0)
            state->setting[device] = state->opening[device] = link->setting;
        if (link->type == CG_PUMP)
            state->speed_pattern[device] = network->model->pumps[link->pump].speed_pattern + 1;
    }
}

static void preset_tanks(const cg_network *network, const cg_preset *state)
{
    for (int t = 0; t < network->net.tank_count; t++) {
        const cg_tank *tank = &network->model->tanks[t];
        state->head_ft[network->net.junction_slots + t] = state->base_head_ft[t] = tank->initial_head_ft;
        state->volume_ft3[t] = tank->initial_volume_ft3;
        state->head_pattern[t] = tank->head_pattern + 1;
    }
}

static void preset_outflows(const cg_network *network, const cg_workload *job, const cg_preset *state)
{
    const cg_model *model = network->model;
    size_t slots = (size_t)network->net.junction_slots;
    for (int i = 0; network->has_emitters && i < model->junction_count; i++)
        state->outflow_size[CG_EMITTER * slots + (size_t)network->node_at[i]] = model->nodes[i].emitter_coefficient;
    for (int k = 0; network->has_leaks && k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        double fixed, growing;
        cg_leak_shares(model, k, &fixed, &growing);
        for (int end = 0; end < 2 && link->type <= CG_PIPE; end++) {
            size_t j = (size_t)network->node_at[end ? link->to : link->from];
            if (j < slots) {
                state->outflow_size[CG_FIXED_LEAK * slots + j] += fixed * link->leak_area;
                state->outflow_size[CG_GROWING_LEAK * slots + j] += growing * link->leak_expansion;
            }
        }
    }
    for (size_t i = slots; i < (size_t)job->outflow_kinds * slots; i++)
        if (state->outflow_size[i] > 0.0)
            state->outflow_cfs[i] = i / slots == CG_EMITTER ? 1.0 : 0.001;
}

static void preset_parameters(const cg_network *network, const cg_preset *state)
{
    const cg_options *options = &network->model->options;
    state->parameter[CG_DEMAND_MULTIPLIER] = options->demand_multiplier;
    state->parameter[CG_PRESSURE_DRIVEN] = options->pressure_driven;
    state->parameter[CG_MIN_PRESSURE_FT] = options->min_pressure_ft;
    state->parameter[CG_REQUIRED_PRESSURE_FT] = options->required_pressure_ft;
    state->parameter[CG_PRESSURE_EXPONENT] = options->pressure_exponent;
    state->parameter[CG_ACCURACY] = options->accuracy;
    state->parameter[CG_EMITTER_BACKFLOW] = options->emitter_backflow;
    state->parameter[CG_ENERGY_PRICE] = network->model->price_per_kwh;
    state->parameter[CG_HAS_OPENINGS] = network->has_emitters || network->has_leaks;
    state->parameter[CG_FOCUS_NODE] = CG_NONE;
    state->tally[CG_TALLY_MIN_PRESSURE_FT] = state->tally[CG_TALLY_FOCUS_PRESSURE_FT] = CG_HUGE;
    state->tally[CG_TALLY_MAX_VELOCITY_LINK] = CG_NONE;
}

#define COPY_TABLE(name, count) \
    memcpy(state->name, net->name, (size_t)(job->varies_##name * net->count) * sizeof(double));
#define COPY_VALUE(count, number, code, name) COPY_TABLE(name, count)

#define NET(name) (net->name)
#define JOB(name) (job->name)
#define COPY_SHAPE(name, count)       \
    for (int i = 0; i < (count); i++) \
        state->name[i] = net->name[i];

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a loop for each row of the lists
static void copy_shapes(const cg_net *net, const cg_workload *job, const cg_preset *state)
{
    CG_TANK_SHAPE(COPY_SHAPE)
    CG_PUMP_SHAPE(COPY_SHAPE)
    CG_CONTROL_SHAPE(COPY_SHAPE)
    COPY_SHAPE(device_curve, job->varies_curves * net->device_count)
}

static void copy_varied_tables(const cg_network *network, const cg_workload *job, const cg_preset *state)
{
    const cg_net *net = &network->net;
    CG_LINK_VALUES(COPY_VALUE, link_count)
    CG_NODE_VALUES(COPY_VALUE, node_count)
    COPY_TABLE(resistance, link_count)
    COPY_TABLE(minor, link_count)
    for (int device = 0; job->is_corrected && device < net->device_count; device++) {
        const cg_link *link = &network->model->links[net->link_source[net->pipe_slots + device]];
        state->latest_setting[device] = cg_first_setting(link);
    }
    for (int c = 0; job->varies_demands && c < net->category_count; c++)
        state->base_demand_cfs[c] = net->base_demand_cfs[c];
    for (int c = 0; job->varies_demand_patterns && c < net->category_count; c++)
        state->category_pattern[c] = net->category_pattern[c];
}

void cg_fill_preset(const cg_network *network, cg_workload *job)
{
    cg_preset state = cg_preset_at(job, job->preset);
    preset_links(network, &state);
    preset_tanks(network, &state);
    preset_outflows(network, job, &state);
    preset_parameters(network, &state);
    copy_varied_tables(network, job, &state);
    copy_shapes(&network->net, job, &state);
}
