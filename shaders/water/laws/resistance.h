// A pipe's resistance, over cg_real. Needs no lane, so that the analysis on the host and a scenario's edits share it.
#ifndef CG_WATER_RESISTANCE_H
#define CG_WATER_RESISTANCE_H
#include "shaders/water/laws/formulas.h"

// The r of a friction loss r |q|^n, or, for Darcy-Weisbach, of f r q^2. The constants are EPANET's, rounding included.
CG_FN cg_real cg_pipe_resistance(int headloss, cg_real length_ft, cg_real diameter_ft, cg_real roughness)
{
    cg_real area_ft2 = CG_AREA_FT2(diameter_ft);
    if (headloss == CG_DARCY_WEISBACH)
        return length_ft / (CG_RATIO(644, 10) * diameter_ft * area_ft2 * area_ft2);
    if (headloss == CG_HAZEN_WILLIAMS) {
        cg_real log_capacity = CG_HW_POWER * cg_real_log(roughness) + CG_RATIO(4871, 1000) * cg_real_log(diameter_ft);
        return CG_RATIO(4727, 1000) * length_ft * cg_real_exp(-log_capacity);
    }
    cg_real root = roughness / (CG_RATIO(149, 100) * area_ft2);
    return length_ft * root * root * cg_real_exp(-CG_RATIO(1333, 1000) * cg_real_log(diameter_ft / 4.0));
}

#endif
