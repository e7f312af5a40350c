#include "methods/network/describe.h"
#include "proto/codes.h"
#include "water/scenario/edit_kinds.h"
#include "water/scenario/properties.h"

#include <math.h>
#include <string.h>

cg_status cg_network_include_param(const cg_params *params, int *parts, cg_error *err)
{
    unsigned named = 0;
    CG_TRY(cg_params_some_of(params, "include", &named, err));
    if (named)
        *parts |= CG_INCLUDE_IDS | (int)named;
    return CG_OK;
}

const char *cg_element_id(const cg_model *model, cg_name_space space, int element)
{
    return space == CG_NODES ? model->nodes[element].id : model->links[element].id;
}

void cg_network_write_ids(cg_writer *writer, const cg_model *model, cg_name_space space, const cg_elements *elements)
{
    int every = space == CG_NODES ? model->node_count : model->link_count;
    cg_write_list(writer, "id");
    for (int i = 0; i < (elements ? elements->count : every); i++)
        cg_write_string(writer, NULL, cg_element_id(model, space, elements ? elements->index[i] : i));
    cg_write_end(writer);
}

static void write_status_words(cg_writer *writer, const char *key, const uint8_t *statuses, size_t count)
{
    cg_write_list(writer, key);
    for (size_t i = 0; i < count; i++)
        cg_write_string(writer, NULL, cg_link_status_words[statuses[i]]);
    cg_write_end(writer);
}

void cg_network_write_statuses(cg_writer *writer, const char *key, const uint8_t *statuses, cg_shape shape)
{
    if (writer->binary) {
        cg_write_array(writer, key, CG_U8, statuses, shape);
    } else if (shape.rank == 1) {
        write_status_words(writer, key, statuses, shape.size[0]);
    } else {
        cg_write_list(writer, key);
        for (size_t row = 0; row < shape.size[0]; row++)
            write_status_words(writer, NULL, statuses + row * shape.size[1], shape.size[1]);
        cg_write_end(writer);
    }
}

void cg_network_write_units(cg_writer *writer, const cg_model *model)
{
    const cg_units *units = &model->units;
    cg_write_object(writer, "units");
    cg_write_string(writer, "flow", units->flow_name);
    cg_write_string(writer, "head", units->length_name);
    cg_write_string(writer, "pressure", units->pressure_name);
    cg_write_string(writer, "diameter", units->si ? "mm" : "in");
    cg_write_string(writer, "velocity", units->si ? "m/s" : "ft/s");
    if (model->quality.mode != CG_QUALITY_NONE)
        cg_write_string(writer, "quality", model->quality.mode == CG_QUALITY_TRACE ? "%" : model->quality.unit);
    cg_write_end(writer);
}

static void write_counts(cg_writer *writer, const cg_model *model)
{
    int tanks = 0;
    for (int i = 0; i < model->tank_count; i++)
        tanks += model->tanks[i].area_ft2 > 0;
    cg_write_object(writer, "counts");
    cg_write_int(writer, "nodes", model->node_count);
    cg_write_int(writer, "links", model->link_count);
    cg_write_int(writer, "junctions", model->junction_count);
    cg_write_int(writer, "reservoirs", model->tank_count - tanks);
    cg_write_int(writer, "tanks", tanks);
    cg_write_int(writer, "pipes", model->pipe_count);
    cg_write_int(writer, "pumps", model->pump_count);
    cg_write_int(writer, "valves", model->link_count - model->pipe_count - model->pump_count);
    cg_write_int(writer, "controls", model->control_count);
    cg_write_int(writer, "rules", model->rule_count);
    cg_write_end(writer);
}

static void write_options(cg_writer *writer, const cg_model *model)
{
    static const char *const formulas[] = {"H-W", "D-W", "C-M"};
    static const char *const statistics[] = {"none", "average", "minimum", "maximum", "range"};
    static const char *const modes[] = {"none", "chemical", "age", "trace"};
    const cg_times *times = &model->times;
    const cg_quality_options *quality = &model->quality;
    cg_write_object(writer, "options");
    cg_write_int(writer, "duration", times->duration_s);
    cg_write_int(writer, "hydraulic_step", times->hydraulic_step_s);
    cg_write_int(writer, "report_step", times->report_step_s);
    cg_write_int(writer, "report_start", times->report_start_s);
    cg_write_int(writer, "start_clock", times->start_clock_s);
    cg_write_string(writer, "statistic", statistics[times->statistic]);
    cg_write_string(writer, "headloss", formulas[model->options.headloss]);
    cg_write_string(writer, "demand_model", model->options.pressure_driven ? "PDA" : "DDA");
    cg_write_double(writer, "accuracy", model->options.accuracy);
    cg_write_double(writer, "specific_gravity", model->options.specific_gravity);
    cg_write_int(writer, "flow_code", model->units.flow_code);
    cg_write_int(writer, "pressure_code", model->units.pressure_code);
    cg_write_double(writer, "bulk_order", quality->bulk_order);
    cg_write_int(writer, "wall_order", quality->wall_order);
    cg_write_string(writer, "quality", modes[quality->mode]);
    if (quality->mode == CG_QUALITY_CHEMICAL)
        cg_write_string(writer, "chemical", quality->name);
    if (quality->mode == CG_QUALITY_TRACE)
        cg_write_string(writer, "trace_node", model->nodes[quality->trace_node].id);
    cg_write_end(writer);
}

