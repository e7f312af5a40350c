// A table's edits. Plain numbers for fixed elements stay in the table, where edits shared by all scenarios read
// them on the device. Everything else becomes a few edits listed for each row.
#include "methods/scenario/table.h"

#include <math.h>
#include <string.h>

static bool has_series(const cg_column *column)
{
    return column->is_matrix && (CG_BIT(column->form.property) & CG_SERIES_PROPERTIES);
}

// Whether the column has a value for each element of its target.
static bool is_per_element(const cg_column *column)
{
    return column->is_matrix && !has_series(column);
}

bool cg_table_keeps_in_cells(const cg_table *table, const cg_target *target)
{
    return target >= table->targets + CG_FIXED_TARGETS && !(target->properties & ~table->cell_properties) &&
           !target->constants.given;
}

static cg_status check_widths(const cg_table *table, cg_error *err)
{
    for (int t = 0; t < table->target_count; t++) {
        const cg_column *chooser = t <= CG_TARGET_LINK ? table->element_columns[t] : NULL;
        size_t count = chooser ? chooser->width : (size_t)table->targets[t].group.count;
        for (const cg_column *column = table->targets[t].columns; column; column = column->next) {
            if (!is_per_element(column) || column->width == (t == CG_TARGET_NETWORK ? 1 : count))
                continue;
            cg_fail(err, CG_ERR_INPUT, "its rows have %zu values, for %zu elements", column->width, count);
            return cg_table_fail_column(table, column, err);
        }
    }
    for (int i = 0; i < 2; i++) {
        if (!table->times[i] || table->times[i]->width == 1)
            continue;
        cg_fail(err, CG_ERR_INPUT, "it takes one time for each scenario");
        return cg_table_fail_column(table, table->times[i], err);
    }
    return CG_OK;
}

// The block of cells that the engine reads. `cells` is NULL when it is one of the client's, used where it lies.
typedef struct layout {
    const double *block;
    double *cells;
    size_t width;
} layout;

static cg_status lay_out(const cg_table *table, layout *out, cg_error *err)
{
    const cg_column *last = NULL;
    size_t column_count = 0, in_rows = 0;
    *out = (layout){0};
    for (const cg_target *target = table->targets; target < table->targets + table->target_count; target++) {
        for (const cg_column *column = target->columns; column && cg_table_keeps_in_cells(table, target);
             column = column->next) {
            out->width += column->width;
            in_rows += column->is_in_rows;
            column_count++;
            last = column;
        }
    }
    if (out->width > 1 << 26)
        return cg_fail(err, CG_ERR_LIMIT, "%zu values for each scenario are too many", out->width);
    if (!last || table->sources)
        return CG_OK;
    if (in_rows == column_count)
        *out = (layout){.block = table->block, .width = table->block_width};
    else if (column_count == 1 && last->stride == last->width)
        out->block = last->values;
    else
        out->block = out->cells =
            cg_builder_alloc(table->builder, (size_t)table->row_count, out->width * sizeof(double), err);
    return out->block || table->row_count == 0 ? CG_OK : err->status;
}

static cg_status share_column(const cg_table *table, const cg_target *target, const cg_column *column,
                              const layout *cells, size_t first, cg_error *err)
{
    for (size_t row = 0; cells->cells && row < (size_t)table->row_count; row++) {
        memcpy(cells->cells + row * cells->width + first, column->values + row * column->stride,
               column->width * sizeof(double));
        CG_TRY(cg_builder_work(table->builder, (unsigned)(column->width / 16 + 1), err));
    }
    if (!cells->cells && !table->sources)
        first = (size_t)(column->values - cells->block);
    cg_change change;
    cg_change_clear(&change);
    cg_change_put(&change, column->form, 1);
    change.category = target->group.category;
    for (int i = 0; i < target->group.count; i++) {
        change.column = (int)first + (column->is_matrix ? i : 0);
        CG_TRY(cg_change_element(table->builder, &change, target->group.space, target->group.elements[i], err));
    }
    return CG_OK;
}

static cg_status share_columns(const cg_table *table, layout *cells, cg_error *err)
{
    CG_TRY(lay_out(table, cells, err));
    size_t first = 0;
    for (const cg_target *target = table->targets; target < table->targets + table->target_count; target++) {
        for (const cg_column *column = target->columns; column && cg_table_keeps_in_cells(table, target);
             column = column->next) {
            CG_TRY(share_column(table, target, column, cells, first, err));
            first += column->width;
        }
    }
    return CG_OK;
}

static const double *row_of(const cg_column *column, int row)
{
    return column->values + (size_t)row * column->stride;
}

// NaNs at the end of a row of factors are padding.
static cg_status add_factors(const cg_table *table, const cg_column *column, int row, int *pattern, cg_error *err)
{
    const double *factors = row_of(column, row);
    size_t count = column->width;
    while (count > 0 && isnan(factors[count - 1]))
        count--;
    return count > 0 ? cg_builder_factors(table->builder, factors, count, pattern, err) : CG_OK;
}

