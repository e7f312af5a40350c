// Our rows are KLU's columns, so it factorises the transpose, and solves with the transpose of that.
#include "linalg/direct/lu.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <suitesparse/klu.h>

enum { ENTRY_BYTES = sizeof(double) + sizeof(int), ROW_BYTES = 128 };
enum { TOGETHER = 4 };        // right-hand sides that KLU takes in one pass
enum { ALWAYS_ROOMY = 2000 }; // unknowns whose factor is affordable even when full
static const double FIRST_ROOM = 2, MATCHING_PASSES = 200;

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to factorise the matrix");
}

static cg_status check_work(double flops, cg_error *err)
{
    if (flops <= CG_LU_MOST_FLOPS)
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT,
                   "the factorisation would take %.2g operations, above the limit of %.2g: use an iterative method",
                   flops, CG_LU_MOST_FLOPS);
}

static cg_status order(const cg_matrix *a, cg_lu *out, cg_error *err)
{
    klu_common common;
    klu_defaults(&common);
    common.maxwork = MATCHING_PASSES; // over the entries, in search of a diagonal without zeros
    klu_symbolic *symbolic = out->symbolic = klu_analyze(a->n, a->row_start, a->columns, &common);
    if (!symbolic)
        return no_memory(err);
    out->flops = symbolic->est_flops;
    out->entries = symbolic->lnz + symbolic->unz + symbolic->nzoff;
    out->size_bytes = (size_t)a->n * (3 * sizeof(int) + sizeof(double));
    return CG_OK;
}

// Pivoting can fill a factor far beyond what its ordering foresaw, and KLU would grow it without end. So it gets a
// fixed room, by way of a growth factor that it must refuse, and a larger one only while the limits allow.
static cg_status factorise(const cg_matrix *a, const cg_lu *ordering, cg_task *task, cg_lu *out, cg_error *err)
{
    klu_common common;
    klu_defaults(&common);
    if (a->n > ALWAYS_ROOMY)
        common.memgrow = INT32_MAX;
    for (int attempt = 0;; attempt++) {
        double room = common.initmem_amd = FIRST_ROOM * pow(3, attempt), full = (double)a->n * a->n;
        CG_TRY(check_work(fmin(pow(room / FIRST_ROOM, 1.5) * (ordering->flops + ordering->entries), full * a->n), err));
        CG_TRY(cg_task_reserve(task, (size_t)fmin(room * ordering->entries, full) * ENTRY_BYTES, err));
        CG_TRY(cg_task_poll(task, 0, 1, err));
        out->numeric = klu_factor(a->row_start, a->columns, a->values, ordering->symbolic, &common);
        if (common.status != KLU_TOO_LARGE)
            break;
        if (room * ordering->entries > fmin(4 * full, INT32_MAX))
            return cg_fail(err, CG_ERR_LIMIT, "the factor would be too large to index: use an iterative method");
    }
    if (common.status == KLU_SINGULAR)
        return cg_fail_field(err, "matrix", "the matrix is singular: row %d, counting from 0, depends on the others",
                             common.singular_col);
    if (!out->numeric)
        return no_memory(err);
    *out = (cg_lu){ordering->symbolic, out->numeric, ordering->flops, ordering->entries, common.memusage};
    return CG_OK;
}

static cg_status create(const cg_matrix *matrix, const cg_lu *ordering, cg_task *task, cg_lu **out, cg_error *err)
{
    *out = NULL;
    const double start_us = cg_clock_us();
    CG_TRY(cg_task_poll(task, 0, 1, err));
    CG_TRY(cg_task_reserve(task, 2 * cg_matrix_bytes(matrix) + ROW_BYTES * (size_t)matrix->n, err));
    cg_matrix indexed = *matrix;
    if (!matrix->columns)
        CG_TRY(cg_matrix_add_indices(&indexed, err));
    cg_lu *lu = calloc(1, sizeof *lu);
    const cg_status status = !lu        ? no_memory(err)
                             : ordering ? factorise(&indexed, ordering, task, lu, err)
                                        : order(&indexed, lu, err);
    if (!matrix->columns)
        free(indexed.row_start);
    task->timing.setup_us += cg_clock_us() - start_us;
    if (status == CG_OK)
        *out = lu;
    else
        cg_lu_destroy(lu);
    return status;
}

cg_status cg_lu_order(const cg_matrix *matrix, cg_task *task, cg_lu **out, cg_error *err)
{
    *out = NULL;
    CG_TRY(check_work(matrix->columns ? 0 : 2 * pow(matrix->n, 3) / 3, err));
    return create(matrix, NULL, task, out, err);
}

cg_status cg_lu_factor(const cg_matrix *matrix, const cg_lu *ordering, cg_task *task, cg_lu **out, cg_error *err)
{
    return create(matrix, ordering, task, out, err);
}

void cg_lu_destroy(cg_lu *lu)
{
    if (!lu)
        return;
    klu_common common;
    klu_defaults(&common);
    klu_numeric *numeric = lu->numeric;
    klu_symbolic *symbolic = numeric ? NULL : lu->symbolic;
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
    free(lu);
}

cg_status cg_lu_solve(const void *factor, const double *b, double *x, int width, cg_task *task, cg_error *err)
{
    const cg_lu *lu = factor;
    klu_numeric numeric = *(const klu_numeric *)lu->numeric; // a copy, to give it a workspace that no other job has
    size_t n = (size_t)numeric.n, all = (size_t)width, most = all < TOGETHER ? all : TOGETHER;
    CG_TRY(cg_task_poll(task, 0, 1, err));
    double *columns = malloc(2 * most * n * sizeof *columns);
    if (!columns)
        return no_memory(err);
    numeric.Xwork = columns + most * n;
    klu_common common;
    klu_defaults(&common);
    for (size_t first = 0; first < all; first += most) {
        size_t count = all - first < most ? all - first : most;
        for (size_t k = 0; k < count; k++)
            for (size_t row = 0; row < n; row++)
                columns[k * n + row] = b[row * all + first + k];
        klu_tsolve(lu->symbolic, &numeric, numeric.n, (int)count, columns, &common);
        for (size_t k = 0; k < count; k++)
            for (size_t row = 0; row < n; row++)
                x[row * all + first + k] = columns[k * n + row];
    }
    free(columns);
    return CG_OK;
}