// A value that an element does not have is NaN.
typedef enum column { X, Y, ELEVATION, BASE_DEMAND, EMITTER, INITIAL_LEVEL, MIN_LEVEL, MAX_LEVEL, AREA } column;

static const char *const column_names[] = {
    "x", "y", "elevation", "base_demand", "emitter", "initial_level", "min_level", "max_level", "area"};

static double tank_value(const cg_model *model, column c, int node)
{
    if (node < model->junction_count)
        return NAN;
    const cg_tank *tank = &model->tanks[node - model->junction_count];
    const double per_ft = model->units.length_per_ft;
    if (tank->area_ft2 <= 0)
        return NAN;
    if (c == AREA)
        return tank->area_ft2 * per_ft * per_ft;
    const double heads_ft[] = {tank->initial_head_ft, tank->min_head_ft, tank->max_head_ft};
    return (heads_ft[c - INITIAL_LEVEL] - model->nodes[node].elevation_ft) * per_ft;
}

static double node_value(const cg_model *model, column c, int index)
{
    const cg_node *node = &model->nodes[index];
    double demand_cfs = node->added_demand_cfs;
    switch (c) {
    case X:
        return node->position.x;
    case Y:
        return node->position.y;
    case ELEVATION:
        return node->elevation_ft * model->units.length_per_ft;
    case BASE_DEMAND:
        for (int i = 0; i < node->demand_count; i++)
            demand_cfs += model->demands[node->first_demand + i].base_cfs;
        return demand_cfs * model->units.flow_per_cfs;
    case EMITTER:
        return node->emitter_coefficient;
    default:
        return tank_value(model, c, index);
    }
}

static void write_columns(cg_writer *writer, const cg_model *model, column first, column last, double *scratch)
{
    for (column c = first; c <= last; c++) {
        for (int i = 0; i < model->node_count; i++)
            scratch[i] = node_value(model, c, i);
        cg_write_doubles(writer, column_names[c], scratch, (size_t)model->node_count);
    }
}

// A column for each plain value that a scenario can set, other than those that have a column of their own.
static void write_plain_values(cg_writer *writer, const cg_model *model, cg_name_space space, double *scratch)
{
    const int count = space == CG_NODES ? model->node_count : model->link_count;
    cg_property_set left = cg_properties_with(CG_PLAIN) & (space == CG_NODES ? CG_NODE_PROPERTIES : CG_LINK_PROPERTIES);
    for (; left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        const cg_property_row *row = &cg_properties[property];
        bool is_shown = row->operation == CG_SET && !(row->traits & CG_NOT_IN_FILES);
        for (size_t c = 0; c < sizeof column_names / sizeof *column_names; c++)
            is_shown &= strcmp(column_names[c], row->name) != 0;
        if (!is_shown)
            continue;
        const double scale = cg_quantity_scale(&model->units, row->quantity);
        for (int i = 0; i < count; i++)
            scratch[i] = cg_element_properties(model, space, i) & CG_BIT(property)
                             ? *cg_edit_number(model, row->edit, i) * scale
                             : NAN;
        cg_write_doubles(writer, row->name, scratch, (size_t)count);
    }
}

static void write_settings(cg_writer *writer, const cg_model *model, double *scratch)
{
    for (int i = 0; i < model->link_count; i++) {
        const double setting = model->links[i].setting;
        scratch[i] = setting == CG_NO_SETTING ? NAN : cg_setting_reported(model, i, setting);
    }
    cg_write_doubles(writer, "setting", scratch, (size_t)model->link_count);
}

