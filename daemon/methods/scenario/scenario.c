// Scenarios written as objects. Nothing is formatted unless it fails, since a request may hold a million of them.
#include "base/clock.h"
#include "methods/scenario/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static cg_status read_factors(cg_builder *builder, const cJSON *list, int *pattern, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail(err, CG_ERR_INPUT, "it must be a list of factors");
    double few[256], *factors = few;
    size_t count = (size_t)cJSON_GetArraySize(list), i = 0;
    if (count > sizeof few / sizeof *few)
        factors = cg_builder_alloc(builder, count, sizeof *factors, err);
    if (!factors)
        return err->status;
    for (const cJSON *item = list->child; item; item = item->next)
        factors[i++] = cJSON_GetNumberValue(item);
    return cg_builder_factors(builder, factors, i, pattern, err);
}

cg_status cg_change_read(cg_builder *builder, const cJSON *item, cg_property_set among, cg_change *change,
                         cg_error *err)
{
    cg_property_form form;
    if (!cg_property_find(item->string, among, &form))
        return cg_property_refuse(item->string, among, err);
    if (change->given & CG_BIT(form.property))
        return cg_fail(err, CG_ERR_INPUT, "%s is given twice", cg_properties[form.property].name);
    double value = NAN;
    if (cJSON_IsArray(item) && (CG_BIT(form.property) & CG_SERIES_PROPERTIES)) {
        int pattern = CG_NONE;
        CG_TRY(read_factors(builder, item, &pattern, err));
        value = pattern;
    } else {
        CG_TRY(cg_property_read(builder->model, form, item, &value, err));
    }
    if (!isnan(value))
        cg_change_put(change, form, value);
    return CG_OK;
}

static cg_status read_change(cg_builder *builder, const cJSON *object, cg_name_space space, int element, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object of changes, or a list of them");
    cg_change change;
    cg_change_clear(&change);
    for (const cJSON *item = object->child; item; item = item->next)
        CG_TRY(cg_change_read(builder, item,
                              CG_TIME_PROPERTIES | (space == CG_NODES ? CG_NODE_PROPERTIES : CG_LINK_PROPERTIES),
                              &change, err));
    if (!object->child) // unlike null, which says "unchanged"
        cg_builder_note(builder, CG_ELEMENT_WITHOUT_VALUE, space, element, 0);
    return cg_change_element(builder, &change, space, element, err);
}

static cg_status read_element(cg_builder *builder, const cJSON *entry, cg_name_space space, cg_error *err)
{
    int element = CG_NONE;
    CG_TRY(cg_element_find(builder->model, space, entry->string, &element, err));
    if (space == CG_PATTERNS)
        return read_factors(builder, entry, &element, err);
    if (!cJSON_IsArray(entry))
        return read_change(builder, entry, space, element, err);
    for (const cJSON *object = entry->child; object; object = object->next)
        CG_TRY(read_change(builder, object, space, element, err));
    return CG_OK;
}

static cg_status read_elements(cg_builder *builder, const cJSON *map, cg_name_space space, cg_error *err)
{
    if (!cJSON_IsObject(map))
        return cg_fail(err, CG_ERR_INPUT, "%s must be an object with an entry for each ID", map->string);
    for (const cJSON *entry = map->child; entry; entry = entry->next)
        if (!cJSON_IsNull(entry) && read_element(builder, entry, space, err) != CG_OK)
            return cg_fail_within(err, "%s.%.100s", map->string, entry->string);
    return CG_OK;
}

static cg_status read_group(cg_builder *builder, const cJSON *object, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object");
    cg_group group;
    const cJSON *list = NULL;
    CG_TRY(cg_group_read(object, &list, &group, err));
    if (!list && !group.tag && !group.category)
        return cg_fail(err, CG_ERR_INPUT, "it needs nodes, links, tag or category");
    cg_change change;
    cg_change_clear(&change);
    change.category = group.category;
    for (const cJSON *item = object->child; item; item = item->next)
        if (item != list && strcmp(item->string, "tag") != 0 && strcmp(item->string, "category") != 0)
            CG_TRY(cg_change_read(builder, item, CG_NODE_PROPERTIES | CG_LINK_PROPERTIES | CG_TIME_PROPERTIES, &change,
                                  err));
    const size_t element_count = (size_t)builder->model->node_count + (size_t)builder->model->link_count;
    if (!builder->group_room)
        builder->group_room = cg_builder_alloc(builder, element_count, sizeof(int), err);
    if (!builder->group_room)
        return err->status;
    group.elements = builder->group_room;
    CG_TRY(cg_group_resolve(builder, list, &group, change.given, err));
    for (int i = 0; i < group.count; i++)
        CG_TRY(cg_change_element(builder, &change, group.space, group.elements[i], err));
    return CG_OK;
}

