#include "water/engine/gpu_crew.h"

#include "base/clock.h"

#include <stdlib.h>

#define CG_TABLE_FIELD(name, count) int table_at_##name;
#define CG_INPUT_FIELD(name, count) int input_at_##name;

// The kernel's uniform block, field for field.
typedef struct layout_block {
    CG_NET_REALS(CG_REAL_FIELD)
    CG_NET_INTS(CG_INT_FIELD)
    CG_JOB_INTS(CG_INT_FIELD)
    CG_REAL_TABLES(CG_TABLE_FIELD)
    CG_INT_TABLES(CG_TABLE_FIELD)
    CG_REAL_INPUTS(CG_INPUT_FIELD)
    CG_INT_INPUTS(CG_INPUT_FIELD)
    cg_offsets state_at;
    int stride, state_size;
    int padding[4]; // std140 rounds a block up to 16 bytes
} layout_block;

#define COPY_NET(name) block.name = net->name;
#define COPY_JOB(name) block.name = job->name;
#define LOCATE_REAL_TABLE(name, count) block.table_at_##name = (int)(net->name - net->blocks.reals);
#define LOCATE_INT_TABLE(name, count) block.table_at_##name = (int)(net->name - net->blocks.ints);
#define LOCATE_REAL_INPUT(name, count) block.input_at_##name = (int)(job->name - job->blocks.reals);
#define LOCATE_INT_INPUT(name, count) block.input_at_##name = (int)(job->name - job->blocks.ints);

static layout_block describe(const cg_net *net, const cg_job *job, int stride)
{
    layout_block block = {.state_at = job->at, .stride = stride, .state_size = job->state_size};
    CG_NET_REALS(COPY_NET)
    CG_NET_INTS(COPY_NET)
    CG_JOB_INTS(COPY_JOB)
    CG_REAL_TABLES(LOCATE_REAL_TABLE)
    CG_INT_TABLES(LOCATE_INT_TABLE)
    CG_REAL_INPUTS(LOCATE_REAL_INPUT)
    CG_INT_INPUTS(LOCATE_INT_INPUT)
#define INTERLEAVE(name, count) block.state_at.name *= stride;
    CG_STATE(INTERLEAVE)
    return block;
}

static size_t roster_bytes(const cg_gpu_crew *crew)
{
    return sizeof(cg_roster) + (size_t)crew->lane_count * sizeof(int);
}

cg_status cg_gpu_crew_provide(cg_gpu_crew *crew, cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **out,
                              cg_error *err)
{
    size_t most_bytes = cg_gpu_device(crew->gpu)->max_block_bytes;
    if (size_bytes > most_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE,
                       "the job needs a buffer of %zu MiB, and this device allows %zu: use the cpu backend",
                       size_bytes >> 20, most_bytes >> 20);
    CG_TRY(cg_gl_acquire(gl, size_bytes + (size_bytes == 0), out, err));
    if (data && size_bytes > 0)
        cg_gl_upload(gl, *out, 0, data, size_bytes);
    return CG_OK;
}

static cg_status provide_blocks(cg_gpu_crew *crew, cg_gl *gl, const cg_blocks *blocks, cg_buffer **reals,
                                cg_buffer **ints, cg_error *err)
{
    if (!*reals)
        CG_TRY(cg_gpu_crew_provide(crew, gl, blocks->reals, blocks->real_count * sizeof(double), reals, err));
    return *ints ? CG_OK : cg_gpu_crew_provide(crew, gl, blocks->ints, blocks->int_count * sizeof(int), ints, err);
}

