// The state stays on the device. A step is one slice unless its pressure takes long, and reads back only totals.
#include "fluid/backend.h"
#include "fluid/gpu_pressure.h"
#include "fluid/openings.h"

#include <math.h>
#include <stdlib.h>

enum {
    GRID,
    FLAGS,
    GROUND,
    COUNTS,
    MARKERS,
    PRESSURE,
    TOTALS,
    FRAME,
    WEIGHTS,
    VECTORS,
    CONTACTS, // this and the rest are bound as they are needed
    FORCES,
    ARRIVALS,
    VELOCITY,
    BUFFERS = VELOCITY + 3
};
enum { MAX_LAPS = 16 };
_Static_assert(offsetof(cg_fluid_grid, levels) % 16 == 0, "the grid is laid out as a uniform block");

typedef struct gpu_state {
    cg_fluid_backend backend;
    cg_gpu *gpu;
    cg_pool *pool; // shares large copies
    cg_fluid_start *start;
    const cg_fluid_grid *grid;
    cg_buffer *buffers[BUFFERS];
    cg_fluid_gpu_cycle cycle;
    cg_pcg_gpu pcg;
    double totals[CG_PCG_MAX_GROUPS][2];

    // The work in hand.
    const cg_fluid_frame *frame;
    cg_fluid_step *step;
    cg_pcg_goal goal;
    bool solving;
    int prediction; // which velocity holds it

    // This slice's readings of the clock, and the stage that each ended.
    int lap_count, stamps[MAX_LAPS];
    cg_fluid_stage stages[MAX_LAPS];
} gpu_state;

static void bind_velocities(const gpu_state *s, cg_gl *gl, int velocity, int earlier, int next)
{
    cg_gl_bind(gl, CG_FLUID_BIND_VELOCITY, s->buffers[VELOCITY + velocity]);
    cg_gl_bind(gl, CG_FLUID_BIND_EARLIER, s->buffers[VELOCITY + earlier]);
    cg_gl_bind(gl, CG_FLUID_BIND_NEXT, s->buffers[VELOCITY + next]);
}

static void bind_all(const gpu_state *s, cg_gl *gl)
{
    static const int bindings[CONTACTS] = {
        [FLAGS] = CG_FLUID_BIND_FLAGS,     [GROUND] = CG_FLUID_BIND_GROUND,     [COUNTS] = CG_FLUID_BIND_COUNTS,
        [MARKERS] = CG_FLUID_BIND_MARKERS, [PRESSURE] = CG_FLUID_BIND_PRESSURE, [TOTALS] = CG_FLUID_BIND_TOTALS,
        [FRAME] = CG_FLUID_BIND_FRAME,     [WEIGHTS] = CG_FLUID_BIND_WEIGHTS,   [VECTORS] = CG_FLUID_BIND_VECTORS,
    };
    cg_gl_bind_uniform(gl, CG_FLUID_BIND_GRID, s->buffers[GRID]);
    for (int i = FLAGS; i < CONTACTS; i++)
        cg_gl_bind(gl, bindings[i], s->buffers[i]);
    cg_gl_bind(gl, CG_PCG_BIND_X, s->pcg.x);
    cg_gl_bind(gl, CG_PCG_BIND_R, s->pcg.r);
    cg_gl_bind(gl, CG_PCG_BIND_Z, s->pcg.z);
    bind_velocities(s, gl, 0, s->prediction, s->prediction);
}

static void dispatch(const gpu_state *s, cg_gl *gl, const cg_kernel *kernel, int invocations)
{
    const int groups = (invocations + CG_FLUID_GROUP_SIZE - 1) / CG_FLUID_GROUP_SIZE;
    const int rows = (groups - 1) / cg_gpu_device(s->gpu)->max_groups + 1;
    cg_gl_dispatch(gl, kernel, (groups + rows - 1) / rows, rows);
}

static void dispatch_cells(const gpu_state *s, cg_gl *gl, const cg_kernel *kernel)
{
    dispatch(s, gl, kernel, s->grid->end - s->grid->first);
}

