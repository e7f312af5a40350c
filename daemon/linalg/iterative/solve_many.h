// Solves A X = B for several right-hand sides, a panel at a time, and judges each as cg_solve does.
#pragma once
#include "linalg/iterative/solve.h"

typedef struct cg_verdict {
    bool solved;
    int iterations;
    double residual, backward_error;
} cg_verdict;

// As cg_solve, with b and x as [n][width] and `verdicts` as [width]. `out` gets the worst of them, and a history that
// runs on from panel to panel.
cg_status cg_solve_many(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x, int width,
                        cg_verdict *verdicts, cg_solution *out, cg_task *task, cg_error *err);
