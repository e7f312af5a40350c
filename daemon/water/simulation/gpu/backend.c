// A simulation on the GPU. The host fills and empties the rings while the device runs its rounds.
#include "water/simulation/backend.h"

#include "base/clock.h"
#include "water/simulation/gpu/shape.h"
#include "water/simulation/gpu/spread.h"
#include "water/simulation/sampling.h"
#include "water/simulation/transfers.h"

#include <stdlib.h>

// Long enough to hide the cost of a turn, short enough for other jobs and for results to flow.
static const double batch_slice_us = 4000.0, instant_slice_us = 20000.0;
static const size_t slice_bytes = (size_t)128 << 20; // of kept rows
enum { MAX_ROUNDS = 24 };

// A network with a core gives each trial the whole device.
static cg_trial_split split_trials(const cg_simulation *sim, bool iterates)
{
    const cg_net *net = &sim->network->net;
    if (!iterates && net->core_count == 0)
        return (cg_trial_split){.is_split = false};
    return (cg_trial_split){.is_split = true,
                            .share_count = cg_spread_share_count(cg_gpu_device(sim->options.gpu), net)};
}

static int count_lanes(cg_simulation *sim, size_t *ring_room_bytes)
{
    const cg_device *device = cg_gpu_device(sim->options.gpu);
    sim->shape = sim->job.is_batch ? cg_shape_for_batch(device, sim->network, &sim->job, sim->count, sim->options.shape)
                                   : CG_SHAPE_FOR_ONE;
    if (sim->quality.is_on)
        cg_quality_fit_shape(sim);
    if (cg_buffer_room_bytes(device) < *ring_room_bytes)
        *ring_room_bytes = cg_buffer_room_bytes(device);
    return sim->shape.groups * sim->shape.width;
}

static cg_status start(cg_simulation *sim, cg_error *err)
{
    if (!sim->job.is_batch)
        CG_TRY(cg_cpu_lanes_start(&sim->cpu, cg_engine_for_one(), 1, &sim->network->net, &sim->job, sim->cells,
                                  sim->results, sim->task, err));
    CG_TRY(cg_gpu_lanes_start(&sim->gpu, sim->options.gpu, sim->network, &sim->job, sim->shape, sim->task, err));
    sim->gpu.kept_rows = sim->kept.device_rows;
    return sim->quality.is_on ? cg_quality_start_on_gpu(sim, err) : CG_OK;
}

// The buffers go back to the device's pool, from which the next advance takes them again.
static void finish(cg_simulation *sim)
{
    cg_sampling_free(sim);
    cg_gpu_release(sim->options.gpu, sim->passage);
    sim->passage = NULL;
    cg_gpu_lanes_free(&sim->gpu);
    sim->uploaded = sim->rounds = sim->rounds_made = 0;
}

// Moves the rows of scenarios [first, end) between a ring and its copy on the device.
static void move_rows(const cg_simulation *sim, cg_gl *gl, int binding, int first, int end)
{
    const cg_workload *job = &sim->job;
    bool is_upload = binding == CG_BIND_CELLS;
    size_t row_size = (size_t)(is_upload ? job->cell_count : job->result_size);
    while (first < end && row_size > 0) {
        int row = first % job->ring_size,
            count = end - first < job->ring_size - row ? end - first : job->ring_size - row;
        size_t at = (size_t)row * row_size, size_bytes = (size_t)count * row_size * sizeof(double);
        if (is_upload)
            cg_gl_upload_shared(gl, sim->options.pool, sim->gpu.buffers[binding], at * sizeof(double), sim->cells + at,
                                size_bytes);
        else
            cg_gl_request_shared(gl, sim->options.pool, sim->gpu.buffers[binding], at * sizeof(double),
                                 sim->results + at, size_bytes);
        first += count;
    }
}

