// Scenarios as the engine takes them: lists of edits to the model, and a table of values that edits may read.
// Plain data, borrowed by whoever runs it. Indices are the model's and must be valid; values are in internal units.
#pragma once
#include "shaders/water/layout.h"
#include "water/model/model.h"
#include "water/scenario/cell_source.h"
#include "water/scenario/draws.h"

// The operand is factor * cell + offset, or the offset alone without a column; a NaN cell skips the edit.
//
//   kind                      index      operand
//   CG_EDIT_PARAMETER         CG_DEMAND_MULTIPLIER and its kin; CG_FOCUS_NODE takes a junction, and no column
//   CG_EDIT_PATTERN           pattern    `offset` factors, from `column` on, or without one from series[factor] on
//   CG_EDIT_BASE_DEMAND       demand     cfs
//   CG_EDIT_DEMAND_PATTERN    demand     a pattern or CG_NONE; no column
//   CG_EDIT_EMITTER           junction   the coefficient as a file gives it
//   CG_EDIT_FIXED_LEAK        junction   see cg_leak_shares
//   CG_EDIT_GROWING_LEAK      junction   likewise
//   CG_EDIT_HEAD              node       feet: a reservoir's head, or a tank's, kept within and scaled by its level
//   CG_EDIT_HEAD_PATTERN      reservoir  a pattern or CG_NONE; no column
//   CG_EDIT_STATUS            link       1 opens and 0 closes, as in [STATUS]; a check valve stays closed only if held
//   CG_EDIT_SETTING           link       as in cg_link, of a pump or a valve other than a GPV
//   CG_EDIT_HOLD              link       1 keeps controls and rules off it, 0 lets them act again
//   CG_EDIT_SPEED_PATTERN     link       a pump's pattern or CG_NONE; no column. A pattern acts on a held pump too.
//   CG_EDIT_WATCH             link       cg_watch_of, for a batch to tell whether the link is overridden; no column
//   CG_EDIT_LEAK_AREA and kin pipe       as written; for the edited model alone
//   CG_EDIT_TANK_AREA         tank       square feet; no column, like the other edits to shapes, and only CG_SET
//   CG_EDIT_MIN_LEVEL, MAX    tank       feet
//   CG_EDIT_CURVE             curve      `offset` points, from series[factor] on, which is even
//   CG_EDIT_LINK_CURVE        link       the curve of a pump, a GPV or a PCV
//   CG_EDIT_CONTROL_HEAD      control    feet, as if its node had the file's elevation
//   CG_EDIT_CONTROL_TIME      control    seconds
//   CG_EDIT_CONTROL_ENABLED   control    1 or CG_CONTROL_WITHDRAWN
//   CG_EDIT_QUALITY_TYPE      0          a cg_quality_mode; no column
//   CG_EDIT_TRACE_NODE        0          a node; no column
//   CG_EDIT_GLOBAL_BULK, WALL 0          as written, for the pipes and tanks that have no coefficient of their own
//   CG_EDIT_PIPE_BULK, WALL   pipe       as written
//   CG_EDIT_INITIAL_QUALITY   node       as written
//   CG_EDIT_SOURCE_TYPE       node       a cg_source_type; no column
//   CG_EDIT_SOURCE_STRENGTH   node       as written
//   CG_EDIT_SOURCE_PATTERN    node       a pattern or CG_NONE; no column
//   a plain value's           link, node as in cg_link or cg_node (shaders/water/edit_list.h); not of a pump.
//                                        A pipe whose diameter is 0 is closed and held.
//
// Edits to one element that fall due together apply in the order of their time_s, then of the list; shared ones first.
typedef struct cg_edit {
    int kind, index;
    int operation;   // CG_SET, CG_SCALE, CG_ADD or CG_SET_LEVEL
    int column;      // or CG_NONE
    int time_s;      // CG_NONE: when the run starts
    int time_column; // or CG_NONE; replaces time_s with a cell, in which NaN means never
    double factor, offset;
} cg_edit;

// An edit with a constant operand, at the start.
static inline cg_edit cg_edit_of(int kind, int index, int operation, double operand)
{
    return (cg_edit){kind, index, operation, CG_NONE, CG_NONE, CG_NONE, 0.0, operand};
}

// What an edit with a constant operand makes of a value.
static inline double cg_edit_applied(const cg_edit *edit, double value)
{
    if (edit->operation == CG_SET)
        return edit->offset;
    return edit->operation == CG_SCALE ? value * edit->offset : value + edit->offset;
}

typedef struct cg_scenarios {
    int count;
    int shared_count;
    const cg_edit *shared;   // [shared_count] for every scenario
    const int *listed_first; // [count + 1] each scenario's share of `listed`, or NULL
    const cg_edit *listed;
    int column_count;
    const double *cells;           // [count * column_count]
    const cg_draws *draws;         // or NULL; stands in for `cells`, in a batch with at most one start state
    int source_count;              // if there are any, they stand in for `cells`, in a batch that keeps no scenarios
    const cg_cell_source *sources; // [source_count]; on the card only if the batch runs there
    int series_count;
    const double *series;    // [series_count] factors of patterns
    int spare_pattern_count; // patterns numbered on from the model's, constant 1 until an edit gives them factors
    const struct cg_scenario_notes
        *notes; // or NULL; for warnings (water/scenario/no_effect.h), and not read by the engine
} cg_scenarios;

// What one unit of a pipe's leak area, and of its expansion, adds to the leak of each junction at its ends.
void cg_leak_shares(const cg_model *model, int pipe, double *fixed_per_area, double *growing_per_expansion);
