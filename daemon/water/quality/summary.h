// What a run's water quality comes to, in a few numbers. Qualities are in the file's unit. A consumer is a junction
// that draws water at the time.
#pragma once
#include "shaders/water/kinds.h"

#include <math.h>
#include <stdbool.h>

typedef struct cg_quality_criteria {
    int window_s;     // the extremes and the share outside the limits cover this much of the end of the run
    double low, high; // limits; infinite for none
    int sensor_count;
    const int *sensors;  // [sensor_count] nodes
    double threshold;    // a sensor detects any quality above this
    double hazard;       // water above this counts as contaminated
    bool has_own_hazard; // and not the usual one
} cg_quality_criteria;

typedef struct cg_quality_extreme {
    double value;
    int node, time_s;
} cg_quality_extreme;

// What there is none of is NaN or CG_NONE.
typedef struct cg_quality_summary {
    cg_quality_extreme highest, lowest; // at consumers, at the report times in the window and at the end
    double share_outside;               // of the water drawn in the window
    int detection_s, detection_node;    // the end of the first quality step after which a sensor is above the threshold
    // Up to and including that step, or to the end of the run: quality times litres, and the water above the hazard.
    double mass_consumed, contaminated_ft3;
} cg_quality_summary;

#define CG_NO_QUALITY_SUMMARY \
    ((cg_quality_summary){{NAN, CG_NONE, CG_NONE}, {NAN, CG_NONE, CG_NONE}, NAN, CG_NONE, CG_NONE, NAN, NAN})
