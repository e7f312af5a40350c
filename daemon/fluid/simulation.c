#include "fluid/simulation.h"

#include "base/clock.h"
#include "fluid/openings.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SUBSTEPS = 10 };
static const double SAFETY = 0.9;         // of the substeps' limit, at which the shortest waves no longer decay
static const double VISCOUS_STRETCH = 4;  // how far past the Courant limit viscosity may carry a step
static const double ROUNDING = 1e-13;     // of a cell's inflow, relative to the speed
static const double BLOW_UP = 1e3;        // times any speed that the scene can explain
static const double HOPELESS_STEPS = 1e9; // in one simulation
static const double SQUEEZE = 1.5;        // how much an inflow typically speeds up past obstacles

static double gravity_m_s2(const cg_fluid_scene *scene)
{
    return hypot(scene->gravity_m_s2[0], scene->gravity_m_s2[1]);
}

static double length_m(const cg_fluid_scene *scene)
{
    return scene->cell_m * fmax(scene->nx, scene->ny);
}

static double wall_m_s(const cg_fluid_scene *scene)
{
    double fastest = 0;
    for (int side = 0; side < CG_SIDE_COUNT; side++)
        fastest = fmax(fastest, fabs(scene->walls[side].speed_m_s));
    return fastest;
}

// The fastest signal: the liquid or a wall, plus the shortest wave on a free surface.
static double signal_m_s(const cg_fluid *fluid)
{
    const cg_fluid_scene *scene = fluid->scene;
    double wave_m_s = fluid->start.grid.marker_count ? sqrt(gravity_m_s2(scene) * scene->cell_m) : 0;
    return fmax(fluid->step.speed_m_s, wall_m_s(scene)) + wave_m_s;
}

// Euler's step is stable up to the inverse of this, and s substeps reach (s^2 + s) / 2 times as far.
static double stiffness_per_s(const cg_fluid *fluid)
{
    double h = fluid->scene->cell_m;
    return (4 * fluid->scene->viscosity_m2_s / h + signal_m_s(fluid)) / h / SAFETY;
}

static double stable_step_s(const cg_fluid *fluid, double courant)
{
    double speed = signal_m_s(fluid);
    if (speed == 0 && fluid->scene->viscosity_m2_s == 0)
        return INFINITY;
    double step_s = courant * fluid->scene->cell_m / speed;
    // Advection is stable at any Courant number while step < 2 viscosity / speed^2. Markers must not skip a cell.
    if (fluid->start.grid.marker_count == 0)
        step_s =
            fmax(step_s, fmin(courant * 2 * fluid->scene->viscosity_m2_s / (speed * speed), VISCOUS_STRETCH * step_s));
    return fmin(step_s, MAX_SUBSTEPS * (MAX_SUBSTEPS + 1) / 2.0 / stiffness_per_s(fluid));
}

static double wanted_step_s(const cg_fluid *fluid)
{
    return fluid->options.time_step_s > 0 ? fluid->options.time_step_s : stable_step_s(fluid, fluid->options.courant);
}

// The first step is a single one of Euler's. No pressure holds the liquid up yet, and later substeps would carry its
// free fall about.
static double next_step_s(const cg_fluid *fluid)
{
    return fluid->steps == 0 ? fmin(wanted_step_s(fluid), 1 / stiffness_per_s(fluid)) : wanted_step_s(fluid);
}

static cg_status create_backend(cg_fluid *fluid, cg_task *task, cg_error *err)
{
    cg_fluid_options *options = &fluid->options;
    if (options->gpu) {
        double start_us = cg_clock_us();
        cg_status status = cg_fluid_gpu_create(&fluid->start, options->gpu, options->pool, &fluid->backend, err);
        task->timing.upload_us += cg_clock_us() - start_us;
        if (!options->may_fall_back || (status != CG_ERR_UNAVAILABLE && status != CG_ERR_MEMORY))
            return status;
        if (fluid->backend)
            fluid->backend->destroy(fluid->backend);
        fluid->backend = NULL;
        options->gpu = NULL;
    }
    double start_us = cg_clock_us();
    cg_status status = cg_fluid_cpu_create(&fluid->start, options->pool, &fluid->backend, task, err);
    task->timing.setup_us += cg_clock_us() - start_us;
    return status;
}

static cg_status allocate_records(cg_fluid *fluid, cg_task *task, cg_error *err)
{
    cg_fluid_step *step = &fluid->step;
    const size_t arrivals = (size_t)cg_fluid_most_arrivals(&fluid->start);
    if (!(step->arrivals = cg_fluid_alloc(arrivals, sizeof *step->arrivals, task, err)) ||
        !(step->force_n_m = cg_fluid_alloc(2 * (size_t)fluid->scene->obstacle_count, sizeof(double), task, err)))
        return err->status;
    return cg_fluid_forces_create(&fluid->forces, fluid->scene->obstacle_count, task, err);
}