static cg_status set_up(cg_gl *gl, void *context, cg_error *err)
{
    cg_gpu_crew *crew = context;
    const cg_net *net = &crew->network->net;
    const cg_job *job = crew->job;
    cg_buffer **buffers = crew->buffers;
    cg_resident *resident = crew->network->resident;
    resident->gpu = crew->gpu;
    if (cg_gpu_has_dropped(crew->gpu, resident->real_tables)) {
        cg_gpu_release(crew->gpu, resident->real_tables);
        cg_gpu_release(crew->gpu, resident->int_tables);
        resident->real_tables = resident->int_tables = NULL;
    }
    CG_TRY(provide_blocks(crew, gl, &net->blocks, &resident->real_tables, &resident->int_tables, err));
    CG_TRY(provide_blocks(crew, gl, &job->blocks, &buffers[CG_BIND_REAL_INPUTS], &buffers[CG_BIND_INT_INPUTS], err));
    const cg_net seen = cg_net_for_job(net, job);
    layout_block block = describe(&seen, job, crew->shape.width);
    CG_TRY(cg_gpu_crew_provide(crew, gl, &block, sizeof block, &crew->layout, err));

    size_t lanes = (size_t)crew->lane_count, ring_bytes = (size_t)job->ring_size * sizeof(double);
    size_t state_bytes = lanes * (size_t)job->state_size * sizeof(double);
    size_t parent_bytes = lanes * ((size_t)net->junction_slots + 1) * sizeof(int);
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, ring_bytes * (size_t)job->cell_count, &buffers[CG_BIND_CELLS], err));
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, ring_bytes * (size_t)job->result_size, &buffers[CG_BIND_RESULTS], err));
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, state_bytes, &buffers[CG_BIND_STATE], err));
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, parent_bytes, &buffers[CG_BIND_PARENTS], err));
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, lanes * sizeof(cg_own), &buffers[CG_BIND_LANES], err));
    CG_TRY(cg_gpu_crew_provide(crew, gl, NULL, 2 * roster_bytes(crew), &buffers[CG_BIND_ROSTER], err));
    cg_gl_upload(gl, buffers[CG_BIND_ROSTER], 0, crew->roster, sizeof(cg_roster));
    cg_gl_zero(gl, buffers[CG_BIND_LANES], 0, lanes * sizeof(cg_own));
    cg_gl_zero(gl, buffers[CG_BIND_STATE], 0, state_bytes);
    return CG_OK;
}

cg_status cg_gpu_crew_start(cg_gpu_crew *crew, cg_gpu *gpu, const cg_network *network, const cg_job *job,
                            cg_crew_shape shape, cg_task *task, cg_error *err)
{
    *crew = (cg_gpu_crew){.gpu = gpu, .network = network, .job = job, .shape = shape};
    crew->lane_count = shape.groups * shape.width;
    crew->roster = calloc(1, roster_bytes(crew));
    crew->pairs = calloc((size_t)crew->lane_count, sizeof(int));
    if (!crew->roster || !crew->pairs)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    double start_us = cg_clock_us();
    cg_status status = cg_gpu_run(gpu, set_up, crew, err);
    task->timing.upload_us += cg_clock_us() - start_us;
    return status;
}

void cg_gpu_crew_free(cg_gpu_crew *crew)
{
    if (crew->gpu) {
        cg_gpu_release(crew->gpu, crew->layout);
        for (int i = 0; i < CG_BINDINGS; i++)
            cg_gpu_release(crew->gpu, crew->buffers[i]);
    }
    free(crew->roster);
    free(crew->pairs);
    *crew = (cg_gpu_crew){0};
}

void cg_gpu_crew_bind(const cg_gpu_crew *crew, cg_gl *gl)
{
    cg_gl_bind_uniform(gl, CG_BIND_LAYOUT, crew->layout);
    cg_gl_bind(gl, CG_BIND_REAL_TABLES, crew->network->resident->real_tables);
    cg_gl_bind(gl, CG_BIND_INT_TABLES, crew->network->resident->int_tables);
    for (int i = CG_BIND_REAL_INPUTS; i < CG_BINDINGS; i++)
        cg_gl_bind(gl, i, crew->buffers[i]);
}

// Few lanes of a workgroup look for cut-off parts at once, so the judge gives each a larger team.
static int stage_width(const cg_gpu_crew *crew, int stage, int width)
{
    const cg_device *device = cg_gpu_device(crew->gpu);
    const int junction_count = crew->network->net.junction_count, fewest_junctions = 1024, junctions_per_thread = 16;
    if (stage != CG_STAGE_JUDGE || device->software || junction_count < fewest_junctions)
        return width;
    while (width > 1 && junction_count > junctions_per_thread * (CG_HARDWARE_GROUP / width))
        width /= 2;
    return width;
}

static bool is_pair_busy(const cg_gpu_crew *crew, int lane)
{
    return crew->roster->scenarios[lane] != CG_NONE || crew->roster->scenarios[lane + 1] != CG_NONE;
}

