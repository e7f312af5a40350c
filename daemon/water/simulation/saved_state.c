#include "water/simulation/saved_state.h"

#include "water/model/scalar.h"
#include "water/simulation/workload.h"

#include <string.h>

enum {
    FORMAT_WITH_COUNTS = 1,
    FORMAT = 2,
    FORMAT_WITH_WATER = 3,
    HEADER = 4,
    PER_LINK = 3,
    PER_JUNCTION = 4,
    PER_TANK = 3
};

// A link's row is its flow, its status and its setting. From format 2 on, the status adds to the link's state PER_ORDER
// times its last order, and IS_FIXED for a valve that has no setting but whose row holds the one that it had last.
enum { PER_ORDER = 16, IS_FIXED = 128 };

static int link_state(const double *row)
{
    return (int)row[1] % PER_ORDER;
}

static int link_order(const double *row)
{
    return (int)row[1] % IS_FIXED / PER_ORDER;
}

static double link_setting(const double *row)
{
    return row[1] >= IS_FIXED ? CG_NO_SETTING : row[2];
}

size_t cg_state_length(const cg_model *model)
{
    return HEADER + PER_LINK * (size_t)model->link_count + PER_JUNCTION * (size_t)model->junction_count +
           PER_TANK * (size_t)model->tank_count;
}

bool cg_state_has_water(const cg_model *model, const double *state, size_t length)
{
    return state[0] == FORMAT_WITH_WATER && length > cg_state_length(model);
}

cg_saved_water cg_state_split(const cg_model *model, const double *state, size_t length, double *hydraulics)
{
    const size_t own_length = cg_state_length(model);
    memcpy(hydraulics, state, own_length * sizeof *state);
    hydraulics[0] = hydraulics[0] == FORMAT_WITH_WATER ? FORMAT : hydraulics[0];
    return (cg_saved_water){(double *)state + own_length, length - own_length};
}

void cg_state_add_water(const cg_model *model, const cg_saved_water *water, double *state)
{
    state[0] = FORMAT_WITH_WATER;
    memcpy(state + cg_state_length(model), water->values, water->length * sizeof *state);
}

int cg_state_time_s(const double *state)
{
    return (int)state[1];
}

double cg_state_tank_head_ft(const cg_model *model, const double *state, int node)
{
    return state[cg_state_length(model) - PER_TANK * (size_t)(model->node_count - node)];
}

bool cg_state_has_closed(const double *state, int link)
{
    return link_state(state + HEADER + PER_LINK * (size_t)link) == CG_CLOSED;
}

static bool is_whole(double x, int most)
{
    return x >= 0.0 && x <= most && x == floor(x);
}

static bool suits(const cg_link *link, const double *row)
{
    if (!is_whole(row[1], 2 * IS_FIXED - 1) || link_order(row) >= CG_ORDER_UNDONE)
        return false;
    const int state = link_state(row);
    if (link->type <= CG_PIPE || link->type == CG_GPV)
        return state <= CG_OPEN && row[2] == CG_NO_SETTING;
    return link->type == CG_PUMP ? state <= CG_OPEN && link_setting(row) >= 0.0 : state <= CG_BACKWARDS;
}

cg_status cg_state_check(const cg_model *model, cg_fingerprint fingerprint, const double *state, size_t length,
                         cg_error *err)
{
    if (length < HEADER || (state[0] != FORMAT && state[0] != FORMAT_WITH_COUNTS) || !is_whole(state[1], CG_MAX_TIME_S))
        return cg_fail(err, CG_ERR_INPUT, "not a state that a run returned");
    const bool counts_differ =
        state[0] == FORMAT_WITH_COUNTS && (state[2] != model->node_count || state[3] != model->link_count);
    if (length != cg_state_length(model) || counts_differ)
        return cg_fail(err, CG_ERR_INPUT, "the state is of another network: this one has %d nodes and %d links",
                       model->node_count, model->link_count);
    if (state[0] == FORMAT)
        CG_TRY(cg_fingerprint_match((cg_fingerprint){state[2], state[3]}, fingerprint, err));
    size_t junctions_at = HEADER + PER_LINK * (size_t)model->link_count;
    for (size_t i = HEADER; i < length; i++) {
        bool is_junction_head = i >= junctions_at && (i - junctions_at) % PER_JUNCTION == 0 &&
                                (i - junctions_at) / PER_JUNCTION < (size_t)model->junction_count;
        if (!(fabs(state[i]) < CG_HUGE) && !(is_junction_head && isnan(state[i])))
            return cg_fail(err, CG_ERR_INPUT, "value %zu of the state is missing or out of range", i);
    }
    const double *row = state + HEADER;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++, row += PER_LINK)
        if (!suits(link, row))
            return cg_fail(err, CG_ERR_INPUT, "the state gives link '%s' a status or setting that it cannot have",
                           link->id);
    return CG_OK;
}

