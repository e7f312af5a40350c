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

cg_outlet cg_batch_column_source(const cg_batch_request *request, const cg_batch_column *column)
{
    const cg_batch_options *options = &request->options;
    const int width = (int)column->shape.size[column->shape.rank - 1];
    if (column->meaning != DERIVATIVE)
        return (cg_outlet){
            .first_value = request->first_pick[column->source], width, options->time_count, options->pick_count};
    const int picked = options->time_count * options->pick_count;
    return (cg_outlet){.first_value = picked + (int)column->source,
                       width,
                       options->derivatives.is_jacobian ? picked : 1,
                       cg_variable_at(request->model, options->derivatives.variables, CG_VARIABLE_COUNT)};
}

static void fill_field(const cg_batch_request *request, const cg_batch_column *column, size_t at,
                       const cg_batch_rows *rows)
{
    const cg_outlet source = cg_batch_column_source(request, column);
    const size_t row_count = (size_t)source.row_count, width = (size_t)source.width;
    for (size_t scenario = 0; scenario < (size_t)rows->count; scenario++)
        for (size_t row = 0; row < row_count; row++)
            store(column, ((at + scenario) * row_count + row) * width,
                  rows->values + scenario * rows->stride + source.first_value + row * (size_t)source.row_stride, width);
}

static void fill_columns(const cg_result_columns *result, const cg_batch_rows *rows)
{
    size_t at = (size_t)(rows->first - result->first);
    for (const cg_batch_column *column = result->columns; column < result->columns + result->column_count; column++) {
        if (column->has_outlet)
            continue;
        if (column->meaning <= REAL)
            fill_summary(column, at, rows);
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
