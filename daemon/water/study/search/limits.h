// The limits that designs and schedules must keep, and how an answer breaks them.
#pragma once
#include "shaders/water/kinds.h"

#include <stdbool.h>

typedef struct cg_pressure_limits {
    const double *least_ft, *most_ft; // [junction_count] each; infinite where there is none
} cg_pressure_limits;

typedef enum cg_limit_kind {
    CG_LIMIT_MIN_PRESSURE, // of a junction, in feet; NaN if it is cut off
    CG_LIMIT_MAX_PRESSURE,
    CG_LIMIT_VELOCITY,  // of a link, in ft/s
    CG_LIMIT_FIRE_FLOW, // of a hydrant: the least pressure, in feet, there or at a customer
    CG_LIMIT_END_LEVEL, // of a tank's node, in feet
    CG_LIMIT_STARTS,    // of a pump's link
    CG_LIMIT_SUPPLY,    // of no element: the flows do not converge, or customers are cut off
} cg_limit_kind;

typedef struct cg_breach {
    cg_limit_kind kind;
    int element;
    int loading; // the position of the case, or CG_NONE for the network's own
    int time_s;  // or CG_NONE
    double value, limit;
    double severity; // for putting them in order: about the feet of head that are lacking
} cg_breach;

enum { CG_LISTED_BREACHES = 1000 };

// Zeroed, it is empty.
typedef struct cg_breaches {
    int count, listed_count;
    cg_breach listed[CG_LISTED_BREACHES]; // the most severe, first
} cg_breaches;

void cg_breaches_add(cg_breaches *breaches, cg_breach breach);
