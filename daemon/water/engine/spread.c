#include "water/engine/spread.h"

#include "shaders/water/steps.h"

static int groups_for(const cg_device *device, int task_count)
{
    int useful = task_count / CG_SPREAD_GROUP + 1, most = 16 * device->multiprocessors;
    return useful < most ? useful : most;
}

int cg_spread_share_count(const cg_device *device, const cg_net *net)
{
    return groups_for(device, net->link_count);
}

static const cg_kernel *prepare(const cg_gpu_crew *crew, cg_gl *gl, const char *name)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, name);
    cg_gpu_crew_bind(crew, gl);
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

static void step_junctions(const cg_gpu_crew *crew, cg_gl *gl, const cg_kernel *kernel, int step, const int *range)
{
    const int *entry_first = crew->network->net.entry_first;
    int task_count = range[1] - range[0] + (step == CG_STEP_GATHER ? entry_first[range[1]] - entry_first[range[0]] : 0);
    dispatch(gl, kernel, step, range[0], range[1], groups_for(cg_gpu_device(crew->gpu), task_count));
}

// A column whose pushes straddle two dispatches still gets them in order.
static void step_panels(const cg_gpu_crew *crew, cg_gl *gl, const cg_kernel *kernel, int step, const int *range)
{
    for (int first = range[0], count = 0; first < range[1]; first += count) {
        int most = cg_gpu_device(crew->gpu)->max_groups;
        count = range[1] - first < most ? range[1] - first : most;
        dispatch(gl, kernel, step, first, first + count, count);
    }
}

void cg_spread_linearise(const cg_gpu_crew *crew, cg_gl *gl)
{
    dispatch(gl, prepare(crew, gl, "water/spread"), CG_STEP_LINEARISE, 0, 0, crew->job->share_count);
}

void cg_spread_solve(const cg_gpu_crew *crew, cg_gl *gl)
{
    const cg_net *net = &crew->network->net;
    const cg_kernel *spread = prepare(crew, gl, "water/spread"), *panels = prepare(crew, gl, "water/panels");
    for (int level = 0; level < net->level_count; level++) {
        step_junctions(crew, gl, spread, CG_STEP_GATHER, net->level_first + level);
        step_junctions(crew, gl, spread, CG_STEP_DIVIDE, net->level_first + level);
    }
    const int core[] = {net->junction_count - net->core_count, net->junction_count};
    step_junctions(crew, gl, spread, CG_STEP_GATHER, core);
    for (int stage = 0; stage < net->stage_count; stage++) {
        step_panels(crew, gl, panels, CG_STEP_ELIMINATE_PANELS, net->stage_first + stage);
        step_panels(crew, gl, panels, CG_STEP_PUSH, net->stage_push_first + stage);
    }
    for (int stage = net->stage_count - 1; stage >= 0; stage--)
        step_panels(crew, gl, panels, CG_STEP_SUBSTITUTE_PANELS, net->stage_first + stage);
    for (int level = net->level_count - 1; level >= 0; level--)
        step_junctions(crew, gl, spread, CG_STEP_SUBSTITUTE, net->level_first + level);
}

void cg_spread_finish(const cg_gpu_crew *crew, cg_gl *gl)
{
    dispatch(gl, prepare(crew, gl, "water/spread"), CG_STEP_FINISH, 0, 0, crew->job->share_count);
}

// The mirror is one block that begins with flow_cfs, as the device's state is.
static size_t offset_bytes(const cg_state *mirror, const double *array)
{
    return (size_t)(array - mirror->flow_cfs) * sizeof *array;
}

static void fetch(const cg_gpu_crew *crew, cg_gl *gl, const cg_state *mirror, double *array, int count)
{
    cg_gl_request(gl, crew->buffers[CG_BIND_STATE], offset_bytes(mirror, array), array, (size_t)count * sizeof *array);
}

void cg_spread_fetch_laws(const cg_gpu_crew *crew, cg_gl *gl, const cg_state *mirror)
{
    const cg_net *net = &crew->network->net;
    fetch(crew, gl, mirror, mirror->head_ft, net->node_count + net->regulator_count);
    fetch(crew, gl, mirror, crew->job->outflow_kinds != 0 ? mirror->ground : mirror->demand_cfs, net->junction_slots);
    fetch(crew, gl, mirror, mirror->conductance, net->link_count + 2 * net->regulator_count);
    fetch(crew, gl, mirror, mirror->intercept_cfs, net->link_count + 2 * net->regulator_count);
    cg_gl_collect(gl);
}

void cg_spread_send_heads(const cg_gpu_crew *crew, cg_gl *gl, const cg_state *mirror)
{
    size_t size_bytes = (size_t)crew->network->net.junction_count * sizeof(double);
    cg_gl_upload(gl, crew->buffers[CG_BIND_STATE], offset_bytes(mirror, mirror->head_ft), mirror->head_ft, size_bytes);
    cg_gl_upload(gl, crew->buffers[CG_BIND_STATE], offset_bytes(mirror, mirror->inverse), mirror->inverse, size_bytes);
}
