// Scenarios written as objects. Nothing is formatted unless it fails, since a request may hold a million of them.
#include "base/clock.h"
#include "methods/scenario/editor.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static cg_status read_factors(cg_editor *editor, const cJSON *list, int *pattern, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail(err, CG_ERR_INPUT, "it must be a list of factors");
    double few[256], *factors = few;
    size_t count = (size_t)cJSON_GetArraySize(list), i = 0;
    if (count > sizeof few / sizeof *few)
        factors = cg_call_alloc(editor->call, count, sizeof *factors, err);
    if (!factors)
        return err->status;
    for (const cJSON *item = list->child; item; item = item->next)
        factors[i++] = cJSON_GetNumberValue(item);
    return cg_editor_factors(editor, factors, i, pattern, err);
}

static cg_status read_property(cg_editor *editor, const cJSON *item, unsigned among, cg_change *change, cg_error *err)
{
    cg_aspect aspect;
    if (!cg_aspect_find(item->string, among, &aspect))
        return cg_aspect_refuse(item->string, among, err);
    if (change->given & CG_BIT(aspect.property))
        return cg_fail(err, CG_ERR_INPUT, "%s is given twice", cg_property_name(aspect.property));
    double value = NAN;
    if (cJSON_IsArray(item) && (CG_BIT(aspect.property) & CG_OF_SERIES)) {
        int pattern = CG_NONE;
        CG_TRY(read_factors(editor, item, &pattern, err));
        value = pattern;
    } else {
        CG_TRY(cg_aspect_read(editor->model, aspect, item, &value, err));
    }
    if (!isnan(value))
        cg_change_put(change, aspect, value);
    return CG_OK;
}

static cg_status read_change(cg_editor *editor, const cJSON *object, cg_name_space space, int element, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object of changes, or a list of them");
    cg_change change;
    cg_change_clear(&change);
    for (const cJSON *item = object->child; item; item = item->next)
        CG_TRY(read_property(editor, item, CG_OF_TIME | (space == CG_NODES ? CG_OF_NODES : CG_OF_LINKS), &change, err));
    if (!object->child) // unlike null, which says "unchanged"
        cg_editor_note(editor, CG_ELEMENT_WITHOUT_VALUE, space, element, 0);
    return cg_change_element(editor, &change, space, element, err);
}

static cg_status read_element(cg_editor *editor, const cJSON *entry, cg_name_space space, cg_error *err)
{
    int element = CG_NONE;
    CG_TRY(cg_element_find(editor->model, space, entry->string, &element, err));
    if (space == CG_PATTERNS)
        return read_factors(editor, entry, &element, err);
    if (!cJSON_IsArray(entry))
        return read_change(editor, entry, space, element, err);
    for (const cJSON *object = entry->child; object; object = object->next)
        CG_TRY(read_change(editor, object, space, element, err));
    return CG_OK;
}

static cg_status read_elements(cg_editor *editor, const cJSON *map, cg_name_space space, cg_error *err)
{
    if (!cJSON_IsObject(map))
        return cg_fail(err, CG_ERR_INPUT, "%s must be an object with an entry for each ID", map->string);
    for (const cJSON *entry = map->child; entry; entry = entry->next)
        if (!cJSON_IsNull(entry) && read_element(editor, entry, space, err) != CG_OK)
            return cg_fail_within(err, "%s.%.100s", map->string, entry->string);
    return CG_OK;
}

static cg_status read_group(cg_editor *editor, const cJSON *object, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object");
    cg_group group;
    CG_TRY(cg_group_read(object, &group, err));
    if (!group.list && !group.tag && !group.category)
        return cg_fail(err, CG_ERR_INPUT, "it needs nodes, links, tag or category");
    cg_change change;
    cg_change_clear(&change);
    change.category = group.category;
    for (const cJSON *item = object->child; item; item = item->next)
        if (item != group.list && strcmp(item->string, "tag") != 0 && strcmp(item->string, "category") != 0)
            CG_TRY(read_property(editor, item, CG_OF_NODES | CG_OF_LINKS | CG_OF_TIME, &change, err));
    const size_t element_count = (size_t)editor->model->node_count + (size_t)editor->model->link_count;
    if (!editor->members)
        editor->members = cg_call_alloc(editor->call, element_count, sizeof(int), err);
    if (!editor->members)
        return err->status;
    group.elements.index = editor->members;
    CG_TRY(cg_group_resolve(editor, &group, change.given, err));
    for (int i = 0; i < group.elements.count; i++)
        CG_TRY(cg_change_element(editor, &change, group.space, group.elements.index[i], err));
    return CG_OK;
}

static cg_status read_groups(cg_editor *editor, const cJSON *list, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail(err, CG_ERR_INPUT, "groups must be a list");
    int i = 0;
    for (const cJSON *object = list->child; object; object = object->next, i++)
        if (read_group(editor, object, err) != CG_OK)
            return cg_fail_within(err, "groups[%d]", i);
    return CG_OK;
}

enum { ID, GROUPS, NODES, LINKS, PATTERNS, PART_COUNT };

