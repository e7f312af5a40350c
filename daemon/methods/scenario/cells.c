// The values of a table's columns, as checked numbers: words become codes, IDs become positions, and null is NaN.
#include "methods/scenario/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ROWS = 1 << 28 };

cg_status cg_table_fail_row(const cg_table *table, const cg_column *column, int row, cg_error *err)
{
    if (column)
        cg_fail_within(err, "column '%.100s'", column->name);
    return cg_fail_in_scenario(err, "table.rows", row, table->ids ? table->ids[row] : NULL);
}

static bool is_series(const cg_column *column)
{
    return column->role == CG_COLUMN_FACTORS ||
           (column->role == CG_COLUMN_PROPERTY && (CG_BIT(column->form.property) & CG_SERIES_PROPERTIES));
}

static cg_status read_cell(const cg_table *table, const cg_column *column, const cJSON *json, double *out,
                           cg_error *err)
{
    const cg_model *model = table->builder->model;
    *out = NAN;
    if (cJSON_IsNull(json))
        return CG_OK;
    if (column->role == CG_COLUMN_ID)
        return cJSON_IsString(json) || cJSON_IsNumber(json)
                   ? CG_OK
                   : cg_fail(err, CG_ERR_INPUT, "it must be a string or a number");
    if (column->role == CG_COLUMN_PROPERTY && !(is_series(column) && column->is_matrix))
        return cg_property_read(model, column->form, json, out, err);
    if (column->role != CG_COLUMN_ELEMENT) {
        *out = cJSON_GetNumberValue(json);
        return cJSON_IsNumber(json) ? CG_OK : cg_fail(err, CG_ERR_INPUT, "it must be a number");
    }
    if (!cJSON_IsString(json))
        return cg_fail(err, CG_ERR_INPUT, "it must be an ID as a string; positions go in %s_index", column->name);
    int element = CG_NONE;
    CG_TRY(cg_element_find(model, column->space, json->valuestring, &element, err));
    *out = element;
    return CG_OK;
}

static cg_status agree_on_rows(cg_table *table, size_t count, cg_error *err)
{
    if (count > MAX_ROWS)
        return cg_fail(err, CG_ERR_LIMIT, "a table may have at most %d rows", MAX_ROWS);
    if (table->row_count != CG_NONE && count != (size_t)table->row_count)
        return cg_fail(err, CG_ERR_INPUT, "it has %zu rows, but the rest of the table has %d", count, table->row_count);
    table->row_count = (int)count;
    return CG_OK;
}

// Takes each row's ID first, so that any failure can name its scenario. `position` is CG_NONE in a plain list.
static cg_status keep_ids(cg_table *table, const cJSON *list, int position, cg_error *err)
{
    table->ids = (const cJSON **)cg_builder_alloc(table->builder, (size_t)table->row_count, sizeof(cJSON *), err);
    if (!table->ids)
        return err->status;
    int row = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        const cJSON *id = position == CG_NONE ? item : cJSON_GetArrayItem(item, position);
        table->ids[row++] = cJSON_IsString(id) || cJSON_IsNumber(id) ? id : NULL;
    }
    return CG_OK;
}

// One row of a JSON list. Its cells belong to `only`, or else to each of the columns that are in `rows`.
static cg_status read_row(cg_table *table, const cg_column *only, const cJSON *json, int row, size_t width, double *out,
                          cg_error *err)
{
    bool is_list = !only || only->is_matrix;
    if (is_list && (!cJSON_IsArray(json) || (size_t)cJSON_GetArraySize(json) != width)) {
        cg_fail(err, CG_ERR_INPUT, "the row must be a list of %zu value%s", width, width == 1 ? "" : "s");
        return cg_table_fail_row(table, only, row, err);
    }
    const cg_column *column = only ? only : table->columns;
    const cJSON *cell = is_list ? json->child : json;
    for (size_t i = 0; i < width; i++, cell = cell->next, column += !only) {
        while (!only && !column->is_in_rows)
            column++;
        if (read_cell(table, column, cell, &out[i], err) != CG_OK)
            return cg_table_fail_row(table, column, row, err);
    }
    return cg_builder_work(table->builder, (unsigned)(only ? width : (size_t)table->column_count), err);
}

