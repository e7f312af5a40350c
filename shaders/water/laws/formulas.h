// The coefficients that follow from an element's dimensions. Needs no lane, so that the analysis on
// the host and a scenario's edits on the device share it.
#ifndef CG_WATER_FORMULAS_H
#define CG_WATER_FORMULAS_H
#include "shaders/water/kinds.h"
#include "shaders/water/laws/constants.h"

CG_FN double cg_area_ft2(double diameter_ft)
{
    return CG_PI * diameter_ft * diameter_ft / 4.0;
}

// The m of a minor loss m q |q|.
CG_FN double cg_minor_factor(double loss_coefficient, double diameter_ft)
{
    double square = diameter_ft * diameter_ft;
    return CG_RATIO(2517, 100000) * loss_coefficient / (square * square);
}

// The r of a friction loss r |q|^n, or, for Darcy-Weisbach, of f r q^2. The constants are EPANET's, rounding included.
CG_FN double cg_pipe_resistance(int headloss, double length_ft, double diameter_ft, double roughness)
{
    double area_ft2 = cg_area_ft2(diameter_ft);
    if (headloss == CG_DARCY_WEISBACH)
        return length_ft / (CG_RATIO(644, 10) * diameter_ft * area_ft2 * area_ft2);
    if (headloss == CG_HAZEN_WILLIAMS) {
        double log_capacity = CG_HW_POWER * cg_log(roughness) + CG_RATIO(4871, 1000) * cg_log(diameter_ft);
        return CG_RATIO(4727, 1000) * length_ft * cg_exp(-log_capacity);
    }
    double root = roughness / (CG_RATIO(149, 100) * area_ft2);
    return length_ft * root * root * cg_pow(diameter_ft / 4.0, -CG_RATIO(1333, 1000));
}

#endif
