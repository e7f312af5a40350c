#include "water/simulation/gpu/tapes.h"

#include "water/simulation/gpu/shape.h"

static const char *const kernel_names[CG_DERIVE_STEPS] = {
    [CG_DERIVE_DEVICES] = "water/kernels/derive_devices", [CG_DERIVE_RECORD] = "water/kernels/derive_record",
    [CG_DERIVE_FACTOR] = "water/kernels/derive_factor",   [CG_DERIVE_SEED] = "water/kernels/derive_seed",
    [CG_DERIVE_SOLVE] = "water/kernels/derive_solve",     [CG_DERIVE_COLLECT] = "water/kernels/derive_collect",
};

static size_t tape_bytes(const cg_workload *job)
{
    return (size_t)job->frame_count * (size_t)job->frame_size * sizeof(double);
}

static int groups_per_buffer(const cg_device *device, const cg_workload *job, int width)
{
    return (int)(cg_buffer_room_bytes(device) / tape_bytes(job) / (size_t)width);
}

// The tapes take at most a quarter of the device's memory.
cg_group_shape cg_tapes_fit(const cg_device *device, const cg_workload *job, cg_group_shape shape)
{
    if (job->slope_count == 0)
        return shape;
    const size_t fitting = device->memory_bytes / 4 / cg_buffer_room_bytes(device);
    const int buffers = fitting < CG_MAX_TAPE_BUFFERS ? (int)fitting : CG_MAX_TAPE_BUFFERS;
    while (shape.width > 1 && buffers * groups_per_buffer(device, job, shape.width) <= shape.groups * 2 / 3) {
        shape.width /= 2;
        shape.groups = 2 * shape.groups < device->multiprocessors ? 2 * shape.groups : device->multiprocessors;
    }
    const int most_groups = buffers * groups_per_buffer(device, job, shape.width);
    shape.groups = shape.groups < most_groups ? shape.groups : most_groups > 0 ? most_groups : 1;
    return shape;
}

cg_status cg_tapes_provide(cg_gpu_lanes *lanes, cg_gl *gl, cg_error *err)
{
    if (lanes->job->slope_count == 0)
        return CG_OK;
    const int width = lanes->shape.width, groups = groups_per_buffer(cg_gpu_device(lanes->gpu), lanes->job, width);
    const int most = lanes->lanes_per_tape_buffer = (groups > 0 ? groups : 1) * width;
    for (int first = 0; first < lanes->lane_count; first += most) {
        const int count = lanes->lane_count - first < most ? lanes->lane_count - first : most;
        CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL, (size_t)count * tape_bytes(lanes->job),
                                    &lanes->tapes[first / most], err));
    }
    return CG_OK;
}

void cg_tapes_prepare(const cg_gpu_lanes *lanes, cg_gl *gl, int width, int pairs_at)
{
    if (lanes->job->slope_count == 0)
        return;
    for (int i = 0; i < CG_MAX_TAPE_BUFFERS; i++)
        cg_gl_bind(gl, CG_BIND_TAPES + i, lanes->tapes[lanes->tapes[i] ? i : 0]);
    for (int step = 0; step < CG_DERIVE_STEPS; step++) {
        const cg_kernel *kernel = cg_gl_kernel(gl, kernel_names[step]);
        cg_gl_set_int(gl, kernel, CG_AT_WIDTH, width);
        cg_gl_set_int(gl, kernel, CG_AT_PAIRS, pairs_at);
        cg_gl_set_int(gl, kernel, CG_AT_LANES_PER_TAPE_BUFFER, lanes->lanes_per_tape_buffer);
    }
}

void cg_tapes_dispatch(const cg_gpu_lanes *lanes, cg_gl *gl, int groups)
{
    for (int step = 0; step < CG_DERIVE_STEPS && lanes->job->slope_count != 0; step++)
        cg_gl_dispatch(gl, cg_gl_kernel(gl, kernel_names[step]), groups, 1);
}
