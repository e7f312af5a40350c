// Running statistics of a batch's picks, for C and GLSL. Scenario i belongs to strand i % strands, and each strand
// takes its scenarios in order, so the sums do not depend on how the batch was sliced.
#ifndef CG_WATER_RUNNING_STATISTICS_H
#define CG_WATER_RUNNING_STATISTICS_H
#include "shaders/water/layout.h"

// What a strand keeps of each pick, over the scenarios that converged. Sums are of the distance from its centre.
#define CG_STATISTICS_COUNT 0
#define CG_STATISTICS_MISSING 1
#define CG_STATISTICS_BELOW 2
#define CG_STATISTICS_SUM 3
#define CG_STATISTICS_SQUARES 4
#define CG_STATISTICS_LEAST 5
#define CG_STATISTICS_MOST 6
#define CG_STATISTICS_SLOTS 7

// The same slots of one more item, after the picks, count scenarios.
#define CG_STATISTICS_VERDICTS 0 // three, by CG_VERDICT_*
#define CG_STATISTICS_TRIALS 3
#define CG_STATISTICS_FAILING 4
#define CG_STATISTICS_DEPARTURES 5 // the bits that any of them had
#define CG_STATISTICS_QUIRKS 6     // likewise

// The histogram's bins are spaced like floating-point numbers on each side of the centre, so that they need no range:
// the first octave runs evenly from 0 to CG_STATISTICS_FINEST, and each later one doubles the distance.
#define CG_STATISTICS_OCTAVE 16
#define CG_STATISTICS_SIDE (20 * CG_STATISTICS_OCTAVE)
#define CG_STATISTICS_BINS (2 * CG_STATISTICS_SIDE)
#define CG_STATISTICS_FINEST 0.00390625

#define CG_STATISTICS_GROUP_SIZE 64

#define CG_STATISTICS_BIND_RESULTS 0
#define CG_STATISTICS_BIND_CENTRES 1
#define CG_STATISTICS_BIND_SUMS 2
#define CG_STATISTICS_BIND_BINS 3

#define CG_STATISTICS_AT_FIRST 0
#define CG_STATISTICS_AT_END 1
#define CG_STATISTICS_AT_RING 2
#define CG_STATISTICS_AT_STRIDE 3
#define CG_STATISTICS_AT_PICKS 4
#define CG_STATISTICS_AT_TIMES 5
#define CG_STATISTICS_AT_LIMIT 6

#endif