// What the row says of the target as a whole.
static cg_status gather(const cg_table *table, const cg_target *target, int row, cg_change *change, cg_error *err)
{
    cg_change_clear(change);
    change->category = target->group.category;
    for (const cg_column *column = target->columns; column; column = column->next) {
        int pattern = CG_NONE;
        if (has_series(column))
            CG_TRY(add_factors(table, column, row, &pattern, err));
        if (pattern != CG_NONE)
            cg_change_put(change, column->form, pattern);
        else if (!column->is_matrix && !isnan(*row_of(column, row)))
            cg_change_put(change, column->form, *row_of(column, row));
    }
    return CG_OK;
}

// Adds what the row says of the target's element i, and the constants. Returns whether anything changes.
static bool complete(const cg_target *target, int row, size_t i, cg_change *change)
{
    for (const cg_column *column = target->columns; column; column = column->next)
        if (is_per_element(column) && !isnan(row_of(column, row)[i]))
            cg_change_put(change, column->form, row_of(column, row)[i]);
    if (!(change->given & ~CG_TIME_PROPERTIES))
        return false;
    for (cg_property_set left = target->constants.given; left; left &= left - 1) {
        cg_property property = cg_property_first(left);
        cg_change_put(change, (cg_property_form){property, false}, target->constants.value[property]);
    }
    return true;
}

// The properties to which the row itself gives a value. A constant column says nothing of any one row, and a table of
// numbers may have a plain 0 for no added demand and no hold.
static cg_property_set given_in_row(const cg_column *column, int row)
{
    const cg_property_set idle_at_zero = cg_properties_with(CG_IDLE_AT_ZERO);
    cg_property_set given = 0;
    for (; column; column = column->next) {
        const cg_property_set bit = CG_BIT(column->form.property);
        for (size_t i = 0; column->stride > 0 && i < column->width; i++) {
            const double value = row_of(column, row)[i];
            given |= isnan(value) || (value == 0 && (bit & idle_at_zero)) ? 0 : bit;
        }
    }
    return given;
}

static bool chooses(const cg_column *chooser, int row)
{
    for (size_t i = 0; chooser && i < chooser->width; i++)
        if (row_of(chooser, row)[i] >= 0)
            return true;
    return false;
}

// For a row that names no element of this kind.
static void note_strays(const cg_table *table, cg_name_space space, int row)
{
    cg_property_set given = given_in_row(table->targets[space].columns, row);
    if (!given && !chooses(table->element_columns[space == CG_NODES ? CG_LINKS : CG_NODES], row))
        given = given_in_row(table->times[0], row) | given_in_row(table->times[1], row);
    if (given)
        cg_builder_note(table->builder, CG_VALUE_WITHOUT_ELEMENT, space, CG_NONE, given);
}

static cg_status change_chosen(const cg_table *table, cg_name_space space, int row, cg_change *change, cg_error *err)
{
    const cg_model *model = table->builder->model;
    const cg_column *chooser = table->element_columns[space];
    for (int i = 0; i < 2; i++)
        if (table->times[i] && !isnan(*row_of(table->times[i], row)))
            cg_change_put(change, table->times[i]->form, *row_of(table->times[i], row));
    const cg_property_set given = change->given;
    const int every = space == CG_NODES ? model->node_count : model->link_count;
    for (size_t i = 0; i < chooser->width; i++, change->given = given) {
        double position = row_of(chooser, row)[i];
        if (isnan(position) || position == CG_NONE)
            continue;
        if (!(position >= 0 && position < every) || position != (int)position)
            return cg_fail(err, CG_ERR_INPUT, "%s must be a whole number from 0 to %d, or -1 for none, not %.15g",
                           chooser->name, every - 1, position);
        if (complete(&table->targets[space], row, i, change))
            CG_TRY(cg_change_element(table->builder, change, space, (int)position, err));
        else if (chooser->stride > 0 && chooser->width == 1)
            cg_builder_note(table->builder, CG_ELEMENT_WITHOUT_VALUE, space, (int)position, 0);
    }
    if (!chooses(chooser, row))
        note_strays(table, space, row);
    return cg_builder_work(table->builder, (unsigned)chooser->width, err);
}

static cg_status change_target(const cg_table *table, int t, int row, cg_error *err)
{
    const cg_target *target = &table->targets[t];
    cg_change change;
    CG_TRY(gather(table, target, row, &change, err));
    if (t <= CG_TARGET_LINK)
        return change_chosen(table, (cg_name_space)t, row, &change, err);
    if (t == CG_TARGET_NETWORK)
        return complete(target, row, 0, &change) ? cg_change_network(table->builder, &change, err) : CG_OK;
    const cg_group *group = &target->group;
    const cg_property_set given = change.given;
    const bool has_times = (given & CG_TIME_PROPERTIES) && (given_in_row(target->columns, row) & CG_TIME_PROPERTIES);
    for (int i = 0; i < group->count; i++, change.given = given) {
        if (complete(target, row, (size_t)i, &change))
            CG_TRY(cg_change_element(table->builder, &change, group->space, group->elements[i], err));
        else if (has_times)
            cg_builder_note(table->builder, CG_ELEMENT_WITHOUT_VALUE, group->space, group->elements[i], 0);
    }
    return cg_builder_work(table->builder, (unsigned)group->count, err);
}

