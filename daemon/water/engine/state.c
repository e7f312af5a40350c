#include "water/state.h"

#include "water/engine/job.h"
#include "water/engine/scalar.h"

enum { FORMAT = 1, HEADER = 4, PER_LINK = 3, PER_JUNCTION = 4, PER_TANK = 3 };

size_t cg_state_length(const cg_model *model)
{
    return HEADER + PER_LINK * (size_t)model->link_count + PER_JUNCTION * (size_t)model->junction_count +
           PER_TANK * (size_t)model->tank_count;
}

int cg_state_time_s(const double *state)
{
    return (int)state[1];
}

double cg_state_tank_head_ft(const cg_model *model, const double *state, int node)
{
    return state[cg_state_length(model) - PER_TANK * (size_t)(model->node_count - node)];
}

static bool is_whole(double x, int most)
{
    return x >= 0.0 && x <= most && x == floor(x);
}

static bool suits(const cg_link *link, double state, double setting)
{
    if (link->type <= CG_PIPE || link->type == CG_GPV)
        return is_whole(state, CG_OPEN) && setting == CG_NO_SETTING;
    return link->type == CG_PUMP ? is_whole(state, CG_OPEN) && setting >= 0.0 : is_whole(state, CG_YIELDED);
}

cg_status cg_state_check(const cg_model *model, const double *state, size_t length, cg_error *err)
{
    if (length < HEADER || state[0] != FORMAT || !is_whole(state[1], CG_MAX_TIME_S))
        return cg_fail(err, CG_ERR_INPUT, "not a state that a run returned");
    if (length != cg_state_length(model) || state[2] != model->node_count || state[3] != model->link_count)
        return cg_fail(err, CG_ERR_INPUT, "the state is of another network: this one has %d nodes and %d links",
                       model->node_count, model->link_count);
    size_t junctions_at = HEADER + PER_LINK * (size_t)model->link_count;
    for (size_t i = HEADER; i < length; i++) {
        bool is_junction_head = i >= junctions_at && (i - junctions_at) % PER_JUNCTION == 0 &&
                                (i - junctions_at) / PER_JUNCTION < (size_t)model->junction_count;
        if (!(fabs(state[i]) < CG_HUGE) && !(is_junction_head && isnan(state[i])))
            return cg_fail(err, CG_ERR_INPUT, "value %zu of the state is missing or out of range", i);
    }
    const double *row = state + HEADER;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++, row += PER_LINK)
        if (!suits(link, row[1], row[2]))
            return cg_fail(err, CG_ERR_INPUT, "the state gives link '%s' a status or setting that it cannot have",
                           link->id);
    return CG_OK;
}

void cg_read_state(const cg_network *network, const cg_job *job, const double *state, double *carried)
{
    const cg_model *model = network->model;
    const cg_net *net = &network->net;
    const cg_offsets *at = &job->at;
    const double *row = state + HEADER + PER_LINK * (size_t)model->link_count;
    for (int i = 0; i < model->junction_count; i++, row += PER_JUNCTION) {
        int j = network->node_at[i];
        carried[at->head_ft + j] = isnan(row[0]) ? CG_DRAINED_FT : row[0];
        carried[at->is_cut + j] = isnan(row[0]) ? 1.0 : 0.0;
        carried[at->cut_count] += carried[at->is_cut + j];
        for (int kind = CG_EMITTER; kind < job->outflow_kinds; kind++)
            carried[at->outflow_cfs + kind * net->junction_slots + j] = row[kind];
    }
    for (int t = 0; t < model->tank_count; t++, row += PER_TANK) {
        carried[at->head_ft + net->junction_slots + t] = row[0];
        carried[at->volume_ft3 + t] = row[1];
        carried[at->inflow_cfs + t] = row[2];
    }
    row = state + HEADER;
    for (int i = 0; i < model->link_count; i++, row += PER_LINK) {
        int k = network->link_at[i], from = net->link_from[k], to = net->link_to[k], device = k - net->pipe_slots;
        bool is_dead = (from < net->junction_slots && carried[at->is_cut + from] != 0.0) ||
                       (to < net->junction_slots && carried[at->is_cut + to] != 0.0);
        carried[at->flow_cfs + k] = row[0];
        carried[at->link_code + k] = 2.0 * row[1] + (is_dead ? CG_DEAD : 0);
        if (device >= 0)
            carried[at->setting + device] = carried[at->opening + device] = row[2];
    }
}

void cg_write_state(const cg_network *network, const cg_job *job, const double *carried, double *state)
{
    const cg_model *model = network->model;
    const cg_net *net = &network->net;
    const cg_offsets *at = &job->at;
    *state++ = FORMAT;
    *state++ = job->end_s;
    *state++ = model->node_count;
    *state++ = model->link_count;
    for (int i = 0; i < model->link_count; i++) {
        int k = network->link_at[i];
        *state++ = carried[at->flow_cfs + k];
        *state++ = ((int)carried[at->link_code + k] & (CG_DEAD - 1)) >> 1;
        *state++ = k < net->pipe_slots ? CG_NO_SETTING : carried[at->setting + k - net->pipe_slots];
    }
    for (int i = 0; i < model->junction_count; i++) {
        int j = network->node_at[i];
        *state++ = carried[at->is_cut + j] != 0.0 ? CG_NAN : carried[at->head_ft + j];
        for (int kind = CG_EMITTER; kind <= CG_GROWING_LEAK; kind++)
            *state++ = kind < job->outflow_kinds ? carried[at->outflow_cfs + kind * net->junction_slots + j] : 0.0;
    }
    for (int t = 0; t < model->tank_count; t++) {
        *state++ = carried[at->head_ft + net->junction_slots + t];
        *state++ = carried[at->volume_ft3 + t];
        *state++ = carried[at->inflow_cfs + t];
    }
}
