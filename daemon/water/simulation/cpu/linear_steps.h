// Factoring and solving as separate steps, for every lane of a group. Follows the engine, in one.h and many.h.
#pragma once
#include "shaders/water/factor/factor_only.h"
#include "shaders/water/factor/substitute.h"

static void factor_group(cg_lane s)
{
    cg_factor_only(s, CG_LANES_WHERE(true));
}

static void solve_group(cg_lane s)
{
    cg_solve_again(s, CG_LANES_WHERE(true));
}
