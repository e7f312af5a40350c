// The dense core of an elimination, cut into panels. Near the root of the elimination tree, levels hold one or two
// nodes and a column has hundreds of rows: listing every product there would take more memory than all the rest.
//
// A panel is a run of columns, each of which has the rows of the one before, less itself. The panels of one stage do
// not touch. A push is a panel's whole effect on one later column.
#pragma once
#include "linalg/direct/levels.h"

enum { CG_PANELS_MAX_WIDTH = 32 };

typedef struct cg_panels {
    int column_count; // in the core, which is the end of the order
    int panel_count, stage_count, push_count;
    int *panel_first;      // [panel_count + 1] columns
    int *stage_first;      // [stage_count + 1] panels
    int *stage_push_first; // [stage_count + 1]
    int *pushes; // [2 * push_count] a panel, and the entry of its first column whose row it acts on; in a stage, by row
} cg_panels;

// Keeps at most `level_limit` levels, of nodes with few rows, and makes the rest the core. Reorders `levels` without
// changing the fill; its level_count and pair_count then leave the core out. The caller releases the result with
// cg_panels_free, also on failure.
cg_status cg_panels_cut(cg_levels *levels, int level_limit, cg_task *task, cg_panels *out, cg_error *err);
void cg_panels_free(cg_panels *panels);
