#include "water/simulation/relay.h"

#include "base/clock.h"
#include "water/simulation/gpu/spread.h"
#include "water/simulation/sampling.h"

// Long enough to hide the cost of a turn, short enough for other jobs and for results to flow.
static const double cpu_slice_us = 25000.0, gpu_slice_us = 4000.0;
enum { MAX_ROUNDS = 24 };

static void log_slice(cg_relay *relay, double elapsed_us)
{
    if (relay->log->slice_count < CG_BATCH_TIMED_SLICES)
        relay->log->slice_us[relay->log->slice_count] = elapsed_us;
    relay->log->slice_count++;
    relay->task->timing.solve_us += elapsed_us;
}

static int earlier(int scenario, int under_way)
{
    return under_way != CG_NONE && under_way < scenario ? under_way : scenario;
}

static void run_group(void *context, int group)
{
    const cg_relay *relay = context;
    const cg_engine *engine = relay->cpu.engine;
    while (engine->round(relay->cpu.views + (size_t)group * (size_t)engine->lanes) &&
           cg_clock_us() < relay->deadline_us)
        continue;
}

cg_status cg_relay_on_cpu(cg_relay *relay, cg_error *err)
{
    (void)err;
    cg_cpu_lanes *lanes = &relay->cpu;
    double start_us = cg_clock_us();
    lanes->queue.limit = relay->offered;
    relay->deadline_us = start_us + cpu_slice_us;
    cg_pool_run(relay->pool, lanes->group_count, run_group, relay);
    log_slice(relay, cg_clock_us() - start_us);
    relay->finished = atomic_load(&lanes->queue.next);
    for (const cg_view *lane = lanes->views; lane < lanes->views + lanes->group_count * lanes->engine->lanes; lane++)
        relay->finished = earlier(relay->finished, lane->own->phase == CG_PHASE_IDLE ? CG_NONE : lane->own->scenario);
    return CG_OK;
}

// Moves the rows of scenarios [first, end) between a ring and its copy on the device.
static void move_rows(const cg_relay *relay, cg_gl *gl, int binding, int first, int end)
{
    const cg_workload *job = &relay->job;
    bool is_upload = binding == CG_BIND_CELLS;
    size_t row_size = (size_t)(is_upload ? job->cell_count : job->result_size);
    while (first < end && row_size > 0) {
        int row = first % job->ring_size,
            count = end - first < job->ring_size - row ? end - first : job->ring_size - row;
        size_t at = (size_t)row * row_size, size_bytes = (size_t)count * row_size * sizeof(double);
        if (is_upload)
            cg_gl_upload(gl, relay->gpu.buffers[binding], at * sizeof(double), relay->cells + at, size_bytes);
        else
            cg_gl_request(gl, relay->gpu.buffers[binding], at * sizeof(double), relay->results + at, size_bytes);
        first += count;
    }
}

// As many as fit a slice, going by the last unless that ran fewer lanes. Rounds after a steady batch's last scenario
// would be wasted, and that comes a few rounds after it is taken up.
static int rounds_now(const cg_relay *relay)
{
    const cg_gpu_lanes *lanes = &relay->gpu;
    const int few = 4, light_junctions = 1000000;
    if (relay->rounds == 0 || (lanes->is_listed && lanes->progress->next_scenario < relay->offered))
        return (double)lanes->lane_count * relay->network->net.junction_count < light_junctions ? few : 1;
    double fitting = relay->rounds * gpu_slice_us / (cg_gpu_lanes_elapsed_us(lanes) + 1.0);
    int most = 4 * relay->rounds < MAX_ROUNDS ? 4 * relay->rounds : MAX_ROUNDS;
    if (relay->job.duration_s == 0 && relay->count - lanes->progress->next_scenario < lanes->lane_count)
        most = few;
    return fitting < 1.0 ? 1 : fitting > most ? most : (int)fitting;
}

static cg_status take_turn(cg_gl *gl, void *context, cg_error *err)
{
    cg_relay *relay = context;
    cg_gpu_lanes *lanes = &relay->gpu;
    int *next = &lanes->progress->next_scenario, collected = relay->finished;
    if (relay->rounds > 0) {
        CG_TRY(cg_gpu_lanes_read(lanes, gl, err));
        log_slice(relay, cg_gpu_lanes_elapsed_us(lanes));
        if (*next > relay->uploaded) {
            *next = relay->uploaded;
            cg_gl_upload(gl, lanes->buffers[CG_BIND_PROGRESS], offsetof(cg_progress, next_scenario), next,
                         sizeof *next);
        }
        relay->finished = *next;
        for (int lane = 0; lane < lanes->lane_count; lane++)
            relay->finished = earlier(relay->finished, lanes->progress->scenarios[lane]);
    }
    double start_us = cg_clock_us();
    if (relay->draws)
        CG_TRY(cg_draw_on_gpu(relay, gl, relay->uploaded, relay->offered, err));
    else
        move_rows(relay, gl, CG_BIND_CELLS, relay->uploaded, relay->offered);
    relay->uploaded = relay->offered;
    double uploaded_us = cg_clock_us();
    if (relay->statistics)
        CG_TRY(cg_statistics_on_gpu(relay, gl, collected, relay->finished, err));
    if (relay->wants_rows)
        move_rows(relay, gl, CG_BIND_RESULTS, collected, relay->finished);
    cg_gl_seal_requests(gl);
    relay->task->timing.upload_us += uploaded_us - start_us;
    relay->task->timing.download_us += cg_clock_us() - uploaded_us;
    if (relay->finished < relay->count) {
        relay->rounds = rounds_now(relay);
        if (relay->job.is_split)
            cg_spread_round(lanes, gl, NULL, relay->offered);
        else
            cg_gpu_lanes_dispatch(lanes, gl, relay->rounds, relay->offered);
        cg_gl_flush(gl);
    }
    start_us = cg_clock_us();
    cg_gl_collect(gl);
    relay->task->timing.download_us += cg_clock_us() - start_us;
    return CG_OK;
}

cg_status cg_relay_on_gpu(cg_relay *relay, cg_error *err)
{
    return cg_gpu_run(relay->gpu.gpu, take_turn, relay, err);
}
