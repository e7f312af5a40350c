#include "water/simulation/gpu/spread.h"

#include "linalg/direct/panels.h"
#include "shaders/water/kernels/steps.h"

_Static_assert(CG_PANELS_MAX_WIDTH <= CG_PANEL_COLUMNS, "a panel fits in shared memory");

static int groups_for(const cg_device *device, int task_count)
{
    int useful = task_count / CG_SPREAD_GROUP + 1, most = 16 * device->multiprocessors;
    return useful < most ? useful : most;
}

int cg_spread_share_count(const cg_device *device, const cg_net *net)
{
    return groups_for(device, net->link_count);
}

static const cg_kernel *prepare(const cg_gpu_lanes *lanes, cg_gl *gl)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/spread");
    cg_gpu_lanes_bind(lanes, gl);
    cg_gl_set_int(gl, kernel, CG_AT_WIDTH, 1);
    return kernel;
}

static void dispatch(cg_gl *gl, const cg_kernel *kernel, int step, int first, int end, int groups)
{
    cg_gl_set_int(gl, kernel, CG_AT_STEP, step);
    cg_gl_set_int(gl, kernel, CG_AT_FIRST, first);
    cg_gl_set_int(gl, kernel, CG_AT_END, end);
    cg_gl_dispatch(gl, kernel, groups, 1);
}

static void step_junctions(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_kernel *kernel, int step, const int *range)
{
    const int *entry_first = lanes->network->net.entry_first;
    int task_count = range[1] - range[0] + (step == CG_STEP_GATHER ? entry_first[range[1]] - entry_first[range[0]] : 0);
    dispatch(gl, kernel, step, range[0], range[1], groups_for(cg_gpu_device(lanes->gpu), task_count));
}

// A workgroup for each task. A column whose pushes straddle two dispatches still gets them in order.
static void step_core(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_kernel *kernel, const int *range, bool sets_end)
{
    for (int first = range[0], count = 0; first < range[1]; first += count) {
        int most = cg_gpu_device(lanes->gpu)->max_groups;
        count = range[1] - first < most ? range[1] - first : most;
        cg_gl_set_int(gl, kernel, CG_AT_FIRST, first);
        if (sets_end)
            cg_gl_set_int(gl, kernel, CG_AT_END, first + count);
        cg_gl_dispatch(gl, kernel, count, 1);
    }
}

static void solve_core(const cg_gpu_lanes *lanes, cg_gl *gl)
{
    const cg_net *net = &lanes->network->net;
    const cg_kernel *panels = cg_gl_kernel(gl, "water/kernels/panels"),
                    *pushes = cg_gl_kernel(gl, "water/kernels/pushes");
    cg_gl_set_int(gl, panels, CG_AT_STEP, CG_STEP_ELIMINATE_PANELS);
    for (int stage = 0; stage < net->stage_count; stage++) {
        step_core(lanes, gl, panels, net->stage_first + stage, false);
        step_core(lanes, gl, pushes, net->stage_push_first + stage, true);
    }
    cg_gl_flush(gl);
    cg_gl_set_int(gl, panels, CG_AT_STEP, CG_STEP_SUBSTITUTE_PANELS);
    for (int stage = net->stage_count - 1; stage >= 0; stage--)
        step_core(lanes, gl, panels, net->stage_first + stage, false);
}

static void linearise(const cg_gpu_lanes *lanes, cg_gl *gl)
{
    const cg_kernel *spread = prepare(lanes, gl);
    if (lanes->own.phase == CG_PHASE_WAITING)
        dispatch(gl, spread, CG_STEP_DEMANDS, 0, 0, lanes->job->share_count);
    dispatch(gl, spread, CG_STEP_LINEARISE, 0, 0, lanes->job->share_count);
}

static void solve(const cg_gpu_lanes *lanes, cg_gl *gl)
{
    const cg_net *net = &lanes->network->net;
    const cg_kernel *spread = prepare(lanes, gl);
    for (int level = 0; level < net->level_count; level++) {
        step_junctions(lanes, gl, spread, CG_STEP_GATHER, net->level_first + level);
        step_junctions(lanes, gl, spread, CG_STEP_DIVIDE, net->level_first + level);
    }
    const int core[] = {net->junction_count - net->core_count, net->junction_count};
    step_junctions(lanes, gl, spread, CG_STEP_GATHER, core);
    cg_gl_flush(gl); // the device starts while the rest is queued
    solve_core(lanes, gl);
    for (int level = net->level_count - 1; level >= 0; level--)
        step_junctions(lanes, gl, spread, CG_STEP_SUBSTITUTE, net->level_first + level);
}

// The mirror is one block that begins with head_ft, as the device's state is.
static size_t offset_bytes(const cg_state *mirror, const double *array)
{
    return (size_t)(array - mirror->head_ft) * sizeof *array;
}

static void fetch(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *mirror, double *array, int count)
{
    cg_gl_request(gl, lanes->buffers[CG_BIND_STATE], offset_bytes(mirror, array), array, (size_t)count * sizeof *array);
}

void cg_spread_fetch_laws(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *mirror)
{
    const cg_net *net = &lanes->network->net;
    linearise(lanes, gl);
    fetch(lanes, gl, mirror, mirror->head_ft, net->node_count + net->regulator_count);
    fetch(lanes, gl, mirror, lanes->job->outflow_kinds != 0 ? mirror->ground : mirror->demand_cfs, net->junction_slots);
    fetch(lanes, gl, mirror, mirror->conductance, net->link_count + 2 * net->regulator_count);
    fetch(lanes, gl, mirror, mirror->intercept_cfs, net->link_count + 2 * net->regulator_count);
    cg_gl_collect(gl);
}

static void send_heads(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *mirror)
{
    size_t size_bytes = (size_t)lanes->network->net.junction_count * sizeof(double);
    cg_gl_upload(gl, lanes->buffers[CG_BIND_STATE], offset_bytes(mirror, mirror->head_ft), mirror->head_ft, size_bytes);
    cg_gl_upload(gl, lanes->buffers[CG_BIND_STATE], offset_bytes(mirror, mirror->inverse), mirror->inverse, size_bytes);
}

void cg_spread_round(cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *solved, int limit)
{
    int phase = lanes->own.phase, started = cg_gl_stamp(gl);
    if (phase == CG_PHASE_IDLE)
        dispatch(gl, prepare(lanes, gl), CG_STEP_PRESET, 0, 0, lanes->job->share_count);
    if (phase == CG_PHASE_WAITING || phase == CG_PHASE_TRIAL) {
        if (solved) {
            send_heads(lanes, gl, solved);
        } else {
            linearise(lanes, gl);
            solve(lanes, gl);
        }
        dispatch(gl, prepare(lanes, gl), CG_STEP_FINISH, 0, 0, lanes->job->share_count);
    }
    cg_gpu_lanes_dispatch(lanes, gl, 1, limit);
    cg_gl_keep_stamp(gl, started, lanes->buffers[CG_BIND_PROGRESS], offsetof(cg_progress, started_ns));
}
