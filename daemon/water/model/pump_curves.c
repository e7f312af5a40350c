#include "water/model/pump_curves.h"

#include <math.h>

static const double LEAST_DIFFERENCE = 1e-6, LARGEST_EXPONENT = 20;

bool cg_pump_fit_power_law(const cg_units *units, double shutoff, cg_point design, cg_point last, cg_pump *pump)
{
    if (fmin(fmin(shutoff, shutoff - design.y), fmin(design.y - last.y, fmin(design.x, last.x - design.x))) <
        LEAST_DIFFERENCE)
        return false;
    const double exponent = log((shutoff - last.y) / (shutoff - design.y)) / log(last.x / design.x);
    if (!(exponent > 0 && exponent <= LARGEST_EXPONENT))
        return false;
    const double resistance = (shutoff - design.y) / pow(design.x, exponent);
    pump->law = CG_PUMP_POWER_LAW;
    pump->exponent = exponent;
    pump->shutoff_ft = shutoff / units->length_per_ft;
    pump->resistance = resistance * (pow(units->flow_per_cfs, exponent) / units->length_per_ft);
    pump->design_flow_cfs = design.x / units->flow_per_cfs;
    pump->max_flow_cfs = pow(shutoff / resistance, 1 / exponent) / units->flow_per_cfs;
    return true;
}

bool cg_pump_fit(const cg_units *units, const cg_point *points, int count, cg_pump *pump)
{
    if (count == 1) // EPANET's 1.33334 is not quite 4/3
        return cg_pump_fit_power_law(units, 1.33334 * points[0].y, points[0], (cg_point){2 * points[0].x, 0}, pump);
    if (count == 3 && points[0].x == 0)
        return cg_pump_fit_power_law(units, points[0].y, points[1], points[2], pump);
    pump->law = CG_PUMP_CURVE;
    pump->exponent = 1;
    pump->shutoff_ft = points[0].y / units->length_per_ft;
    pump->design_flow_cfs = (points[0].x + points[count - 1].x) / 2 / units->flow_per_cfs;
    pump->max_flow_cfs = points[count - 1].x / units->flow_per_cfs;
    return true;
}

bool cg_heads_fall(const cg_point *points, int count)
{
    for (int i = 1; i < count; i++)
        if (points[i].y >= points[i - 1].y)
            return false;
    return true;
}
