#include "methods/fluid/scene.h"

#include "methods/fluid/shapes.h"

#include <math.h>

static const double SMALLEST_SIDE_M = 1e-9;
static const double USUAL_STEADY = 1e-5;
enum { USUAL_CELLS = 128 };

static cg_status read_opening(const cg_params *params, cg_fluid_wall *wall, cg_error *err)
{
    int profile = 0;
    CG_TRY(cg_params_number(params, "inflow", &wall->inflow_m_s, err));
    CG_TRY(cg_params_one_of(params, "profile", &profile, err));
    wall->parabolic = profile == 1;
    CG_TRY(cg_fluid_numbers_param(params, "span", wall->span_m, err));
    if (cg_params_get(params, "span") && wall->span_m[1] <= wall->span_m[0])
        return cg_params_fail(params, "span", err, "must have from < to");
    return cg_fluid_slip_param(params, "wall", &wall->slips, err);
}

static cg_status read_wall(const cg_params *params, const char *name, cg_fluid_wall *wall, cg_error *err)
{
    enum { NO_SLIP, FREE_SLIP, OUTFLOW };
    if (!cJSON_IsObject(cg_params_get(params, name))) {
        int kind = NO_SLIP;
        CG_TRY(cg_params_one_of(params, name, &kind, err));
        *wall = (cg_fluid_wall){.slips = kind == FREE_SLIP, .outflow = kind == OUTFLOW};
        return CG_OK;
    }
    cg_params given;
    CG_TRY(cg_params_object(params, name, &given, err));
    CG_TRY(cg_params_bool(&given, "outflow", &wall->outflow, err));
    const bool moves = cg_params_get(&given, "speed"), feeds = cg_params_get(&given, "inflow");
    if (moves + feeds + wall->outflow != 1)
        return cg_params_fail(params, name, err, "must have either a speed, an inflow or \"outflow\": true");
    CG_TRY(cg_params_allow(&given, moves ? "speed" : feeds ? "inflow profile span wall" : "outflow span wall", err));
    return moves ? cg_params_number(&given, "speed", &wall->speed_m_s, err) : read_opening(&given, wall, err);
}

static cg_status read_walls(const cg_params *params, cg_fluid_scene *scene, cg_error *err)
{
    const char *const *names = cg_fluid_side_names;
    const bool alike = cJSON_IsString(cg_params_get(params, "walls"));
    cg_params walls = *params;
    if (!alike)
        CG_TRY(cg_params_object(params, "walls", &walls, err));
    for (int side = 0; side < CG_SIDE_COUNT; side++) {
        CG_TRY(read_wall(&walls, alike ? "walls" : names[side], &scene->walls[side], err));
        if (scene->walls[side].speed_m_s != 0 && scene->viscosity_m2_s == 0)
            return cg_params_fail(&walls, names[side], err, "moves, but cannot drag a liquid whose viscosity is 0");
    }
    return CG_OK;
}

// Cells are square, so the box's height is rounded to a whole number of them.
static cg_status divide_box(const cg_params *params, const double size_m[2], int cells, cg_fluid_scene *scene,
                            cg_error *err)
{
    CG_TRY(cg_params_whole(params, "cells", &cells, err));
    scene->nx = cells;
    scene->cell_m = size_m[0] / cells;
    const double rows = round(size_m[1] / scene->cell_m);
    if (rows < CG_FLUID_MIN_SIDE || rows > CG_FLUID_MAX_SIDE || rows * cells > CG_FLUID_MAX_CELLS)
        return cg_params_fail(params, "cells", err,
                              "gives a grid of %d x %g, but a side must have %d to %d cells, and the grid at most %d",
                              cells, rows, CG_FLUID_MIN_SIDE, CG_FLUID_MAX_SIDE, CG_FLUID_MAX_CELLS);
    scene->ny = (int)rows;
    return CG_OK;
}

static cg_status read_ending(const cg_params *params, cg_fluid_options *options, cg_error *err)
{
    CG_TRY(cg_params_number(params, "duration", &options->duration_s, err));
    const cJSON *steady = cg_params_get(params, "steady");
    if (!cJSON_IsBool(steady))
        return cg_params_number(params, "steady", &options->steady, err);
    options->steady = cJSON_IsTrue(steady) ? USUAL_STEADY : 0;
    return CG_OK;
}

static cg_status read_liquid(const cg_params *params, cg_fluid_scene *scene, cg_error *err)
{
    CG_TRY(cg_params_number(params, "viscosity", &scene->viscosity_m2_s, err));
    CG_TRY(cg_params_number(params, "density", &scene->density_kg_m3, err));
    CG_TRY(cg_fluid_numbers_param(params, "gravity", scene->gravity_m_s2, err));
    return cg_params_whole(params, "markers", &scene->marker_rows, err);
}