// As many as fit a slice, going by the last unless that ran fewer lanes. Rounds after a steady batch's last scenario
// would be wasted, and that comes a few rounds after it is taken up.
static int rounds_now(const cg_simulation *sim)
{
    const cg_gpu_lanes *lanes = &sim->gpu;
    const int few = 4, light_junctions = 1000000;
    if (sim->rounds == 0 || (lanes->is_listed && lanes->progress->next_scenario < sim->offered))
        return (double)lanes->lane_count * sim->network->net.junction_count < light_junctions ? few : 1;
    double fitting = sim->rounds * batch_slice_us / (cg_gpu_lanes_elapsed_us(lanes) + 1.0);
    int most = 4 * sim->rounds < MAX_ROUNDS ? 4 * sim->rounds : MAX_ROUNDS;
    if (sim->job.duration_s == 0 && sim->count - lanes->progress->next_scenario < lanes->lane_count)
        most = few;
    return fitting < 1.0 ? 1 : fitting > most ? most : (int)fitting;
}

// A step is over in a few dozen rounds, so those after its end count. Each dispatch goes half of the way to where the
// last step ended, or a quarter further once it is past that.
static int rounds_of_step(const cg_simulation *sim)
{
    const int few = 4, most = sim->rounds > 0 ? rounds_now(sim) : 2 * rounds_now(sim);
    const int half = (sim->kept.most_rounds - sim->rounds_made + 1) / 2, quarter = sim->rounds_made / 4;
    const int wanted = half > quarter ? half : quarter;
    return wanted < few ? (few < most ? few : most) : wanted < most ? wanted : most;
}

static cg_status upload_offered(cg_simulation *sim, cg_gl *gl, cg_error *err)
{
    const double start_us = cg_clock_us();
    if (sim->draws)
        CG_TRY(cg_draw_on_gpu(sim, gl, sim->uploaded, sim->offered, err));
    else if (!cg_sources_give_all(sim))
        move_rows(sim, gl, CG_BIND_CELLS, sim->uploaded, sim->offered);
    CG_TRY(cg_take_sources_on_gpu(sim, gl, sim->uploaded, sim->offered, err));
    sim->uploaded = sim->offered;
    sim->task->timing.upload_us += cg_clock_us() - start_us;
    return CG_OK;
}

// Waits for the dispatch in flight, whose lanes could take the scenarios below `limit`.
static cg_status read_progress(cg_simulation *sim, cg_gl *gl, int limit, cg_error *err)
{
    cg_gpu_lanes *lanes = &sim->gpu;
    int *next = &lanes->progress->next_scenario;
    CG_TRY(cg_gpu_lanes_read(lanes, gl, err));
    cg_simulation_log_slice(sim, cg_gpu_lanes_elapsed_us(lanes));
    if (*next > limit) {
        *next = limit;
        cg_gl_upload(gl, lanes->buffers[CG_BIND_PROGRESS], offsetof(cg_progress, next_scenario), next, sizeof *next);
    }
    sim->finished = *next;
    for (int lane = 0; lane < lanes->lane_count; lane++)
        sim->finished = cg_earlier_scenario(sim->finished, lanes->progress->scenarios[lane]);
    if (sim->quality.is_on)
        CG_TRY(cg_quality_read_on_gpu(sim, gl, err));
    sim->finished = cg_quality_stage_finished(&sim->quality, sim->finished);
    return CG_OK;
}

// The host copies new cells while the last dispatch runs, and finished rows while the next does.
// Water quality takes its frames after as many rounds as there is room for, which may be none.
static void dispatch(cg_simulation *sim, cg_gl *gl)
{
    int rounds = sim->kept.count > 0 ? rounds_of_step(sim) : rounds_now(sim);
    if (sim->quality.is_on)
        rounds = cg_quality_rounds_that_fit(&sim->quality);
    sim->rounds = rounds > 0 ? rounds : 1;
    sim->rounds_made += rounds;
    if (sim->job.is_split && rounds > 0)
        cg_spread_round(&sim->gpu, gl, NULL, sim->offered);
    else
        cg_gpu_lanes_dispatch(&sim->gpu, gl, rounds, sim->offered);
    if (sim->quality.is_on)
        cg_quality_dispatch(sim, gl);
    cg_gl_flush(gl);
}