int cg_state_doubtful_pipe(const cg_model *model, const double *state)
{
    const double least_cfs = 0.001, least_ft = 0.1; // beyond what a loose ACCURACY leaves
    const double *junctions = state + HEADER + PER_LINK * (size_t)model->link_count;
    for (int k = 0; state[0] == FORMAT_WITH_COUNTS && k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        const double *row = state + HEADER + PER_LINK * (size_t)k;
        // Tanks have moved on since the flows were solved.
        if (link->type > CG_PIPE || link->from >= model->junction_count || link->to >= model->junction_count)
            continue;
        const double rise_ft =
            junctions[PER_JUNCTION * (size_t)link->to] - junctions[PER_JUNCTION * (size_t)link->from];
        if (row[1] == CG_OPEN && fabs(row[0]) > least_cfs && (row[0] > 0 ? rise_ft : -rise_ft) > least_ft)
            return k;
    }
    return CG_NONE;
}

// A tank whose shape has changed since the state was saved keeps its head, as far as its limits allow. One that has
// not changed keeps the very bits of both, also where a step carried it a little past a limit.
// Where scenarios may move the limits, the engine applies them.
static void fit_tank(const cg_model *model, int t, bool has_limits, double *head_ft, double *volume_ft3)
{
    const cg_tank *tank = &model->tanks[t];
    const double rounding_ft3 = 1e-4 * tank->max_volume_ft3; // of a state that was kept in single precision
    const bool is_off_curve =
        tank->volume_curve != CG_NONE && *volume_ft3 < tank->min_volume_ft3 && *head_ft <= tank->min_head_ft;
    if (tank->area_ft2 <= 0 || is_off_curve ||
        fabs(cg_model_tank_volume_ft3(model, t, *head_ft) - *volume_ft3) <= rounding_ft3)
        return;
    if (has_limits)
        *head_ft = fmin(fmax(*head_ft, tank->min_head_ft), tank->max_head_ft);
    *volume_ft3 = cg_model_tank_volume_ft3(model, t, *head_ft);
}

void cg_read_state(const cg_network *network, const cg_workload *job, const double *state, double *carried)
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
        fit_tank(model, t, !job->varies_tanks, &carried[at->head_ft + net->junction_slots + t],
                 &carried[at->volume_ft3 + t]);
    }
    row = state + HEADER;
    for (int i = 0; i < model->link_count; i++, row += PER_LINK) {
        int k = network->link_at[i], from = net->link_from[k], to = net->link_to[k], device = k - net->pipe_slots;
        bool is_dead = (from < net->junction_slots && carried[at->is_cut + from] != 0.0) ||
                       (to < net->junction_slots && carried[at->is_cut + to] != 0.0);
        carried[at->flow_cfs + k] = row[0];
        carried[at->link_code + k] = 2 * link_state(row) + (is_dead ? CG_DEAD : 0);
        if (job->tracks_orders)
            carried[at->last_order + k] = link_order(row);
        if (device >= 0)
            carried[at->setting + device] = carried[at->opening + device] = link_setting(row);
        if (device >= 0 && job->is_corrected)
            carried[at->latest_setting + device] =
                row[2] != CG_NO_SETTING ? row[2] : cg_first_setting(&model->links[i]);
    }
}

static void write_link(const cg_net *net, const cg_workload *job, const double *carried, int k, double *row)
{
    const cg_offsets *at = &job->at;
    const int device = k - net->pipe_slots, order = job->tracks_orders ? (int)carried[at->last_order + k] : 0;
    row[0] = carried[at->flow_cfs + k];
    row[1] = ((int)carried[at->link_code + k] & (CG_DEAD - 1)) >> 1;
    row[2] = device < 0 ? CG_NO_SETTING : carried[at->setting + device];
    // A scenario is sent again with each run, and gives its own orders.
    if (order != CG_ORDER_BY_SCENARIO && order != CG_ORDER_UNDONE)
        row[1] += PER_ORDER * order;
    if (job->is_corrected && device >= 0 && net->link_type[k] != CG_GPV && row[2] == CG_NO_SETTING) {
        row[1] += IS_FIXED;
        row[2] = carried[at->latest_setting + device];
    }
}

void cg_write_state(const cg_network *network, const cg_workload *job, int time_s, const double *carried, double *state)
{
    const cg_model *model = network->model;
    const cg_net *net = &network->net;
    const cg_offsets *at = &job->at;
    *state++ = FORMAT;
    *state++ = time_s;
    *state++ = network->fingerprint.whole;
    *state++ = network->fingerprint.parts;
    for (int i = 0; i < model->link_count; i++, state += PER_LINK)
        write_link(net, job, carried, network->link_at[i], state);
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
