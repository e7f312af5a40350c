#include "methods/fluid/shapes.h"

#include <math.h>
#include <stdio.h>

cg_status cg_fluid_numbers_param(const cg_params *params, const char *name, double *out, cg_error *err)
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

cg_status cg_fluid_slip_param(const cg_params *params, const char *name, bool *slips, cg_error *err)
{
    int choice = 0;
    CG_TRY(cg_params_one_of(params, name, &choice, err));
    *slips = choice == 1;
    return CG_OK;
}

static cg_status read_box(const cg_params *params, cg_fluid_shape *shape, cg_error *err)
{
    double n[4] = {0};
    CG_TRY(cg_fluid_numbers_param(params, "box", n, err));
    for (int axis = 0; axis < 2; axis++) {
        shape->low_m[axis] = n[axis];
        shape->high_m[axis] = n[2 + axis];
        if (n[2 + axis] <= n[axis])
            return cg_params_fail(params, "box", err, "must have left < right and bottom < top");
    }
    return CG_OK;
}

static cg_status read_circle(const cg_params *params, cg_fluid_shape *shape, cg_error *err)
{
    double n[3] = {0};
    CG_TRY(cg_fluid_numbers_param(params, "circle", n, err));
    shape->outline = CG_OUTLINE_CIRCLE;
    for (int axis = 0; axis < 2; axis++) {
        shape->low_m[axis] = n[axis] - n[2];
        shape->high_m[axis] = n[axis] + n[2];
        if (shape->high_m[axis] <= shape->low_m[axis])
            return cg_params_fail(params, "circle", err, "must have a radius above 0");
    }
    return CG_OK;
}

static cg_status read_polygon(const cg_params *params, cg_fluid_shape *shape, cg_error *err)
{
    const double largest = cg_member_find(params->members, "box")->each->most;
    cg_doubles corners;
    CG_TRY(cg_params_doubles(params, "polygon", &corners, err));
    if (corners.shape.rank != 2 || corners.shape.size[1] != 2 || corners.shape.size[0] < 3 ||
        corners.shape.size[0] > CG_FLUID_MAX_CORNERS)
        return cg_params_fail(params, "polygon", err, "must be a list of 3 to %d corners, each [x, y]",
                              CG_FLUID_MAX_CORNERS);
    *shape = (cg_fluid_shape){.outline = CG_OUTLINE_POLYGON,
                              .low_m = {INFINITY, INFINITY},
                              .high_m = {-INFINITY, -INFINITY},
                              .corners_m = corners.values,
                              .corner_count = (int)corners.shape.size[0]};
    for (size_t i = 0; i < corners.count; i++) {
        if (!(fabs(corners.values[i]) <= largest))
            return cg_params_fail(params, "polygon", err, "must have numbers no larger than %g, unlike its corner %zu",
                                  largest, i / 2);
        shape->low_m[i % 2] = fmin(shape->low_m[i % 2], corners.values[i]);
        shape->high_m[i % 2] = fmax(shape->high_m[i % 2], corners.values[i]);
    }
    return CG_OK;
}

static cg_status read_mask(const cg_params *params, const cg_fluid_scene *scene, cg_fluid_shape *shape, cg_error *err)
{
    cg_doubles mask;
    CG_TRY(cg_params_doubles(params, "mask", &mask, err));
    if (mask.shape.rank != 2 || mask.count == 0 || mask.count > INT32_MAX)
        return cg_params_fail(params, "mask", err, "must be rows of numbers, one for each pixel, from the top down");
    *shape = (cg_fluid_shape){.outline = CG_OUTLINE_MASK,
                              .high_m = {scene->nx * scene->cell_m, scene->ny * scene->cell_m},
                              .mask = mask.values,
                              .mask_rows = (int)mask.shape.size[0],
                              .mask_columns = (int)mask.shape.size[1]};
    CG_TRY(cg_params_bool(params, "invert", &shape->inverted, err));
    bool marked = false;
    for (size_t i = 0; i < mask.count; i++) {
        if (isnan(mask.values[i]))
            return cg_params_fail(params, "mask", err, "has no number in row %zu, column %zu", i / mask.shape.size[1],
                                  i % mask.shape.size[1]);
        marked |= (mask.values[i] != 0) != shape->inverted;
    }
    if (!marked)
        return cg_params_fail(params, "mask", err, "marks nothing: %s of its values are 0",
                              shape->inverted ? "none" : "all");
    return cg_params_get(params, "box") ? read_box(params, shape, err) : CG_OK;
}

static cg_status read_outline(const cg_params *params, const cg_fluid_scene *scene, cg_fluid_shape *shape,
                              cg_error *err)
{
    const bool box = cg_params_get(params, "box"), circle = cg_params_get(params, "circle");
    const bool polygon = cg_params_get(params, "polygon"), mask = cg_params_get(params, "mask");
    if (cg_params_get(params, "image"))
        return cg_params_fail(params, "image", err,
                              "names a file, which only cgctl and Python read: send it as a mask");
    if ((box || mask) + circle + polygon != 1)
        return cg_fail_field(err, params->path, "%s must have either a box, a circle, a polygon, or a mask or an image",
                             params->path);
    if (mask)
        return read_mask(params, scene, shape, err);
    if (cg_params_get(params, "invert"))
        return cg_params_fail(params, "invert", err, "applies only to a mask or an image");
    return (box ? read_box : circle ? read_circle : read_polygon)(params, shape, err);
}

static cg_status read_shapes(const cg_params *parent, const char *name, const cg_fluid_scene *scene,
                             const cg_fluid_shape **out, int *count, cg_error *err)
{
    const cJSON *list = cg_params_get(parent, name), *item = NULL;
    if (!list)
        return CG_OK;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > CG_FLUID_MAX_SHAPES)
        return cg_params_fail(parent, name, err, "must be a list of at most %d shapes", CG_FLUID_MAX_SHAPES);
    cg_fluid_shape *shapes = cg_call_alloc(parent->call, (size_t)cJSON_GetArraySize(list), sizeof *shapes, err);
    if (!shapes)
        return err->status;
    *out = shapes;
    cJSON_ArrayForEach (item, list) {
        char label[32];
        snprintf(label, sizeof label, "%s[%d]", name, *count);
        cg_fluid_shape *shape = &shapes[(*count)++];
        *shape = (cg_fluid_shape){0};
        cg_params params;
        CG_TRY(cg_task_poll(&parent->call->task, 0, 1, err));
        CG_TRY(cg_params_enter(parent, label, item, &params, err));
        CG_TRY(read_outline(&params, scene, shape, err));
        CG_TRY(cg_fluid_numbers_param(&params, "velocity", shape->velocity_m_s, err));
        CG_TRY(cg_fluid_slip_param(&params, "wall", &shape->slips, err));
    }
    return CG_OK;
}

cg_status cg_fluid_shapes_param(const cg_params *params, cg_fluid_scene *scene, cg_error *err)
{
    CG_TRY(read_shapes(params, "liquid", scene, &scene->liquid, &scene->liquid_count, err));
    scene->starts_dry = cg_params_get(params, "liquid") && scene->liquid_count == 0;
    bool fed = false;
    for (int side = 0; side < CG_SIDE_COUNT; side++)
        fed |= scene->walls[side].inflow_m_s > 0;
    if (scene->starts_dry && !fed)
        return cg_params_fail(params, "liquid", err,
                              "is empty: give a shape or an inflow, or leave it out to fill the box");
    return read_shapes(params, "obstacles", scene, &scene->obstacles, &scene->obstacle_count, err);
}
