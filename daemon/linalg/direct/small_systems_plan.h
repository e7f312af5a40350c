// The elimination of a small sparse pattern in the order of levels.h, written out as a straight list of steps that any
// number of systems can follow side by side.
//
// A system's slots are: b, which becomes x; the diagonal, which becomes the pivots; the given entries of one triangle;
// and those that fill in, which start as zeros.
#pragma once
#include "base/task.h"
#include "shaders/linalg/small_systems.h"

#include <stdint.h>

enum { CG_SMALL_MOST_ROWS = 2048, CG_SMALL_MOST_STEPS = 1 << 22 };

typedef struct cg_small_plan {
    int n, given_slots, slot_count, step_count;
    cg_small_step *steps; // [step_count]
    int32_t *order;       // [n], the rows as they are eliminated
    int32_t *slots;       // [n][n], the slot of an entry in either triangle, or 0
} cg_small_plan;

// For rows in compressed form with their indices in range. The caller frees the plan even on failure. Fails with
// CG_ERR_LIMIT if the pattern is not small.
cg_status cg_small_plan_make(int n, const int32_t *row_start, const int32_t *columns, cg_task *task, cg_small_plan *out,
                             cg_error *err);
void cg_small_plan_free(cg_small_plan *plan);
