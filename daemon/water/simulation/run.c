#include "water/simulation/run.h"

#include "water/simulation/backend.h"
#include "water/simulation/warm_start.h"

#include <stdlib.h>

struct cg_run {
    cg_simulation *simulation;
};

cg_run_options cg_run_defaults(const cg_network *network, int duration_s)
{
    const cg_times *times = &network->model->times;
    cg_run_options options = {.duration_s = duration_s < 0 ? times->duration_s : duration_s};
    options.report_start_s = times->report_start_s > options.duration_s ? 0 : times->report_start_s;
    return options;
}

static cg_status begin(cg_run *run, const cg_network *network, const cg_run_options *options, cg_task *task,
                       cg_error *err)
{
    const cg_simulation_options where = {.gpu = options->gpu, .pool = options->pool};
    const cg_batch_options advance = {.duration_s = options->duration_s,
                                      .report_start_s = options->report_start_s,
                                      .start_states = options->start_state,
                                      .start_state_count = options->start_state != NULL,
                                      .wants_end_states = options->wants_end_state,
                                      .accuracy = options->accuracy};
    CG_TRY(cg_simulation_create(network, &where, task, &run->simulation, err));
    CG_TRY(cg_simulation_edit(run->simulation, options->scenarios, err));
    return cg_simulation_begin_instants(run->simulation, &advance, options->scenario, options->iterates, task, err);
}

cg_status cg_run_create(const cg_network *network, const cg_run_options *options, cg_task *task, cg_run **out,
                        cg_error *err)
{
    *out = NULL;
    cg_run *run = calloc(1, sizeof *run);
    if (!run)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    const cg_status status = begin(run, network, options, task, err);
    if (status == CG_OK)
        *out = run;
    else
        cg_run_destroy(run);
    return status;
}

void cg_run_destroy(cg_run *run)
{
    if (run)
        cg_simulation_destroy(run->simulation);
    free(run);
}

cg_status cg_run_step(cg_run *run, const cg_instant **out, cg_error *err)
{
    return cg_simulation_next_instant(run->simulation, out, err);
}

size_t cg_run_cg_iterations(const cg_run *run)
{
    const cg_iterate *iterate = run->simulation->instants.iterate;
    return iterate ? cg_iterate_count(iterate) : 0;
}

void cg_run_end_state(const cg_run *run, double *state)
{
    const cg_simulation *sim = run->simulation;
    const cg_workload *job = &sim->job;
    cg_write_state(sim->network, job, job->start_s + job->duration_s, sim->results + job->end_state_at, state);
}

const cg_view *cg_run_lane(const cg_run *run)
{
    return run->simulation->cpu.views;
}

cg_status cg_run_refine(cg_run *run, bool *has_settled, cg_error *err)
{
    const cg_simulation *sim = run->simulation;
    cg_view *lane = sim->cpu.views;
    lane->job.starts_warm = true;
    *lane->own = (cg_own){.phase = CG_PHASE_TRIAL,
                          .flags = CG_IS_WARM | CG_HAS_RULED | (lane->own->flags & CG_IS_RESUMED),
                          .start_s = lane->own->time_s,
                          .time_s = lane->own->time_s,
                          .next_edit_s = CG_NEVER_S,
                          .due_trial = lane->net.check_frequency};
    while (lane->own->phase == CG_PHASE_TRIAL) {
        CG_TRY(cg_task_poll(sim->task, 0, 0, err));
        sim->cpu.engine->round(lane);
    }
    *has_settled = (lane->own->flags & CG_CONVERGED) != 0 && lane->own->cut_count == 0;
    return CG_OK;
}