static void write_node_kinds(cg_writer *writer, const cg_model *model)
{
    cg_write_list(writer, "type");
    for (int i = 0; i < model->junction_count; i++)
        cg_write_string(writer, NULL, "junction");
    for (int i = 0; i < model->tank_count; i++)
        cg_write_string(writer, NULL, model->tanks[i].area_ft2 > 0 ? "tank" : "reservoir");
    cg_write_end(writer);
}

static void write_link_topology(cg_writer *writer, const cg_model *model, int32_t *scratch)
{
    cg_write_list(writer, "type");
    for (int i = 0; i < model->link_count; i++)
        cg_write_string(writer, NULL, cg_link_type_words[model->links[i].type]);
    cg_write_end(writer);
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i < model->link_count; i++)
            scratch[i] = end ? model->links[i].to : model->links[i].from;
        cg_write_array(writer, end ? "to" : "from", CG_I32, scratch, (cg_shape){1, {(size_t)model->link_count}});
    }
}

static void write_vertices(cg_writer *writer, const cg_model *model, void *scratch)
{
    int32_t *counts = scratch;
    for (int i = 0; i < model->link_count; i++)
        counts[i] = model->links[i].vertex_count;
    cg_write_array(writer, "vertex_count", CG_I32, counts, (cg_shape){1, {(size_t)model->link_count}});
    cg_point *points = scratch;
    size_t total = 0;
    for (int i = 0; i < model->link_count; i++)
        for (int k = 0; k < model->links[i].vertex_count; k++)
            points[total++] = model->vertices[model->links[i].first_vertex + k];
    cg_write_array(writer, "vertices", CG_F64, points, (cg_shape){2, {total, 2}});
}

static void write_tags(cg_writer *writer, const cg_model *model, cg_name_space space)
{
    cg_write_list(writer, "tag");
    for (int i = 0; i < (space == CG_NODES ? model->node_count : model->link_count); i++)
        cg_write_string(writer, NULL, space == CG_NODES ? model->nodes[i].tag : model->links[i].tag);
    cg_write_end(writer);
}

static void write_nodes(cg_writer *writer, const cg_model *model, int parts, void *scratch)
{
    cg_write_object(writer, "nodes");
    cg_network_write_ids(writer, model, CG_NODES, NULL);
    if (parts & CG_INCLUDE_TOPOLOGY)
        write_node_kinds(writer, model);
    if (parts & CG_INCLUDE_COORDINATES)
        write_columns(writer, model, X, Y, scratch);
    if (parts & CG_INCLUDE_VALUES) {
        write_columns(writer, model, ELEVATION, AREA, scratch);
        write_plain_values(writer, model, CG_NODES, scratch);
        write_tags(writer, model, CG_NODES);
    }
    cg_write_end(writer);
}

static void write_links(cg_writer *writer, const cg_model *model, int parts, void *scratch)
{
    cg_write_object(writer, "links");
    cg_network_write_ids(writer, model, CG_LINKS, NULL);
    if (parts & CG_INCLUDE_TOPOLOGY)
        write_link_topology(writer, model, scratch);
    if (parts & CG_INCLUDE_COORDINATES)
        write_vertices(writer, model, scratch);
    if (parts & CG_INCLUDE_VALUES) {
        write_plain_values(writer, model, CG_LINKS, scratch);
        write_settings(writer, model, scratch);
        uint8_t *statuses = scratch;
        for (int i = 0; i < model->link_count; i++)
            statuses[i] = cg_state_status(model->links[i].state);
        cg_network_write_statuses(writer, "status", statuses, (cg_shape){1, {(size_t)model->link_count}});
        write_tags(writer, model, CG_LINKS);
    }
    if (parts & CG_INCLUDE_CURVES)
        cg_network_write_link_curves(writer, model);
    cg_write_end(writer);
}

cg_status cg_network_describe(cg_call *call, const cg_model *model, int parts, cg_error *err)
{
    cg_writer *writer = call->result;
    cg_write_list(writer, "title");
    for (int i = 0; i < 3; i++)
        if (model->title[i][0])
            cg_write_string(writer, NULL, model->title[i]);
    cg_write_end(writer);
    write_counts(writer, model);
    write_options(writer, model);
    if (!parts)
        return CG_OK;

    size_t count = (size_t)model->node_count + (size_t)model->link_count + 2 * (size_t)model->vertex_count;
    void *scratch = cg_call_alloc(call, count, sizeof(double), err);
    if (!scratch)
        return err->status;
    write_nodes(writer, model, parts, scratch);
    write_links(writer, model, parts, scratch);
    return cg_network_describe_operation(call, model, parts, err);
}