// s->totals is filled by the next collection.
static void dispatch_totals(gpu_state *s, cg_gl *gl, const cg_kernel *kernel)
{
    cg_gl_dispatch(gl, kernel, s->pcg.op.groups, 1);
    cg_gl_request(gl, s->buffers[TOTALS], 0, s->totals, (size_t)s->pcg.op.groups * sizeof *s->totals);
}

static void lap(gpu_state *s, cg_gl *gl, cg_fluid_stage ended)
{
    s->stages[s->lap_count] = ended;
    s->stamps[s->lap_count++] = cg_gl_stamp(gl);
}

static void predict_and_measure(gpu_state *s, cg_gl *gl)
{
    const cg_kernel *predict = cg_gl_kernel(gl, "fluid/predict");
    for (int i = 0; i < s->step->substeps; i++) {
        const cg_fluid_substep substep = cg_fluid_plan_substep(s->step, i);
        bind_velocities(s, gl, substep.velocity, substep.earlier, substep.next);
        cg_gl_set_double(gl, predict, CG_FLUID_UNIFORM_STEP, substep.step_s);
        cg_gl_set_double(gl, predict, CG_FLUID_UNIFORM_CARRY, substep.carry);
        dispatch_cells(s, gl, predict);
        s->prediction = substep.next;
    }
    lap(s, gl, CG_STAGE_VELOCITY);

    bind_velocities(s, gl, 0, s->prediction, s->prediction);
    const cg_kernel *inflow = cg_gl_kernel(gl, "fluid/inflow");
    cg_gl_set_double(gl, inflow, CG_FLUID_UNIFORM_STEP, s->step->settling_m_s);
    dispatch_totals(s, gl, inflow);
    lap(s, gl, CG_STAGE_DIVERGENCE);
    cg_gl_collect(gl);
    double squares = 0;
    for (int group = 0; group < s->pcg.op.groups; group++)
        squares += s->totals[group][0];
    s->step->inflow_m_s = sqrt(squares);
}

// The step's forces are filled in by the next collection.
static void total_forces(const gpu_state *s, cg_gl *gl)
{
    const int count = s->start->obstacle_count;
    cg_gl_bind(gl, CG_FLUID_BIND_LIST, s->buffers[CONTACTS]);
    cg_gl_bind(gl, CG_FLUID_BIND_TOTALS, s->buffers[FORCES]);
    cg_gl_dispatch(gl, cg_gl_kernel(gl, "fluid/force"), count, 1);
    cg_gl_request(gl, s->buffers[FORCES], 0, s->step->force_n_m, 2 * (size_t)count * sizeof(double));
}

static const cg_kernel *prepare_exchange(const gpu_state *s, cg_gl *gl)
{
    const int count = s->step->arrival_count, head[2] = {0, count};
    cg_gl_upload(gl, s->buffers[ARRIVALS], 0, head, sizeof head);
    if (count > 0)
        cg_gl_upload(gl, s->buffers[ARRIVALS], sizeof head, s->step->arrivals, (size_t)count * sizeof(cg_fluid_point));
    cg_gl_bind(gl, CG_FLUID_BIND_LIST, s->buffers[ARRIVALS]);
    return cg_gl_kernel(gl, "fluid/exchange");
}

static void follow_surface(gpu_state *s, cg_gl *gl)
{
    dispatch_cells(s, gl, cg_gl_kernel(gl, "fluid/extend"));
    lap(s, gl, CG_STAGE_SURFACE);
    const cg_kernel *move = cg_fluid_is_open(s->start) ? prepare_exchange(s, gl) : cg_gl_kernel(gl, "fluid/move");
    cg_gl_set_double(gl, move, CG_FLUID_UNIFORM_STEP, s->step->step_s * s->grid->per_metre);
    dispatch(s, gl, move, s->grid->marker_count);
    lap(s, gl, CG_STAGE_MARKERS);
    dispatch_cells(s, gl, cg_gl_kernel(gl, "fluid/classify"));
    lap(s, gl, CG_STAGE_SURFACE);
    cg_fluid_gpu_cycle_build(&s->cycle, gl);
    lap(s, gl, CG_STAGE_PRESSURE);
}

