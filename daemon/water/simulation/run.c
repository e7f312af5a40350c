#include "water/simulation/run.h"

#include "base/clock.h"
#include "water/simulation/cpu/lanes.h"
#include "water/simulation/gpu/lanes.h"
#include "water/simulation/gpu/shape.h"
#include "water/simulation/gpu/spread.h"
#include "water/simulation/iterate.h"
#include "water/simulation/snapshot.h"
#include "water/simulation/warm_start.h"

#include <stdlib.h>

// The most that a single slice keeps the GPU's thread.
static const double slice_us = 20000.0;

struct cg_run {
    const cg_network *network;
    cg_task *task;
    cg_workload job;
    double *cells, *result;
    cg_cpu_lanes cpu; // runs the rounds, or mirrors the device's lane
    cg_gpu_lanes gpu;
    cg_iterate *iterate; // NULL for the direct method
    cg_snapshot snapshot;
    double *trial_error, *trial_us;
    int trial_count, trial_capacity;
    double pending_us; // of rounds that made no trial
};

cg_run_options cg_run_defaults(const cg_network *network, int duration_s)
{
    const cg_times *times = &network->model->times;
    cg_run_options options = {.duration_s = duration_s < 0 ? times->duration_s : duration_s};
    options.report_start_s = times->report_start_s > options.duration_s ? 0 : times->report_start_s;
    return options;
}

bool cg_run_suits_gpu(const cg_network *network, const cg_run_options *options)
{
    const int least_junctions = 50000;
    return !options->iterates && network->net.core_count > 0 && network->net.junction_count >= least_junctions;
}

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
}

static cg_status upload_cells(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    cg_run *run = context;
    cg_gl_upload(gl, run->gpu.buffers[CG_BIND_CELLS], 0, run->cells, (size_t)run->job.cell_count * sizeof(double));
    return CG_OK;
}

static cg_status set_up(cg_run *run, const cg_run_options *options, cg_error *err)
{
    const cg_network *network = run->network;
    cg_workload *job = &run->job;
    double start_us = cg_clock_us();
    cg_workload_request request = {.scenarios = options->scenarios,
                                   .first = options->scenario,
                                   .count = 1,
                                   .duration_s = options->duration_s,
                                   .report_start_s = options->report_start_s,
                                   .start_states = options->start_state,
                                   .start_state_count = options->start_state != NULL,
                                   .accuracy = options->accuracy,
                                   .wants_end_states = options->wants_end_state};
    request.share_count = options->iterates;
    if (options->gpu && (options->iterates || network->net.core_count > 0))
        request.share_count = cg_spread_share_count(cg_gpu_device(options->gpu), &network->net);
    CG_TRY(cg_workload_build(network, &request, run->task, job, err));
    run->cells = calloc((size_t)job->cell_count + 1, sizeof(double));
    run->result = calloc((size_t)job->result_size, sizeof(double));
    if (!run->cells || !run->result)
        return no_memory(err);
    cg_workload_fill_cells(network, &request, job, 0, run->cells);
    CG_TRY(cg_snapshot_start(&run->snapshot, network, job, run->task, err));
    run->snapshot.pool = options->gpu ? options->pool : NULL;
    CG_TRY(cg_cpu_lanes_start(&run->cpu, cg_engine_for_one(), 1, &network->net, job, run->cells, run->result, run->task,
                              err));
    run->cpu.queue.limit = 1;
    if (options->iterates)
        CG_TRY(cg_iterate_create(run->cpu.views, options->gpu, options->pool, run->task, &run->iterate, err));
    run->task->timing.setup_us += cg_clock_us() - start_us;
    if (!options->gpu)
        return CG_OK;
    CG_TRY(cg_gpu_lanes_start(&run->gpu, options->gpu, network, job, CG_SHAPE_FOR_ONE, run->task, err));
    return job->cell_count > 0 ? cg_gpu_run(options->gpu, upload_cells, run, err) : CG_OK;
}

