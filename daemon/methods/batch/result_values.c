// Fills the columns of a batch's result from the rows that a simulation delivers.
#include "base/rows.h"
#include "methods/batch/column_meanings.h"
#include "methods/batch/result_columns.h"
#include "water/simulation/saved_state.h"

#include <math.h>
#include <string.h>

// Adding zero turns -0 into 0.
static void store(const cg_batch_column *column, size_t at, const double *values, size_t count)
{
    if (column->dtype == CG_F64)
        for (size_t i = 0; i < count; i++)
            ((double *)column->data)[at + i] = values[i] + 0.0;
    else if (column->dtype == CG_F32)
        for (size_t i = 0; i < count; i++)
            ((float *)column->data)[at + i] = (float)values[i] + 0.0F;
    else
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)column->data)[at + i] = isnan(values[i]) ? NO_CODE : (uint8_t)values[i];
}

static void fill_summary(const cg_batch_column *column, size_t at, const cg_batch_rows *rows)
{
    const char *source = (const char *)rows->outcomes + column->source;
    for (size_t i = at; i < at + (size_t)rows->count; i++, source += sizeof(cg_outcome)) {
        if (column->dtype == CG_F64)
            ((double *)column->data)[i] = *(const double *)source * column->scale;
        else if (column->dtype == CG_F32)
            ((float *)column->data)[i] = (float)(*(const double *)source * column->scale);
        else if (column->dtype == CG_I32)
            ((int32_t *)column->data)[i] = *(const int *)source;
        else
            ((uint8_t *)column->data)[i] = (uint8_t) * (const int *)source;
    }
}

static void fill_field(const cg_batch_request *request, const cg_batch_column *column, size_t at,
                       const cg_batch_rows *rows)
{
    const size_t time_count = column->shape.size[1], width = column->shape.size[2];
    const double *values = rows->values + request->first_pick[column->source];
    for (size_t row = 0; row < (size_t)rows->count; row++)
        for (size_t time = 0; time < time_count; time++)
            store(column, ((at + row) * time_count + time) * width,
                  values + row * rows->stride + time * (size_t)request->options.pick_count, width);
}

static void fill_derivative(const cg_batch_request *request, const cg_batch_column *column, size_t at,
                            const cg_batch_rows *rows)
{
    const cg_batch_options *options = &request->options;
    const size_t width = column->shape.size[column->shape.rank - 1], vectors = cg_shape_count(column->shape) / width;
    const size_t length = (size_t)cg_variable_at(request->model, options->derivatives.variables, CG_VARIABLE_COUNT);
    const double *values = rows->values + (size_t)options->time_count * (size_t)options->pick_count + column->source;
    for (size_t row = 0; row < (size_t)rows->count; row++)
        for (size_t v = 0; v < vectors; v++)
            store(column, ((at + row) * vectors + v) * width, values + row * rows->stride + v * length, width);
}

static void fill_columns(const cg_result_columns *result, const cg_batch_rows *rows)
{
    size_t at = (size_t)(rows->first - result->first);
    for (const cg_batch_column *column = result->columns; column < result->columns + result->column_count; column++) {
        if (column->has_outlet)
            continue;
        if (column->meaning <= REAL)
            fill_summary(column, at, rows);
        else if (column->meaning == DERIVATIVE)
            fill_derivative(result->request, column, at, rows);
        else if (column->meaning == END_STATE)
            memcpy(column->data + at * column->row_bytes, rows->end_states, (size_t)rows->count * column->row_bytes);
        else
            fill_field(result->request, column, at, rows);
    }
}

cg_batch_rows cg_result_columns_part(const cg_result_columns *result, const cg_batch_rows *rows, int first, int end)
{
    const size_t skipped = (size_t)(first - rows->first);
    cg_batch_rows part = *rows;
    part.first = first;
    part.count = end - first;
    part.outcomes += skipped;
    part.values += skipped * rows->stride;
    if (rows->end_states)
        part.end_states += skipped * cg_state_length(result->request->model);
    return part;
}

typedef struct filling {
    const cg_result_columns *result;
    const cg_batch_rows *rows;
} filling;

static void fill_part(void *context, int first, int end)
{
    const filling *f = context;
    const cg_batch_rows part = cg_result_columns_part(f->result, f->rows, first, end);
    fill_columns(f->result, &part);
}

void cg_result_columns_fill(cg_result_columns *result, const cg_batch_rows *rows)
{
    cg_pool_run_rows(result->request->options.pool, rows->first, rows->first + rows->count,
                     rows->stride * sizeof(double), fill_part, &(filling){result, rows});
}
