// Conjugate gradients on a panel of right-hand sides, each with scalars of its own. Compiled as C and as GLSL.
#ifndef CG_LINALG_PANEL_H
#define CG_LINALG_PANEL_H
#include "shaders/linalg/pcg_layout.h"
#include "shaders/linalg/row_operations.h"

// The stages of pcg_many.comp. An iteration is: q = A p, curvature, step, update, [z = M r, measure], turn, direction.
#define CG_PCG_MANY_CLEAR 0     // x = p = 0
#define CG_PCG_MANY_DIRECTION 1 // x += alpha p, then p = z + beta p
#define CG_PCG_MANY_CURVATURE 2 // sums p'q
#define CG_PCG_MANY_UPDATE 3    // r -= alpha q, then as measure
#define CG_PCG_MANY_MEASURE 4   // sums r'r and r'z
#define CG_PCG_MANY_STEP 5      // a workgroup for each column finds alpha
#define CG_PCG_MANY_TURN 6      // a workgroup for each column judges the residual and finds beta

#define CG_PCG_MANY_UNIFORM_STAGE 0
#define CG_PCG_MANY_UNIFORM_SLOT 1 // of the history, for a turn
#define CG_PCG_MANY_UNIFORM_BACKWARDS 2
#define CG_PCG_MANY_HISTORY 32 // iterations between two looks from the CPU

#ifdef __STDC_HOSTED__
#include <math.h>
#define CG_PCG_MANY_FN static inline
typedef struct cg_pcg_many_column cg_pcg_many_column;
typedef struct cg_pcg_many_control cg_pcg_many_control;
#else
#define CG_PCG_MANY_FN
#endif

struct cg_pcg_many_column {
    double target_rr, rr, rz, alpha, beta;
    int iterations, verdict;
};

// On the device it is followed by a history of each column's r'r, then by its two sums from each workgroup.
struct cg_pcg_many_control {
    cg_pcg_many_column columns[CG_MAX_VECTORS];
    int n, width, groups;
    int jacobi; // z is the inverse diagonal times r, and is not stored
};

// A column that has ended takes steps of length 0.
CG_PCG_MANY_FN cg_pcg_many_column cg_pcg_many_step(cg_pcg_many_column column, double pq)
{
    if (column.verdict == CG_PCG_RUNNING && !(pq > 0))
        column.verdict = CG_PCG_INDEFINITE;
    column.alpha = 0;
    if (column.verdict == CG_PCG_RUNNING) {
        column.alpha = column.rz / pq;
        column.iterations++;
    }
    return column;
}

CG_PCG_MANY_FN cg_pcg_many_column cg_pcg_many_turn(cg_pcg_many_column column, double rr, double rz)
{
    column.beta = 0;
    if (column.verdict != CG_PCG_RUNNING)
        return column;
    if (isnan(rr) || isinf(rr))
        column.verdict = CG_PCG_OVERFLOW;
    else if (rr <= column.target_rr)
        column.verdict = CG_PCG_CONVERGED;
    else if (column.iterations > 0)
        column.beta = rz / column.rz;
    column.rr = rr;
    column.rz = rz;
    return column;
}

#endif