static cg_status take_turn(cg_gl *gl, void *context, cg_error *err)
{
    cg_simulation *sim = context;
    const int limit = sim->uploaded, collected = sim->finished;
    CG_TRY(upload_offered(sim, gl, err));
    if (sim->rounds > 0)
        CG_TRY(read_progress(sim, gl, limit, err));
    double start_us = cg_clock_us();
    if (sim->statistics)
        CG_TRY(cg_statistics_on_gpu(sim, gl, collected, sim->finished, err));
    CG_TRY(cg_fill_outlets_on_gpu(sim, gl, collected, sim->finished, err));
    if (sim->wants_rows && !cg_outlets_take_all(sim))
        move_rows(sim, gl, CG_BIND_RESULTS, collected, sim->finished);
    cg_gl_seal_requests(gl);
    sim->task->timing.download_us += cg_clock_us() - start_us;
    if (sim->finished < sim->count && !sim->quality.is_crowded)
        dispatch(sim, gl);
    else if (sim->job.writes_kept)
        sim->kept.most_rounds = sim->rounds_made;
    start_us = cg_clock_us();
    cg_gl_collect(gl);
    sim->task->timing.download_us += cg_clock_us() - start_us;
    return CG_OK;
}

static cg_status skip_finished(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    cg_simulation *sim = context;
    int *next = &sim->gpu.progress->next_scenario;
    *next = sim->uploaded = sim->finished;
    cg_gl_upload(gl, sim->gpu.buffers[CG_BIND_PROGRESS], offsetof(cg_progress, next_scenario), next, sizeof *next);
    return CG_OK;
}

// Takes up the unfinished scenarios again in fewer lanes, which have more room each for water quality.
static cg_status thin_out(cg_simulation *sim, cg_error *err)
{
    cg_quality_stage_close(sim);
    cg_gpu_lanes_free(&sim->gpu);
    sim->shape = cg_halved_shape(sim->shape);
    sim->rounds = 0;
    cg_quality_fit_shape(sim);
    CG_TRY(start(sim, err));
    return cg_gpu_run(sim->options.gpu, skip_finished, sim, err);
}

static cg_status work(cg_simulation *sim, cg_error *err)
{
    CG_TRY(cg_gpu_run(sim->options.gpu, take_turn, sim, err));
    return sim->quality.is_crowded ? thin_out(sim, err) : CG_OK;
}

static cg_status fetch_laws(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    cg_simulation *sim = context;
    cg_spread_fetch_laws(&sim->gpu, gl, &sim->cpu.views->state);
    return CG_OK;
}

static void fetch_instant(cg_simulation *sim, cg_gl *gl)
{
    const cg_view *mirror = sim->cpu.views;
    const cg_snapshot *snapshot = &sim->instants.snapshot;
    const double start_us = cg_clock_us();
    if (mirror->own->phase == CG_PHASE_IDLE && sim->job.end_state_at != 0)
        move_rows(sim, gl, CG_BIND_RESULTS, 0, 1);
    // What follows `cause` is read only for links that can switch, or for quirks.
    const int size =
        snapshot->instant.switch_count > 0 || mirror->own->quirks != 0 ? sim->job.shown_size : sim->job.at.cause;
    cg_gl_download_shared(gl, snapshot->pool, sim->gpu.buffers[CG_BIND_STATE], 0, mirror->state.head_ft,
                          (size_t)size * sizeof(double));
    sim->task->timing.download_us += cg_clock_us() - start_us;
}

