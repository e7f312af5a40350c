// Lanes in device memory, and the kernel that runs their rounds. Functions that take a cg_gl are for use in a slice.
#pragma once
#include "shaders/water/kernels/bindings.h"
#include "water/model/plan.h"
#include "water/simulation/advance.h"

#include <stdint.h>

// The kernels' progress block, with the device's clock around the latest dispatch. On the device, the list of pairs
// follows.
typedef struct cg_progress {
    uint64_t started_ns, ended_ns;
    int next_scenario, was_cut_short;
    int scenarios[]; // [lane_count] under way in each lane, or CG_NONE
} cg_progress;

typedef struct cg_gpu_lanes {
    cg_gpu *gpu;
    const cg_network *network;
    const cg_workload *job;
    cg_group_shape shape;
    int lane_count;
    cg_progress *progress;      // as cg_gpu_lanes_read last found it
    cg_own own;                 // likewise, if there is one lane
    int *pairs;                 // [lane_count / 2] the first lane of each pair that runs
    bool is_listed;             // the latest dispatch ran those alone
    const cg_buffer *kept_rows; // borrowed; NULL unless the job's scenarios are kept
    cg_buffer *layout, *skeleton_layout, *buffers[CG_BINDINGS];
    void (*after_round)(cg_gl *gl, void *context); // or NULL; it may bind from CG_BINDINGS on
    void *after_round_context;
    cg_buffer *tapes[CG_MAX_TAPE_BUFFERS]; // tapes.h
    int lanes_per_tape_buffer;
} cg_gpu_lanes;

// Takes the buffers and uploads the job, and the network if it is not resident. The network and the job are borrowed.
// Fails with CG_ERR_UNAVAILABLE if one of them passes the device's limits. The caller releases the lanes with
// cg_gpu_lanes_free, also on failure.
cg_status cg_gpu_lanes_start(cg_gpu_lanes *lanes, cg_gpu *gpu, const cg_network *network, const cg_workload *job,
                             cg_group_shape shape, cg_task *task, cg_error *err);
void cg_gpu_lanes_free(cg_gpu_lanes *lanes);

// A buffer that the caller releases. Without data, its contents are left undefined.
cg_status cg_gpu_lanes_provide(cg_gpu_lanes *lanes, cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **out,
                               cg_error *err);

void cg_gpu_lanes_bind(const cg_gpu_lanes *lanes, cg_gl *gl);

// Queues `rounds` rounds of every lane, which take scenarios below `limit`. Once none is left to take, only the lanes
// that `progress` shows at work are run, with the threads of the rest.
void cg_gpu_lanes_dispatch(cg_gpu_lanes *lanes, cg_gl *gl, int rounds, int limit);

// Waits for the dispatch and refreshes `progress`. Fails with CG_ERR_DEVICE if a kernel did not reach its end.
cg_status cg_gpu_lanes_read(cg_gpu_lanes *lanes, cg_gl *gl, cg_error *err);

static inline double cg_gpu_lanes_elapsed_us(const cg_gpu_lanes *lanes)
{
    return (double)(lanes->progress->ended_ns - lanes->progress->started_ns) / 1e3;
}
