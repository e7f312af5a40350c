// The rows of a batch's result, one for each scenario, in columns. A binary message's are filled where they lie in
// its payload.
#pragma once
#include "methods/batch/request.h"
#include "proto/codes.h"
#include "rpc/shared_arrays.h"

enum { CG_BATCH_MAX_COLUMNS = 40 + CG_FIELD_COUNT + CG_VARIABLE_COUNT };

typedef struct cg_batch_column {
    const char *group, *name; // the group is "scenarios", "nodes", "links" or NULL
    int meaning;
    cg_dtype dtype;
    cg_shape shape;   // of one scenario's part, after a first axis of 1
    size_t row_bytes; // likewise
    size_t source;    // an offset in cg_outcome, or a field
    double scale;
    char *data;          // [count * row_bytes]
    cg_placed_array out; // the client's array for it, if any
    bool has_outlet;     // so that the GPU fills it
} cg_batch_column;

typedef struct cg_result_columns {
    const cg_batch_request *request;
    int column_count;
    cg_batch_column columns[CG_BATCH_MAX_COLUMNS];
    size_t row_bytes, text_bytes; // of one scenario: in memory, and about that as JSON
    cg_writer *writer;            // NULL unless it is open
    int first, count;             // of the scenarios that it is open for
    bool names_elements, has_out;
    cg_outlet outlets[CG_FIELD_COUNT + CG_VARIABLE_COUNT];
} cg_result_columns;

void cg_result_columns_init(cg_result_columns *result, const cg_batch_request *request);

bool cg_batch_column_is_field(const cg_batch_column *column); // from picks

// out.c. Reads the param `out`, straight after init; columns with such arrays can be opened only for all the rows.
cg_status cg_result_columns_read_out(cg_result_columns *result, cg_call *call, cg_error *err);
bool cg_result_columns_are_on_card(const cg_result_columns *result);
// Once they are open for all the rows: gives the options outlets if it may, and finds host memory for the other
// columns that are on the card. The second copies those there, after the last row.
cg_status cg_result_columns_direct(cg_result_columns *result, cg_call *call, bool has_outlets,
                                   cg_batch_options *options, cg_error *err);
cg_status cg_result_columns_upload(const cg_result_columns *result, cg_pool *pool, cg_error *err);

// Once, before the columns are first opened: memory for the most rows that a message will hold.
cg_status cg_result_columns_reserve(cg_result_columns *result, cg_call *call, int capacity, cg_error *err);

// Nothing else may be written to the writer's payload until the columns are closed. With `names_elements`, the message
// gets "times" and the IDs of the selected nodes and links.
cg_status cg_result_columns_open(cg_result_columns *result, cg_writer *writer, int first, int count,
                                 bool names_elements, cg_error *err);
void cg_result_columns_fill(cg_result_columns *result,
                            const cg_batch_rows *rows); // which lie within those it is open for
void cg_result_columns_close(cg_result_columns *result);

// Where a column of a field or of a derivative lies among a scenario's values; without its place.
cg_outlet cg_batch_column_source(const cg_batch_request *request, const cg_batch_column *column);

// Those of the rows that lie in [first, end).
cg_batch_rows cg_result_columns_part(const cg_result_columns *result, const cg_batch_rows *rows, int first, int end);

// "times", "nodes" and "links" without any values.
void cg_batch_write_selection(cg_writer *writer, const cg_batch_request *request);
