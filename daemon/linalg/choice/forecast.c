#include "linalg/choice/forecast.h"

#include "linalg/sparse/operator.h"

#include <math.h>

enum { LEAST_SHARED_ENTRIES = 80000 };
static const double CORES = 2.5, CORES_BESIDE_GPU = 6; // what sharing the work is taken to gain
static const double ENTRY_NS = 1, ROW_NS = 3;          // of an iteration on one core
static const double ENTRY_BYTES = 12, ROW_BYTES = 90;  // that an iteration moves on a GPU
static const double DISPATCHES_OF_CYCLE = 35;
static const double LEVELS_UPLOAD_NS = 6; // for each entry of the first

// A Laplacian takes iterations in proportion to its graph's radius, and a stiffness matrix several times as many. What
// the rows add up to bounds the condition number of one, and is a fair guide for the other.
static double guess_iterations(const cg_structure *structure, double tolerance)
{
    double digits = fmax(1, -log10(fmax(tolerance, 1e-16)));
    double across = (structure->like_laplacian ? 0.45 : 5.5) * structure->extent.radius + 2;
    double condition = structure->least_excess > 0 ? (1 + structure->dominance) / structure->least_excess : INFINITY;
    return digits * fmin(across, sqrt(condition));
}

// The work is that of the dense block which the largest separator leaves, a dozen times over.
static void guess_factor(const cg_matrix *matrix, const cg_structure *structure, cg_forecast *costs)
{
    double n = matrix->n, entries = (double)matrix->entry_count, separator = n / (1.4 * structure->extent.radius + 1);
    costs->ordering_ns = matrix->columns ? 40 * entries + 500 * n : 10 * entries;
    costs->factor_flops = fmin(n * n * n / 3, matrix->columns ? 12 * pow(separator, 3) + 1000 * entries : INFINITY);
    double filled = fmin(n * n / 2, matrix->columns ? 6 * separator * separator + 2 * entries + 20 * n : INFINITY);
    costs->substitution_ns = 2 * filled + entries;
}

cg_forecast cg_forecast_costs(const cg_matrix *matrix, const cg_structure *structure, bool aggregates, double tolerance,
                              const cg_gpu *gpu)
{
    double n = matrix->n, cost = (double)cg_operator_of_matrix(matrix).cost;
    double cores = cost < LEAST_SHARED_ENTRIES ? 1 : gpu ? CORES_BESIDE_GPU : CORES;
    cg_forecast costs = {.iterations = guess_iterations(structure, tolerance),
                         .iteration_ns = (ENTRY_NS * cost + ROW_NS * n) / cores};
    const cg_speeds *speeds = gpu ? &cg_gpu_device(gpu)->speeds : NULL;
    bool is_hardware = speeds && speeds->memory_bytes_per_us > 0;
    if (is_hardware)
        costs.iteration_ns = 1e3 * (cg_gpu_work_us(speeds, CG_WORK_ITERATION, 0) +
                                    (ENTRY_BYTES * cost + ROW_BYTES * n) / speeds->memory_bytes_per_us);
    // Classical levels fill in with the dimension.
    double fill = aggregates ? 1 : fmin(fmax(pow(structure->extent.dimension / 2, 2.5), 1), 20);
    double cycles = (aggregates ? 3.5 : 1.4) * fmax(1, -log10(fmax(tolerance, 1e-16)));
    costs.amg_setup_ns = fill * (aggregates ? 300 * cost : 160 * cost + 600 * n) / cores;
    costs.amg_setup_ns += is_hardware ? fill * LEVELS_UPLOAD_NS * cost : 0;
    costs.amg_solve_ns = cycles * (6 * sqrt(fill) * costs.iteration_ns +
                                   (is_hardware ? 1e3 * DISPATCHES_OF_CYCLE * speeds->dispatch_us : 0));
    guess_factor(matrix, structure, &costs);
    return costs;
}
