// fluid.simulate.
#include "fluid/observe.h"
#include "methods/fluid/scene.h"
#include "methods/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TIME, AREA, FRONT, HEIGHT, SPEED, SERIES };
enum { FILL = CG_FLUID_FIELDS, FIELD_NAMES };
static const char *const field_names[FIELD_NAMES] = {"u", "v", "pressure", "fill"};

typedef struct job {
    cg_fluid_scene scene;
    cg_fluid_options options;
    int intervals; // between frames
    bool wanted[FIELD_NAMES];

    cg_fluid fluid;
    cg_fluid_frame frame;
    size_t frame_count;
    double *history; // [SERIES + 2 obstacles][intervals + 1]; the last are each obstacle's force along x and y
} job;

static cg_status read_fields(cg_call *call, job *sim, cg_error *err)
{
    unsigned named = 0;
    CG_TRY(cg_params_some_of(&call->params, "fields", &named, err));
    const bool wants_all = call->stream && !cg_params_get(&call->params, "fields");
    for (int field = 0; field < FIELD_NAMES; field++)
        sim->wanted[field] = wants_all || named >> field & 1;
    return CG_OK;
}

static cg_status read_job(cg_call *call, job *sim, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_fluid_options *options = &sim->options;
    *options = (cg_fluid_options){.pool = call->pool, .may_fall_back = call->backend == CG_BACKEND_AUTO};
    CG_TRY(cg_fluid_scene_param(call, &sim->scene, options, err));
    CG_TRY(cg_params_whole(params, "frames", &sim->intervals, err));
    CG_TRY(cg_params_whole(params, "steps", &options->max_steps, err));
    CG_TRY(cg_params_number(params, "courant", &options->courant, err));
    CG_TRY(cg_params_number(params, "time_step", &options->time_step_s, err));
    CG_TRY(cg_params_number(params, "tolerance", &options->tolerance, err));
    CG_TRY(read_fields(call, sim, err));
    return cg_call_gpu_for(call, CG_WORK_FLUID_STEP, sim->scene.nx * sim->scene.ny, &options->gpu, err);
}

static cg_status allocate_frame(cg_call *call, job *sim, cg_error *err)
{
    const size_t cells = (size_t)sim->scene.nx * (size_t)sim->scene.ny, text_number_bytes = 12;
    const size_t frames = (size_t)sim->intervals + 1, forces = 2 * (size_t)sim->scene.obstacle_count * frames;
    size_t reply_bytes = 0;
    for (int field = 0; field < CG_FLUID_FIELDS; field++) {
        if (!sim->wanted[field])
            continue;
        reply_bytes += cells * (call->result->binary ? sizeof(float) : text_number_bytes);
        if (!(sim->frame.fields[field] = cg_call_alloc(call, cells, sizeof(float), err)))
            return err->status;
    }
    if (!(sim->frame.fill = cg_call_alloc(call, cells, 1, err)) ||
        !(sim->history = cg_call_alloc(call, SERIES * frames + forces, sizeof(double), err)))
        return err->status;
    return cg_call_expect_reply(
        call, reply_bytes + forces * (call->result->binary ? sizeof(double) : text_number_bytes), err);
}

static double *series(const job *sim, int which)
{
    return sim->history + which * (sim->intervals + 1);
}

static void write_frame(cg_writer *writer, const job *sim)
{
    const cg_shape shape = {2, {(size_t)sim->scene.ny, (size_t)sim->scene.nx}};
    cg_write_object(writer, "frame");
    cg_write_double(writer, "time", sim->fluid.time_s);
    cg_write_int(writer, "step", sim->fluid.steps);
    cg_write_double(writer, "cell_size", sim->scene.cell_m);
    cg_write_double(writer, "speed_scale", cg_fluid_speed_scale_m_s(&sim->fluid));
    cg_write_bool(writer, "open", cg_fluid_is_open(&sim->fluid.start));
    for (int field = 0; field < CG_FLUID_FIELDS; field++)
        if (sim->wanted[field])
            cg_write_array(writer, field_names[field], CG_F32, sim->frame.fields[field], shape);
    if (sim->wanted[FILL])
        cg_write_array(writer, field_names[FILL], CG_U8, sim->frame.fill, shape);
    cg_write_end(writer);
}

