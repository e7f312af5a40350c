#include "methods/batch/result_columns.h"
#include "methods/batch/column_meanings.h"
#include "methods/network/describe.h"
#include "water/simulation/saved_state.h"

static const char summary_group[] = "scenarios";
static const char *const space_groups[] = {"nodes", "links"};

static void add_column(cg_result_columns *result, cg_batch_column column)
{
    size_t count = cg_shape_count(column.shape);
    column.row_bytes = count * cg_dtype_bytes(column.dtype);
    result->row_bytes += column.row_bytes;
    result->text_bytes += count * (column.dtype == CG_F64 ? 19 : 10);
    result->columns[result->column_count++] = column;
}

static void add_summary(cg_result_columns *result, const char *name, int meaning, size_t offset, double scale)
{
    cg_dtype real = result->request->is_single_precision ? CG_F32 : CG_F64;
    cg_dtype dtype = meaning == REAL ? real : meaning <= VALIDITY ? CG_U8 : CG_I32;
    add_column(result,
               (cg_batch_column){summary_group, name, meaning, dtype, {1, {1}}, .source = offset, .scale = scale});
}

#define OF(member) offsetof(cg_outcome, member)

static void add_quality_summary(cg_result_columns *result, const cg_quality_criteria *criteria)
{
    add_summary(result, "max_quality", REAL, OF(quality.highest.value), 1);
    add_summary(result, "max_quality_node", NODE, OF(quality.highest.node), 1);
    add_summary(result, "max_quality_time", INTEGER, OF(quality.highest.time_s), 1);
    add_summary(result, "min_quality", REAL, OF(quality.lowest.value), 1);
    add_summary(result, "min_quality_node", NODE, OF(quality.lowest.node), 1);
    add_summary(result, "min_quality_time", INTEGER, OF(quality.lowest.time_s), 1);
    add_summary(result, "share_outside", REAL, OF(quality.share_outside), 1);
    if (criteria->sensor_count > 0) {
        add_summary(result, "detection_time", INTEGER, OF(quality.detection_s), 1);
        add_summary(result, "detection_node", NODE, OF(quality.detection_node), 1);
    }
    if (result->request->model->quality.mode != CG_QUALITY_CHEMICAL)
        return;
    add_summary(result, "mass_consumed", REAL, OF(quality.mass_consumed), 1);
    add_summary(result, "volume_consumed", REAL, OF(quality.contaminated_ft3),
                result->request->model->units.volume_per_ft3);
}

static void add_summaries(cg_result_columns *result)
{
    const cg_batch_options *options = &result->request->options;
    const cg_units *units = &result->request->model->units;
    add_summary(result, "verdict", VERDICT, OF(verdict), 1);
    add_summary(result, "min_pressure", REAL, OF(min_pressure_ft), units->pressure_per_ft);
    add_summary(result, "min_pressure_node", NODE, OF(min_pressure_node), 1);
    add_summary(result, "min_pressure_time", INTEGER, OF(min_pressure_time_s), 1);
    add_summary(result, "nodes_below", INTEGER, OF(failing_count), 1);
    add_summary(result, "nodes_cut_off", INTEGER, OF(cut_off_count), 1);
    add_summary(result, "demand_not_met", REAL, OF(unmet_cfs), units->flow_per_cfs);
    if (options->duration_s > 0)
        add_summary(result, "volume_not_met", REAL, OF(unmet_ft3), units->volume_per_ft3);
    if (result->request->wants_node_pressure)
        add_summary(result, "node_pressure", REAL, OF(focus_pressure_ft), units->pressure_per_ft);
    if (options->wants_velocity) {
        add_summary(result, "max_velocity", REAL, OF(max_velocity_ft_per_s), units->length_per_ft);
        add_summary(result, "max_velocity_link", LINK, OF(max_velocity_link), 1);
    }
    if (options->wants_energy) {
        add_summary(result, "energy_kwh", REAL, OF(energy_kwh), 1);
        add_summary(result, "energy_cost", REAL, OF(energy_cost), 1);
    }
    if (options->observations)
        add_summary(result, "misfit", REAL, OF(misfit), 1);
    if (options->derivatives.variables != 0) {
        add_summary(result, "validity", VALIDITY, OF(validity), 1);
        add_summary(result, "switch_link", LINK, OF(switch_link), 1);
        add_summary(result, "switch_time", INTEGER, OF(switch_time_s), 1);
    }
    if (options->quality)
        add_quality_summary(result, options->quality);
    add_summary(result, "trials", INTEGER, OF(trial_count), 1);
    add_summary(result, "end_time", INTEGER, OF(time_s), 1);
    add_summary(result, "departures", INTEGER, OF(departures), 1);
    add_summary(result, "quirks", INTEGER, OF(quirks), 1);
#undef OF
}

