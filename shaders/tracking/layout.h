// The tracker's constants, for C and GLSL. A pyramid is the frame, then each halving of it, rounded up.
#pragma once

#define CG_TRACK_BIND_CURRENT 0
#define CG_TRACK_BIND_PREVIOUS 1
#define CG_TRACK_BIND_RESULTS 2
#define CG_TRACK_BIND_HALVED 3

#define CG_TRACK_HALVE_SIDE 16
#define CG_TRACK_CORNER_GROUP 96
#define CG_TRACK_MATCH_GROUP 128

#define CG_TRACK_DEFAULT_BLOCK 15
#define CG_TRACK_DEFAULT_SEARCH 4

// The largest settings fit in shared memory and 32-bit sums, and keep one invocation under llvmpipe's 65,535 loop
// turns.
#define CG_TRACK_MAX_BLOCK 31
#define CG_TRACK_MAX_SEARCH 12
#define CG_TRACK_MAX_LEVELS 5
#define CG_TRACK_MAX_REGION 128

#define CG_TRACK_HARRIS_K 0.04F
#define CG_TRACK_SUBPIXELS 128 // motion is found in these parts of a pixel
#define CG_TRACK_REFINEMENTS 4
// An interpolated pixel is scaled by SUBPIXELS^2. Differences drop this many bits, which leaves 16ths of a grey level.
#define CG_TRACK_DROPPED_BITS 10
#define CG_TRACK_STEP_SCALE 16 // SUBPIXELS, times 2 for the central difference, over those 16ths
