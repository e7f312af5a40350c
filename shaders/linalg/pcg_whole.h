// What pcg_whole.comp and its driver agree on. Compiled as C and as GLSL.
#ifndef CG_LINALG_WHOLE_H
#define CG_LINALG_WHOLE_H
#include "shaders/linalg/pcg_layout.h"

#define CG_WHOLE_ROWS 4 // of each invocation
#define CG_WHOLE_UNKNOWNS (CG_WHOLE_ROWS * CG_PCG_GROUP_SIZE)
#define CG_WHOLE_HISTORY 256 // the most iterations in one dispatch

#ifdef __STDC_HOSTED__
typedef struct cg_whole_control cg_whole_control;
#endif

// It is followed by r and x, then by r'r and the clock's ticks for each iteration of the dispatch, and then by p.
struct cg_whole_control {
    double target_rr;
    double rz; // r'z when p was chosen; 0 before the first iteration, when only r need be set
    int n, jacobi, dense;
    int allowed, taken; // iterations
    int verdict;
};

#endif