static void add_fields(cg_result_columns *result, cg_name_space space)
{
    const cg_selection *selection = &result->request->selection;
    const cg_dtype real = result->request->is_single_precision ? CG_F32 : CG_F64;
    const cg_shape shape = {3, {1, (size_t)selection->time_count, (size_t)selection->elements[space].count}};
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const cg_field_kind *kind = &cg_field_kinds[field];
        if (selection->fields[field] && kind->space == space)
            add_column(result, (cg_batch_column){space_groups[space], kind->name, FIELD, kind->is_code ? CG_U8 : real,
                                                 shape, .source = field});
    }
}

static void add_derivatives(cg_result_columns *result)
{
    static const char gradient[] = "gradient", jacobian[] = "jacobian";
    const cg_batch_request *request = result->request;
    const cg_batch_options *options = &request->options;
    const unsigned variables = options->derivatives.variables;
    for (cg_variable v = 0; v < CG_VARIABLE_COUNT; v++) {
        const size_t at = (size_t)cg_variable_at(request->model, variables, v);
        const size_t width = (size_t)cg_variable_at(request->model, variables, v + 1) - at;
        const cg_shape of_sensors = {4, {1, (size_t)options->time_count, (size_t)options->pick_count, width}};
        if (width > 0)
            add_column(result,
                       (cg_batch_column){options->derivatives.is_jacobian ? jacobian : gradient, cg_variable_names[v],
                                         DERIVATIVE, request->is_single_precision ? CG_F32 : CG_F64,
                                         options->derivatives.is_jacobian ? of_sensors : (cg_shape){2, {1, width}},
                                         .source = at});
    }
}

void cg_result_columns_init(cg_result_columns *result, const cg_batch_request *request)
{
    *result = (cg_result_columns){.request = request};
    add_summaries(result);
    add_fields(result, CG_NODES);
    add_fields(result, CG_LINKS);
    add_derivatives(result);
    if (request->options.wants_end_states && !request->options.quality) // or else see end_states.h
        add_column(result, (cg_batch_column){.name = "end_state",
                                             .meaning = END_STATE,
                                             .dtype = CG_F64,
                                             .shape = {2, {1, cg_state_length(request->model)}}});
}

bool cg_batch_column_is_field(const cg_batch_column *column)
{
    return column->meaning == FIELD;
}

cg_status cg_result_columns_reserve(cg_result_columns *result, cg_call *call, int capacity, cg_error *err)
{
    bool binary = call->result->binary;
    size_t message_bytes = (size_t)capacity * (binary ? result->row_bytes : result->text_bytes);
    CG_TRY(cg_call_expect_reply(call, message_bytes, err));
    CG_TRY(cg_task_reserve(&call->task, message_bytes, err));
    for (cg_batch_column *c = result->columns; c < result->columns + result->column_count && !binary; c++) {
        c->data = cg_call_alloc(call, (size_t)capacity, c->row_bytes, err);
        if (!c->data)
            return err->status;
    }
    return CG_OK;
}

static void write_times(cg_writer *writer, const cg_selection *selection)
{
    if (!selection->times_s)
        return;
    cg_write_list(writer, "times");
    for (int i = 0; i < selection->time_count; i++)
        cg_write_int(writer, NULL, selection->times_s[i]);
    cg_write_end(writer);
}

void cg_batch_write_selection(cg_writer *writer, const cg_batch_request *request)
{
    write_times(writer, &request->selection);
    for (cg_name_space space = CG_NODES; space <= CG_LINKS; space++) {
        if (request->selection.elements[space].count == 0)
            continue;
        cg_write_object(writer, space_groups[space]);
        cg_network_write_ids(writer, request->model, space, &request->selection.elements[space]);
        cg_write_end(writer);
    }
}

static void write_scenario_ids(const cg_result_columns *result)
{
    const cJSON **ids = result->request->set.ids;
    cg_write_list(result->writer, "id");
    for (int i = result->first; i < result->first + result->count; i++) {
        if (ids && cJSON_IsString(ids[i]))
            cg_write_string(result->writer, NULL, ids[i]->valuestring);
        else
            cg_write_double(result->writer, NULL, ids && ids[i] ? ids[i]->valuedouble : i);
    }
    cg_write_end(result->writer);
}

