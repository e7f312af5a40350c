// A model as its file would read with one scenario's edits made in it. It shares with the original every array that
// the scenario leaves alone, so it costs nothing without edits.
#pragma once
#include "base/task.h"
#include "water/scenario/scenario.h"

typedef struct cg_edited_model {
    cg_model model;           // with the original's indices; not for cg_model_destroy
    const cg_model *original; // borrowed
    cg_edit *later;           // [later_count] the edits still to come, by time, with their cells read
    int later_count;
} cg_edited_model;

// Applies the edits of one scenario that are due by time_s. `scenarios` may be NULL; cells that are drawn at random
// change nothing. Fails with CG_ERR_LIMIT or CG_ERR_MEMORY. The caller releases it, also on failure and when zeroed.
cg_status cg_edited_model_init(cg_edited_model *edited, const cg_model *original, const cg_scenarios *scenarios,
                               int scenario, int time_s, cg_task *task, cg_error *err);
void cg_edited_model_release(cg_edited_model *edited);

// What an edit of a status, a setting or a hold makes of a link. Any other leaves it alone.
void cg_link_operate(cg_link *link, const cg_edit *edit);
