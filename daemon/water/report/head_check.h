// How far an instant's heads are from the head losses that its flows give. The laws are written here a second time on
// purpose, and use nothing of the solver's, so that a wrong one there shows.
#pragma once
#include "water/model/model.h"
#include "water/simulation/instant.h"

typedef struct cg_head_check cg_head_check;

// The model is borrowed, and is the scenario's. NULL when out of memory.
cg_head_check *cg_head_check_create(const cg_model *model);
void cg_head_check_destroy(cg_head_check *check); // accepts NULL

// The largest difference among the links that pass water, but for PRVs, PSVs and FCVs that are regulating. One that is
// not a number counts as infinite. *link is CG_NONE when there are no such links.
double cg_head_check_error_ft(cg_head_check *check, const cg_instant *instant, int *link);
