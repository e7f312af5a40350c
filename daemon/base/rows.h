// A light pass over many rows, which the pool's threads share once it is long enough to gain.
#pragma once
#include "base/pool.h"

#include <stddef.h>

typedef void (*cg_row_work)(void *context, int first, int end);

// Calls `work` on parts that together cover [first, end). `row_bytes` is about what it moves for one row.
void cg_pool_run_rows(cg_pool *pool, int first, int end, size_t row_bytes, cg_row_work work, void *context);
