#include "methods/network/rows.h"
#include "methods/network/describe.h"

static size_t width(const cg_selection *selection, cg_field field)
{
    return selection->fields[field] ? (size_t)selection->elements[cg_field_kinds[field].space].count : 0;
}

size_t cg_row_size_bytes(const cg_selection *selection, bool binary)
{
    // As text, with its comma: a double of 17 digits, and a status in quotes.
    const size_t number_bytes = binary ? sizeof(double) : 19;
    const size_t code_bytes = binary ? 1 : 7;
    size_t size_bytes = binary ? sizeof(int32_t) : 8;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++)
        size_bytes += width(selection, field) * (cg_field_kinds[field].is_code ? code_bytes : number_bytes);
    return size_bytes;
}

cg_status cg_rows_init(cg_rows *rows, cg_call *call, const cg_model *model, const cg_selection *selection,
                       size_t capacity, cg_error *err)
{
    *rows = (cg_rows){.model = model, .selection = selection, .capacity = capacity > 0 ? capacity : 1};
    rows->times_s = cg_call_alloc(call, rows->capacity, sizeof *rows->times_s, err);
    if (!rows->times_s)
        return err->status;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        if (!selection->fields[field])
            continue;
        size_t value_bytes = cg_field_kinds[field].is_code ? 1 : sizeof(double);
        rows->values[field] = cg_call_alloc(call, rows->capacity, width(selection, field) * value_bytes, err);
        if (!rows->values[field])
            return err->status;
    }
    return CG_OK;
}

void cg_rows_observe(cg_rows *rows, const cg_observed_run *run)
{
    const cg_instant *instant = run->instant;
    const cg_selection *selection = rows->selection;
    size_t next = rows->first + rows->count;
    if (next >= (size_t)selection->time_count)
        return;
    if (selection->times_s ? selection->times_s[next] != instant->time_s : !instant->is_report_time)
        return;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        if (!selection->fields[field])
            continue;
        const cg_elements *elements = &selection->elements[cg_field_kinds[field].space];
        size_t start = rows->count * (size_t)elements->count;
        if (cg_field_kinds[field].is_code)
            cg_field_codes(run, field, elements, (uint8_t *)rows->values[field] + start);
        else
            cg_field_values(run, field, elements, (double *)rows->values[field] + start);
    }
    rows->times_s[rows->count++] = instant->time_s;
}

static void write_values(const cg_rows *rows, cg_writer *writer, cg_name_space space)
{
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const cg_field_kind *kind = &cg_field_kinds[field];
        if (!rows->selection->fields[field] || kind->space != space)
            continue;
        cg_shape shape = {2, {rows->count, width(rows->selection, field)}};
        if (field == CG_FIELD_STATUS)
            cg_network_write_statuses(writer, kind->name, rows->values[field], shape);
        else
            cg_write_array(writer, kind->name, kind->is_code ? CG_U8 : CG_F64, rows->values[field], shape);
    }
}

void cg_rows_write(cg_rows *rows, cg_writer *writer, int parts)
{
    if (parts & CG_ROWS_VALUES)
        cg_write_array(writer, "times", CG_I32, rows->times_s, (cg_shape){1, {rows->count}});
    for (cg_name_space space = CG_NODES; space <= CG_LINKS; space++) {
        const cg_elements *elements = &rows->selection->elements[space];
        if (elements->count == 0)
            continue;
        cg_write_object(writer, space == CG_NODES ? "nodes" : "links");
        if (parts & CG_ROWS_IDS)
            cg_network_write_ids(writer, rows->model, space, elements);
        if (parts & CG_ROWS_VALUES)
            write_values(rows, writer, space);
        cg_write_end(writer);
    }
    if (parts & CG_ROWS_VALUES) {
        rows->first += rows->count;
        rows->count = 0;
    }
}
