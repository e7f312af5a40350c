// The rows of a network result, one for each selected time, gathered until they are written.
#pragma once
#include "methods/network/params.h"

typedef struct cg_rows {
    const cg_model *model;         // borrowed
    const cg_selection *selection; // likewise
    size_t capacity, count;
    size_t first;                 // rows written before these
    int32_t *times_s;             // [capacity]
    void *values[CG_FIELD_COUNT]; // [capacity][elements] of each selected field
} cg_rows;

// About how much one row adds to a message.
size_t cg_row_size_bytes(const cg_selection *selection, bool binary);

// The memory is the call's.
cg_status cg_rows_init(cg_rows *rows, cg_call *call, const cg_model *model, const cg_selection *selection,
                       size_t capacity, cg_error *err);

// Adds a row if the run's latest instant is at a selected time. Write the rows as soon as they fill their capacity.
void cg_rows_observe(cg_rows *rows, const cg_observed_run *run);

enum { CG_ROWS_IDS = 1, CG_ROWS_VALUES = 2 };

// "nodes" and "links" with the given parts, and with the values "times". Writing the values empties the rows.
void cg_rows_write(cg_rows *rows, cg_writer *writer, int parts);