static cg_status read_list(cg_table *table, const cg_column *only, const cJSON *list, size_t width, const double **out,
                           cg_error *err)
{
    double *values = cg_builder_alloc(table->builder, (size_t)table->row_count, width * sizeof *values, err);
    if (!values)
        return err->status;
    *out = values;
    int row = 0;
    for (const cJSON *json = list->child; json; json = json->next, row++)
        CG_TRY(read_row(table, only, json, row, width, values + (size_t)row * width, err));
    return CG_OK;
}

static cg_status refuse_binary(const cg_column *column, cg_error *err)
{
    if (column->role == CG_COLUMN_ELEMENT)
        return cg_fail(err, CG_ERR_INPUT, "IDs cannot be binary; positions go in %s_index", column->name);
    const bool is_id = column->role == CG_COLUMN_PROPERTY &&
                       (cg_properties[column->form.property].traits & (CG_IS_NODE | CG_IS_CURVE));
    if (column->role == CG_COLUMN_ID || is_id || (is_series(column) && !column->is_matrix))
        return cg_fail(err, CG_ERR_INPUT, "IDs cannot be binary");
    return CG_OK;
}

// What came as binary has not been checked yet.
static cg_status check_numbers(cg_table *table, cg_column *column, cg_error *err)
{
    if (refuse_binary(column, err) != CG_OK)
        return cg_table_fail_column(table, column, err);
    if (column->role != CG_COLUMN_PROPERTY || is_series(column))
        return CG_OK;
    const double least = cg_properties[column->form.property].least, most = cg_properties[column->form.property].most;
    bool is_any_number = CG_BIT(column->form.property) & (CG_CELL_PROPERTIES | CG_BIT(CG_PROPERTY_SPEED));
    bool has_zero = false;
    for (int row = 0; row < table->row_count; row++) {
        const double *values = column->values + (size_t)row * column->stride;
        for (size_t i = 0; i < column->width; i++) {
            has_zero |= values[i] == 0;
            bool is_plain = is_any_number ? !(values[i] < least || values[i] > most) : isnan(values[i]);
            if (!is_plain && cg_property_check(column->form, values[i], err) != CG_OK)
                return cg_table_fail_row(table, column, row, err);
        }
        CG_TRY(cg_builder_work(table->builder, (unsigned)(column->width / 16 + 1), err));
    }
    column->has_zero = has_zero;
    return CG_OK;
}

static cg_status read_constant(cg_table *table, cg_column *column, const cJSON *json, cg_error *err)
{
    double *value = cg_builder_alloc(table->builder, 1, sizeof *value, err);
    if (!value)
        return err->status;
    column->values = value;
    return read_cell(table, column, json, value, err);
}

static cg_status open_values(const cg_table *table, cg_column *column, const cg_params *params, cg_doubles *out,
                             cg_error *err)
{
    cg_placed_array placed;
    CG_TRY(cg_params_placed_array(params, "values", &placed, err));
    if (!cg_table_may_leave(table, column, &placed))
        return cg_params_doubles(params, "values", out, err);
    column->left = placed;
    out->shape = placed.array.shape;
    return CG_OK;
}

cg_status cg_table_fetch(cg_table *table, cg_column *column, cg_error *err)
{
    cg_doubles array;
    if (cg_params_doubles(&(cg_params){.call = table->call, .json = column->object}, "values", &array, err) != CG_OK)
        return cg_table_fail_column(table, column, err);
    column->values = array.values;
    return check_numbers(table, column, err);
}

