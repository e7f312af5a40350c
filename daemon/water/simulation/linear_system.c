#include "water/simulation/linear_system.h"

#include "shaders/water/kernels/steps.h"
#include "water/simulation/gpu/shape.h"

#include <assert.h>
#include <stdlib.h>

#define NET(name) (net->name)

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the network's linear system");
}

static size_t mirror_bytes(const cg_linear_system *system)
{
    return (size_t)system->gpu.lane_count * (size_t)system->workload.state_size * sizeof(double);
}

static cg_status start_lanes(cg_linear_system *system, cg_gpu *gpu, cg_task *task, cg_error *err)
{
    const cg_net *net = &system->network->net;
    const cg_engine *engine = system->count > 1 ? cg_engine_for_many() : cg_engine_for_one();
    int width = gpu ? cg_usual_width(cg_gpu_device(gpu), net) : engine->lanes;
    while (gpu && width / 2 >= system->count)
        width /= 2;
    system->width = width;
    int group_count = (system->count - 1) / width + 1;
    CG_TRY(cg_workload_allocate(net, &system->workload, task, err));
    if (!gpu)
        return cg_cpu_lanes_start(&system->cpu, engine, group_count, net, &system->workload, NULL, NULL, task, err);
    cg_group_shape shape = {.width = width, .groups = group_count};
    CG_TRY(cg_gpu_lanes_start(&system->gpu, gpu, system->network, &system->workload, shape, task, err));
    CG_TRY(cg_task_reserve(task, mirror_bytes(system), err));
    system->mirror = cg_aligned_zeros(mirror_bytes(system));
    return system->mirror ? CG_OK : no_memory(err);
}

cg_status cg_linear_system_create(const cg_network *network, const cg_linear_system_options *options, cg_task *task,
                                  cg_linear_system **out, cg_error *err)
{
    assert(options->count > 0);
    *out = NULL;
    cg_linear_system *system = calloc(1, sizeof *system);
    if (!system)
        return no_memory(err);
    system->network = network;
    system->count = options->count;
    system->workload = (cg_workload){.solves_again = true, .outflow_kinds = options->has_outflows};
    cg_status status = start_lanes(system, options->gpu, task, err);
    if (status == CG_OK)
        *out = system;
    else
        cg_linear_system_destroy(system);
    return status;
}

void cg_linear_system_destroy(cg_linear_system *system)
{
    if (!system)
        return;
    cg_cpu_lanes_free(&system->cpu);
    cg_gpu_lanes_free(&system->gpu);
    cg_blocks_free(&system->workload.blocks);
    free(system->mirror);
    free(system);
}

// In main memory. The values of an array lie `width` apart.
static cg_state state_of(const cg_linear_system *system, int lane)
{
    if (!system->mirror)
        return system->cpu.views[lane].state;
    const int place = lane % system->width;
    double *group = system->mirror + (size_t)(lane - place) * (size_t)system->workload.state_size;
    return cg_state_at(&system->workload, group + place, system->width);
}

static void put_conductances(const cg_linear_system *system, int lane, const cg_conductances *given)
{
    const cg_network *network = system->network;
    const cg_model *model = network->model;
    const cg_net *net = &network->net;
    const cg_state state = state_of(system, lane);
    const ptrdiff_t width = system->width, first_link = (ptrdiff_t)lane * model->link_count;
    state.conductance[CG_ONE_SLOT * width] = state.inverse[net->junction_count * width] = 1.0;
    for (int node = net->junction_slots; node < net->node_count + net->regulator_count; node++)
        state.ground[node * width] = 1.0;
    for (int i = 0; system->workload.outflow_kinds != 0 && i < model->junction_count; i++)
        state.ground[network->node_at[i] * width] = given->outflows[(ptrdiff_t)lane * model->junction_count + i];
    for (int i = 0; i < model->link_count; i++) {
        const int k = network->link_at[i], type = model->links[i].type;
        state.conductance[k * width] = given->links[first_link + i];
        if (type == CG_PRV || type == CG_PSV) {
            int tie = net->link_count + 2 * (k - net->pipe_slots - net->pump_count) + (type == CG_PRV);
            state.conductance[tie * width] = given->ties[first_link + i];
        }
    }
}

