#include "water/simulation/gpu/lanes.h"

#include "base/clock.h"
#include "water/simulation/gpu/tapes.h"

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

static layout_block describe(const cg_net *net, const cg_workload *job, int stride)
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

static size_t progress_bytes(const cg_gpu_lanes *lanes)
{
    return sizeof(cg_progress) + (size_t)lanes->lane_count * sizeof(int);
}

static cg_status check_size(const cg_gpu_lanes *lanes, size_t size_bytes, cg_error *err)
{
    size_t most_bytes = cg_gpu_device(lanes->gpu)->max_block_bytes;
    if (size_bytes > most_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE,
                       "the job needs a buffer of %zu MiB, and this device allows %zu: use the cpu backend",
                       size_bytes >> 20, most_bytes >> 20);
    return CG_OK;
}

cg_status cg_gpu_lanes_provide(cg_gpu_lanes *lanes, cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **out,
                               cg_error *err)
{
    CG_TRY(check_size(lanes, size_bytes, err));
    CG_TRY(cg_gl_acquire(gl, size_bytes + (size_bytes == 0), out, err));
    if (data && size_bytes > 0)
        cg_gl_upload(gl, *out, 0, data, size_bytes);
    return CG_OK;
}

static cg_status ensure_table(const cg_gpu_lanes *lanes, cg_gl *gl, const void *data, size_t size_bytes,
                              cg_buffer **copy, cg_error *err)
{
    CG_TRY(check_size(lanes, size_bytes, err));
    return cg_gl_ensure_copy(gl, data, size_bytes, copy, err);
}

static cg_status set_up(cg_gl *gl, void *context, cg_error *err)
{
    cg_gpu_lanes *lanes = context;
    const cg_net *net = &lanes->network->net;
    const cg_workload *job = lanes->job;
    cg_buffer **buffers = lanes->buffers;
    cg_resident *resident = lanes->network->resident;
    resident->gpu = lanes->gpu;
    CG_TRY(ensure_table(lanes, gl, net->blocks.reals, net->blocks.real_count * sizeof(double), &resident->real_tables,
                        err));
    CG_TRY(ensure_table(lanes, gl, net->blocks.ints, net->blocks.int_count * sizeof(int), &resident->int_tables, err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, job->blocks.reals, job->blocks.real_count * sizeof(double),
                                &buffers[CG_BIND_REAL_INPUTS], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, job->blocks.ints, job->blocks.int_count * sizeof(int),
                                &buffers[CG_BIND_INT_INPUTS], err));
    const cg_net seen = cg_net_for_job(net, job);
    layout_block block = describe(&seen, job, lanes->shape.width);
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, &block, sizeof block, &lanes->layout, err));
    const cg_net skeleton = cg_skeleton_of(&seen);
    block = describe(&skeleton, job, lanes->shape.width);
    block.outflow_kinds = 0;
    if (job->takes_out_branches)
        CG_TRY(cg_gpu_lanes_provide(lanes, gl, &block, sizeof block, &lanes->skeleton_layout, err));

    size_t count = (size_t)lanes->lane_count, ring_bytes = (size_t)job->ring_size * sizeof(double);
    size_t state_bytes = count * (size_t)job->state_size * sizeof(double);
    size_t parent_bytes = count * ((size_t)net->junction_slots + 1) * sizeof(int);
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, ring_bytes * (size_t)job->cell_count, &buffers[CG_BIND_CELLS], err));
    CG_TRY(
        cg_gpu_lanes_provide(lanes, gl, NULL, ring_bytes * (size_t)job->result_size, &buffers[CG_BIND_RESULTS], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, state_bytes, &buffers[CG_BIND_STATE], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, parent_bytes, &buffers[CG_BIND_PARENTS], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, count * sizeof(cg_own), &buffers[CG_BIND_LANES], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, 2 * progress_bytes(lanes), &buffers[CG_BIND_PROGRESS], err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, 0, &buffers[CG_BIND_KEPT], err));
    cg_gl_upload(gl, buffers[CG_BIND_PROGRESS], 0, lanes->progress, sizeof(cg_progress));
    cg_gl_zero(gl, buffers[CG_BIND_LANES], 0, count * sizeof(cg_own));
    cg_gl_zero(gl, buffers[CG_BIND_STATE], 0, state_bytes);
    return cg_tapes_provide(lanes, gl, err);
}

