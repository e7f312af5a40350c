// Lanes in device memory, and the kernel that runs their rounds. Functions that take a cg_gl are for use in a slice.
#pragma once
#include "shaders/water/bindings.h"
#include "water/batch.h"
#include "water/engine/plan.h"

#include <stdint.h>

// The kernels' roster block, with the device's clock around the latest dispatch. On the device, the list of pairs
// follows.
typedef struct cg_roster {
    uint64_t started_ns, ended_ns;
    int next_scenario, was_cut_short;
    int scenarios[]; // [lane_count] under way in each lane, or CG_NONE
} cg_roster;

typedef struct cg_gpu_crew {
    cg_gpu *gpu;
    const cg_network *network;
    const cg_job *job;
    cg_crew_shape shape;
    int lane_count;
    cg_roster *roster; // as cg_gpu_crew_read last found it
    cg_own own;        // likewise, of a crew of one lane
    int *pairs;        // [lane_count / 2] the first lane of each pair that runs
    bool is_listed;    // the latest dispatch ran those alone
    cg_buffer *layout, *buffers[CG_BINDINGS];
} cg_gpu_crew;

// Takes the buffers and uploads the job, and the network if it is not resident. The network and the job are borrowed.
// Fails with CG_ERR_UNAVAILABLE if one of them passes the device's limits. The caller releases the crew with
// cg_gpu_crew_free, also on failure.
cg_status cg_gpu_crew_start(cg_gpu_crew *crew, cg_gpu *gpu, const cg_network *network, const cg_job *job,
                            cg_crew_shape shape, cg_task *task, cg_error *err);
void cg_gpu_crew_free(cg_gpu_crew *crew);

// A buffer that the caller releases. Without data, its contents are left undefined.
cg_status cg_gpu_crew_provide(cg_gpu_crew *crew, cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **out,
                              cg_error *err);

void cg_gpu_crew_bind(const cg_gpu_crew *crew, cg_gl *gl);

// Queues `rounds` rounds of every lane, which take scenarios below `limit`. Once none is left to take, only the lanes
// that the roster shows at work are run, with the threads of the rest.
void cg_gpu_crew_dispatch(cg_gpu_crew *crew, cg_gl *gl, int rounds, int limit);

// Waits for the dispatch and refreshes the roster. Fails with CG_ERR_DEVICE if a kernel did not reach its end.
cg_status cg_gpu_crew_read(cg_gpu_crew *crew, cg_gl *gl, cg_error *err);

static inline double cg_gpu_crew_elapsed_us(const cg_gpu_crew *crew)
{
    return (double)(crew->roster->ended_ns - crew->roster->started_ns) / 1e3;
}
