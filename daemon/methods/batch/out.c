// The arrays that a batch's fields go to: those of `out`, and the outlets through which a GPU fills them.
#include "methods/batch/column_meanings.h"
#include "methods/batch/result_columns.h"

#include <string.h>

static cg_batch_column *find_field(cg_result_columns *result, const char *group, const char *name)
{
    for (cg_batch_column *c = result->columns; c < result->columns + result->column_count; c++)
        if (c->group && strcmp(c->group, group) == 0 && strcmp(c->name, name) == 0)
            return c;
    return NULL;
}

static cg_status read_array(cg_result_columns *result, const cg_params *group, cg_batch_column *column, cg_error *err)
{
    cg_shape shape = column->shape;
    shape.size[0] = (size_t)result->request->set.scenarios.count;
    if (column->out.number != 0)
        return cg_params_fail(group, column->name, err, "is given twice");
    CG_TRY(cg_params_out_array(group, column->name, shape, &column->out, err));
    const cg_dtype dtype = column->out.array.dtype;
    if (column->dtype == CG_U8 ? dtype != CG_U8 : dtype != CG_F64 && dtype != CG_F32)
        return cg_params_fail(group, column->name, err, "must have the dtype %s, not %s",
                              column->dtype == CG_U8 ? "u8" : "f64 or f32", cg_dtype_name(dtype));
    result->row_bytes -= column->row_bytes;
    result->has_out = true;
    column->dtype = dtype;
    column->row_bytes = cg_shape_count(column->shape) * cg_dtype_bytes(dtype);
    column->data = column->out.shared;
    return CG_OK;
}

static cg_status read_group(cg_result_columns *result, const cg_params *out, const char *name, cg_error *err)
{
    cg_params group;
    CG_TRY(cg_params_object(out, name, &group, err));
    for (const cJSON *item = group.json ? group.json->child : NULL; item; item = item->next) {
        cg_batch_column *column = find_field(result, name, item->string);
        if (!column)
            return cg_params_fail(&group, item->string, err, "is not among the fields that are asked for");
        if (!cJSON_IsNull(item) && !out->call->result->binary)
            return cg_params_fail(&out->call->params, "out", err, "needs \"binary\": true");
        if (!cJSON_IsNull(item))
            CG_TRY(read_array(result, &group, column, err));
    }
    return CG_OK;
}

static bool overlaps(const cg_placed_array *a, const cg_placed_array *b)
{
    const size_t a_end = a->array.offset_bytes + a->array.count * cg_dtype_bytes(a->array.dtype);
    const size_t b_end = b->array.offset_bytes + b->array.count * cg_dtype_bytes(b->array.dtype);
    return a->number != 0 && a->number == b->number && a->array.offset_bytes < b_end && b->array.offset_bytes < a_end;
}

cg_status cg_result_columns_read_out(cg_result_columns *result, cg_call *call, cg_error *err)
{
    cg_params out;
    CG_TRY(cg_params_object(&call->params, "out", &out, err));
    CG_TRY(read_group(result, &out, "nodes", err));
    CG_TRY(read_group(result, &out, "links", err));
    for (const cg_batch_column *a = result->columns; a < result->columns + result->column_count; a++)
        for (const cg_batch_column *b = result->columns; b < a; b++)
            if (overlaps(&a->out, &b->out))
                return cg_params_fail(&call->params, "out", err, "has %s.%s and %s.%s in the same memory", b->group,
                                      b->name, a->group, a->name);
    return CG_OK;
}

bool cg_result_columns_are_on_card(const cg_result_columns *result)
{
    bool found = false;
    for (int c = 0; c < result->column_count; c++)
        found |= result->columns[c].out.device != NULL;
    return found;
}

cg_status cg_result_columns_direct(cg_result_columns *result, cg_call *call, bool has_outlets,
                                   cg_batch_options *options, cg_error *err)
{
    options->outlets = result->outlets;
    for (cg_batch_column *c = result->columns; c < result->columns + result->column_count; c++) {
        c->has_outlet = has_outlets && (cg_batch_column_is_field(c) || c->meaning == DERIVATIVE) && c->dtype != CG_U8;
        if (c->has_outlet) {
            cg_outlet *outlet = &result->outlets[options->outlet_count++];
            *outlet = cg_batch_column_source(result->request, c);
            outlet->place = (cg_array_place){c->data, c->out.device, c->out.array.offset_bytes, c->dtype == CG_F32};
        } else if (c->out.device && !(c->data = cg_call_alloc(call, (size_t)result->count, c->row_bytes, err)))
            return err->status;
    }
    return CG_OK;
}

cg_status cg_result_columns_upload(const cg_result_columns *result, cg_pool *pool, cg_error *err)
{
    for (const cg_batch_column *c = result->columns; c < result->columns + result->column_count; c++)
        if (c->out.device && !c->has_outlet)
            CG_TRY(cg_imported_write(c->out.device, c->out.array.offset_bytes, c->data,
                                     (size_t)result->count * c->row_bytes, pool, err));
    return CG_OK;
}
