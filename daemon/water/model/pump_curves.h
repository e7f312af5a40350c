// A pump's law from points of its head curve, which are in the file's units. Each returns false, and may then have
// changed the pump, unless the head starts above zero and falls as the flow rises.
#pragma once
#include "water/model/model.h"

// Gain = shutoff - resistance q^exponent, through (0, shutoff) and two more points.
bool cg_pump_fit_power_law(const cg_units *units, double shutoff, cg_point design, cg_point last, cg_pump *pump);

// One point, or three that start at no flow, give a power law. Any others are joined by straight lines, and are then
// for cg_heads_fall to judge.
bool cg_pump_fit(const cg_units *units, const cg_point *points, int count, cg_pump *pump);
bool cg_heads_fall(const cg_point *points, int count);
