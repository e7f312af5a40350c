// The laws in vector lanes, on as many threads as the grid repays. The result does not depend on their number.
#include "base/clock.h"
#include "fluid/backend.h"
#include "fluid/cpu_markers.h"
#include "fluid/cpu_pressure.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = CG_FLUID_MARKER_BLOCK, PASS_COST = 4, ALLOCATIONS = 12 };

typedef struct cpu {
    cg_fluid_backend backend;
    const cg_fluid_start *start;
    cg_fluid_arrays arrays;
    cg_fluid_cycle cycle;
    cg_pcg_cpu pcg;
    double *velocities[3];
    double (*totals)[2]; // [blocks]

    // The arguments of the pass in hand.
    double step_s, settling_m_s;
    cg_fluid_substep substep;
    const cg_fluid_frame *frame;

    void *owned[ALLOCATIONS];
    int owned_count;
} cpu;

// A pass over the cells is given them counted from the grid's first.
CG_VECTORISED static void predict(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    const cpu *s = context;
    const cg_fluid_substep substep = s->substep;
    cg_fluid_arrays f = s->arrays;
    f.velocity = s->velocities[substep.velocity];
    f.earlier = s->velocities[substep.earlier];
    double *u = s->velocities[substep.next], *v = u + f.grid.size;
#pragma omp simd
    for (int c = f.grid.first + (int)first; c < f.grid.first + (int)end; c++)
        u[c] = cg_predicted(&f, 0, c, substep.step_s, substep.carry);
#pragma omp simd
    for (int c = f.grid.first + (int)first; c < f.grid.first + (int)end; c++)
        v[c] = cg_predicted(&f, 1, c, substep.step_s, substep.carry);
}

CG_VECTORISED static void measure_inflow(void *context, size_t block, size_t first, size_t end)
{
    const cpu *s = context;
    const cg_fluid_arrays f = s->arrays;
    const double settling_m_s = s->settling_m_s;
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int c = f.grid.first + (int)first; c < f.grid.first + (int)end; c++) {
        double net = cg_measure_inflow(&f, c, settling_m_s);
        squares += net * net;
    }
    s->totals[block][0] = squares;
}

CG_VECTORISED static void project(void *context, size_t block, size_t first, size_t end)
{
    const cpu *s = context;
    const cg_fluid_arrays f = s->arrays;
    const double per_second = s->step_s > 0 ? 1 / s->step_s : 0;
    double speed = 0, change = 0;
#pragma omp simd reduction(max : speed, change)
    for (int c = f.grid.first + (int)first; c < f.grid.first + (int)end; c++) {
        double u = cg_projected(&f, 0, c), v = cg_projected(&f, 1, c);
        speed = cg_max(speed, fabs(u) + fabs(v));
        change = cg_max(change, cg_accept(&f, c, u, v, per_second));
    }
    s->totals[block][0] = speed;
    s->totals[block][1] = change;
}

// Projection left zero on every face that is not live, so only those near a live one have anything to gain.
CG_VECTORISED static void extend(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    const cg_fluid_arrays f = ((const cpu *)context)->arrays;
    const int from = f.grid.first + (int)first, count = (int)(end - first), up = f.grid.levels[0].stride;
    const int *flags = f.flags + from, live = CG_FACE_LIVE << CG_FACE_SHIFT(0) | CG_FACE_LIVE << CG_FACE_SHIFT(1);
    int wanted[BLOCK];
#pragma omp simd
    for (int i = 0; i < count; i++)
        wanted[i] = live & ~flags[i] &
                    (flags[i - up - 1] | flags[i - up] | flags[i - up + 1] | flags[i - 1] | flags[i + 1] |
                     flags[i + up - 1] | flags[i + up] | flags[i + up + 1]);
    for (int i = 0; i < count; i++)
        if (wanted[i]) {
            cg_extend(&f, 0, from + i);
            cg_extend(&f, 1, from + i);
        }
}

