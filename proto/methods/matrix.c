#include "proto/methods/common.h"

static const cg_member pattern[] = {
    {"n", CG_AS_WHOLE, "The number of rows", CG_RANGE(1, INT32_MAX >> 1)},
    {"indptr", CG_AS_ARRAY, "Where each row starts in `indices`"},
    {"indices", CG_AS_ARRAY, "The columns of both triangles, counted from 0"},
    {0},
};

static const cg_member table_file[] = {
    {"file", CG_AS_FILE, "NumPy's .npy, or lines of numbers", CG_REQUIRED},
    {0},
};

static const cg_member matrix[] = {
    {"a sparse matrix", .shared = pattern},
    {"data", CG_AS_ARRAY, "The values of a sparse matrix"},
    {"dense", CG_AS_ARRAY, "Or [n, n]"},
    {"mtx", CG_AS_FILE, "Or Matrix Market, NumPy's .npy or SciPy's .npz, gzipped or not"},
    {"triangle", CG_AS_CHOICE, "The part of a symmetric matrix that is stored", .choices = "both lower upper",
     CG_DEFAULT(0)},
    {"near_null_space", CG_AS_ARRAY | CG_AS_OBJECT, "For multigrid: up to 12 vectors, such as rigid motions",
     .members = table_file},
    {"coordinates", CG_AS_ARRAY | CG_AS_OBJECT, "In its place: of the nodes whose displacements are the unknowns",
     .members = table_file},
    {"handle", CG_AS_TEXT, "Alone: from `matrix.load`"},
    {0},
};

static const cg_member loaded[] = {
    {"n", CG_AS_WHOLE},
    {"entries", CG_AS_WHOLE, "Stored, in both triangles"},
    {"storage", CG_AS_CHOICE, .choices = "sparse dense"},
    {0},
};

const cg_method_spec cg_matrix_load_spec = {
    "Reads and checks a matrix, and keeps it for later solves.",
    CG_MEMBERS({"matrix", CG_AS_OBJECT, "Real and square", .members = matrix, CG_REQUIRED}, CG_TEMPORARY_PARAM,
               CG_METHOD_PARAMS),
    CG_MEMBERS({"handle", CG_AS_TEXT}, CG_WITH(loaded)),
};

const cg_method_spec cg_matrix_update_spec = {
    "Gives a loaded matrix new values, under a new handle.",
    CG_MEMBERS({"handle", CG_AS_TEXT, CG_REQUIRED},
               {"data", CG_AS_ARRAY, "In the order in which the values were loaded", CG_REQUIRED},
               {"keep", CG_AS_BOOL, "Do not release the old handle"}, CG_TEMPORARY_PARAM, CG_METHOD_PARAMS),
    CG_MEMBERS({"handle", CG_AS_TEXT}, CG_WITH(loaded),
               {"reused", CG_AS_BOOL, "An ordering or coarse points were handed on"}),
};

// clang-format off
#define TOLERANCE_PARAM {"tolerance", CG_AS_NUMBER, "Of the relative residual", CG_RANGE(0, 1), CG_DEFAULT(1e-8)}
// clang-format on

static const cg_member vector_file[] = {
    {"file", CG_AS_FILE, "Matrix Market, NumPy's .npy, or a column or row of numbers", CG_REQUIRED},
    {0},
};

static const cg_member solve_params[] = {
    {"matrix", CG_AS_OBJECT, "As for `matrix.load`", .members = matrix, CG_REQUIRED},
    {"b", CG_AS_ARRAY | CG_AS_OBJECT | CG_AS_CHOICE, "One vector, or several as columns or rows",
     .members = vector_file, .choices = "A*ones", CG_REQUIRED},
    {"x0", CG_AS_ARRAY | CG_AS_OBJECT, "The first guess, given like `b`", .members = vector_file},
    TOLERANCE_PARAM,
    {"max_iterations", CG_AS_WHOLE, "By default the larger of 1,000 and 10 n", CG_RANGE(0, INT32_MAX)},
    {"method", CG_AS_CHOICE, .choices = "auto cg direct minres bicgstab", CG_DEFAULT(0)},
    {"preconditioner", CG_AS_CHOICE, .choices = "auto none jacobi amg", CG_DEFAULT(0)},
    {"expected_solves", CG_AS_WHOLE, "With this matrix in all, for `auto`; by default 1, or 20 by handle",
     CG_RANGE(1, INT32_MAX)},
    {"summary", CG_AS_BOOL, "Leave `x` out"},
    CG_SOLVE_PARAMS,
    {0},
};

static const cg_member systems[] = {
    {"status", CG_AS_LIST,
     .each = CG_EACH (CG_AS_CHOICE,
                      .choices = "solved not_converged singular not_positive_definite not_symmetric not_finite")},
    {"residual backward_error iterations?", CG_AS_ARRAY},
    {0},
};

static const cg_member solution[] = {
    CG_WITH(cg_solve_result),
    {"iterations", CG_AS_OBJECT, .members = cg_iterations_result},
    {"method", CG_AS_CHOICE, .choices = "cg direct minres bicgstab"},
    {"reason", CG_AS_TEXT, "Why this method, preconditioner and backend"},
    {"tolerance", CG_AS_NUMBER},
    {"residual", CG_AS_NUMBER, "|b - A x| / |b|, recomputed from x; the largest, for several systems"},
    {"systems?", CG_AS_OBJECT, "For several systems, a value for each", .members = systems},
    {"x?", CG_AS_ARRAY, "Absent with summary or stream"},
    {0},
};

static const cg_member chunk[] = {CG_WITH(cg_chunk_start), {"x", CG_AS_ARRAY}, {0}};

const cg_method_spec cg_matrix_solve_spec = {
    "Solves A x = b.",
    solve_params,
    CG_MEMBERS(
        CG_WITH(solution), CG_WITH(loaded), {"preconditioner", CG_AS_CHOICE, .choices = "none jacobi amg"},
        {"factor?", CG_AS_CHOICE, "For the method direct", .choices = "cholesky lu"}, {"backward_error", CG_AS_NUMBER},
        {"max_error?", CG_AS_NUMBER, "The largest |x - 1|, when b is A*ones"},
        {"multigrid?", CG_AS_OBJECT, .members = CG_MEMBERS({"levels", CG_AS_WHOLE}, {"complexity", CG_AS_NUMBER})}),
    chunk,
};

static const cg_member matrices[] = {
    {"a sparse matrix", .shared = pattern},
    {"data", CG_AS_ARRAY, "A row of sparse values for each system"},
    {"dense", CG_AS_ARRAY, "Alone: [count, n, n]"},
    {0},
};

const cg_method_spec cg_matrix_batch_spec = {
    "Solves many small systems with one pattern.",
    CG_MEMBERS({"matrix", CG_AS_OBJECT, .members = matrices, CG_REQUIRED},
               {"b", CG_AS_ARRAY, "A row for each system, or one for all", CG_REQUIRED}, TOLERANCE_PARAM,
               CG_SOLVE_PARAMS),
    CG_MEMBERS(CG_WITH(solution), {"n count solved", CG_AS_WHOLE}),
    chunk,
};
