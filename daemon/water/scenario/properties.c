#include "water/scenario/properties.h"

#include <stdio.h>
#include <string.h>

#define ROW(id, text, of, with, measures, low, high, ...)                        \
    [CG_PROPERTY_##id] = {.name = (text),                                        \
                          .scale_name = (with)&CG_SCALES ? text "_scale" : NULL, \
                          .elements = (of),                                      \
                          .traits = (with),                                      \
                          .quantity = CG_QUANTITY_##measures,                    \
                          .least = (low),                                        \
                          .most = (high),                                        \
                          .description = __VA_ARGS__},

const cg_property_row cg_properties[CG_PROPERTY_COUNT] = {CG_PROPERTY_LIST(ROW)};

const char *const cg_quantity_names[CG_QUANTITY_COUNT] = {
    [CG_QUANTITY_NUMBER] = "number",       [CG_QUANTITY_AREA] = "area",
    [CG_QUANTITY_FLOW] = "flow",           [CG_QUANTITY_LENGTH] = "head",
    [CG_QUANTITY_PRESSURE] = "pressure",   [CG_QUANTITY_DIAMETER] = "diameter",
    [CG_QUANTITY_ROUGHNESS] = "roughness", [CG_QUANTITY_EMITTER] = "emitter",
    [CG_QUANTITY_LEAKAGE] = "leakage",     [CG_QUANTITY_SETTING] = "setting",
    [CG_QUANTITY_TIME] = "time",           [CG_QUANTITY_QUALITY] = "quality",
    [CG_QUANTITY_SOURCE] = "source",       [CG_QUANTITY_BULK_RATE] = "bulk_rate",
    [CG_QUANTITY_WALL_RATE] = "wall_rate"};

double cg_quantity_scale(const cg_units *units, cg_property_quantity quantity)
{
    switch (quantity) {
    case CG_QUANTITY_FLOW:
        return units->flow_per_cfs;
    case CG_QUANTITY_LENGTH:
        return units->length_per_ft;
    case CG_QUANTITY_AREA:
        return units->length_per_ft * units->length_per_ft;
    case CG_QUANTITY_PRESSURE:
        return units->pressure_per_ft;
    case CG_QUANTITY_DIAMETER:
        return units->diameter_per_ft;
    case CG_QUANTITY_ROUGHNESS:
        return units->roughness_per_internal;
    default:
        return 1;
    }
}

bool cg_property_find(const char *name, cg_property_set among, cg_property_form *out)
{
    for (; among; among &= among - 1) {
        const cg_property_row *row = &cg_properties[cg_property_first(among)];
        if (name[0] != row->name[0])
            continue;
        const bool sets = strcmp(name, row->name) == 0;
        if (sets || (row->scale_name && strcmp(name, row->scale_name) == 0)) {
            *out = (cg_property_form){cg_property_first(among), !sets};
            return true;
        }
    }
    return false;
}

const char *cg_property_form_name(cg_property_form form)
{
    return form.scales ? cg_properties[form.property].scale_name : cg_properties[form.property].name;
}

cg_status cg_property_check(cg_property_form form, double value, cg_error *err)
{
    const cg_property_row *row = &cg_properties[form.property];
    if (value >= row->least && value <= row->most && (!row->choices || value == (int)value))
        return CG_OK;
    const char *name = cg_property_form_name(form);
    if (row->choices)
        return cg_fail(err, CG_ERR_INPUT, "%s must be %s, not %.15g", name, row->choices, value);
    if (value <= 0 && row->least == CG_LEAST_POSITIVE)
        return cg_fail(err, CG_ERR_INPUT, "%s must be above 0, not %.15g", name, value);
    return cg_fail(err, CG_ERR_INPUT, "%s must be at %s %g, not %.15g", name, value < row->least ? "least" : "most",
                   value < row->least ? row->least : row->most, value);
}

cg_property_names cg_properties_listed(cg_property_set set, const char *last_separator)
{
    cg_property_names names = {""};
    for (; set; set &= set - 1) {
        const size_t size = strlen(names.text);
        const char *separator = set & (set - 1) ? ", " : last_separator;
        snprintf(names.text + size, sizeof names.text - size, "%s%s", size > 0 ? separator : "",
                 cg_properties[cg_property_first(set)].name);
    }
    return names;
}

typedef struct element_type {
    const char *noun;
    cg_property_set properties;
} element_type;

static element_type type_of(const cg_model *model, cg_name_space space, int element)
{
    if (space == CG_NODES && element < model->junction_count)
        return (element_type){"junction", cg_properties_of(CG_OF_JUNCTION)};
    if (space == CG_NODES && model->tanks[element - model->junction_count].area_ft2 > 0)
        return (element_type){"tank", cg_properties_of(CG_OF_TANK)};
    if (space == CG_NODES)
        return (element_type){"reservoir", cg_properties_of(CG_OF_RESERVOIR)};
    switch (model->links[element].type) {
    case CG_CHECK_VALVE:
    case CG_PIPE:
        return (element_type){"pipe", cg_properties_of(CG_OF_PIPE)};
    case CG_PUMP:
        return (element_type){"pump", cg_properties_of(CG_OF_PUMP)};
    case CG_PCV:
        return (element_type){"valve", cg_properties_of(CG_OF_VALVE | CG_OF_PCV)};
    case CG_GPV:
        return (element_type){"GPV", cg_properties_of(CG_OF_GPV)};
    default:
        return (element_type){"valve", cg_properties_of(CG_OF_VALVE)};
    }
}

cg_property_set cg_element_properties(const cg_model *model, cg_name_space space, int element)
{
    return type_of(model, space, element).properties;
}

cg_status cg_element_check(const cg_model *model, cg_name_space space, int element, cg_property_set properties,
                           cg_error *err)
{
    const element_type type = type_of(model, space, element);
    const cg_property_set lacking = properties & ~type.properties;
    if (!lacking)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "'%.100s' is a %s, which takes no %s",
                   space == CG_NODES ? model->nodes[element].id : model->links[element].id, type.noun,
                   cg_properties[cg_property_first(lacking)].name);
}