static void total_forces(const cpu *s, double *force_n_m)
{
    const int *contacts = s->start->contacts;
    for (int k = 0; k < s->start->obstacle_count; k++)
        for (int axis = 0; axis < 2; axis++) {
            double total = 0;
            for (int at = contacts[k]; at < contacts[k + 1]; at++)
                total += cg_contact_force(&s->arrays, contacts[at], axis);
            force_n_m[2 * k + axis] = total;
        }
}

CG_VECTORISED static void classify(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    const cg_fluid_arrays f = ((const cpu *)context)->arrays;
#pragma omp simd
    for (int c = f.grid.first + (int)first; c < f.grid.first + (int)end; c++)
        cg_classify(&f, c);
}

static void copy_rows(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    const cpu *s = context;
    const cg_fluid_arrays f = s->arrays;
    const cg_fluid_frame frame = *s->frame;
    const int nx = f.grid.levels[0].nx;
    for (int j = (int)first; j < (int)end; j++) {
        const int row = cg_level_cell(f.grid.levels[0], 0, j);
        for (int i = 0; i < nx; i++)
            frame.fill[j * nx + i] = (uint8_t)cg_fill(&f, row + i);
        for (int field = 0; field < CG_FLUID_FIELDS; field++)
            for (int i = 0; frame.fields[field] && i < nx; i++)
                frame.fields[field][j * nx + i] = cg_centred(&f, field, row + i);
    }
}

// Returns the number of blocks.
static size_t sweep(const cpu *s, int count, cg_block_step pass, void *context)
{
    const cg_operator items = {.n = (size_t)count, .cost = PASS_COST * (size_t)count, .block_rows = BLOCK};
    cg_operator_sweep(&items, s->pcg.pool, pass, context);
    return cg_operator_blocks(&items);
}

static size_t sweep_cells(cpu *s, cg_block_step pass)
{
    return sweep(s, s->arrays.grid.end - s->arrays.grid.first, pass, s);
}

static void charge(cg_fluid_step *step, cg_fluid_stage stage, double *since_us)
{
    double now_us = cg_clock_us();
    step->stage_us[stage] += now_us - *since_us;
    *since_us = now_us;
}

static void follow_surface(cpu *s, cg_fluid_step *step, double *since_us)
{
    sweep_cells(s, extend);
    charge(step, CG_STAGE_SURFACE, since_us);
    memset(s->arrays.counts, 0, (size_t)s->arrays.grid.size * sizeof(int));
    cg_fluid_move move = {&s->arrays, s->step_s, cg_fluid_is_open(s->start), s->cycle.threads > 1};
    sweep(s, s->arrays.grid.marker_count, cg_fluid_move_pass(), &move);
    cg_fluid_admit_markers(&s->arrays, step->arrivals, step->arrival_count);
    charge(step, CG_STAGE_MARKERS, since_us);
    sweep_cells(s, classify);
    charge(step, CG_STAGE_SURFACE, since_us);
    cg_fluid_cycle_build(&s->cycle, s->pcg.pool);
    charge(step, CG_STAGE_PRESSURE, since_us);
}

static cg_status take_step(cg_fluid_backend *backend, cg_fluid_step *step, cg_task *task, cg_error *err)
{
    cpu *s = (cpu *)backend;
    double since_us = cg_clock_us(), squares = 0;
    s->step_s = step->step_s;
    s->settling_m_s = step->settling_m_s;
    for (int i = 0; i < step->substeps; i++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        s->substep = cg_fluid_plan_substep(step, i);
        sweep_cells(s, predict);
    }
    s->arrays.earlier = s->velocities[s->substep.next];
    charge(step, CG_STAGE_VELOCITY, &since_us);

    for (size_t block = 0, blocks = sweep_cells(s, measure_inflow); block < blocks; block++)
        squares += s->totals[block][0];
    step->inflow_m_s = sqrt(squares);
    charge(step, CG_STAGE_DIVERGENCE, &since_us);
    if (!isfinite(squares))
        return CG_OK;

    const cg_pcg_goal goal = cg_fluid_begin_solve(step);
    CG_TRY(cg_pcg_cpu_solve(&s->pcg, &goal, s->arrays.inflow, s->arrays.impulse, &step->cg, task, err));
    charge(step, CG_STAGE_PRESSURE, &since_us);

    step->speed_m_s = step->change_m_s = 0;
    for (size_t block = 0, blocks = sweep_cells(s, project); block < blocks; block++) {
        step->speed_m_s = fmax(step->speed_m_s, s->totals[block][0]);
        step->change_m_s = fmax(step->change_m_s, s->totals[block][1]);
    }
    total_forces(s, step->force_n_m);
    charge(step, CG_STAGE_VELOCITY, &since_us);
    if (s->arrays.grid.marker_count > 0)
        follow_surface(s, step, &since_us);
    return CG_OK;
}

