// The coefficients that follow from an element's dimensions. Needs no lane, so that the analysis on
// the host and a scenario's edits on the device share it.
#ifndef CG_WATER_FORMULAS_H
#define CG_WATER_FORMULAS_H
#include "shaders/water/kinds.h"
#include "shaders/water/laws/constants.h"

// These two also serve vectors. The second is the m of a minor loss m q |q|.
#define CG_AREA_FT2(diameter_ft) (CG_PI * (diameter_ft) * (diameter_ft) / 4.0)
#define CG_MINOR_FACTOR(loss_coefficient, diameter_ft) \
    (CG_RATIO(2517, 100000) * (loss_coefficient) / (((diameter_ft) * (diameter_ft)) * ((diameter_ft) * (diameter_ft))))

CG_FN double cg_area_ft2(double diameter_ft)
{
    return CG_AREA_FT2(diameter_ft);
}

CG_FN double cg_minor_factor(double loss_coefficient, double diameter_ft)
{
    return CG_MINOR_FACTOR(loss_coefficient, diameter_ft);
}

#endif
