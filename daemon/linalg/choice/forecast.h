// Rough costs of each way to solve a system, in nanoseconds, from the structure of its matrix and the speeds of the
// GPU. They assume an ordinary number of cores, so that the choice does not depend on the real one.
#pragma once
#include "gpu/gpu.h"
#include "linalg/sparse/structure.h"

typedef struct cg_forecast {
    double iterations, iteration_ns;   // with Jacobi's preconditioner
    double amg_setup_ns, amg_solve_ns; // of multigrid
    double ordering_ns, factor_flops;  // of a Cholesky factor
    double substitution_ns;            // likewise, for each right-hand side
} cg_forecast;

// `gpu` is NULL for the CPU. Multigrid `aggregates` if there is a near null space.
cg_forecast cg_forecast_costs(const cg_matrix *matrix, const cg_structure *structure, bool aggregates, double tolerance,
                              const cg_gpu *gpu);
