// A table's plain numbers that lie in shared memory are left there, for the engine to take as it goes.
#include "methods/scenario/table.h"
#include "water/simulation/source_check.h"

#include <math.h>

// Each source costs a transfer of its own, so a table with more is laid out as one block.
enum { MOST_SOURCES = 8 };

bool cg_table_may_leave(const cg_table *table, const cg_column *column, const cg_placed_array *placed)
{
    const cg_array *array = &placed->array;
    return table->builder->takes_sources && placed->number != 0 && column->role == CG_COLUMN_PROPERTY &&
           (CG_BIT(column->form.property) & CG_CELL_PROPERTIES) && (array->dtype == CG_F64 || array->dtype == CG_F32) &&
           array->offset_bytes % cg_dtype_bytes(array->dtype) == 0;
}

static cg_cell_source source_of(const cg_column *column, size_t first)
{
    const cg_placed_array *left = &column->left;
    const cg_property_row *property = &cg_properties[column->form.property];
    cg_cell_source source = {.first_column = (int)first, .width = (int)column->width, .is_constant = !column->stride};
    source.least = column->values ? -INFINITY : property->least;
    source.most = column->values ? INFINITY : property->most;
    source.place = column->values ? (cg_array_place){.host = (char *)column->values}
                                  : (cg_array_place){left->shared, left->device, left->array.offset_bytes,
                                                     left->array.dtype == CG_F32};
    return source;
}

// Only the row at fault is copied, to be named. If its owner has mended it since, nothing is wrong.
static cg_status check_source(cg_table *table, const cg_column *column, cg_error *err)
{
    const cg_cell_source source = source_of(column, 0);
    int row = 0;
    CG_TRY(cg_call_admit_array(table->call, &column->left, err));
    CG_TRY(cg_cell_source_check(&source, table->row_count, table->call->pool, &row, err));
    if (row == table->row_count)
        return CG_OK;
    cg_placed_array part = column->left;
    const size_t skipped_bytes = (size_t)row * column->width * cg_dtype_bytes(part.array.dtype);
    part.array.count = column->width;
    part.array.offset_bytes += skipped_bytes;
    part.shared = part.shared ? part.shared + skipped_bytes : NULL;
    CG_TRY(cg_call_copy_array(table->call, &part, err));
    for (size_t i = 0; i < column->width; i++) {
        const void *data = part.array.data;
        const double value = source.place.is_single ? ((const float *)data)[i] : ((const double *)data)[i];
        if (!isnan(value) && cg_property_check(column->form, value, err) != CG_OK)
            return cg_table_fail_row(table, column, row, err);
    }
    return CG_OK;
}

static bool gains_by_sources(const cg_table *table)
{
    int count = 0, left_count = 0;
    for (const cg_target *target = table->targets; target < table->targets + table->target_count; target++) {
        for (const cg_column *c = target->columns; c && cg_table_keeps_in_cells(table, target); c = c->next) {
            if (c->is_in_rows)
                return false;
            count++;
            left_count += !c->values;
        }
    }
    return left_count > 0 && count <= MOST_SOURCES && table->row_count > 0;
}

cg_status cg_table_settle_sources(cg_table *table, cg_error *err)
{
    const bool gains = gains_by_sources(table);
    if (gains && !(table->sources = cg_builder_alloc(table->builder, MOST_SOURCES, sizeof *table->sources, err)))
        return err->status;
    size_t first = 0;
    for (const cg_target *target = table->targets; target < table->targets + table->target_count; target++) {
        for (cg_column *c = target->columns; c && gains && cg_table_keeps_in_cells(table, target); c = c->next) {
            if (!c->values)
                CG_TRY(check_source(table, c, err));
            table->sources[table->source_count++] = source_of(c, first);
            c->left.number = 0;
            first += c->width;
        }
    }
    for (cg_column *column = table->columns; column < table->columns + table->column_count; column++)
        if (column->left.number != 0)
            CG_TRY(cg_table_fetch(table, column, err));
    return CG_OK;
}

static cg_status bring_to_host(cg_call *call, cg_cell_source *source, int row_count, cg_error *err)
{
    cg_placed_array placed = {.array = {.count = (size_t)row_count * (size_t)source->width,
                                        .offset_bytes = source->place.offset_bytes,
                                        .dtype = source->place.is_single ? CG_F32 : CG_F64},
                              .device = source->place.device,
                              .number = 1};
    CG_TRY(cg_call_copy_array(call, &placed, err));
    source->place = (cg_array_place){.host = (char *)placed.array.data, .is_single = source->place.is_single};
    return CG_OK;
}

bool cg_scenarios_are_on_card(const cg_scenarios *scenarios)
{
    bool found = false;
    for (int i = 0; i < scenarios->source_count; i++)
        found |= scenarios->sources[i].place.device != NULL;
    return found;
}

cg_status cg_scenarios_gather(cg_call *call, cg_scenarios *scenarios, cg_error *err)
{
    if (scenarios->source_count == 0)
        return CG_OK;
    const size_t width = (size_t)scenarios->column_count;
    double *cells = cg_call_alloc(call, (size_t)scenarios->count, width * sizeof *cells, err);
    if (!cells)
        return err->status;
    for (int i = 0; i < scenarios->source_count; i++) {
        cg_cell_source source = scenarios->sources[i];
        if (source.place.device)
            CG_TRY(bring_to_host(call, &source, scenarios->count, err));
        for (int row = 0; row < scenarios->count; row++)
            cg_cell_source_copy(&source, row, cells + (size_t)row * width);
    }
    scenarios->cells = cells;
    scenarios->source_count = 0;
    return CG_OK;
}