cg_status cg_fluid_begin(cg_fluid *fluid, const cg_fluid_scene *scene, const cg_fluid_options *options, cg_task *task,
                         cg_error *err)
{
    *fluid = (cg_fluid){.scene = scene, .options = *options, .step.tolerance = options->tolerance, .change = INFINITY};
    double start_us = cg_clock_us();
    CG_TRY(cg_fluid_start_create(scene, &fluid->start, task, err));
    task->timing.setup_us += cg_clock_us() - start_us;
    fluid->step.speed_m_s = fluid->start.speed_m_s;
    fluid->peak_m_s = fmax(fluid->start.speed_m_s, wall_m_s(scene));
    double step_s = wanted_step_s(fluid);
    if (options->max_steps == 0 && options->duration_s > HOPELESS_STEPS * step_s)
        return cg_fail_field(err, "duration",
                             "%g s would take %.2g steps of %.2g s: shorten the duration, use fewer cells, or check "
                             "the units of the viscosity and the speeds",
                             options->duration_s, options->duration_s / step_s, step_s);
    if (options->duration_s > fluid->start.full_after_s)
        return cg_fail_field(err, "duration",
                             "the inflow has no way out, and fills nine tenths of its space in %.3g s: shorten the "
                             "duration, or add an outflow",
                             fluid->start.full_after_s);
    CG_TRY(allocate_records(fluid, task, err));
    return create_backend(fluid, task, err);
}

void cg_fluid_release(cg_fluid *fluid)
{
    if (fluid->backend)
        fluid->backend->destroy(fluid->backend);
    cg_pcg_history_free(&fluid->step.cg);
    free(fluid->step.arrivals);
    free(fluid->step.force_n_m);
    cg_fluid_forces_release(&fluid->forces);
    cg_fluid_start_release(&fluid->start);
    *fluid = (cg_fluid){0};
}

bool cg_fluid_is_steady(const cg_fluid *fluid)
{
    return fluid->options.steady > 0 && fluid->change <= fluid->options.steady;
}

bool cg_fluid_has_ended(const cg_fluid *fluid)
{
    const cg_fluid_options *options = &fluid->options;
    return fluid->time_s >= options->duration_s || cg_fluid_is_steady(fluid) ||
           (options->max_steps > 0 && fluid->steps >= options->max_steps);
}

static double fall_m_s(const cg_fluid_scene *scene)
{
    return sqrt(2 * scene->cell_m *
                (fabs(scene->gravity_m_s2[0]) * scene->nx + fabs(scene->gravity_m_s2[1]) * scene->ny));
}

double cg_fluid_speed_scale_m_s(const cg_fluid *fluid)
{
    double squeeze = fluid->start.inlet_count > 0 && fluid->start.grid.marker_count == 0 ? SQUEEZE : 1;
    double driven_m_s = fmax(squeeze * fluid->start.speed_m_s, wall_m_s(fluid->scene));
    return fluid->start.grid.marker_count ? hypot(driven_m_s, fall_m_s(fluid->scene)) : driven_m_s;
}

static cg_status check_blow_up(const cg_fluid *fluid, cg_error *err)
{
    const cg_fluid_step *step = &fluid->step;
    double explained_m_s = fluid->start.speed_m_s + wall_m_s(fluid->scene) + fall_m_s(fluid->scene);
    if (isfinite(step->inflow_m_s) && step->cg.verdict != CG_PCG_OVERFLOW && step->speed_m_s <= BLOW_UP * explained_m_s)
        return CG_OK;
    bool fixed = fluid->options.time_step_s > 0;
    return cg_fail_field(err, fixed ? "time_step" : "courant",
                         "the simulation blew up in step %lld, at %.4g s, with a step of %.3g s: %s",
                         (long long)fluid->steps + 1, fluid->time_s, step->step_s,
                         fixed ? "shorten time_step, or leave it out to have a stable one chosen" : "lower courant");
}

