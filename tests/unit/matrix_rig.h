// Matrices with known properties, and a context, for the tests of linalg/. All are released when the test ends.
#pragma once
#include "linalg/iterative/solve_many.h"

extern const cg_speeds rig_strong_card, rig_weak_card; // like an H200, which rig_gpu poses as, and an old laptop's
cg_gpu *rig_gpu(void);                                 // fails the test when there is no device, not even llvmpipe
cg_gpu *rig_gpu_with(const cg_gpu_options *options);
cg_pool *rig_pool(int threads);
double *rig_vector(size_t n, double seed); // values from -1 to 1, or zeros for a seed of 0

cg_matrix *rig_read(const char *text);
const char *rig_refusal(const char *text); // as "LINE: message"

// A checked matrix with these entries, stored densely or without its zeros.
cg_matrix *rig_matrix(int n, bool dense, double (*entry)(int n, int row, int column));

double rig_chain(int n, int row, int column); // 2 on the diagonal and -1 beside it
// Diagonally dominant, with a diagonal and row lengths that vary widely; every 97th row is full.
double rig_ragged(int n, int row, int column);

// A square grid of conductances that span this many orders of magnitude at random, grounded along one side if asked.
cg_matrix *rig_grid(int side, double orders, bool grounded);
cg_amg *rig_amg(const cg_matrix *matrix, const cg_amg_splits *kept, cg_pool *pool);

// Solves from zero. `gpu` is NULL for the CPU.
typedef struct rig_outcome {
    cg_status status;
    cg_error err;
    cg_solution solution;
    double *x;
} rig_outcome;
rig_outcome rig_solve(const cg_matrix *matrix, cg_solve_options options, cg_gpu *gpu, const double *b);
// The same for b as [n][width], with a verdict for each column.
rig_outcome rig_solve_many(const cg_matrix *matrix, cg_solve_options options, cg_gpu *gpu, const double *b, int width,
                           cg_verdict *verdicts);