static cg_status take_frame(cg_call *call, job *sim, cg_error *err)
{
    const cg_fluid_frame fill_only = {.fill = sim->frame.fill};
    const bool sent = call->stream || cg_fluid_has_ended(&sim->fluid);
    cg_fluid_gauges gauges;
    CG_TRY(cg_fluid_read_frame(&sim->fluid, sent ? &sim->frame : &fill_only, &gauges, &call->task, err));
    const size_t index = sim->frame_count++;
    const double values[SERIES] = {sim->fluid.time_s, gauges.area_m2, gauges.front_m, gauges.height_m,
                                   sim->fluid.step.speed_m_s};
    for (int which = 0; which < SERIES; which++)
        series(sim, which)[index] = values[which];
    for (int k = 0; k < 2 * sim->scene.obstacle_count; k++)
        series(sim, SERIES + k)[index] = sim->fluid.step.force_n_m[k];
    if (!call->stream)
        return CG_OK;
    write_frame(cg_call_begin_chunk(call, index), sim);
    return cg_call_send_chunk(call, err);
}

static cg_status write_centerline(cg_call *call, job *sim, cg_error *err)
{
    static const char *const position_names[2] = {"y", "x"};
    const size_t counts[2] = {(size_t)sim->scene.ny + 2, (size_t)sim->scene.nx + 2};
    cg_fluid_profile profiles[2];
    for (int axis = 0; axis < 2; axis++) {
        double *block = cg_call_alloc(call, 2 * counts[axis], sizeof *block, err);
        if (!block)
            return err->status;
        profiles[axis] = (cg_fluid_profile){block, block + counts[axis]};
    }
    CG_TRY(cg_fluid_read_profiles(&sim->fluid, profiles, &call->task, err));
    for (int axis = 0; axis < 2; axis++) {
        cg_write_object(call->result, axis == 0 ? "centerline" : "midline");
        cg_write_doubles(call->result, position_names[axis], profiles[axis].position_m, counts[axis]);
        cg_write_doubles(call->result, field_names[axis], profiles[axis].velocity_m_s, counts[axis]);
        cg_write_end(call->result);
    }
    return CG_OK;
}

static void write_pair(cg_writer *writer, const char *key, const double pair[2])
{
    cg_write_list(writer, key);
    cg_write_double(writer, NULL, pair[0]);
    cg_write_double(writer, NULL, pair[1]);
    cg_write_end(writer);
}

static void write_force(cg_writer *result, const job *sim, int obstacle)
{
    const cg_fluid_load load = cg_fluid_forces_summarise(&sim->fluid.forces, obstacle);
    cg_write_object(result, NULL);
    cg_write_doubles(result, "x", series(sim, SERIES + 2 * obstacle), sim->frame_count);
    cg_write_doubles(result, "y", series(sim, SERIES + 2 * obstacle + 1), sim->frame_count);
    cg_write_double(result, "since", load.since_s);
    write_pair(result, "mean", load.mean_n_m);
    write_pair(result, "least", load.least_n_m);
    write_pair(result, "most", load.most_n_m);
    write_pair(result, "frequency", load.frequency_hz);
    cg_fluid_coefficients found;
    if (cg_fluid_find_coefficients(&sim->scene, &sim->fluid.start.extents[obstacle], &load, &found)) {
        cg_write_double(result, "drag", found.drag);
        cg_write_double(result, "peak_drag", found.peak_drag);
        cg_write_double(result, "lift", found.lift);
        cg_write_double(result, "peak_lift", found.peak_lift);
        cg_write_double(result, "strouhal", found.strouhal);
    }
    cg_write_end(result);
}