cg_status cg_gpu_lanes_start(cg_gpu_lanes *lanes, cg_gpu *gpu, const cg_network *network, const cg_workload *job,
                             cg_group_shape shape, cg_task *task, cg_error *err)
{
    *lanes = (cg_gpu_lanes){.gpu = gpu, .network = network, .job = job, .shape = shape};
    lanes->lane_count = shape.groups * shape.width;
    lanes->progress = calloc(1, progress_bytes(lanes));
    lanes->pairs = calloc((size_t)lanes->lane_count, sizeof(int));
    if (!lanes->progress || !lanes->pairs)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
    CG_TRY(cg_complete_plan(network, err));
    double start_us = cg_clock_us();
    cg_status status = cg_gpu_run(gpu, set_up, lanes, err);
    task->timing.upload_us += cg_clock_us() - start_us;
    return status;
}

void cg_gpu_lanes_free(cg_gpu_lanes *lanes)
{
    if (lanes->gpu) {
        cg_gpu_release(lanes->gpu, lanes->layout);
        cg_gpu_release(lanes->gpu, lanes->skeleton_layout);
        for (int i = 0; i < CG_BINDINGS; i++)
            cg_gpu_release(lanes->gpu, lanes->buffers[i]);
        for (int i = 0; i < CG_MAX_TAPE_BUFFERS; i++)
            cg_gpu_release(lanes->gpu, lanes->tapes[i]);
    }
    free(lanes->progress);
    free(lanes->pairs);
    *lanes = (cg_gpu_lanes){0};
}

void cg_gpu_lanes_bind(const cg_gpu_lanes *lanes, cg_gl *gl)
{
    cg_gl_bind_uniform(gl, CG_BIND_LAYOUT, lanes->layout);
    cg_gl_bind(gl, CG_BIND_REAL_TABLES, lanes->network->resident->real_tables);
    cg_gl_bind(gl, CG_BIND_INT_TABLES, lanes->network->resident->int_tables);
    for (int i = CG_BIND_REAL_INPUTS; i < CG_BINDINGS; i++)
        cg_gl_bind(gl, i, i == CG_BIND_KEPT && lanes->kept_rows ? lanes->kept_rows : lanes->buffers[i]);
}

// Few lanes of a workgroup look for cut-off parts at once, so the judge gives each a larger team.
static int stage_width(const cg_gpu_lanes *lanes, int stage, int width)
{
    const cg_device *device = cg_gpu_device(lanes->gpu);
    const int junction_count = lanes->network->net.junction_count, fewest_junctions = 1024, junctions_per_thread = 64;
    if (stage != CG_STAGE_JUDGE || device->software || junction_count < fewest_junctions)
        return width;
    while (width > 1 && junction_count > junctions_per_thread * (CG_HARDWARE_GROUP / width))
        width /= 2;
    return width;
}

static bool is_pair_busy(const cg_gpu_lanes *lanes, int lane)
{
    return lanes->progress->scenarios[lane] != CG_NONE || lanes->progress->scenarios[lane + 1] != CG_NONE;
}

// Lists the pairs at work, and idle ones to fill the last group. Returns the narrowest shape that runs them all at
// once.
static cg_group_shape list_pairs(cg_gpu_lanes *lanes, cg_gl *gl)
{
    int count = 0, width = lanes->shape.width;
    for (int lane = 0; lane < lanes->lane_count; lane += 2)
        if (is_pair_busy(lanes, lane))
            lanes->pairs[count++] = lane;
    while (width > 2 && 2 * count <= cg_gpu_device(lanes->gpu)->multiprocessors * (width / 2))
        width /= 2;
    for (int lane = 0; 2 * count % width != 0; lane += 2)
        if (!is_pair_busy(lanes, lane))
            lanes->pairs[count++] = lane;
    size_t list_at = offsetof(cg_progress, scenarios) + (size_t)lanes->lane_count * sizeof(int);
    cg_gl_upload(gl, lanes->buffers[CG_BIND_PROGRESS], list_at, lanes->pairs, (size_t)count * sizeof(int));
    return (cg_group_shape){width, 2 * count / width};
}

