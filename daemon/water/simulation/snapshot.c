#include "water/simulation/snapshot.h"

#include "base/pages.h"
#include "linalg/sparse/rows.h"
#include "water/model/scalar.h"

#include <stdlib.h>
#include <string.h>

#define VALUE_ARRAY(X, number, code, name) double *name;
#define COUNT_VALUE(X, number, code, name) real_count += job->varies_links ? links : 0;
#define PLACE_VALUE(X, number, code, name) a.name = (rest += model->link_count) - model->link_count;
#define LEND_VALUE(X, number, code, name) snapshot->instant.name = a.name;

// Where each of the instant's arrays lies in the snapshot's reals.
typedef struct arrays {
    double *head_ft, *demand_cfs, *required_cfs, *emitter_cfs, *leakage_cfs, *flow_cfs;
    CG_LINK_VALUES(VALUE_ARRAY, _)
} arrays;

static arrays arrays_of(const cg_snapshot *snapshot, const cg_model *model, const cg_workload *job)
{
    arrays a = {.head_ft = snapshot->reals};
    a.demand_cfs = a.head_ft + model->node_count;
    a.required_cfs = a.demand_cfs + model->node_count;
    a.flow_cfs = a.required_cfs + model->junction_count;
    double *rest = a.flow_cfs + model->link_count;
    a.emitter_cfs = job->outflow_kinds > CG_EMITTER ? rest : NULL;
    a.leakage_cfs = job->outflow_kinds > CG_FIXED_LEAK ? rest + model->junction_count : NULL;
    rest += 2 * (size_t)model->junction_count;
    if (job->varies_links) {
        CG_LINK_VALUES(PLACE_VALUE, _)
    }
    return a;
}

static void list_switches(cg_snapshot *snapshot, const cg_network *network, const cg_workload *job)
{
    int *is_listed = snapshot->states; // free until the first instant
    for (int e = 0; e < job->edit_count; e++)
        if (job->edit_kind[e] == CG_EDIT_STATUS || job->edit_kind[e] == CG_EDIT_SETTING ||
            (job->edit_kind[e] == CG_EDIT_DIAMETER && job->edit_offset[e] <= CG_ABSENT_FT))
            is_listed[network->net.link_source[job->edit_index[e]]] = true;
    for (int i = 0; i < network->model->link_count; i++)
        if (is_listed[i] || network->can_switch[i] || (job->is_resumed && network->model->links[i].type > CG_PIPE))
            snapshot->switches[snapshot->instant.switch_count++].link = i;
}

cg_status cg_snapshot_start(cg_snapshot *snapshot, const cg_network *network, const cg_workload *job, cg_task *task,
                            cg_error *err)
{
    const cg_model *model = network->model;
    size_t links = (size_t)model->link_count + 1, real_count = 5 * (size_t)model->node_count + links;
    CG_LINK_VALUES(COUNT_VALUE, _)
    *snapshot = (cg_snapshot){0};
    CG_TRY(cg_task_reserve(task, (real_count + 5 * links) * sizeof(double), err));
    snapshot->reals = cg_prefer_huge_pages(calloc(real_count, sizeof(double)), real_count * sizeof(double));
    snapshot->states = calloc(links, sizeof *snapshot->states);
    snapshot->quirks = calloc(links + (size_t)model->tank_count, sizeof *snapshot->quirks);
    snapshot->switches = calloc(links, sizeof *snapshot->switches);
    snapshot->flips_before = calloc(links, sizeof *snapshot->flips_before);
    if (!snapshot->reals || !snapshot->states || !snapshot->quirks || !snapshot->switches || !snapshot->flips_before)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    arrays a = arrays_of(snapshot, model, job);
    snapshot->instant = (cg_instant){.head_ft = a.head_ft,
                                     .demand_cfs = a.demand_cfs,
                                     .required_cfs = a.required_cfs,
                                     .emitter_cfs = a.emitter_cfs,
                                     .leakage_cfs = a.leakage_cfs,
                                     .flow_cfs = a.flow_cfs,
                                     .state = snapshot->states,
                                     .element_quirks = snapshot->quirks,
                                     .switches = snapshot->switches};
    CG_LINK_VALUES(LEND_VALUE, _)
    list_switches(snapshot, network, job);
    return CG_OK;
}

void cg_snapshot_free(cg_snapshot *snapshot)
{
    free(snapshot->reals);
    free(snapshot->states);
    free(snapshot->quirks);
    free(snapshot->switches);
    free(snapshot->flips_before);
    *snapshot = (cg_snapshot){0};
}

static double outflow_cfs(const cg_net *net, const cg_state *state, int kind, int j)
{
    int i = kind * net->junction_slots + j;
    return state->outflow_size[i] > 0.0 && state->is_cut[j] == 0.0 ? state->outflow_cfs[i] : 0.0;
}

typedef struct showing {
    const cg_network *network;
    const cg_state *state;
    const double *delivered_cfs;
    bool is_first;
    int *states;
    arrays to;
} showing;

static void gather_junctions(void *context, int share, int first, int end)
{
    (void)share;
    const showing s = *(const showing *)context;
    const int *node_at = s.network->node_at;
    for (int i = first; i < end; i++) {
        s.to.head_ft[i] = s.state->head_ft[node_at[i]];
        s.to.required_cfs[i] = s.state->demand_cfs[node_at[i]];
        s.to.demand_cfs[i] = s.delivered_cfs[node_at[i]];
    }
}