static void write_code(const cg_result_columns *result, const cg_batch_column *column, size_t i)
{
    int code = column->dtype == CG_U8 ? ((const uint8_t *)column->data)[i] : ((const int32_t *)column->data)[i];
    if (code == (column->dtype == CG_U8 ? NO_CODE : CG_NONE))
        cg_write_null(result->writer, NULL);
    else if (column->meaning == VERDICT)
        cg_write_string(result->writer, NULL, cg_verdict_words[code]);
    else if (column->meaning == VALIDITY)
        cg_write_string(result->writer, NULL, cg_validity_names[code]);
    else if (column->meaning == NODE || column->meaning == LINK)
        cg_write_string(result->writer, NULL,
                        cg_element_id(result->request->model, column->meaning == NODE ? CG_NODES : CG_LINKS, code));
    else if (column->meaning == FIELD && column->source == CG_FIELD_STATUS)
        cg_write_string(result->writer, NULL, cg_link_status_words[code]);
    else
        cg_write_int(result->writer, NULL, code);
}

static void write_codes(const cg_result_columns *result, const cg_batch_column *column, cg_shape shape)
{
    cg_writer *writer = result->writer;
    cg_write_list(writer, column->name);
    for (size_t row = 0, i = 0; row < shape.size[0]; row++) {
        if (shape.rank == 1) {
            write_code(result, column, row);
            continue;
        }
        cg_write_list(writer, NULL);
        for (size_t time = 0; time < shape.size[1]; time++) {
            cg_write_list(writer, NULL);
            for (size_t element = 0; element < shape.size[2]; element++)
                write_code(result, column, i++);
            cg_write_end(writer);
        }
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void begin_group(const cg_result_columns *result, const char *group)
{
    cg_write_object(result->writer, group);
    cg_name_space space = group == space_groups[CG_NODES] ? CG_NODES : CG_LINKS;
    if (group == summary_group && !result->writer->binary)
        write_scenario_ids(result);
    if (group == space_groups[space] && result->names_elements)
        cg_network_write_ids(result->writer, result->request->model, space,
                             &result->request->selection.elements[space]);
}

// In binary, only makes room for the values, and leaves each column's place in `offsets`.
static void write_columns(const cg_result_columns *result, size_t *offsets)
{
    cg_writer *writer = result->writer;
    if (result->names_elements)
        write_times(writer, &result->request->selection);
    for (int c = 0; c < result->column_count; c++) {
        const cg_batch_column *column = &result->columns[c];
        if (column->group && (c == 0 || column->group != column[-1].group))
            begin_group(result, column->group);
        cg_shape shape = column->shape;
        shape.size[0] = (size_t)result->count;
        if (column->out.number != 0) {
            cg_write_placed_array(writer, column->name, &column->out);
        } else if (offsets) {
            cg_write_reference(writer, column->name, column->dtype, shape);
            offsets[c] = writer->payload.size - (size_t)result->count * column->row_bytes;
        } else if (column->dtype == CG_F64 || column->dtype == CG_F32) {
            cg_write_array(writer, column->name, column->dtype, column->data, shape);
        } else {
            write_codes(result, column, shape);
        }
        if (column->group && (c + 1 == result->column_count || column->group != column[1].group))
            cg_write_end(writer);
    }
}

cg_status cg_result_columns_open(cg_result_columns *result, cg_writer *writer, int first, int count,
                                 bool names_elements, cg_error *err)
{
    result->writer = writer;
    result->first = first;
    result->count = count;
    result->names_elements = names_elements;
    if (!writer->binary)
        return CG_OK;
    size_t offsets[CG_BATCH_MAX_COLUMNS] = {0};
    const size_t padding_bytes = (size_t)64 * CG_BATCH_MAX_COLUMNS;
    cg_bytes_room(&writer->payload, (size_t)count * result->row_bytes + padding_bytes);
    write_columns(result, offsets);
    if (cg_writer_status(writer) == CG_ERR_LIMIT)
        return cg_fail(err, CG_ERR_LIMIT, "the results pass the limit on a reply (reply_bytes); ask for less");
    if (cg_writer_status(writer) != CG_OK)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
    for (int c = 0; c < result->column_count; c++)
        if (result->columns[c].out.number == 0)
            result->columns[c].data = writer->payload.data + offsets[c];
    return CG_OK;
}

void cg_result_columns_close(cg_result_columns *result)
{
    if (!result->writer->binary)
        write_columns(result, NULL);
    result->writer = NULL;
}