static cg_status read_groups(cg_builder *builder, const cJSON *list, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail(err, CG_ERR_INPUT, "groups must be a list");
    int i = 0;
    for (const cJSON *object = list->child; object; object = object->next, i++)
        if (read_group(builder, object, err) != CG_OK)
            return cg_fail_within(err, "groups[%d]", i);
    return CG_OK;
}

enum { ID, GROUPS, NODES, LINKS, PATTERNS, CURVES, CONTROLS, ADD, REMOVE, TARIFF, PART_COUNT };

static cg_status sort_field(cg_builder *builder, const cJSON *item, const cJSON **parts, cg_change *change,
                            cg_error *err)
{
    static const char *const names[PART_COUNT] = {"id",     "groups",   "nodes", "links",  "patterns",
                                                  "curves", "controls", "add",   "remove", "tariff"};
    for (int part = 0; part < PART_COUNT; part++) {
        if (item->string[0] != names[part][0] || strcmp(item->string, names[part]) != 0)
            continue;
        if (parts[part])
            return cg_fail(err, CG_ERR_INPUT, "%s is given twice", names[part]);
        parts[part] = cJSON_IsNull(item) ? NULL : item;
        return CG_OK;
    }
    cg_property_form form;
    if (cg_property_find(item->string, CG_NETWORK_PROPERTIES, &form))
        return cg_change_read(builder, item, CG_NETWORK_PROPERTIES, change, err);
    return cg_fail(err, CG_ERR_INPUT,
                   "'%.60s' is an unknown field; the fields are id, nodes, links, groups, patterns, curves, controls, "
                   "add, remove, tariff, %s",
                   item->string, cg_properties_listed(CG_NETWORK_PROPERTIES, ", ").text);
}

// Groups come first whatever the order of the fields, so that a single element can be an exception to one.
static cg_status read_scenario(cg_builder *builder, const cJSON *object, const cJSON **id, cg_error *err)
{
    if (!cJSON_IsObject(object))
        return cg_fail(err, CG_ERR_INPUT, "it must be an object");
    const cJSON *parts[PART_COUNT] = {0};
    cg_change change;
    cg_change_clear(&change);
    for (const cJSON *item = object->child; item; item = item->next)
        CG_TRY(sort_field(builder, item, parts, &change, err));
    *id = parts[ID];
    if (*id && !cJSON_IsString(*id) && !cJSON_IsNumber(*id))
        return cg_fail(err, CG_ERR_INPUT, "id must be a string or a number");
    if ((parts[ADD] || parts[REMOVE]) && builder->scenario != CG_NONE) // the base's are in the model already
        return cg_fail(err, CG_ERR_INPUT,
                       "%s changes the network's structure, which all scenarios of a batch share; give it in the base "
                       "scenario, and give a pipe a diameter of 0 in the scenarios that do without it",
                       parts[ADD] ? "add" : "remove");
    if (parts[TARIFF] && builder->scenario != CG_NONE)
        return cg_fail(err, CG_ERR_INPUT, "all scenarios of a batch share one tariff; give it in the base scenario");
    CG_TRY(cg_change_network(builder, &change, err));
    CG_TRY(cg_curves_read(builder, parts[CURVES], err));
    CG_TRY(cg_controls_read(builder, parts[CONTROLS], err));
    if (parts[GROUPS])
        CG_TRY(read_groups(builder, parts[GROUPS], err));
    for (cg_name_space space = CG_NODES; space <= CG_PATTERNS; space++)
        if (parts[NODES + space])
            CG_TRY(read_elements(builder, parts[NODES + space], space, err));
    return parts[CURVES] ? cg_builder_check_tanks(builder, err) : cg_builder_work(builder, 1, err);
}

static void *allocate_for_call(void *call, size_t count, size_t item_bytes, cg_error *err)
{
    return cg_call_alloc(call, count, item_bytes, err);
}

static cg_status start_builder(cg_call *call, const cg_model *model, cg_builder *out, cg_error *err)
{
    return cg_builder_start(model, (cg_allocator){call, allocate_for_call}, &call->task, out, err);
}