static cg_status read_frame(cg_fluid_backend *backend, const cg_fluid_frame *frame, cg_error *err)
{
    (void)err;
    cpu *s = (cpu *)backend;
    const cg_fluid_grid *grid = &s->arrays.grid;
    const cg_operator rows = {.n = (size_t)grid->levels[0].ny, .cost = PASS_COST * (size_t)grid->size, .block_rows = 1};
    s->frame = frame;
    cg_operator_sweep(&rows, s->pcg.pool, copy_rows, s);
    return CG_OK;
}

static void destroy(cg_fluid_backend *backend)
{
    cpu *s = (cpu *)backend;
    for (int i = 0; i < s->owned_count; i++)
        free(s->owned[i]);
    free(s);
}

// Once one has failed, so do the rest.
static void *own(cpu *s, size_t count, size_t element_bytes, cg_task *task, cg_error *err)
{
    if (s->owned_count > 0 && !s->owned[s->owned_count - 1])
        return NULL;
    return s->owned[s->owned_count++] = cg_fluid_alloc(count, element_bytes, task, err);
}

cg_status cg_fluid_cpu_create(cg_fluid_start *start, cg_pool *pool, cg_fluid_backend **out, cg_task *task,
                              cg_error *err)
{
    cpu *s = calloc(1, sizeof *s);
    if (!s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the simulation");
    *out = &s->backend;
    s->backend = (cg_fluid_backend){.step = take_step, .read_frame = read_frame, .destroy = destroy};
    s->start = start;
    cg_fluid_arrays *f = &s->arrays;
    *f = (cg_fluid_arrays){.grid = start->grid,
                           .ground = start->ground,
                           .counts = start->counts,
                           .markers = start->markers,
                           .velocity = start->velocity};
    s->cycle = (cg_fluid_cycle){.arrays = f, .threads = cg_pool_threads(pool)};
    s->pcg =
        (cg_pcg_cpu){.op = cg_fluid_operator(f), .preconditioner = cg_fluid_preconditioner(&s->cycle), .pool = pool};

    const size_t size = (size_t)f->grid.size, coarse_size = (size_t)f->grid.coarse_size;
    s->velocities[0] = f->velocity;
    s->velocities[1] = own(s, 2 * size, sizeof(double), task, err);
    s->velocities[2] = own(s, 2 * size, sizeof(double), task, err);
    f->flags = own(s, size, sizeof(int), task, err);
    f->pressure = own(s, size, sizeof(double), task, err);
    f->inflow = own(s, size, sizeof(double), task, err);
    f->impulse = own(s, size, sizeof(double), task, err);
    f->weights = own(s, CG_WEIGHT_PLANES * coarse_size, sizeof(float), task, err);
    f->vectors = own(s, CG_VECTOR_PLANES * coarse_size, sizeof(float), task, err);
    s->cycle.scratch = own(s, (size_t)s->cycle.threads * cg_fluid_cycle_scratch(&f->grid), sizeof(float), task, err);
    s->pcg.workspace = own(s, cg_pcg_cpu_workspace(&s->pcg.op), sizeof(double), task, err);
    s->totals = own(s, size / BLOCK + 1, sizeof *s->totals, task, err);
    if (!s->totals)
        return err->status;
    sweep_cells(s, classify);
    cg_fluid_cycle_build(&s->cycle, pool);
    return CG_OK;
}