// Queues one round at a time, so that each trial has its own time by the device's clock.
static cg_status take_rounds(cg_gl *gl, void *context, cg_error *err)
{
    cg_simulation *sim = context;
    cg_instants *instants = &sim->instants;
    const cg_view *mirror = sim->cpu.views;
    const double deadline_us = cg_clock_us() + instant_slice_us;
    move_rows(sim, gl, CG_BIND_CELLS, sim->uploaded, sim->offered);
    sim->uploaded = sim->offered;
    do {
        if (sim->job.is_split)
            cg_spread_round(&sim->gpu, gl, instants->iterate ? &mirror->state : NULL, 1);
        else
            cg_gpu_lanes_dispatch(&sim->gpu, gl, 1, 1);
        CG_TRY(cg_gpu_lanes_read(&sim->gpu, gl, err));
        *mirror->own = sim->gpu.own;
        cg_instants_record_round(instants, mirror->own, sim->task, cg_gpu_lanes_elapsed_us(&sim->gpu));
    } while (!cg_has_instant(mirror->own) && !instants->iterate && instants->trial_count < instants->trial_capacity &&
             cg_clock_us() < deadline_us);
    if (cg_has_instant(mirror->own))
        fetch_instant(sim, gl);
    return CG_OK;
}

static cg_status work_on_instant(cg_simulation *sim, cg_error *err)
{
    if (cg_awaits_heads(&sim->instants, sim->cpu.views->own)) {
        const double start_us = cg_clock_us();
        CG_TRY(cg_gpu_run(sim->options.gpu, fetch_laws, sim, err));
        CG_TRY(cg_iterate_heads(sim->instants.iterate, err));
        cg_instants_record_work(&sim->instants, sim->task, cg_clock_us() - start_us);
    }
    return cg_gpu_run(sim->options.gpu, take_rounds, sim, err);
}

typedef struct transfer {
    cg_simulation *sim;
    char *rows;
    size_t size_bytes, done_bytes;
    bool is_upload;
} transfer;

static cg_status transfer_some(cg_gl *gl, void *context, cg_error *err)
{
    transfer *t = context;
    cg_simulation *sim = t->sim;
    if (!sim->kept.device_rows) {
        CG_TRY(cg_gl_acquire(gl, t->size_bytes, &sim->kept.device_rows, err));
        cg_gl_pin(gl, sim->kept.device_rows);
    }
    const size_t at = t->done_bytes, size_bytes = t->size_bytes - at < slice_bytes ? t->size_bytes - at : slice_bytes;
    if (t->is_upload)
        cg_gl_upload_shared(gl, sim->options.pool, sim->kept.device_rows, at, t->rows + at, size_bytes);
    else
        cg_gl_download_shared(gl, sim->options.pool, sim->kept.device_rows, at, t->rows + at, size_bytes);
    t->done_bytes += size_bytes;
    return CG_OK;
}

static cg_status transfer_all(transfer t, cg_error *err)
{
    while (t.done_bytes < t.size_bytes)
        CG_TRY(cg_gpu_run(t.sim->options.gpu, transfer_some, &t, err));
    return CG_OK;
}

static cg_status take_rows(cg_simulation *sim, size_t size_bytes, double **out, cg_error *err)
{
    char *rows = malloc(size_bytes);
    const cg_status status = rows ? transfer_all((transfer){sim, rows, size_bytes, 0, false}, err)
                                  : cg_fail(err, CG_ERR_MEMORY, "no memory to keep the scenarios");
    if (status == CG_OK)
        *out = (double *)rows;
    else
        free(rows);
    return status;
}

static cg_status give_rows(cg_simulation *sim, size_t size_bytes, double *rows, cg_error *err)
{
    const size_t most_bytes = cg_gpu_device(sim->options.gpu)->max_block_bytes;
    cg_gpu_release(sim->options.gpu, sim->kept.device_rows);
    sim->kept.device_rows = NULL;
    const cg_status status =
        size_bytes <= most_bytes
            ? transfer_all((transfer){sim, (char *)rows, size_bytes, 0, true}, err)
            : cg_fail(err, CG_ERR_UNAVAILABLE,
                      "the scenarios need %zu MiB on the device, which allows %zu: keep fewer, or use the cpu backend",
                      size_bytes >> 20, most_bytes >> 20);
    free(rows);
    return status;
}

const cg_simulation_backend cg_gpu_backend = {split_trials,    count_lanes, start,     work,
                                              work_on_instant, finish,      take_rows, give_rows};