static void finish_step(gpu_state *s, cg_gl *gl)
{
    cg_fluid_step *step = s->step;
    const cg_kernel *project = cg_gl_kernel(gl, "fluid/project");
    cg_gl_set_double(gl, project, CG_FLUID_UNIFORM_STEP, step->step_s > 0 ? 1 / step->step_s : 0);
    dispatch_totals(s, gl, project);
    if (s->start->obstacle_count > 0)
        total_forces(s, gl);
    lap(s, gl, CG_STAGE_VELOCITY);
    if (s->grid->marker_count > 0)
        follow_surface(s, gl);
    cg_gl_collect(gl);
    step->speed_m_s = step->change_m_s = 0;
    for (int group = 0; group < s->pcg.op.groups; group++) {
        step->speed_m_s = fmax(step->speed_m_s, s->totals[group][0]);
        step->change_m_s = fmax(step->change_m_s, s->totals[group][1]);
    }
}

static cg_status step_slice(cg_gl *gl, void *context, cg_error *err)
{
    gpu_state *s = context;
    cg_fluid_step *step = s->step;
    bind_all(s, gl);
    s->lap_count = 0;
    lap(s, gl, CG_FLUID_STAGES);
    if (!s->solving) {
        predict_and_measure(s, gl);
        if (!isfinite(step->inflow_m_s))
            return CG_OK;
        s->goal = cg_fluid_begin_solve(step);
        cg_pcg_gpu_start(&s->pcg, gl, &s->goal, &step->cg);
    }
    CG_TRY(cg_pcg_gpu_advance(&s->pcg, gl, &s->goal, &step->cg, err));
    lap(s, gl, CG_STAGE_PRESSURE);
    s->solving = !cg_pcg_gpu_done(&s->goal, &step->cg);
    if (!s->solving)
        finish_step(s, gl);
    for (int i = 1; i < s->lap_count; i++)
        step->stage_us[s->stages[i]] += cg_gl_elapsed_us(gl, s->stamps[i - 1], s->stamps[i]);
    return CG_OK;
}

static cg_status take_step(cg_fluid_backend *backend, cg_fluid_step *step, cg_task *task, cg_error *err)
{
    gpu_state *s = (gpu_state *)backend;
    s->step = step;
    do {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        CG_TRY(cg_pcg_history_reserve(&step->cg, CG_PCG_HISTORY, task, err));
        CG_TRY(cg_gpu_run(s->gpu, step_slice, s, err));
    } while (s->solving);
    return CG_OK;
}

static size_t box_cells(const gpu_state *s)
{
    return (size_t)s->grid->levels[0].nx * (size_t)s->grid->levels[0].ny;
}

static cg_status frame_slice(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const gpu_state *s = context;
    const size_t cells = box_cells(s), plane_bytes = cells * sizeof(float);
    bind_all(s, gl);
    dispatch(s, gl, cg_gl_kernel(gl, "fluid/frame"), (int)(cells + 3) / 4);
    for (size_t field = 0; field < CG_FLUID_FIELDS; field++)
        if (s->frame->fields[field])
            cg_gl_request_shared(gl, s->pool, s->buffers[FRAME], field * plane_bytes, s->frame->fields[field],
                                 plane_bytes);
    cg_gl_download_shared(gl, s->pool, s->buffers[FRAME], CG_FLUID_FIELDS * plane_bytes, s->frame->fill, cells);
    return CG_OK;
}

static cg_status read_frame(cg_fluid_backend *backend, const cg_fluid_frame *frame, cg_error *err)
{
    gpu_state *s = (gpu_state *)backend;
    s->frame = frame;
    return cg_gpu_run(s->gpu, frame_slice, s, err);
}

static cg_status velocity_slice(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const gpu_state *s = context;
    cg_gl_download(gl, s->buffers[VELOCITY], 0, s->start->velocity, 2 * (size_t)s->grid->size * sizeof(double));
    return CG_OK;
}

static cg_status read_velocity(cg_fluid_backend *backend, cg_error *err)
{
    return cg_gpu_run(((gpu_state *)backend)->gpu, velocity_slice, backend, err);
}

