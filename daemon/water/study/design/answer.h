// What single runs find of a design.
#pragma once
#include "water/study/design/fires.h"

// Fills in `out`, but for its choices, scenario and front. *keeps_limits leaves out the rows that are given up.
cg_status cg_design_confirm(const cg_design_problem *problem, cg_fires *fires, const cg_rank *design, cg_design *out,
                            bool *keeps_limits, cg_error *err);
