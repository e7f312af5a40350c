// A scenario's `curves` and `controls`.
#include "methods/scenario/reader.h"

// Finding an entry by its name takes as long as its map is, so it gets a map of its own.
cg_status cg_entry_doubles(const cg_params *map, const cJSON *entry, cg_doubles *out, cg_error *err)
{
    cJSON alone = *entry;
    alone.next = NULL;
    cg_params one = *map;
    one.json = &(cJSON){.type = cJSON_Object, .child = &alone};
    return cg_params_doubles(&one, entry->string, out, err);
}

static cg_status read_binary_curve(cg_builder *builder, int curve, const cJSON *entry, cg_error *err)
{
    cg_doubles points;
    CG_TRY(cg_entry_doubles(&(cg_params){.call = builder->memory.owner}, entry, &points, err));
    if (points.count == 0 || points.shape.rank != 2 || points.shape.size[1] != 2)
        return cg_fail(err, CG_ERR_INPUT, "it must have the shape [points, 2]");
    return cg_change_curve(builder, curve, (const cg_point *)points.values, points.count / 2, err);
}

static cg_status read_curve(cg_builder *builder, const cJSON *entry, cg_error *err)
{
    int curve = CG_NONE;
    CG_TRY(cg_element_find(builder->model, CG_CURVES, entry->string, &curve, err));
    if (cJSON_IsObject(entry))
        return read_binary_curve(builder, curve, entry, err);
    const size_t count = cJSON_IsArray(entry) ? (size_t)cJSON_GetArraySize(entry) : 0;
    cg_point few[32], *points = few;
    if (count > sizeof few / sizeof *few)
        points = cg_builder_alloc(builder, count, sizeof *points, err);
    if (!points)
        return err->status;
    size_t i = 0;
    for (const cJSON *point = count > 0 ? entry->child : NULL; point; point = point->next) {
        const cJSON *x = cJSON_IsArray(point) ? point->child : NULL;
        if (x && x->next && !x->next->next)
            points[i++] = (cg_point){cJSON_GetNumberValue(x), cJSON_GetNumberValue(x->next)};
    }
    if (i == 0 || i < count)
        return cg_fail(err, CG_ERR_INPUT, "it must be a list of points, each [x, y]");
    return cg_change_curve(builder, curve, points, count, err);
}

static cg_status read_control(cg_builder *builder, const cJSON *entry, cg_error *err)
{
    int control = CG_NONE;
    CG_TRY(cg_control_find(builder->model, entry->string, &control, err));
    if (!cJSON_IsObject(entry))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object of changes");
    cg_change change;
    cg_change_clear(&change);
    for (const cJSON *item = entry->child; item; item = item->next)
        CG_TRY(cg_change_read(builder, item, cg_properties_of(CG_OF_CONTROL), &change, err));
    return cg_change_control(builder, &change, control, err);
}

static cg_status read_map(cg_builder *builder, const cJSON *map, const char *key,
                          cg_status (*read)(cg_builder *, const cJSON *, cg_error *), cg_error *err)
{
    if (map && !cJSON_IsObject(map))
        return cg_fail(err, CG_ERR_INPUT, "%s must be an object with an entry for each %s", map->string, key);
    for (const cJSON *entry = map ? map->child : NULL; entry; entry = entry->next)
        if (!cJSON_IsNull(entry) && read(builder, entry, err) != CG_OK)
            return cg_fail_within(err, "%s.%.100s", map->string, entry->string);
    return CG_OK;
}

cg_status cg_curves_read(cg_builder *builder, const cJSON *map, cg_error *err)
{
    return read_map(builder, map, "ID", read_curve, err);
}

cg_status cg_controls_read(cg_builder *builder, const cJSON *map, cg_error *err)
{
    return read_map(builder, map, "position", read_control, err);
}