cg_status cg_run_create(const cg_network *network, const cg_run_options *options, cg_task *task, cg_run **out,
                        cg_error *err)
{
    *out = NULL;
    cg_run *run = calloc(1, sizeof *run);
    if (!run)
        return no_memory(err);
    run->network = network;
    run->task = task;
    cg_status status = set_up(run, options, err);
    if (status == CG_OK)
        *out = run;
    else
        cg_run_destroy(run);
    return status;
}

void cg_run_destroy(cg_run *run)
{
    if (!run)
        return;
    cg_iterate_destroy(run->iterate);
    cg_gpu_lanes_free(&run->gpu);
    cg_cpu_lanes_free(&run->cpu);
    cg_snapshot_free(&run->snapshot);
    cg_blocks_free(&run->job.blocks);
    free(run->cells);
    free(run->result);
    free(run->trial_error);
    free(run->trial_us);
    free(run);
}

static bool has_instant(const cg_own *own)
{
    return own->phase == CG_PHASE_REPORTED || own->phase == CG_PHASE_IDLE;
}

// Makes room for one more trial at least.
static cg_status make_room(cg_run *run, cg_error *err)
{
    if (run->trial_count < run->trial_capacity)
        return CG_OK;
    size_t capacity = 2 * (size_t)run->trial_capacity + 64;
    if (capacity > CG_MAX_TIME_S)
        return cg_fail(err, CG_ERR_LIMIT, "one instant has taken %d trials", run->trial_count);
    CG_TRY(cg_task_reserve(run->task, capacity * sizeof(double), err));
    double *errors = realloc(run->trial_error, capacity * sizeof *errors);
    run->trial_error = errors ? errors : run->trial_error;
    double *times = realloc(run->trial_us, capacity * sizeof *times);
    run->trial_us = times ? times : run->trial_us;
    if (!errors || !times)
        return no_memory(err);
    run->trial_capacity = (int)capacity;
    return CG_OK;
}

// A trial's time includes the work that led up to it: moving the tanks, and setting demands and controls.
static void record_round(cg_run *run, double elapsed_us)
{
    const cg_own *own = run->cpu.views->own;
    run->task->timing.solve_us += elapsed_us;
    run->pending_us += elapsed_us;
    if (own->phase == CG_PHASE_ADVANCE || own->phase == CG_PHASE_WAITING)
        return;
    run->trial_error[run->trial_count] = own->error;
    run->trial_us[run->trial_count++] = run->pending_us;
    run->pending_us = 0.0;
}

static bool awaits_heads(const cg_run *run)
{
    int phase = run->cpu.views->own->phase;
    return run->job.is_split && (phase == CG_PHASE_WAITING || phase == CG_PHASE_TRIAL);
}

static cg_status linearise_on_device(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    cg_run *run = context;
    cg_spread_fetch_laws(&run->gpu, gl, &run->cpu.views->state);
    return CG_OK;
}

// A trial by conjugate gradients, up to its round.
static cg_status iterate_trial(cg_run *run, cg_error *err)
{
    double start_us = cg_clock_us();
    if (run->gpu.gpu)
        CG_TRY(cg_gpu_run(run->gpu.gpu, linearise_on_device, run, err));
    else
        run->cpu.engine->linearise(run->cpu.views);
    CG_TRY(cg_iterate_heads(run->iterate, err));
    if (!run->gpu.gpu)
        run->cpu.engine->finish(run->cpu.views);
    double elapsed_us = cg_clock_us() - start_us;
    run->task->timing.solve_us += elapsed_us;
    run->pending_us += elapsed_us;
    return CG_OK;
}

