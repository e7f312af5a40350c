#include "water/engine/warm.h"

#include <string.h>

// With a looser ACCURACY, a single run of the edited file stops too far from the solution that a warm start finds.
static const double loosest_accuracy = 0.001;

static void restart_link(const cg_state *warm, const cg_state *cold, int k)
{
    if (warm->link_code[k] < 2 * CG_OPEN)
        warm->flow_cfs[k] = cold->flow_cfs[k];
    warm->link_code[k] = cold->link_code[k];
}

// Keeps the flows and the states that the hydraulics chose. Controls and patterns must act afresh in each scenario,
// whose tank levels or pressures may not trigger them, and a stopped pump must get its chance to run.
static void copy_solution(const cg_net *net, const cg_job *job, const cg_view *base)
{
    double *second = memcpy(job->preset + job->preset_size, job->preset, (size_t)job->preset_size * sizeof(double));
    cg_state cold = cg_preset_at(job, job->preset), warm = cg_preset_at(job, second);
    for (int k = 0; k < net->link_count; k++) {
        warm.flow_cfs[k] = base->state.flow_cfs[k];
        warm.link_code[k] = (int)base->state.link_code[k] & ~CG_HELD;
    }
    for (int group = 0; group < net->controlled_count; group++)
        restart_link(&warm, &cold, net->controlled_link[group]);
    for (int pump = 0; pump < net->pump_count; pump++)
        if (net->pump_law[pump] == CG_PUMP_CONSTANT_POWER || warm.link_code[net->pipe_slots + pump] >= 2 * CG_CLOSED)
            restart_link(&warm, &cold, net->pipe_slots + pump);
    memcpy(warm.head_ft, base->state.head_ft, (size_t)net->junction_count * sizeof(double));
    int kinds = base->job.outflow_kinds < job->outflow_kinds ? base->job.outflow_kinds : job->outflow_kinds;
    memcpy(warm.outflow_cfs, base->state.outflow_cfs, (size_t)kinds * (size_t)net->junction_slots * sizeof(double));
}

cg_status cg_warm_up(const cg_network *network, const cg_batch_options *options, cg_task *task, cg_job *job,
                     cg_error *err)
{
    // A resumed run is already near its solution, and only gains the stricter test of convergence.
    bool is_loose = cg_net_for_job(&network->net, job).accuracy > loosest_accuracy && !job->is_resumed;
    if (options->starts_cold || options->duration_s > 0 || options->start_state_count > 1 || is_loose)
        return CG_OK;
    cg_run_options run_options = {.scenarios = options->guess,
                                  .accuracy = options->accuracy,
                                  .start_state = job->is_resumed ? options->start_states : NULL};
    cg_run *run = NULL;
    const cg_instant *instant = NULL;
    cg_task base_task = *task; // its times count as set-up, which the caller measures
    cg_status status = cg_run_create(network, &run_options, &base_task, &run, err);
    if (status == CG_OK)
        status = cg_run_step(run, &instant, err);
    if (status == CG_OK && instant->converged && instant->cut_off_count == 0 &&
        (instant->departures & CG_DEPARTED_VALVE_OPENED) == 0 && job->preset[job->at.cut_count] == 0.0) {
        copy_solution(&network->net, job, cg_run_lane(run));
        job->starts_warm = true;
    }
    cg_run_destroy(run);
    return status;
}