static void record_step(cg_fluid *fluid)
{
    const cg_fluid_step *step = &fluid->step;
    const cg_fluid_scene *scene = fluid->scene;
    fluid->steps++;
    fluid->iterations += step->cg.count;
    fluid->unsolved_steps += step->cg.verdict != CG_PCG_CONVERGED;
    if (step->cg.count > 0 && step->tolerance * step->inflow_m_s >= step->floor_m_s)
        fluid->worst_residual = fmax(fluid->worst_residual, step->cg.residual[step->cg.count - 1]);
    fluid->peak_m_s = fmax(fluid->peak_m_s, step->speed_m_s);

    // A turnover is the time that flow or viscosity, whichever is faster, takes to cross the box.
    double speed = fmax(fluid->peak_m_s, cg_fluid_speed_scale_m_s(fluid));
    double turnover_s = length_m(scene) / fmax(speed, scene->viscosity_m2_s / length_m(scene));
    bool still = step->change_m_s <= step->floor_m_s;
    fluid->change = still ? 0 : step->change_m_s / speed * turnover_s / step->step_s;
    // A jet that is still crossing a dry box may not change any velocity.
    if (scene->starts_dry && fluid->time_s * fluid->start.speed_m_s < length_m(scene))
        fluid->change = fmax(fluid->change, 1);
}

static cg_status take_step(cg_fluid *fluid, double step_s, cg_task *task, cg_error *err)
{
    cg_fluid_step *step = &fluid->step;
    double reach = step_s * stiffness_per_s(fluid), speed = signal_m_s(fluid) + gravity_m_s2(fluid->scene) * step_s;
    step->step_s = step_s;
    step->method = fluid->steps == 0 || reach > 1 ? CG_FLUID_LEGENDRE : CG_FLUID_HEUN;
    step->substeps = fluid->steps == 0 ? 1 : (int)fmin(fmax(ceil(sqrt(2 * reach + 0.25) - 0.5), 2), MAX_SUBSTEPS);
    // A part of the rotational projection's viscous term (Timmermans, Minev and van de Vosse 1996). Without it, the
    // pressure's short waves take hundreds of viscous steps to settle.
    step->settling_m_s = fluid->steps > 0 && reach > 1 ? fluid->scene->viscosity_m2_s / fluid->scene->cell_m / 4 : 0;
    step->floor_m_s = ROUNDING * fmax(speed, fluid->peak_m_s) * sqrt(fluid->start.grid.size);
    if (cg_fluid_most_arrivals(&fluid->start) > 0)
        step->arrival_count =
            cg_fluid_list_arrivals(fluid->scene, &fluid->start, fluid->time_s, fluid->time_s + step_s, step->arrivals);
    CG_TRY(fluid->backend->step(fluid->backend, step, task, err));
    return check_blow_up(fluid, err);
}

// The task as a backend sees it, whose progress is the simulation's and not that of one solve.
typedef struct outer_task {
    const cg_fluid *fluid;
    cg_task *task;
} outer_task;

static cg_status outer_poll(void *owner, double done, double total, cg_error *err)
{
    const outer_task *to = owner;
    const cg_fluid_options *options = &to->fluid->options;
    total = 1000;
    done = to->fluid->time_s / options->duration_s;
    if (options->max_steps > 0)
        done = fmax(done, (double)to->fluid->steps / options->max_steps);
    if (options->steady > 0 && options->steady < 1)
        done = fmax(done, log(to->fluid->change) / log(options->steady));
    return cg_task_poll(to->task, floor(total * fmin(done, 1)), total, err);
}

static cg_status outer_reserve(void *owner, size_t size_bytes, cg_error *err)
{
    return cg_task_reserve(((const outer_task *)owner)->task, size_bytes, err);
}

cg_status cg_fluid_advance(cg_fluid *fluid, double until_s, cg_task *task, cg_error *err)
{
    cg_fluid_step *step = &fluid->step;
    cg_task inner = {.owner = &(outer_task){fluid, task}, .poll = outer_poll, .reserve = outer_reserve};
    double start_us = cg_clock_us();
    // Liquid may be given velocities that it cannot have, such as into a wall. A step of no length removes them.
    if (fluid->steps == 0 && fluid->start.speed_m_s > 0)
        CG_TRY(take_step(fluid, 0, &inner, err));
    while (fluid->time_s < until_s && !cg_fluid_has_ended(fluid)) {
        // Equal steps, since a sliver at the end would turn what is left of the divergence into a jolt of pressure.
        double left_s = until_s - fluid->time_s, count = fmax(1, ceil(left_s / next_step_s(fluid) - 1e-6));
        fluid->unstable_steps += left_s / count > 1.001 * stable_step_s(fluid, 1);
        CG_TRY(take_step(fluid, left_s / count, &inner, err));
        record_step(fluid);
        fluid->time_s = count == 1 ? until_s : fluid->time_s + step->step_s;
        cg_fluid_forces_add(&fluid->forces, fluid->time_s, step->force_n_m);
    }
    task->timing.solve_us += cg_clock_us() - start_us;
    return CG_OK;
}
