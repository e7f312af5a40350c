#include "water/simulation/instants.h"

#include "base/clock.h"
#include "water/simulation/backend.h"

#include <stdlib.h>

void cg_instants_free(cg_instants *instants)
{
    cg_iterate_destroy(instants->iterate);
    cg_snapshot_free(&instants->snapshot);
    free(instants->trial_error);
    free(instants->trial_us);
    *instants = (cg_instants){0};
}

cg_status cg_simulation_begin_instants(cg_simulation *simulation, const cg_batch_options *options, int scenario,
                                       bool iterates, cg_task *task, cg_error *err)
{
    cg_simulation *sim = simulation;
    const double start_us = cg_clock_us(), upload_us = task->timing.upload_us;
    cg_workload_request request = cg_workload_request_of(sim->scenarios, options);
    request.first = scenario;
    request.count = 1;
    sim->scenarios = NULL;
    CG_TRY(cg_simulation_begin(sim, &request, iterates, task, err));
    sim->draws = NULL;
    CG_TRY(cg_simulation_start_lanes(sim, err));
    cg_simulation_offer(sim, 0);
    CG_TRY(cg_snapshot_start(&sim->instants.snapshot, sim->network, &sim->job, task, err));
    sim->instants.snapshot.pool = sim->options.gpu ? sim->options.pool : NULL;
    if (iterates)
        CG_TRY(
            cg_iterate_create(sim->cpu.views, sim->options.gpu, sim->options.pool, task, &sim->instants.iterate, err));
    task->timing.setup_us += cg_clock_us() - start_us - (task->timing.upload_us - upload_us);
    return CG_OK;
}

// Makes room for one more trial at least.
static cg_status make_room(cg_instants *instants, cg_task *task, cg_error *err)
{
    if (instants->trial_count < instants->trial_capacity)
        return CG_OK;
    const size_t capacity = 2 * (size_t)instants->trial_capacity + 64;
    if (capacity > CG_MAX_TIME_S)
        return cg_fail(err, CG_ERR_LIMIT, "one instant has taken %d trials", instants->trial_count);
    CG_TRY(cg_task_reserve(task, capacity * sizeof(double), err));
    double *errors = realloc(instants->trial_error, capacity * sizeof *errors);
    instants->trial_error = errors ? errors : instants->trial_error;
    double *times = realloc(instants->trial_us, capacity * sizeof *times);
    instants->trial_us = times ? times : instants->trial_us;
    if (!errors || !times)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    instants->trial_capacity = (int)capacity;
    return CG_OK;
}

void cg_instants_record_work(cg_instants *instants, cg_task *task, double elapsed_us)
{
    task->timing.solve_us += elapsed_us;
    instants->pending_us += elapsed_us;
}

void cg_instants_record_round(cg_instants *instants, const cg_own *own, cg_task *task, double elapsed_us)
{
    cg_instants_record_work(instants, task, elapsed_us);
    if (own->phase == CG_PHASE_ADVANCE || own->phase == CG_PHASE_WAITING)
        return;
    instants->trial_error[instants->trial_count] = own->error;
    instants->trial_us[instants->trial_count++] = instants->pending_us;
    instants->pending_us = 0.0;
}

cg_status cg_simulation_next_instant(cg_simulation *simulation, const cg_instant **out, cg_error *err)
{
    cg_simulation *sim = simulation;
    cg_instants *instants = &sim->instants;
    const cg_view *lane = sim->cpu.views;
    instants->trial_count = 0;
    do {
        CG_TRY(cg_task_poll(sim->task, lane->own->time_s - lane->own->start_s, sim->job.duration_s, err));
        CG_TRY(make_room(instants, sim->task, err));
        CG_TRY(sim->backend->work_on_instant(sim, err));
    } while (!cg_has_instant(lane->own));
    cg_instant *instant = &instants->snapshot.instant;
    cg_snapshot_show(&instants->snapshot, sim->network, &sim->job, &lane->state, lane->own);
    instant->trial_count = instants->trial_count;
    instant->trial_error = instants->trial_error;
    instant->trial_us = instants->trial_us;
    *out = instant;
    return CG_OK;
}