// Returns whether the run did all that was asked.
static bool write_warnings(cg_call *call, const cg_fluid *fluid)
{
    char message[200];
    const bool unsettled =
        fluid->options.steady > 0 && !cg_fluid_is_steady(fluid) && fluid->time_s >= fluid->options.duration_s;
    if (unsettled) {
        snprintf(message, sizeof message, "the flow is not steady after %g s: it changes by %.2g, above the %.2g asked",
                 fluid->time_s, fluid->change, fluid->options.steady);
        cg_call_warn(call, &(cg_call_warning){.code = "not_steady", .message = message});
    }
    if (fluid->unsolved_steps > 0) {
        snprintf(message, sizeof message, "the pressure missed its tolerance in %lld steps",
                 (long long)fluid->unsolved_steps);
        cg_call_warn(call, &(cg_call_warning){.code = "pressure_not_converged", .message = message});
    }
    if (fluid->unstable_steps > 0) {
        snprintf(message, sizeof message,
                 "time_step was too long for stability in %lld steps, so the flow may be wrong",
                 (long long)fluid->unstable_steps);
        cg_call_warn(call, &(cg_call_warning){.code = "unstable_step", .message = message});
    }
    return !unsettled && fluid->unsolved_steps == 0;
}

static void write_summary(cg_call *call, const job *sim)
{
    static const char *const stage_names[CG_FLUID_STAGES] = {"advection", "divergence", "pressure", "velocity",
                                                             "surface"};
    static const char *const series_names[SERIES] = {"time", "area", "front", "height", "speed"};
    const cg_fluid *fluid = &sim->fluid;
    cg_writer *result = call->result;
    cg_call_write_verdict(call, write_warnings(call, fluid), fluid->options.gpu);
    cg_write_int(result, "nx", sim->scene.nx);
    cg_write_int(result, "ny", sim->scene.ny);
    cg_write_double(result, "cell_size", sim->scene.cell_m);
    cg_write_int(result, "markers", fluid->start.grid.marker_count);
    cg_write_double(result, "time", fluid->time_s);
    cg_write_int(result, "steps", fluid->steps);
    cg_write_bool(result, "steady", cg_fluid_is_steady(fluid));
    cg_write_double(result, "change", fluid->change);
    cg_write_double(result, "tolerance", fluid->options.tolerance);
    cg_write_double(result, "residual", fluid->worst_residual);
    cg_write_int(result, "pressure_iterations", fluid->iterations);
    const cg_pcg_history *last = &fluid->step.cg;
    cg_call_begin_iterations(call, (size_t)last->count, last->residual, last->microseconds);
    cg_write_end(result);
    cg_write_object(result, "stages");
    for (int stage = 0; stage < CG_FLUID_STAGES; stage++)
        cg_write_double(result, stage_names[stage], round(fluid->step.stage_us[stage] * 1e3) / 1e3);
    cg_write_end(result);
    cg_write_object(result, "history");
    for (int which = 0; which < SERIES; which++)
        cg_write_doubles(result, series_names[which], series(sim, which), sim->frame_count);
    cg_write_end(result);
    cg_write_list(result, "forces");
    for (int obstacle = 0; obstacle < sim->scene.obstacle_count; obstacle++)
        write_force(result, sim, obstacle);
    cg_write_end(result);
}

static cg_status simulate(cg_call *call, job *sim, cg_error *err)
{
    CG_TRY(read_job(call, sim, err));
    CG_TRY(allocate_frame(call, sim, err));
    CG_TRY(cg_fluid_begin(&sim->fluid, &sim->scene, &sim->options, &call->task, err));
    CG_TRY(take_frame(call, sim, err));
    for (int frame = 1; !cg_fluid_has_ended(&sim->fluid); frame++) {
        const double until_s = sim->options.duration_s * ((double)frame / sim->intervals);
        CG_TRY(cg_fluid_advance(&sim->fluid, until_s, &call->task, err));
        CG_TRY(take_frame(call, sim, err));
    }
    write_summary(call, sim);
    if (!call->stream && cg_params_get(&call->params, "fields"))
        write_frame(call->result, sim);
    return write_centerline(call, sim, err);
}

cg_status cg_method_fluid_simulate(cg_call *call, cg_error *err)
{
    job sim = {0};
    const cg_status status = simulate(call, &sim, err);
    cg_fluid_release(&sim.fluid);
    return status;
}
