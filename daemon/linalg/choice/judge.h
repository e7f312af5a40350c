// The residual of each column of a system, both as it stands and equilibrated: with each row divided by the sum of its
// magnitudes. A few huge rows, such as those of a penalty, can hide all the others from the first but not the second.
#pragma once
#include "linalg/choose.h"

typedef struct cg_measure {
    double b_norm;
    double residual, backward_error; // as in cg_solution
    double even_residual, even_backward_error;
} cg_measure;

typedef struct cg_judge {
    const cg_matrix *matrix;
    const cg_system *system;
    double *r;            // [n][width], b - A x
    double *sizes;        // [n], the sum of each row's magnitudes
    double *column;       // [n] of scratch
    cg_measure *measures; // [width]
} cg_judge;

cg_status cg_judge_create(const cg_system *system, cg_task *task, cg_judge *out, cg_error *err);
void cg_judge_free(cg_judge *judge); // also after a failure

void cg_judge_measure(const cg_judge *judge);                                   // at the system's present x
double cg_judge_norm(const cg_judge *judge, const double *vectors, int column); // of an array like b