static bool stands_alone(const cg_column *column)
{
    return column->role == CG_COLUMN_FACTORS ||
           (column->role == CG_COLUMN_PROPERTY && cg_properties[column->form.property].elements == CG_OF_CONTROL);
}

static cg_status visit_column(const cg_table *table, const cg_column *column, int row, cg_error *err)
{
    int pattern = column->pattern;
    if (column->role == CG_COLUMN_FACTORS)
        return add_factors(table, column, row, &pattern, err);
    if (column->width != 1)
        return cg_fail(err, CG_ERR_INPUT, "it takes one value for each scenario");
    cg_change change;
    cg_change_clear(&change);
    if (!isnan(*row_of(column, row)))
        cg_change_put(&change, column->form, *row_of(column, row));
    return cg_change_control(table->builder, &change, column->control, err);
}

// What each row must visit: a target as its number, and a column c that has none as -1 - c. The elements that a row
// chooses come last, so that they can be exceptions to a group.
static int list_visits(const cg_table *table, int *visits)
{
    int count = 0;
    for (int c = 0; c < table->column_count; c++)
        if (stands_alone(&table->columns[c]))
            visits[count++] = -1 - c;
    for (int i = 0; i < table->target_count; i++) {
        int t = (i + CG_TARGET_NETWORK) % table->target_count;
        if (table->targets[t].columns && !cg_table_keeps_in_cells(table, &table->targets[t]))
            visits[count++] = t;
    }
    return count;
}

static cg_status list_rows(const cg_table *table, cg_error *err)
{
    int *visits = cg_builder_alloc(table->builder, (size_t)table->column_count, sizeof *visits, err);
    if (!visits)
        return err->status;
    const int visit_count = list_visits(table, visits);
    if (visit_count == 0 && table->sources && table->row_count > 1)
        return CG_OK;
    CG_TRY(cg_builder_expect(table->builder, table->row_count, err));
    for (int row = 0; row < table->row_count; row++) {
        cg_builder_next(table->builder);
        for (int i = 0; i < visit_count; i++) {
            const cg_column *alone = visits[i] < 0 ? &table->columns[-1 - visits[i]] : NULL;
            if ((alone ? visit_column(table, alone, row, err) : change_target(table, visits[i], row, err)) != CG_OK)
                return cg_table_fail_row(table, alone, row, err);
        }
        CG_TRY(cg_builder_work(table->builder, (unsigned)visit_count + 1, err));
    }
    return CG_OK;
}

// Only a pipe can have a diameter of 0, and one that leaks then stops, so such a table may have to go row by row.
static void find_zero_diameters(const cg_table *table, bool *at_pipe, bool *at_valve)
{
    for (const cg_target *target = table->targets + CG_FIXED_TARGETS; target < table->targets + table->target_count;
         target++) {
        const cg_column *column = target->columns;
        while (column && column->form.property != CG_PROPERTY_DIAMETER)
            column = column->next;
        for (int i = 0; column && column->has_zero && i < target->group.count; i++) {
            const bool is_pipe = table->builder->model->links[target->group.elements[i]].type <= CG_PIPE;
            *at_pipe |= is_pipe;
            for (int row = 0; !is_pipe && row < table->row_count; row++)
                *at_valve |= !column->values || row_of(column, row)[column->is_matrix ? i : 0] == 0;
        }
    }
}

cg_status cg_scenario_table_read(cg_builder *builder, const cg_params *table, cg_scenario_set *out, cg_error *err)
{
    CG_TRY(cg_params_allow(table, "columns rows", err));
    cg_table read = {.call = table->call, .builder = builder};
    layout cells = {0};
    CG_TRY(cg_table_read_columns(&read, table, err));
    CG_TRY(cg_table_read_cells(&read, table, err));
    CG_TRY(check_widths(&read, err));
    cg_property_set given = 0;
    for (int t = 0; t < read.target_count; t++)
        given |= read.targets[t].properties;
    bool has_no_pipe = false, has_no_valve = false;
    find_zero_diameters(&read, &has_no_pipe, &has_no_valve);
    read.cell_properties = cg_builder_cell_properties(builder, given, has_no_pipe);
    read.cell_properties &= has_no_valve ? ~CG_BIT(CG_PROPERTY_DIAMETER) : ~(cg_property_set)0;
    CG_TRY(cg_table_settle_sources(&read, err));
    if (read.row_count > 0)
        CG_TRY(share_columns(&read, &cells, err));
    CG_TRY(list_rows(&read, err));
    out->scenarios = cg_builder_finish(builder);
    out->scenarios.count = read.row_count;
    out->scenarios.sources = read.sources;
    out->scenarios.source_count = read.source_count;
    out->scenarios.cells = cells.block;
    out->scenarios.column_count = (int)cells.width;
    out->ids = read.ids;
    return CG_OK;
}
