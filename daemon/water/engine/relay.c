#include "water/engine/relay.h"

#include "base/clock.h"
#include "water/engine/sampling.h"
#include "water/engine/shape.h"
#include "water/engine/spread.h"

// Long enough to hide the cost of a turn, short enough for other jobs and for results to flow.
static const double cpu_slice_us = 25000.0, gpu_slice_us = 4000.0;
enum { MAX_ROUNDS = 64 };

static void log_slice(cg_relay *relay, double elapsed_us)
{
    if (relay->log->slice_count < CG_BATCH_TIMED_SLICES)
        relay->log->slice_us[relay->log->slice_count] = elapsed_us;
    relay->log->slice_count++;
    relay->task->timing.solve_us += elapsed_us;
}

static int earlier(int scenario, const cg_own *lane)
{
    return lane->phase != CG_PHASE_IDLE && lane->scenario < scenario ? lane->scenario : scenario;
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
    cg_cpu_crew *crew = &relay->cpu;
    double start_us = cg_clock_us();
    crew->queue.limit = relay->offered;
    relay->deadline_us = start_us + cpu_slice_us;
    cg_pool_run(relay->pool, crew->group_count, run_group, relay);
    log_slice(relay, cg_clock_us() - start_us);
    relay->finished = atomic_load(&crew->queue.next);
    for (int i = 0; i < crew->group_count * crew->engine->lanes; i++)
        relay->finished = earlier(relay->finished, crew->views[i].own);
    return CG_OK;
}

// Moves the rows of scenarios [first, end) between a ring and its copy on the device.
static void move_rows(const cg_relay *relay, cg_gl *gl, int binding, int first, int end)
{
    const cg_job *job = &relay->job;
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

static int busy_groups(const cg_gpu_crew *crew, int width)
{
    int count = 0;
    for (int lane = 0, counted = CG_NONE; lane < crew->lane_count; lane++) {
        if (crew->roster->lanes[lane].phase != CG_PHASE_IDLE && lane / width != counted) {
            counted = lane / width;
            count++;
        }
    }
    return count;
}

// With nothing left to take up, the last scenarios get the threads of the lanes that are idle.
static int width_now(const cg_relay *relay)
{
    const cg_gpu_crew *crew = &relay->gpu;
    const cg_device *device = cg_gpu_device(crew->gpu);
    int width = crew->shape.width;
    while (crew->roster->next_scenario >= relay->offered && width > 1 &&
           2 * crew->lane_count / width <= device->max_groups &&
           busy_groups(crew, width / 2) <= device->multiprocessors)
        width /= 2;
    return width;
}

static int rounds_now(const cg_relay *relay)
{
    if (relay->rounds == 0)
        return 1;
    double fitting = relay->rounds * gpu_slice_us / (cg_gpu_crew_elapsed_us(&relay->gpu) + 1.0);
    int most = 4 * relay->rounds < MAX_ROUNDS ? 4 * relay->rounds : MAX_ROUNDS;
    return fitting < 1.0 ? 1 : fitting > most ? most : (int)fitting;
}

static cg_status take_turn(cg_gl *gl, void *context, cg_error *err)
{
    cg_relay *relay = context;
    cg_gpu_crew *crew = &relay->gpu;
    int *next = &crew->roster->next_scenario, collected = relay->finished;
    if (relay->rounds > 0) {
        CG_TRY(cg_gpu_crew_read(crew, gl, err));
        log_slice(relay, cg_gpu_crew_elapsed_us(crew));
        if (*next > relay->uploaded) {
            *next = relay->uploaded;
            cg_gl_upload(gl, crew->buffers[CG_BIND_LANES], offsetof(cg_roster, next_scenario), next, sizeof *next);
        }
        relay->finished = *next;
        for (int lane = 0; lane < crew->lane_count; lane++)
            relay->finished = earlier(relay->finished, &crew->roster->lanes[lane]);
    }
    double start_us = cg_clock_us();
    if (relay->draws)
        CG_TRY(cg_draw_on_gpu(relay, gl, relay->uploaded, relay->offered, err));
    else
        move_rows(relay, gl, CG_BIND_CELLS, relay->uploaded, relay->offered);
    relay->uploaded = relay->offered;
    double uploaded_us = cg_clock_us();
    if (relay->digest)
        CG_TRY(cg_digest_on_gpu(relay, gl, collected, relay->finished, err));
    if (relay->wants_rows)
        move_rows(relay, gl, CG_BIND_RESULTS, collected, relay->finished);
    cg_gl_seal_requests(gl);
    relay->task->timing.upload_us += uploaded_us - start_us;
    relay->task->timing.download_us += cg_clock_us() - uploaded_us;
    if (relay->finished < relay->count) {
        relay->rounds = rounds_now(relay);
        if (relay->job.share_count > 0)
            cg_spread_round(crew, gl, NULL, relay->offered);
        else
            cg_gpu_crew_dispatch(crew, gl, width_now(relay), relay->rounds, relay->offered);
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
