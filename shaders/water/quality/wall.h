// The wall reaction of a pipe, which depends on how fast the flow brings the substance to the wall. It needs only
// CG_FN, CG_STRUCT and arithmetic of its prelude. The exponents are rounded as in EPANET.
#ifndef CG_QUALITY_WALL_H
#define CG_QUALITY_WALL_H
#include "shaders/water/quality/kinds.h"

// What all pipes share.
CG_STRUCT(cg_wall_model)
{
    double viscosity_ft2_per_s, diffusivity_ft2_per_s; // the second is 0 where transfer is unlimited
    double turbulent_factor;
    double to_feet; // a coefficient of order 0 is a mass per area, and one of order 1 a speed
    int order;
};

// What the flow does not change.
CG_STRUCT(cg_wall)
{
    double reynolds_per_cfs, graetz_per_cfs;
    double transfer_per_s; // the rate of mass transfer at a Sherwood number of 1
    double reaction_per_s; // the wall's own rate: per unit of quality for order 1, in units of quality for order 0
};

CG_FN cg_wall cg_wall_of(cg_wall_model model, double length_ft, double diameter_ft, double wall_per_day)
{
    const double unlimited_ft_per_s = 10000000000.0;
    bool is_limited = model.diffusivity_ft2_per_s > 0.0;
    double area_per_volume = 4.0 / diameter_ft;
    double schmidt = is_limited ? model.viscosity_ft2_per_s / model.diffusivity_ft2_per_s : 0.0;
    cg_wall wall;
    wall.reynolds_per_cfs = 1.0 / (CG_PI / 4.0 * diameter_ft * model.viscosity_ft2_per_s);
    wall.graetz_per_cfs = diameter_ft / length_ft * wall.reynolds_per_cfs * schmidt;
    wall.transfer_per_s =
        area_per_volume * (is_limited ? model.diffusivity_ft2_per_s / diameter_ft : unlimited_ft_per_s);
    wall.reaction_per_s = area_per_volume * model.to_feet * wall_per_day / cg_double(CG_SECONDS_PER_DAY);
    return wall;
}

// ROUGHNESS CORRELATION's coefficient. `ratio` is the roughness over the diameter, which EPANET divides as the file
// gives them, although in US units they differ: millifeet over inches. Where it would divide by zero, it is 0.
CG_FN double cg_correlated_wall(int headloss, double factor, double roughness, double ratio)
{
    if (headloss != CG_DARCY_WEISBACH)
        return headloss == CG_HAZEN_WILLIAMS ? factor / roughness : factor * roughness;
    double logarithm = ratio > 0.0 ? cg_abs(cg_log(ratio)) : 0.0;
    return logarithm > CG_TINY * CG_TINY ? factor / logarithm : 0.0;
}

// Pure diffusion in still water, Graetz's solution in laminar flow, and Notter and Sleicher's fit in turbulent flow.
CG_FN double cg_sherwood(cg_wall_model model, cg_wall wall, double flow_cfs)
{
    double reynolds = wall.reynolds_per_cfs * flow_cfs;
    double graetz = wall.graetz_per_cfs * flow_cfs;
    if (reynolds < 1.0)
        return 2.0;
    bool is_turbulent = reynolds >= 2300.0;
    double power = cg_pow(is_turbulent ? reynolds : graetz, is_turbulent ? CG_RATIO(88, 100) : CG_RATIO(667, 1000));
    if (is_turbulent)
        return model.turbulent_factor * power;
    return CG_RATIO(365, 100) + CG_RATIO(668, 10000) * graetz / (1.0 + CG_RATIO(4, 100) * power);
}

// Per unit of quality, for a flow of this size. Of order 1, transfer and reaction act in series. Of order 0, the wall
// takes all that reaches it, up to its fixed amount.
CG_FN double cg_wall_per_s(cg_wall_model model, cg_wall wall, double flow_cfs)
{
    bool is_limited = model.diffusivity_ft2_per_s > 0.0;
    double transfer = wall.transfer_per_s * (is_limited ? cg_sherwood(model, wall, flow_cfs) : 1.0);
    double reaction = wall.reaction_per_s;
    if (model.order == 0)
        return reaction < 0.0 ? -transfer : transfer;
    return is_limited ? reaction * transfer / (transfer + cg_abs(reaction)) : reaction;
}

#endif