static cg_status run_on_device(cg_gl *gl, void *context, cg_error *err)
{
    cg_run *run = context;
    cg_gpu_lanes *lanes = &run->gpu;
    const cg_view *mirror = run->cpu.views;
    double start_us = cg_clock_us();
    do {
        if (run->job.is_split)
            cg_spread_round(lanes, gl, run->iterate ? &mirror->state : NULL, 1);
        else
            cg_gpu_lanes_dispatch(lanes, gl, 1, 1);
        CG_TRY(cg_gpu_lanes_read(lanes, gl, err));
        *mirror->own = lanes->own;
        record_round(run, cg_gpu_lanes_elapsed_us(lanes));
    } while (!has_instant(mirror->own) && !run->iterate && run->trial_count < run->trial_capacity &&
             cg_clock_us() < start_us + slice_us);
    if (!has_instant(mirror->own))
        return CG_OK;
    start_us = cg_clock_us();
    if (mirror->own->phase == CG_PHASE_IDLE && run->job.end_state_at != 0)
        cg_gl_request(gl, lanes->buffers[CG_BIND_RESULTS], 0, run->result,
                      (size_t)run->job.result_size * sizeof(double));
    // What follows `cause` is read only for links that can switch, or for quirks.
    int shown_size =
        run->snapshot.instant.switch_count > 0 || mirror->own->quirks != 0 ? run->job.shown_size : run->job.at.cause;
    cg_gl_copy_with(gl, run->snapshot.pool);
    cg_gl_download(gl, lanes->buffers[CG_BIND_STATE], 0, mirror->state.head_ft, (size_t)shown_size * sizeof(double));
    cg_gl_copy_with(gl, NULL);
    run->task->timing.download_us += cg_clock_us() - start_us;
    return CG_OK;
}

cg_status cg_run_step(cg_run *run, const cg_instant **out, cg_error *err)
{
    const cg_view *lane = run->cpu.views;
    run->trial_count = 0;
    do {
        CG_TRY(cg_task_poll(run->task, lane->own->instant ? lane->own->time_s - run->job.start_s : 0,
                            run->job.duration_s, err));
        CG_TRY(make_room(run, err));
        if (run->iterate && awaits_heads(run))
            CG_TRY(iterate_trial(run, err));
        if (run->gpu.gpu) {
            CG_TRY(cg_gpu_run(run->gpu.gpu, run_on_device, run, err));
        } else {
            double start_us = cg_clock_us();
            run->cpu.engine->round(lane);
            record_round(run, cg_clock_us() - start_us);
        }
    } while (!has_instant(lane->own));
    cg_snapshot_show(&run->snapshot, run->network, &run->job, &lane->state, lane->own);
    run->snapshot.instant.trial_count = run->trial_count;
    run->snapshot.instant.trial_error = run->trial_error;
    run->snapshot.instant.trial_us = run->trial_us;
    *out = &run->snapshot.instant;
    return CG_OK;
}

double cg_run_head_error_ft(cg_run *run, const cg_instant *instant, int *link)
{
    cg_snapshot_restore(instant, run->snapshot.pool, run->network, &run->cpu.views->state);
    double error_ft = run->cpu.engine->head_error_ft(run->cpu.views, link);
    *link = *link == CG_NONE ? CG_NONE : run->network->net.link_source[*link];
    return error_ft;
}

size_t cg_run_cg_iterations(const cg_run *run)
{
    return run->iterate ? cg_iterate_count(run->iterate) : 0;
}

void cg_run_end_state(const cg_run *run, double *state)
{
    cg_write_state(run->network, &run->job, run->job.start_s + run->job.duration_s, run->result + run->job.end_state_at,
                   state);
}

const cg_view *cg_run_lane(const cg_run *run)
{
    return run->cpu.views;
}

cg_status cg_run_refine(cg_run *run, bool *has_settled, cg_error *err)
{
    cg_view *lane = run->cpu.views;
    lane->job.starts_warm = true;
    *lane->own = (cg_own){.phase = CG_PHASE_TRIAL,
                          .flags = CG_IS_WARM | CG_HAS_RULED | (lane->own->flags & CG_IS_RESUMED),
                          .start_s = lane->own->time_s,
                          .time_s = lane->own->time_s,
                          .next_edit_s = CG_NEVER_S,
                          .due_trial = lane->net.check_frequency};
    while (lane->own->phase == CG_PHASE_TRIAL) {
        CG_TRY(cg_task_poll(run->task, 0, 0, err));
        run->cpu.engine->round(lane);
    }
    *has_settled = (lane->own->flags & CG_CONVERGED) != 0 && lane->own->cut_count == 0;
    return CG_OK;
}