static cg_status sort_field(cg_editor *editor, const cJSON *item, const cJSON **parts, cg_change *change, cg_error *err)
{
    static const char *const names[PART_COUNT] = {"id", "groups", "nodes", "links", "patterns"};
    for (int part = 0; part < PART_COUNT; part++) {
        if (item->string[0] != names[part][0] || strcmp(item->string, names[part]) != 0)
            continue;
        if (parts[part])
            return cg_fail(err, CG_ERR_INPUT, "%s is given twice", names[part]);
        parts[part] = cJSON_IsNull(item) ? NULL : item;
        return CG_OK;
    }
    cg_aspect aspect;
    if (cg_aspect_find(item->string, CG_OF_NETWORK, &aspect))
        return read_property(editor, item, CG_OF_NETWORK, change, err);
    return cg_fail(err, CG_ERR_INPUT,
                   "'%.60s' is an unknown field; the fields are id, nodes, links, groups, patterns, demand_multiplier, "
                   "demand_model, minimum_pressure, required_pressure, pressure_exponent",
                   item->string);
}

// Groups come first whatever the order of the fields, so that a single element can be an exception to one.
static cg_status read_scenario(cg_editor *editor, const cJSON *object, const cJSON **id, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object");
    const cJSON *parts[PART_COUNT] = {0};
    cg_change change;
    cg_change_clear(&change);
    for (const cJSON *item = object->child; item; item = item->next)
        CG_TRY(sort_field(editor, item, parts, &change, err));
    *id = parts[ID];
    if (*id && !cJSON_IsString(*id) && !cJSON_IsNumber(*id))
        return cg_fail(err, CG_ERR_INPUT, "id must be a string or a number");
    CG_TRY(cg_change_network(editor, &change, err));
    if (parts[GROUPS])
        CG_TRY(read_groups(editor, parts[GROUPS], err));
    for (cg_name_space space = CG_NODES; space <= CG_PATTERNS; space++)
        if (parts[NODES + space])
            CG_TRY(read_elements(editor, parts[NODES + space], space, err));
    return cg_editor_work(editor, 1, err);
}

static cg_status read_base(cg_editor *editor, const cg_params *params, const char *name, cg_scenarios *out,
                           cg_error *err)
{
    const cJSON *object = cg_params_get(params, name), *id = NULL;
    if (object && read_scenario(editor, object, &id, err) != CG_OK) {
        snprintf(err->field, sizeof err->field, "%s", name);
        return cg_fail_within(err, "%s", name);
    }
    bool is_corrected = false;
    CG_TRY(cg_params_bool(params, "corrected", &is_corrected, err));
    if (is_corrected)
        CG_TRY(cg_editor_add(editor, cg_edit_of(CG_EDIT_PARAMETER, CG_CORRECTED, CG_SET, 1), err));
    *out = cg_editor_finish(editor);
    return CG_OK;
}

cg_status cg_scenario_param(const cg_params *params, const char *name, const cg_model *model, cg_scenarios *out,
                            cg_error *err)
{
    cg_editor editor;
    CG_TRY(cg_editor_start(params->call, model, &editor, err));
    return read_base(&editor, params, name, out, err);
}

static cg_status read_list(cg_editor *editor, const cJSON *list, cg_scenario_set *out, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail_field(err, "scenarios", "scenarios must be a list of objects");
    int count = cJSON_GetArraySize(list), i = 0;
    out->ids = (const cJSON **)cg_call_alloc(editor->call, (size_t)count, sizeof(cJSON *), err);
    if (!out->ids)
        return err->status;
    CG_TRY(cg_editor_expect(editor, count, err));
    for (const cJSON *object = list->child; object; object = object->next, i++) {
        cg_editor_next(editor);
        if (read_scenario(editor, object, &out->ids[i], err) != CG_OK)
            return cg_fail_in_scenario(err, "scenarios", i, cJSON_GetObjectItemCaseSensitive(object, "id"));
    }
    out->scenarios = cg_editor_finish(editor);
    return CG_OK;
}

cg_status cg_scenario_set_param(const cg_params *params, const cg_model *model, bool focuses, cg_scenario_set *out,
                                cg_error *err)
{
    const double start_us = cg_clock_us();
    *out = (cg_scenario_set){0};
    cg_params table;
    CG_TRY(cg_params_object(params, "table", &table, err));
    const cJSON *list = cg_params_get(params, "scenarios");
    if (list && table.json)
        return cg_params_fail(params, "table", err, "cannot be given together with scenarios");
    if (!list && !table.json)
        return cg_params_fail(params, "scenarios", err, "is missing; give scenarios or a table");
    cg_editor editor;
    CG_TRY(cg_editor_start(params->call, model, &editor, err));
    editor.focuses = focuses;
    CG_TRY(read_base(&editor, params, "scenario", &out->base, err));
    CG_TRY(list ? read_list(&editor, list, out, err) : cg_scenario_table_read(&editor, &table, out, err));
    params->call->task.timing.parse_us += cg_clock_us() - start_us;
    return CG_OK;
}