static cg_status read_scene(cg_call *call, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err)
{
    cg_params params;
    double size_m[2] = {0};
    CG_TRY(cg_params_object(&call->params, "scene", &params, err));
    CG_TRY(cg_fluid_numbers_param(&params, "size", size_m, err));
    if (size_m[0] < SMALLEST_SIDE_M || size_m[1] < SMALLEST_SIDE_M)
        return cg_params_fail(&params, "size", err, "must have a width and a height of at least %g m", SMALLEST_SIDE_M);
    CG_TRY(
        divide_box(cg_params_get(&call->params, "cells") ? &call->params : &params, size_m, USUAL_CELLS, scene, err));
    CG_TRY(read_liquid(&params, scene, err));
    CG_TRY(read_walls(&params, scene, err));
    CG_TRY(cg_fluid_shapes_param(&params, scene, err));
    if (!cg_params_get(&call->params, "duration"))
        CG_TRY(cg_params_require(&params, "duration", err));
    return read_ending(&params, options, err);
}

// A unit square whose lid moves at 1 m/s. The duration leaves time to settle, where the flow does.
static cg_status build_cavity(const cg_params *params, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err)
{
    double reynolds = 0;
    CG_TRY(cg_params_number(params, "reynolds", &reynolds, err));
    *scene = (cg_fluid_scene){.viscosity_m2_s = 1 / reynolds,
                              .density_kg_m3 = 1,
                              .walls[CG_SIDE_TOP].speed_m_s = 1,
                              .marker_rows = scene->marker_rows};
    options->duration_s = fmin(fmax(0.5 * reynolds, fmin(5 * reynolds, 50)), 1000);
    options->steady = USUAL_STEADY;
    return divide_box(params, (const double[]){1, 1}, USUAL_CELLS, scene, err);
}

// Martin and Moyce's column of water, 2.25 inches wide and twice as high, in a tank 8 by 4 of its widths.
static cg_status build_dam_break(const cg_params *params, cg_fluid_scene *scene, cg_fluid_options *options,
                                 cg_error *err)
{
    static const cg_fluid_shape column = {.high_m = {0.05715, 2 * 0.05715}};
    scene->liquid = &column;
    scene->liquid_count = 1;
    for (int side = 0; side < CG_SIDE_COUNT; side++)
        scene->walls[side].slips = true;
    options->duration_s = 1;
    return divide_box(params, (const double[]){8 * column.high_m[0], 4 * column.high_m[0]}, 2 * USUAL_CELLS, scene,
                      err);
}

// Schaefer and Turek's (1996) case 2D-2: a cylinder just below the middle of a channel, which sheds vortices at Re 100.
// They are fully grown before the last third of the duration.
static cg_status build_cylinder(const cg_params *params, cg_fluid_scene *scene, cg_fluid_options *options,
                                cg_error *err)
{
    enum { CELLS = 440 }; // 20 across the cylinder
    static const cg_fluid_shape cylinder = {
        .outline = CG_OUTLINE_CIRCLE, .low_m = {0.15, 0.15}, .high_m = {0.25, 0.25}};
    const double diameter_m = 0.1, speed_m_s = 1;
    double reynolds = 0;
    CG_TRY(cg_params_number(params, "reynolds", &reynolds, err));
    *scene = (cg_fluid_scene){
        .viscosity_m2_s = speed_m_s * diameter_m / reynolds,
        .density_kg_m3 = 1,
        .walls = {[CG_SIDE_LEFT] = {.inflow_m_s = speed_m_s, .parabolic = true}, [CG_SIDE_RIGHT] = {.outflow = true}},
        .obstacles = &cylinder,
        .obstacle_count = 1,
        .marker_rows = scene->marker_rows};
    options->duration_s = 8;
    return divide_box(params, (const double[]){2.2, 0.41}, CELLS, scene, err);
}

cg_status cg_fluid_scene_param(cg_call *call, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err)
{
    enum { CAVITY, DAM_BREAK, CYLINDER, GIVEN };
    const cg_params *params = &call->params;
    *scene = (cg_fluid_scene){.gravity_m_s2 = {0, -9.81}};
    cg_params empty; // gives the built-in scenes the defaults
    CG_TRY(cg_params_enter(params, "scene", NULL, &empty, err));
    CG_TRY(read_liquid(&empty, scene, err));
    int kind = GIVEN;
    if (cJSON_IsString(cg_params_get(params, "scene")))
        CG_TRY(cg_params_one_of(params, "scene", &kind, err));
    if (kind != CAVITY && kind != CYLINDER && cg_params_get(params, "reynolds"))
        return cg_params_fail(params, "reynolds", err, "applies only to the built-in cavity and cylinder");
    CG_TRY((kind == CAVITY      ? build_cavity(params, scene, options, err)
            : kind == DAM_BREAK ? build_dam_break(params, scene, options, err)
            : kind == CYLINDER  ? build_cylinder(params, scene, options, err)
                                : read_scene(call, scene, options, err)));
    return read_ending(params, options, err);
}
