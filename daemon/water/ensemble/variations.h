// The scenarios of a batch as events: what they have in common, which is all of their hydraulics and reactions, and the
// doses by which they differ.
#pragma once
#include "water/ensemble/plan.h"
#include "water/scenario/edited_model.h"

typedef struct cg_variations {
    const cg_scenarios *scenarios; // borrowed
    cg_scenarios common;           // one scenario
    cg_edited_model edited;        // with that
    int most_doses;                // of one scenario
    int factor_count;
    double *factors; // [factor_count] the model's, the scenarios' series, and their cells if patterns are among those

    cg_edit *common_edits;
    bool *is_hydraulic; // [patterns, with the spare ones]
    int *own_shared;    // [own_shared_count] the shared edits that are not in `common`
    int *source_nodes;  // [source_count] those that have a source in `edited`
    int own_shared_count, source_count;
} cg_variations;

// Fails with CG_ERR_INPUT, naming a scenario, if they differ in anything but sources and initial qualities. The caller
// releases the variations, also after a failure.
cg_status cg_variations_find(const cg_model *model, const cg_scenarios *scenarios, cg_task *task,
                             cg_variations *variations, cg_error *err);
void cg_variations_release(cg_variations *variations); // accepts a zeroed one

// From any thread. Returns the number of a scenario's doses, or -1 for want of memory.
int cg_variations_list_doses(const cg_variations *variations, int scenario, cg_dose *doses);

// For the two files behind this header.

// The edits of a scenario that are not common: the first own_shared_count are shared ones.
int cg_variations_edit_count(const cg_variations *variations, int scenario);
const cg_edit *cg_variations_edit(const cg_variations *variations, int scenario, int index);
bool cg_variations_may_differ(const cg_variations *variations, const cg_edit *edit);

// Gives an edit its scenario's time and, but for a pattern, its operand. False if a cell says to skip it.
bool cg_edit_resolve(const cg_scenarios *scenarios, int scenario, cg_edit *edit);
