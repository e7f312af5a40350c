// Finds the first row of a table's source that has a value out of range.
#pragma once
#include "gpu/imported.h"
#include "water/scenario/cell_source.h"

// *row is `row_count` if there is none. A source on the card is checked there. The pool may be NULL.
cg_status cg_cell_source_check(const cg_cell_source *source, int row_count, cg_pool *pool, int *row, cg_error *err);

// transfers.c: the part for a source on the card.
cg_status cg_cell_source_check_on_gpu(const cg_cell_source *source, int row_count, int *row, cg_error *err);