static void gather_links(void *context, int share, int first, int end)
{
    (void)share;
    const showing s = *(const showing *)context;
    const int *link_at = s.network->link_at;
    // A start state may differ from the model in any link.
    for (int i = first; s.is_first && i < end; i++)
        s.states[i] = cg_shown_state(s.state->link_code[link_at[i]], s.network->net.link_type[link_at[i]]);
    for (int i = first; i < end; i++)
        s.to.flow_cfs[i] = s.states[i] <= CG_CLOSED ? 0.0 : s.state->flow_cfs[link_at[i]];
}

static void show_nodes(const cg_network *network, const cg_state *state, bool has_cuts, arrays a)
{
    const cg_net *net = &network->net;
    const int *node_at = network->node_at, count = net->junction_count;
    for (int i = 0; has_cuts && i < count; i++) {
        if (state->is_cut[node_at[i]] != 0.0) {
            a.head_ft[i] = CG_NAN;
            a.demand_cfs[i] = 0.0;
        }
    }
    for (int i = 0; a.emitter_cfs && i < count; i++) {
        a.emitter_cfs[i] = outflow_cfs(net, state, CG_EMITTER, node_at[i]);
        a.demand_cfs[i] += a.emitter_cfs[i];
    }
    for (int i = 0; a.leakage_cfs && i < count; i++) {
        double fixed_cfs = outflow_cfs(net, state, CG_FIXED_LEAK, node_at[i]);
        double growing_cfs = outflow_cfs(net, state, CG_GROWING_LEAK, node_at[i]);
        a.leakage_cfs[i] = fixed_cfs + growing_cfs;
        a.demand_cfs[i] = a.demand_cfs[i] + fixed_cfs + growing_cfs;
    }
    memcpy(a.head_ft + count, state->head_ft + net->junction_slots, (size_t)net->tank_count * sizeof(double));
    memcpy(a.demand_cfs + count, state->inflow_cfs, (size_t)net->tank_count * sizeof(double));
}

static void show_links(cg_snapshot *snapshot, const cg_network *network, const cg_state *state, const cg_own *own)
{
    const cg_net *net = &network->net;
    const int *link_at = network->link_at;
    for (int i = 0; i < snapshot->instant.switch_count; i++) {
        cg_switch *change = &snapshot->switches[i];
        int k = link_at[change->link];
        int cause = state->cause_instant[k] == own->instant ? (int)state->cause[k] : CG_BY_HYDRAULICS;
        snapshot->states[change->link] = cg_shown_state(state->link_code[k], net->link_type[k]);
        change->setting = k < net->pipe_slots ? CG_NO_SETTING : state->setting[k - net->pipe_slots];
        change->opening = k < net->pipe_slots ? CG_NO_SETTING : state->opening[k - net->pipe_slots];
        change->cause = cause % CG_CAUSES;
        change->cause_index = cause / CG_CAUSES;
        change->flips = (int)(state->flips[k] - snapshot->flips_before[i]);
        snapshot->flips_before[i] = state->flips[k];
    }
}

#define SHOW_VALUE(X, number, code, name) a.name[i] = (job->varies_##name ? state->name : net->name)[link_at[i]];

static void show_link_values(const cg_network *network, const cg_workload *job, const cg_state *state, arrays a)
{
    const cg_net *net = &network->net;
    const int *link_at = network->link_at;
    for (int i = 0; job->varies_links && i < network->model->link_count; i++) {
        CG_LINK_VALUES(SHOW_VALUE, _)
    }
}

static void show_quirks(cg_snapshot *snapshot, const cg_network *network, const cg_state *state)
{
    const cg_model *model = network->model;
    for (int i = 0; i < model->link_count; i++)
        snapshot->quirks[i] = (int)state->quirks[network->link_at[i]];
    for (int t = 0; t < model->tank_count; t++)
        snapshot->quirks[model->link_count + t] = (int)state->quirks[network->net.link_count + t];
}

void cg_snapshot_show(cg_snapshot *snapshot, const cg_network *network, const cg_workload *job, const cg_state *state,
                      const cg_own *own)
{
    cg_instant *instant = &snapshot->instant;
    arrays a = arrays_of(snapshot, network->model, job);
    int since_report_start_s = own->time_s - job->report_start_s;
    instant->time_s = own->time_s;
    instant->is_report_time = since_report_start_s >= 0 && since_report_start_s % network->net.report_step_s == 0;
    instant->is_last = own->phase == CG_PHASE_IDLE;
    instant->converged = (own->flags & CG_CONVERGED) != 0;
    instant->unbalanced = (own->flags & CG_UNBALANCED) != 0;
    instant->departures = own->departures & CG_DEPARTURE_BITS;
    instant->quirks = own->quirks;
    instant->quirk_time_s = state->quirk_time_s;
    if (own->quirks != 0)
        show_quirks(snapshot, network, state);
    instant->cut_off_count = own->cut_count;
    instant->volume_ft3 = state->volume_ft3;
    instant->pump_kw = state->pump_kw;
    instant->pump_efficiency = state->pump_efficiency;
    instant->pump_price = state->pump_price;
    const double *delivered_cfs = job->outflow_kinds > 0 ? state->outflow_cfs : state->demand_cfs;
    showing s = {network, state, delivered_cfs, own->instant == 0, snapshot->states, a};
    const int junction_count = network->net.junction_count, link_count = network->model->link_count;
    cg_rows_share(snapshot->pool, junction_count, (size_t)junction_count, gather_junctions, &s);
    show_nodes(network, state, own->cut_count > 0, a);
    show_links(snapshot, network, state, own);
    show_link_values(network, job, state, a);
    cg_rows_share(snapshot->pool, link_count, (size_t)link_count, gather_links, &s);
}
