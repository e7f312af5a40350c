#include "water/simulation/warm_start.h"

#include "water/model/scalar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A scenario must give the answer of a single run of the edited file, which stops short of the solution that a warm
// start finds. So there is no warm start with a loose ACCURACY, where the two differ on the network itself, or in a
// small network, where the trials saved are not worth any difference.
static const double loosest_accuracy = 0.001, largest_shift_ft = 0.02;
static const int fewest_junctions = 500;

static void restart_link(const cg_preset *warm, const cg_preset *cold, const cg_preset *base, int k)
{
    if (base->link_code[k] < 2 * CG_OPEN)
        warm->flow_cfs[k] = cold->flow_cfs[k];
    warm->link_code[k] = cold->link_code[k];
}

// Keeps the flows and the states that the hydraulics chose. Controls and patterns must act afresh in each scenario,
// whose tank levels or pressures may not trigger them, and a stopped pump must get its chance to run.
static void copy_solution(const cg_net *net, const cg_workload *job, const cg_warm_base *solution)
{
    const cg_preset base = {.head_ft = solution->carried,
                            .flow_cfs = solution->carried + solution->flow_at,
                            .link_code = solution->carried + solution->code_at,
                            .setting = solution->carried + solution->setting_at,
                            .outflow_cfs = solution->carried + solution->outflow_at};
    double *second = memcpy(job->preset + job->preset_size, job->preset, (size_t)job->preset_size * sizeof(double));
    cg_preset cold = cg_preset_at(job, job->preset), warm = cg_preset_at(job, second);
    for (int k = 0; k < net->link_count; k++) {
        warm.flow_cfs[k] = base.flow_cfs[k];
        warm.link_code[k] = (int)base.link_code[k] & ~CG_HELD;
        job->was_closed_in_base[k] =
            base.link_code[k] < 2 * CG_OPEN ||
            (k >= net->pipe_slots && k < net->pipe_slots + net->pump_count && base.setting[k - net->pipe_slots] <= 0.0);
    }
    for (int group = 0; group < net->controlled_count; group++)
        restart_link(&warm, &cold, &base, net->controlled_link[group]);
    for (int pump = 0; pump < net->pump_count; pump++)
        if (net->pump_law[pump] == CG_PUMP_CONSTANT_POWER || warm.link_code[net->pipe_slots + pump] >= 2 * CG_CLOSED)
            restart_link(&warm, &cold, &base, net->pipe_slots + pump);
    memcpy(warm.head_ft, base.head_ft, (size_t)net->junction_count * sizeof(double));
    int kinds = solution->outflow_kinds < job->outflow_kinds ? solution->outflow_kinds : job->outflow_kinds;
    memcpy(warm.outflow_cfs, base.outflow_cfs, (size_t)kinds * (size_t)net->junction_slots * sizeof(double));
    // A solution without outflows met every demand, whatever it was.
    for (int j = 0; kinds == 0 && job->outflow_kinds > 0 && j < net->junction_count; j++)
        warm.outflow_cfs[j] = CG_HUGE;
}

// A constant-power pump at rest leaves the heads behind it to chance.
static bool has_stalled_pump(const cg_model *model, const cg_instant *instant)
{
    for (const cg_pump *pump = model->pumps; pump < model->pumps + model->pump_count; pump++)
        if (pump->law == CG_PUMP_CONSTANT_POWER && instant->state[pump->link] != CG_CLOSED &&
            instant->flow_cfs[pump->link] < model->options.flow_tolerance_cfs)
            return true;
    return false;
}

static bool is_sound(const cg_instant *instant)
{
    return instant->converged && instant->cut_off_count == 0 && (instant->departures & CG_DEPARTED_VALVE_OPENED) == 0;
}

