// The matrix H = I + A' A of a least-squares problem with a prior, in units in which both the readings' noise and the
// parameters' spread are 1. It is factored on whichever side of A is the shorter, by Woodbury's identity.
#pragma once
#include "water/study/leaks/whiten.h"

enum { CG_MAX_NORMAL_SIDE = 4096 };

typedef struct cg_normal_equations {
    cg_shift shift;
    int parameter_count, reading_count;
    double *columns; // [parameter_count][reading_count] A, for the caller to fill
    double *factor;  // [side * side], where the side is the lesser count
    double *scratch; // [reading_count]
} cg_normal_equations;

// These fail only as the shift's poll does.
cg_status cg_normal_factor(cg_normal_equations *equations, cg_error *err);
void cg_normal_solve(const cg_normal_equations *equations, double *x); // [parameter_count] becomes H^-1 x
cg_status cg_normal_variances(cg_normal_equations *equations, double *variances, cg_error *err); // spoils the columns
