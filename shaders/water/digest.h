// Running statistics of a batch's picks, for C and GLSL. Scenario i belongs to strand i % strands, and each strand
// takes its scenarios in order, so the sums do not depend on how the batch was sliced.
#ifndef CG_WATER_DIGEST_H
#define CG_WATER_DIGEST_H
#include "shaders/water/layout.h"

// What a strand keeps of each pick, over the scenarios that converged. Sums are of the distance from its centre.
#define CG_DIGEST_COUNT 0
#define CG_DIGEST_MISSING 1
#define CG_DIGEST_BELOW 2
#define CG_DIGEST_SUM 3
#define CG_DIGEST_SQUARES 4
#define CG_DIGEST_LEAST 5
#define CG_DIGEST_MOST 6
#define CG_DIGEST_SLOTS 7

// The same slots of one more item, after the picks, count scenarios.
#define CG_DIGEST_VERDICTS 0 // three, by CG_VERDICT_*
#define CG_DIGEST_TRIALS 3
#define CG_DIGEST_FAILING 4
#define CG_DIGEST_DEPARTURES 5 // the bits that any of them had
#define CG_DIGEST_QUIRKS 6     // likewise

// The histogram's bins are spaced like floating-point numbers on each side of the centre, so that they need no range:
// the first octave runs evenly from 0 to CG_DIGEST_FINEST, and each later one doubles the distance.
#define CG_DIGEST_OCTAVE 16
#define CG_DIGEST_SIDE (20 * CG_DIGEST_OCTAVE)
#define CG_DIGEST_BINS (2 * CG_DIGEST_SIDE)
#define CG_DIGEST_FINEST 0.00390625

#define CG_DIGEST_GROUP_SIZE 64

#define CG_DIGEST_BIND_RESULTS 0
#define CG_DIGEST_BIND_CENTRES 1
#define CG_DIGEST_BIND_SUMS 2
#define CG_DIGEST_BIND_BINS 3

#define CG_DIGEST_AT_FIRST 0
#define CG_DIGEST_AT_END 1
#define CG_DIGEST_AT_RING 2
#define CG_DIGEST_AT_STRIDE 3
#define CG_DIGEST_AT_PICKS 4
#define CG_DIGEST_AT_TIMES 5
#define CG_DIGEST_AT_LIMIT 6

#endif