static cg_status load_slice(cg_gl *gl, void *context, cg_error *err)
{
    gpu_state *s = context;
    const cg_device *device = cg_gpu_device(s->gpu);
    const size_t size = (size_t)s->grid->size, coarse_size = (size_t)s->grid->coarse_size;
    const struct {
        size_t size_bytes;
        const void *content; // NULL for zeros
    } plan[BUFFERS] = {
        [GRID] = {sizeof *s->grid, s->grid},
        [FLAGS] = {size * sizeof(int), NULL},
        [GROUND] = {2 * size * sizeof(int), s->start->ground},
        [COUNTS] = {size * sizeof(int), s->start->counts},
        [MARKERS] = {2 * (size_t)s->grid->marker_count * sizeof(float), s->start->markers},
        [PRESSURE] = {size * sizeof(double), NULL},
        [TOTALS] = {sizeof s->totals, NULL},
        [FRAME] = {(CG_FLUID_FIELDS * sizeof(float) + 1) * box_cells(s) + sizeof(int), NULL},
        [WEIGHTS] = {CG_WEIGHT_PLANES * coarse_size * sizeof(float), NULL},
        [VECTORS] = {CG_VECTOR_PLANES * coarse_size * sizeof(float), NULL},
        [CONTACTS] = {(size_t)s->start->contacts[s->start->obstacle_count] * sizeof(int), s->start->contacts},
        [FORCES] = {2 * (size_t)s->start->obstacle_count * sizeof(double), NULL},
        [ARRIVALS] = {(1 + (size_t)cg_fluid_most_arrivals(s->start)) * sizeof(cg_fluid_point), NULL},
        [VELOCITY] = {2 * size * sizeof(double), s->start->velocity},
        [VELOCITY + 1] = {2 * size * sizeof(double), NULL},
        [VELOCITY + 2] = {2 * size * sizeof(double), NULL},
    };
    for (int i = 0; i < BUFFERS; i++)
        if (plan[i].size_bytes > device->max_block_bytes)
            return cg_fail(err, CG_ERR_UNAVAILABLE,
                           "the scene has too many cells or markers for %s: use the backend cpu", device->name);
    for (int i = 0; i < BUFFERS; i++) {
        CG_TRY(cg_gl_acquire(gl, plan[i].size_bytes, &s->buffers[i], err));
        if (plan[i].content)
            cg_gl_upload_shared(gl, s->pool, s->buffers[i], 0, plan[i].content, plan[i].size_bytes);
        else
            cg_gl_zero(gl, s->buffers[i], 0, plan[i].size_bytes);
    }
    CG_TRY(cg_pcg_gpu_acquire(&s->pcg, gl, device, err));
    cg_gl_zero(gl, s->pcg.r, 0, size * sizeof(double)); // nothing writes their margins
    cg_gl_zero(gl, s->pcg.z, 0, size * sizeof(double));
    bind_all(s, gl);
    dispatch_cells(s, gl, cg_gl_kernel(gl, "fluid/classify"));
    cg_fluid_gpu_cycle_build(&s->cycle, gl);
    return CG_OK;
}

static void destroy(cg_fluid_backend *backend)
{
    gpu_state *s = (gpu_state *)backend;
    cg_pcg_gpu_release(&s->pcg, s->gpu);
    for (int i = 0; i < BUFFERS; i++)
        cg_gpu_release(s->gpu, s->buffers[i]);
    free(s);
}

cg_status cg_fluid_gpu_create(cg_fluid_start *start, cg_gpu *gpu, cg_pool *pool, cg_fluid_backend **out, cg_error *err)
{
    gpu_state *s = malloc(sizeof *s);
    if (!s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the simulation");
    *s = (gpu_state){.backend = {take_step, read_frame, read_velocity, destroy},
                     .gpu = gpu,
                     .pool = pool,
                     .start = start,
                     .grid = &start->grid,
                     .prediction = 1};
    *out = &s->backend;
    cg_fluid_gpu_pressure_init(s->grid, cg_gpu_device(gpu), &s->cycle, &s->pcg);
    return cg_gpu_run(gpu, load_slice, s, err);
}
