// A table of scenarios on its way to edits: its columns are named (columns.c), their values become numbers
// (cells.c), and those become edits (table.c).
#pragma once
#include "methods/scenario/reader.h"
#include "rpc/shared_arrays.h"

typedef enum cg_column_role {
    CG_COLUMN_PROPERTY,
    CG_COLUMN_ID,
    CG_COLUMN_ELEMENT, // the IDs of the nodes or links that each row changes
    CG_COLUMN_INDEX,   // likewise, by position
    CG_COLUMN_FACTORS, // of a pattern
} cg_column_role;

typedef struct cg_column {
    const char *name;
    const cJSON *object; // NULL if it is only a name
    cg_column_role role;
    cg_property_form form;
    cg_name_space space;    // of its elements
    int control;            // of a property that is a control's
    int pattern;            // whose factors it holds
    struct cg_column *next; // of the same target

    // Row r has values[r * stride .. + width). A constant has stride 0.
    const double *values;
    size_t stride, width;
    bool is_matrix; // it gives each row a list: of factors, of elements, or with a value for each element
    bool is_in_rows;
    cg_placed_array left; // in shared memory and not yet checked, while `values` is NULL
    bool has_zero;        // may have one; binary columns are checked
} cg_column;

// What some columns change together.
typedef struct cg_target {
    cg_group group;
    const cJSON *list; // of its elements, or NULL
    bool is_resolved;
    cg_property_set properties;
    cg_column *columns;
    cg_change constants; // start, end and hold, for the rows that change something
} cg_target;

// The first targets. Their elements, if any, are in the table's element columns.
enum { CG_TARGET_NODE = CG_NODES, CG_TARGET_LINK = CG_LINKS, CG_TARGET_NETWORK, CG_FIXED_TARGETS };

typedef struct cg_table {
    cg_call *call;
    cg_builder *builder;
    int column_count, target_count, row_count;
    cg_column *columns;
    cg_target *targets;
    cg_property_set cell_properties; // those that the engine can read from the table
    cg_column *element_columns[2];   // by CG_NODES and CG_LINKS, or NULL
    cg_column *times[2];             // the start and the end of what happens to those elements, or NULL
    const cJSON **ids;               // [row_count] or NULL
    const double *block;             // [row_count * block_width] the cells of `rows`, or NULL
    size_t block_width;
    cg_cell_source *sources; // [source_count] if the cells stay in the columns' own arrays
    int source_count;
} cg_table;

cg_status cg_table_read_columns(cg_table *table, const cg_params *params, cg_error *err);
cg_status cg_table_read_cells(cg_table *table, const cg_params *params, cg_error *err);

bool cg_table_keeps_in_cells(const cg_table *table, const cg_target *target); // its columns' values

// sources.c: whether a column's array may be left in shared memory for now; and once the targets are known, makes
// sources of such columns or fetches them.
bool cg_table_may_leave(const cg_table *table, const cg_column *column, const cg_placed_array *placed);
cg_status cg_table_settle_sources(cg_table *table, cg_error *err);
cg_status cg_table_fetch(cg_table *table, cg_column *column, cg_error *err); // cells.c: copies and checks it

// Each adds the place to a failure. `column` may be NULL in the second.
cg_status cg_table_fail_column(const cg_table *table, const cg_column *column, cg_error *err);
cg_status cg_table_fail_row(const cg_table *table, const cg_column *column, int row, cg_error *err);