// Solves the base case as a single run would, then on to a warm start's own test. *is_usable says whether it may be
// the start, and, if `must_match`, whether the two agree.
static cg_status solve_base(const cg_network *network, cg_run *run, bool must_match, bool *is_usable, cg_error *err)
{
    const cg_instant *instant = NULL;
    CG_TRY(cg_run_step(run, &instant, err));
    *is_usable = is_sound(instant) && !(must_match && has_stalled_pump(network->model, instant));
    if (!*is_usable)
        return CG_OK;
    const double *refined_ft = cg_run_lane(run)->state.head_ft;
    CG_TRY(cg_run_refine(run, is_usable, err));
    for (int i = 0; must_match && i < network->model->junction_count; i++)
        *is_usable &= fabs(refined_ft[network->node_at[i]] - instant->head_ft[i]) <= largest_shift_ft;
    return CG_OK;
}

static cg_status find_base(const cg_network *network, const cg_run_options *options, bool must_match,
                           const cg_task *task, cg_warm_base *out, cg_error *err)
{
    cg_task base_task = *task; // its times count as set-up, which the caller measures
    cg_run *run = NULL;
    bool is_usable = false;
    cg_status status = cg_run_create(network, options, &base_task, &run, err);
    if (status == CG_OK)
        status = solve_base(network, run, must_match, &is_usable, err);
    if (status == CG_OK && is_usable) {
        const cg_view *lane = cg_run_lane(run);
        size_t size_bytes = (size_t)lane->job.carried_size * sizeof(double);
        const cg_offsets *at = &lane->job.at;
        *out = (cg_warm_base){.outflow_kinds = lane->job.outflow_kinds,
                              .flow_at = at->flow_cfs,
                              .code_at = at->link_code,
                              .setting_at = at->setting,
                              .outflow_at = at->outflow_cfs};
        out->carried = malloc(size_bytes);
        if (out->carried)
            memcpy(out->carried, lane->state.head_ft, size_bytes);
        else
            status = cg_fail(err, CG_ERR_MEMORY, "no memory for the start of the batch");
    }
    out->is_known = status == CG_OK;
    cg_run_destroy(run);
    return status;
}

// That of the file as it stands is found once, and stays with the network. *out borrows from it.
static cg_status find_plain_base(const cg_network *network, const cg_task *task, cg_warm_base *out, cg_error *err)
{
    cg_resident *resident = network->resident;
    pthread_mutex_lock(&resident->lock);
    *out = resident->base;
    pthread_mutex_unlock(&resident->lock);
    if (out->is_known)
        return CG_OK;
    CG_TRY(find_base(network, &(cg_run_options){0}, true, task, out, err));
    pthread_mutex_lock(&resident->lock);
    if (resident->base.is_known) // another job was quicker
        free(out->carried);
    else
        resident->base = *out;
    *out = resident->base;
    pthread_mutex_unlock(&resident->lock);
    return CG_OK;
}

cg_status cg_warm_up(const cg_network *network, const cg_batch_options *options, cg_task *task, cg_workload *job,
                     cg_error *err)
{
    // A resumed run, or one at an accuracy of its own, has no single run of a file to agree with.
    bool must_match = !job->is_resumed && options->accuracy == 0.0;
    bool is_loose = cg_net_for_job(&network->net, job).accuracy > loosest_accuracy && !job->is_resumed;
    bool is_ruled_at_start = job->is_corrected && !job->is_resumed && network->net.rule_count > 0;
    if (options->starts_cold || is_ruled_at_start || options->duration_s > 0 || options->start_state_count > 1 ||
        is_loose || (must_match && network->net.junction_count < fewest_junctions) ||
        job->preset[job->at.cut_count] != 0.0)
        return CG_OK;
    cg_warm_base own = {0}, *base = options->warm_base ? options->warm_base : &own;
    cg_warm_base plain = {0};
    cg_status status = CG_OK;
    if (must_match && !options->guess) {
        status = find_plain_base(network, task, &plain, err);
        base = &plain;
    } else if (!base->is_known) {
        cg_run_options run_options = {.scenarios = options->guess,
                                      .accuracy = options->accuracy,
                                      .start_state = job->is_resumed ? options->start_states : NULL};
        status = find_base(network, &run_options, must_match, task, base, err);
    }
    if (status == CG_OK && base->carried) {
        copy_solution(&network->net, job, base);
        job->starts_warm = true;
    }
    free(own.carried);
    return status;
}
