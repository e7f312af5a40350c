#include "methods/fluid/scene.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double SMALLEST_SIDE_M = 1e-9;
static const double USUAL_STEADY = 1e-5;
enum { USUAL_CELLS = 128 };

// Leaves `out` alone if the field is absent.
static cg_status read_numbers(const cg_params *params, const char *name, double *out, cg_error *err)
{
    const cJSON *list = cg_params_get(params, name), *item = NULL;
    if (!list)
        return CG_OK;
    const cg_member *member = cg_member_find(params->members, name);
    const char *form = member->meaning;
    const double largest = member->each->most;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != (int)member->most)
        return cg_params_fail(params, name, err, "must be %s", form);
    cJSON_ArrayForEach (item, list) {
        if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) <= largest))
            return cg_params_fail(params, name, err, "must be %s, in numbers no larger than %g", form, largest);
        *out++ = item->valuedouble;
    }
    return CG_OK;
}

static cg_status read_outline(const cg_params *params, cg_fluid_shape *shape, cg_error *err)
{
    double n[4] = {0};
    shape->round = cg_params_get(params, "circle") != NULL;
    if (shape->round == (cg_params_get(params, "box") != NULL))
        return cg_fail_field(err, params->path, "%s must have either a box or a circle", params->path);
    CG_TRY(read_numbers(params, "circle", n, err));
    CG_TRY(read_numbers(params, "box", n, err));
    for (int axis = 0; axis < 2; axis++) {
        shape->low_m[axis] = shape->round ? n[axis] - n[2] : n[axis];
        shape->high_m[axis] = shape->round ? n[axis] + n[2] : n[2 + axis];
        if (shape->high_m[axis] <= shape->low_m[axis])
            return shape->round ? cg_params_fail(params, "circle", err, "must have a radius above 0")
                                : cg_params_fail(params, "box", err, "must have left < right and bottom < top");
    }
    return CG_OK;
}

static cg_status read_slip(const cg_params *params, const char *name, bool *slips, cg_error *err)
{
    int choice = 0;
    CG_TRY(cg_params_one_of(params, name, &choice, err));
    *slips = choice == 1;
    return CG_OK;
}

static cg_status read_shapes(const cg_params *scene, const char *name, const cg_fluid_shape **out, int *count,
                             cg_error *err)
{
    const cJSON *list = cg_params_get(scene, name), *item = NULL;
    const bool liquid = strcmp(name, "liquid") == 0;
    if (!list)
        return CG_OK;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > CG_FLUID_MAX_SHAPES)
        return cg_params_fail(scene, name, err, "must be a list of at most %d shapes", CG_FLUID_MAX_SHAPES);
    if (liquid && !list->child)
        return cg_params_fail(scene, name, err, "is empty: give a shape, or leave it out to fill the box");
    cg_fluid_shape *shapes = cg_call_alloc(scene->call, (size_t)cJSON_GetArraySize(list), sizeof *shapes, err);
    if (!shapes)
        return err->status;
    *out = shapes;
    cJSON_ArrayForEach (item, list) {
        char label[32];
        snprintf(label, sizeof label, "%s[%d]", name, *count);
        cg_fluid_shape *shape = &shapes[(*count)++];
        *shape = (cg_fluid_shape){0};
        cg_params params;
        CG_TRY(cg_params_enter(scene, label, item, &params, err));
        CG_TRY(read_outline(&params, shape, err));
        CG_TRY(read_numbers(&params, "velocity", shape->velocity_m_s, err));
        CG_TRY(read_slip(&params, "wall", &shape->slips, err));
    }
    return CG_OK;
}

static cg_status read_wall(const cg_params *params, const char *name, cg_fluid_wall *wall, cg_error *err)
{
    if (!cJSON_IsObject(cg_params_get(params, name)))
        return read_slip(params, name, &wall->slips, err);
    cg_params moving;
    CG_TRY(cg_params_object(params, name, &moving, err));
    return cg_params_number(&moving, "speed", &wall->speed_m_s, err);
}

static cg_status read_walls(const cg_params *params, cg_fluid_scene *scene, cg_error *err)
{
    static const char *const names[CG_SIDE_COUNT] = {"bottom", "top", "left", "right"};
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
    CG_TRY(read_numbers(params, "gravity", scene->gravity_m_s2, err));
    return cg_params_whole(params, "markers", &scene->marker_rows, err);
}

static cg_status read_scene(cg_call *call, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err)
{
    cg_params params;
    double size_m[2] = {0};
    CG_TRY(cg_params_object(&call->params, "scene", &params, err));
    CG_TRY(read_numbers(&params, "size", size_m, err));
    if (size_m[0] < SMALLEST_SIDE_M || size_m[1] < SMALLEST_SIDE_M)
        return cg_params_fail(&params, "size", err, "must have a width and a height of at least %g m", SMALLEST_SIDE_M);
    CG_TRY(
        divide_box(cg_params_get(&call->params, "cells") ? &call->params : &params, size_m, USUAL_CELLS, scene, err));
    CG_TRY(read_liquid(&params, scene, err));
    CG_TRY(read_walls(&params, scene, err));
    CG_TRY(read_shapes(&params, "liquid", &scene->liquid, &scene->liquid_count, err));
    CG_TRY(read_shapes(&params, "obstacles", &scene->obstacles, &scene->obstacle_count, err));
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

cg_status cg_fluid_scene_param(cg_call *call, cg_fluid_scene *scene, cg_fluid_options *options, cg_error *err)
{
    enum { CAVITY, DAM_BREAK, GIVEN };
    const cg_params *params = &call->params;
    *scene = (cg_fluid_scene){.gravity_m_s2 = {0, -9.81}};
    cg_params empty; // gives the built-in scenes the defaults
    CG_TRY(cg_params_enter(params, "scene", NULL, &empty, err));
    CG_TRY(read_liquid(&empty, scene, err));
    int kind = GIVEN;
    if (cJSON_IsString(cg_params_get(params, "scene")))
        CG_TRY(cg_params_one_of(params, "scene", &kind, err));
    if (kind != CAVITY && cg_params_get(params, "reynolds"))
        return cg_params_fail(params, "reynolds", err, "applies only to the built-in cavity");
    CG_TRY((kind == CAVITY      ? build_cavity(params, scene, options, err)
            : kind == DAM_BREAK ? build_dam_break(params, scene, options, err)
                                : read_scene(call, scene, options, err)));
    return read_ending(params, options, err);
}