// The param that says the same as a scenario's quality_type and trace_node: "age", or "trace:NODE".
static cg_status read_quality_type(cg_builder *builder, const cg_params *params, cg_error *err)
{
    static const char trace[] = "trace:";
    const char *text = NULL;
    CG_TRY(cg_params_string(params, "quality_type", &text, err));
    if (!text)
        return CG_OK;
    const bool names_node = strncasecmp(text, trace, strlen(trace)) == 0;
    const cg_property_form form = {names_node ? CG_PROPERTY_TRACE_NODE : CG_PROPERTY_QUALITY_TYPE, false};
    const cJSON word = {.type = cJSON_String, .valuestring = (char *)text + (names_node ? strlen(trace) : 0)};
    cg_change change;
    cg_change_clear(&change);
    double value = 0;
    const cg_status status = cg_property_read(builder->model, form, &word, &value, err);
    if (status != CG_OK && names_node) {
        snprintf(err->field, sizeof err->field, "quality_type");
        return cg_fail_within(err, "quality_type");
    }
    if (status != CG_OK || (!names_node && value == CG_QUALITY_TRACE && !builder->now.has_trace_node))
        return cg_params_fail(params, "quality_type", err, "must be none, chemical, age or trace:NODE, not '%.60s'",
                              text);
    cg_change_put(&change, form, value);
    return cg_change_network(builder, &change, err);
}

static cg_status read_base(cg_builder *builder, const cg_params *params, const char *name, cg_scenarios *out,
                           cg_error *err)
{
    const cJSON *object = cg_params_get(params, name), *id = NULL;
    if (object && read_scenario(builder, object, &id, err) != CG_OK) {
        snprintf(err->field, sizeof err->field, "%s", name);
        return cg_fail_within(err, "%s", name);
    }
    CG_TRY(read_quality_type(builder, params, err));
    bool is_corrected = false;
    CG_TRY(cg_params_bool(params, "corrected", &is_corrected, err));
    if (is_corrected)
        CG_TRY(cg_builder_add(builder, cg_edit_of(CG_EDIT_PARAMETER, CG_CORRECTED, CG_SET, 1), err));
    *out = cg_builder_finish(builder);
    return CG_OK;
}

cg_status cg_scenario_param(const cg_params *params, const char *name, const cg_model *model, cg_scenarios *out,
                            cg_error *err)
{
    cg_builder builder;
    CG_TRY(start_builder(params->call, model, &builder, err));
    return read_base(&builder, params, name, out, err);
}

static cg_status read_list(cg_builder *builder, const cJSON *list, cg_scenario_set *out, cg_error *err)
{
    if (!cJSON_IsArray(list))
        return cg_fail_field(err, "scenarios", "scenarios must be a list of objects");
    int count = cJSON_GetArraySize(list), i = 0;
    out->ids = (const cJSON **)cg_builder_alloc(builder, (size_t)count, sizeof(cJSON *), err);
    if (!out->ids)
        return err->status;
    CG_TRY(cg_builder_expect(builder, count, err));
    for (const cJSON *object = list->child; object; object = object->next, i++) {
        cg_builder_next(builder);
        if (read_scenario(builder, object, &out->ids[i], err) != CG_OK)
            return cg_fail_in_scenario(err, "scenarios", i, cJSON_GetObjectItemCaseSensitive(object, "id"));
    }
    out->scenarios = cg_builder_finish(builder);
    return CG_OK;
}

cg_status cg_scenario_set_in_place(const cg_params *params, const cg_model *model, bool focuses, cg_scenario_set *out,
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
    cg_builder builder;
    CG_TRY(start_builder(params->call, model, &builder, err));
    builder.focuses = focuses;
    builder.takes_sources = true;
    CG_TRY(read_base(&builder, params, "scenario", &out->base, err));
    CG_TRY(list ? read_list(&builder, list, out, err) : cg_scenario_table_read(&builder, &table, out, err));
    params->call->task.timing.parse_us += cg_clock_us() - start_us;
    return CG_OK;
}

cg_status cg_scenario_set_param(const cg_params *params, const cg_model *model, bool focuses, cg_scenario_set *out,
                                cg_error *err)
{
    CG_TRY(cg_scenario_set_in_place(params, model, focuses, out, err));
    return cg_scenarios_gather(params->call, &out->scenarios, err);
}

cg_status cg_steps_base_param(const cg_params *params, const cg_model *model, cg_steps *steps, cg_error *err)
{
    CG_TRY(start_builder(params->call, model, &steps->base_builder, err));
    return read_base(&steps->base_builder, params, "scenario", &steps->base, err);
}

cg_status cg_step_table_read(const cg_params *table, cg_steps *steps, cg_builder *builder, cg_scenario_set *out,
                             cg_error *err)
{
    const double start_us = cg_clock_us();
    cg_call *call = table->call;
    CG_TRY(cg_steps_begin(steps, (cg_allocator){call, allocate_for_call}, &call->task, builder, err));
    CG_TRY(cg_scenario_table_read(builder, table, out, err));
    if (out->scenarios.count != steps->count)
        return cg_fail_field(err, "table", "table has %d rows, but the simulation has %d scenarios",
                             out->scenarios.count, steps->count);
    CG_TRY(cg_steps_finish(builder, &out->scenarios, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    return CG_OK;
}