typedef struct gpu_step {
    cg_linear_system *system;
    int step, stage;
} gpu_step;

static void copy_solutions(const cg_linear_system *system, cg_gl *gl, bool uploads)
{
    cg_buffer *buffer = system->gpu.buffers[CG_BIND_STATE];
    size_t size_bytes = (size_t)system->network->net.junction_count * (size_t)system->width * sizeof(double);
    for (int lane = 0; lane < system->count; lane += system->width) {
        double *solution = state_of(system, lane).solution;
        size_t offset_bytes = (size_t)(solution - system->mirror) * sizeof(double);
        if (uploads)
            cg_gl_upload(gl, buffer, offset_bytes, solution, size_bytes);
        else
            cg_gl_request(gl, buffer, offset_bytes, solution, size_bytes);
    }
}

static cg_status take_step(cg_gl *gl, void *context, cg_error *err)
{
    const gpu_step *chosen = context;
    cg_linear_system *system = chosen->system;
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/linear_system");
    if (chosen->step == CG_STEP_FACTOR_LEVELS)
        cg_gl_upload(gl, system->gpu.buffers[CG_BIND_STATE], 0, system->mirror, mirror_bytes(system));
    if (chosen->step == CG_STEP_SOLVE)
        copy_solutions(system, gl, true);
    cg_gpu_lanes_bind(&system->gpu, gl);
    cg_gl_set_int(gl, kernel, CG_AT_WIDTH, system->width);
    cg_gl_set_int(gl, kernel, CG_AT_STEP, chosen->step);
    cg_gl_set_int(gl, kernel, CG_AT_FIRST, chosen->stage);
    cg_gl_dispatch(gl, kernel, system->gpu.shape.groups, 1);
    if (chosen->step == CG_STEP_SOLVE)
        copy_solutions(system, gl, false);
    return cg_gpu_lanes_read(&system->gpu, gl, err);
}

static cg_status run_on_gpu(cg_linear_system *system, int step, int stage, cg_error *err)
{
    return cg_gpu_run(system->gpu.gpu, take_step, &(gpu_step){system, step, stage}, err);
}

cg_status cg_linear_system_factor(cg_linear_system *system, const cg_conductances *conductances, cg_error *err)
{
    for (int lane = 0; lane < system->count; lane++)
        put_conductances(system, lane, conductances);
    if (!system->mirror) {
        for (int lane = 0; lane < system->count; lane += system->width)
            system->cpu.engine->factor(&system->cpu.views[lane]);
        return CG_OK;
    }
    CG_TRY(run_on_gpu(system, CG_STEP_FACTOR_LEVELS, 0, err));
    // A slice for each stage, so that other jobs get their turn.
    for (int stage = 0; stage < system->network->net.stage_count; stage++)
        CG_TRY(run_on_gpu(system, CG_STEP_FACTOR_STAGE, stage, err));
    return CG_OK;
}

static void exchange_values(const cg_linear_system *system, double *values, bool puts)
{
    for (int lane = 0; lane < system->count; lane++) {
        double *solution = state_of(system, lane).solution;
        for (int i = 0; i < system->network->model->junction_count; i++, values++) {
            double *place = solution + (ptrdiff_t)system->network->node_at[i] * system->width;
            if (puts)
                *place = *values;
            else
                *values = *place;
        }
    }
}

cg_status cg_linear_system_solve(cg_linear_system *system, double *values, cg_error *err)
{
    exchange_values(system, values, true);
    if (system->mirror)
        CG_TRY(run_on_gpu(system, CG_STEP_SOLVE, 0, err));
    else
        for (int lane = 0; lane < system->count; lane += system->width)
            system->cpu.engine->solve(&system->cpu.views[lane]);
    exchange_values(system, values, false);
    return CG_OK;
}