// Lists the pairs at work, and idle ones to fill the last group. Returns the narrowest shape that runs them all at
// once.
static cg_crew_shape list_pairs(cg_gpu_crew *crew, cg_gl *gl)
{
    int count = 0, width = crew->shape.width;
    for (int lane = 0; lane < crew->lane_count; lane += 2)
        if (is_pair_busy(crew, lane))
            crew->pairs[count++] = lane;
    while (width > 2 && 2 * count <= cg_gpu_device(crew->gpu)->multiprocessors * (width / 2))
        width /= 2;
    for (int lane = 0; 2 * count % width != 0; lane += 2)
        if (!is_pair_busy(crew, lane))
            crew->pairs[count++] = lane;
    size_t list_at = offsetof(cg_roster, scenarios) + (size_t)crew->lane_count * sizeof(int);
    cg_gl_upload(gl, crew->buffers[CG_BIND_ROSTER], list_at, crew->pairs, (size_t)count * sizeof(int));
    return (cg_crew_shape){width, 2 * count / width};
}

void cg_gpu_crew_dispatch(cg_gpu_crew *crew, cg_gl *gl, int rounds, int limit)
{
    const bool is_listed = crew->is_listed = crew->shape.width > 1 && crew->roster->next_scenario >= limit;
    const cg_crew_shape shape = is_listed ? list_pairs(crew, gl) : crew->shape;
    const int width = shape.width;
    const char *const names[CG_STAGES] = {[CG_STAGE_ADVANCE] = "water/stage_advance",
                                          [CG_STAGE_LINEARISE] = "water/stage_linearise",
                                          [CG_STAGE_SOLVE] = width > 1 ? "water/solve_pairs" : "water/solve_one",
                                          [CG_STAGE_UPDATE] = "water/stage_update",
                                          [CG_STAGE_JUDGE] = "water/stage_judge",
                                          [CG_STAGE_CONCLUDE] = "water/stage_conclude"};
    const cg_kernel *kernels[CG_STAGES];
    int widths[CG_STAGES];
    cg_gpu_crew_bind(crew, gl);
    for (int stage = 0; stage < CG_STAGES; stage++) {
        kernels[stage] = cg_gl_kernel(gl, names[stage]);
        widths[stage] = stage_width(crew, stage, width);
        cg_gl_set_int(gl, kernels[stage], CG_AT_WIDTH, widths[stage]);
        cg_gl_set_int(gl, kernels[stage], CG_AT_PAIRS, is_listed ? crew->lane_count : 0);
    }
    cg_gl_set_int(gl, kernels[CG_STAGE_ADVANCE], CG_AT_LIMIT, limit);
    int started = cg_gl_stamp(gl);
    for (int round = 0; round < rounds; round++) {
        for (int stage = 0; stage < CG_STAGES; stage++)
            if (stage != CG_STAGE_SOLVE || crew->job->share_count == 0)
                cg_gl_dispatch(gl, kernels[stage], shape.groups * width / widths[stage], 1);
        if (round == 1 && rounds > 4)
            cg_gl_flush(gl); // the device starts while the rest is queued
    }
    int ended = cg_gl_stamp(gl);
    cg_gl_keep_stamp(gl, started, crew->buffers[CG_BIND_ROSTER], offsetof(cg_roster, started_ns));
    cg_gl_keep_stamp(gl, ended, crew->buffers[CG_BIND_ROSTER], offsetof(cg_roster, ended_ns));
}

cg_status cg_gpu_crew_read(cg_gpu_crew *crew, cg_gl *gl, cg_error *err)
{
    if (crew->lane_count == 1)
        cg_gl_request(gl, crew->buffers[CG_BIND_LANES], 0, &crew->own, sizeof crew->own);
    cg_gl_download(gl, crew->buffers[CG_BIND_ROSTER], 0, crew->roster, roster_bytes(crew));
    if (crew->roster->was_cut_short)
        return cg_fail(err, CG_ERR_DEVICE,
                       "%s cut the hydraulic kernel short: the job is too large for it, so use the cpu backend",
                       cg_gpu_device(crew->gpu)->name);
    return CG_OK;
}