// Lanes with outflows solve the whole matrix, and then the others the skeleton's.
static void dispatch_solve(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_kernel *kernel, int groups)
{
    const cg_workload *job = lanes->job;
    if (!job->is_split && (!job->takes_out_branches || job->outflow_kinds != 0))
        cg_gl_dispatch(gl, kernel, groups, 1);
    if (!job->takes_out_branches)
        return;
    cg_gl_bind_uniform(gl, CG_BIND_LAYOUT, lanes->skeleton_layout);
    cg_gl_dispatch(gl, kernel, groups, 1);
    cg_gl_bind_uniform(gl, CG_BIND_LAYOUT, lanes->layout);
}

void cg_gpu_lanes_dispatch(cg_gpu_lanes *lanes, cg_gl *gl, int rounds, int limit)
{
    const bool can_list = lanes->shape.width > 1 && !lanes->tapes[1]; // a workgroup sees one buffer of tapes
    const bool is_listed = lanes->is_listed = can_list && lanes->progress->next_scenario >= limit;
    const cg_group_shape shape = is_listed ? list_pairs(lanes, gl) : lanes->shape;
    const int width = shape.width;
    const char *const names[CG_STAGES] = {[CG_STAGE_ADVANCE] = "water/kernels/stage_advance",
                                          [CG_STAGE_LINEARISE] = "water/kernels/stage_linearise",
                                          [CG_STAGE_SOLVE] =
                                              width > 1 ? "water/kernels/solve_pairs" : "water/kernels/solve_one",
                                          [CG_STAGE_UPDATE] = "water/kernels/stage_update",
                                          [CG_STAGE_JUDGE] = "water/kernels/stage_judge",
                                          [CG_STAGE_CONCLUDE] = "water/kernels/stage_conclude"};
    const cg_kernel *kernels[CG_STAGES];
    int widths[CG_STAGES];
    cg_gpu_lanes_bind(lanes, gl);
    for (int stage = 0; stage < CG_STAGES; stage++) {
        kernels[stage] = cg_gl_kernel(gl, names[stage]);
        widths[stage] = stage_width(lanes, stage, width);
        cg_gl_set_int(gl, kernels[stage], CG_AT_WIDTH, widths[stage]);
        cg_gl_set_int(gl, kernels[stage], CG_AT_PAIRS, is_listed ? lanes->lane_count : 0);
    }
    cg_gl_set_int(gl, kernels[CG_STAGE_ADVANCE], CG_AT_LIMIT, limit);
    cg_tapes_prepare(lanes, gl, width, is_listed ? lanes->lane_count : 0);
    int started = cg_gl_stamp(gl);
    for (int round = 0; round < rounds; round++) {
        for (int stage = 0; stage < CG_STAGES; stage++)
            if (stage == CG_STAGE_SOLVE)
                dispatch_solve(lanes, gl, kernels[stage], shape.groups * width / widths[stage]);
            else
                cg_gl_dispatch(gl, kernels[stage], shape.groups * width / widths[stage], 1);
        cg_tapes_dispatch(lanes, gl, shape.groups);
        if (lanes->after_round)
            lanes->after_round(gl, lanes->after_round_context);
        if (round == 1 && rounds > 4)
            cg_gl_flush(gl); // the device starts while the rest is queued
    }
    int ended = cg_gl_stamp(gl);
    cg_gl_keep_stamp(gl, started, lanes->buffers[CG_BIND_PROGRESS], offsetof(cg_progress, started_ns));
    cg_gl_keep_stamp(gl, ended, lanes->buffers[CG_BIND_PROGRESS], offsetof(cg_progress, ended_ns));
}

cg_status cg_gpu_lanes_read(cg_gpu_lanes *lanes, cg_gl *gl, cg_error *err)
{
    if (lanes->lane_count == 1)
        cg_gl_request(gl, lanes->buffers[CG_BIND_LANES], 0, &lanes->own, sizeof lanes->own);
    cg_gl_download(gl, lanes->buffers[CG_BIND_PROGRESS], 0, lanes->progress, progress_bytes(lanes));
    if (lanes->progress->was_cut_short)
        return cg_fail(err, CG_ERR_DEVICE,
                       "%s cut the hydraulic kernel short: the job is too large for it, so use the cpu backend",
                       cg_gpu_device(lanes->gpu)->name);
    return CG_OK;
}