static cg_status measure_values(cg_table *table, cg_column *column, const cg_params *params, cg_error *err)
{
    const cJSON *json = cg_params_get(params, "values");
    cg_doubles array = {0};
    if (cJSON_IsArray(json))
        array.shape = (cg_shape){cJSON_IsArray(json->child) ? 2 : 1,
                                 {(size_t)cJSON_GetArraySize(json), (size_t)cJSON_GetArraySize(json->child)}};
    else
        CG_TRY(open_values(table, column, params, &array, err));
    column->values = array.values;
    column->is_matrix = array.shape.rank == 2;
    column->stride = column->width = column->is_matrix ? array.shape.size[1] : 1;
    if (array.shape.rank > 2 || column->width == 0)
        return cg_fail(err, CG_ERR_INPUT, "values must hold one value for each scenario, or one row of values");
    return agree_on_rows(table, array.shape.size[0], err);
}

static cg_status read_own_values(cg_table *table, cg_column *column, cg_error *err)
{
    const cg_params params = {.call = table->call, .json = column->object};
    const cJSON *constant = cg_params_get(&params, "value"), *json = cg_params_get(&params, "values");
    column->is_in_rows = !constant && !json;
    if (column->is_in_rows)
        return CG_OK;
    cg_status status = constant && json ? cg_fail(err, CG_ERR_INPUT, "give value or values, not both")
                       : constant       ? read_constant(table, column, constant, err)
                                        : measure_values(table, column, &params, err);
    if (status != CG_OK)
        return cg_table_fail_column(table, column, err);
    if (constant || column->left.number != 0)
        return CG_OK;
    if (!cJSON_IsArray(json))
        return check_numbers(table, column, err);
    if (column->role == CG_COLUMN_ID)
        CG_TRY(keep_ids(table, json, CG_NONE, err));
    return read_list(table, column, json, column->width, &column->values, err);
}

static cg_status read_block(cg_table *table, const cg_params *params, int id_position, cg_error *err)
{
    const cJSON *list = cg_params_get(params, "rows");
    cg_doubles array = {.shape = {2, {(size_t)cJSON_GetArraySize(list), table->block_width}}};
    if (!cJSON_IsArray(list))
        CG_TRY(cg_params_doubles(params, "rows", &array, err));
    size_t width = array.shape.rank == 1 ? 1 : array.shape.size[1];
    if (array.shape.rank > 2 || width != table->block_width)
        return cg_params_fail(params, "rows", err, "must have the shape [scenarios, %zu]", table->block_width);
    if (agree_on_rows(table, array.shape.size[0], err) != CG_OK)
        return cg_fail_within(err, "table.rows");
    table->block = array.values;
    if (!cJSON_IsArray(list))
        return CG_OK;
    if (id_position != CG_NONE)
        CG_TRY(keep_ids(table, list, id_position, err));
    return read_list(table, NULL, list, width, &table->block, err);
}

cg_status cg_table_read_cells(cg_table *table, const cg_params *params, cg_error *err)
{
    cg_column *const end = table->columns + table->column_count;
    int id_position = CG_NONE;
    table->row_count = CG_NONE;
    for (cg_column *column = table->columns; column < end; column++) {
        CG_TRY(read_own_values(table, column, err));
        if (column->is_in_rows && column->role == CG_COLUMN_ID)
            id_position = (int)table->block_width;
        table->block_width += column->is_in_rows;
    }
    if (table->block_width == 0 && cg_params_get(params, "rows"))
        return cg_params_fail(params, "rows", err, "is given, but every column has values of its own");
    if (table->block_width == 0 && table->row_count == CG_NONE && table->builder->steps)
        table->row_count = table->builder->steps->count;
    if (table->block_width == 0 && table->row_count != CG_NONE)
        return CG_OK;
    CG_TRY(read_block(table, params, id_position, err));
    const double *values = table->block;
    for (cg_column *column = table->columns; column < end; column++) {
        if (!column->is_in_rows)
            continue;
        column->values = values++;
        column->stride = table->block_width;
        if (!cJSON_IsArray(cg_params_get(params, "rows")))
            CG_TRY(check_numbers(table, column, err));
    }
    return CG_OK;
}
