// Cholesky factorisation through SuiteSparse's LDL and AMD.
#include "linalg/direct/cholesky_library.h"

#include <stdlib.h>
#include <string.h>
#include <suitesparse/amd.h>
#include <suitesparse/ldl.h>

const double cg_direct_flop_ns = 0.7;

// One block, so that it can be copied: this head, then the arrays of `parts`. An ordering ends before `diagonal`.
typedef struct factor {
    size_t size_bytes, entry_count;
    int32_t n;
} factor;

typedef struct parts {
    int32_t *order, *place, *parent, *column_start; // [n], and [n + 1] for the last
    double *diagonal, *entries;                     // [n], [entry_count]
    int32_t *rows;                                  // [entry_count]
} parts;

static size_t ordering_bytes(size_t n)
{
    return sizeof(factor) + (4 * n + 2) * sizeof(int32_t);
}

static parts parts_of(const factor *f)
{
    const size_t n = (size_t)f->n;
    int32_t *first = (int32_t *)(f + 1);
    parts p = {first, first + n, first + 2 * n, first + 3 * n, NULL, NULL, NULL};
    if (f->size_bytes > ordering_bytes(n)) {
        p.diagonal = (double *)(first + 4 * n + 2);
        p.entries = p.diagonal + n;
        p.rows = (int32_t *)(p.entries + f->entry_count);
    }
    return p;
}

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the direct method");
}

static cg_status analyse(const cg_matrix *matrix, bool is_dense, int32_t *work, cg_direct *out, cg_error *err)
{
    factor *f = out->factor;
    const parts p = parts_of(f);
    const double n = f->n;
    double facts[AMD_INFO] = {[AMD_LNZ] = n * n / 2, [AMD_NMULTSUBS_LDL] = n * n * n / 6};
    for (int32_t i = 0; i < f->n; i++)
        p.order[i] = i;
    if (!is_dense && amd_order(f->n, matrix->row_start, matrix->columns, p.order, NULL, facts) < AMD_OK)
        return no_memory(err);
    out->flops = 2 * facts[AMD_NMULTSUBS_LDL] + n;
    // Counting the entries exactly takes time in proportion to them, and beyond this bound none are needed.
    if (out->flops > CG_DIRECT_MOST_FLOPS)
        return CG_OK;
    if (facts[AMD_LNZ] >= INT32_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "the factor would be too large to index: use the method cg");
    ldl_symbolic(f->n, matrix->row_start, matrix->columns, p.column_start, p.parent, work, work + f->n, p.order,
                 p.place);
    f->entry_count = (size_t)p.column_start[f->n];
    out->factor_bytes =
        f->size_bytes + (size_t)f->n * sizeof(double) + f->entry_count * (sizeof(double) + sizeof(int32_t));
    return CG_OK;
}

cg_status cg_cholesky_order(const cg_matrix *matrix, bool is_dense, cg_direct *out, cg_error *err)
{
    const size_t n = (size_t)matrix->n;
    out->size_bytes = ordering_bytes(n);
    factor *f = out->factor = calloc(1, out->size_bytes);
    int32_t *work = malloc(2 * n * sizeof *work);
    if (f)
        *f = (factor){.size_bytes = out->size_bytes, .n = matrix->n};
    const cg_status status = f && work ? analyse(matrix, is_dense, work, out, err) : no_memory(err);
    free(work);
    return status;
}

cg_status cg_cholesky_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_direct *out, int *bad_row,
                             cg_error *err)
{
    const size_t n = (size_t)matrix->n;
    factor *f = out->factor = malloc(ordering->factor_bytes);
    double *row = malloc(n * (sizeof *row + 3 * sizeof(int32_t)));
    if (!f || !row) {
        free(row);
        return no_memory(err);
    }
    memcpy(f, ordering->factor, ordering_bytes(n));
    f->size_bytes = ordering->factor_bytes;
    const parts p = parts_of(f);
    int32_t *work = (int32_t *)(row + n);
    // It stops at a pivot of 0, and lets a negative one pass.
    ldl_numeric(f->n, matrix->row_start, matrix->columns, matrix->values, p.column_start, p.parent, work, p.rows,
                p.entries, p.diagonal, row, work + n, work + 2 * n, p.order, p.place);
    free(row);
    for (size_t i = 0; i < n && *bad_row < 0; i++)
        if (!(p.diagonal[i] > 0))
            *bad_row = p.order[i];
    return CG_OK;
}

void *cg_cholesky_copy(const void *original)
{
    const size_t size_bytes = ((const factor *)original)->size_bytes;
    void *copy = malloc(size_bytes);
    return copy ? memcpy(copy, original, size_bytes) : NULL;
}

void cg_cholesky_free(void *block)
{
    free(block);
}

cg_status cg_direct_solve(const void *direct, const double *b, double *x, int width, cg_task *task, cg_error *err)
{
    const factor *f = ((const cg_direct *)direct)->factor;
    const parts p = parts_of(f);
    const size_t n = (size_t)f->n, count = (size_t)width;
    double *y = malloc(n * sizeof *y);
    cg_status status = y ? CG_OK : no_memory(err);
    for (size_t k = 0; y && k < count && (status = cg_task_poll(task, 0, 1, err)) == CG_OK; k++) {
        for (size_t i = 0; i < n; i++)
            y[i] = b[(size_t)p.order[i] * count + k];
        ldl_lsolve(f->n, y, p.column_start, p.rows, p.entries);
        ldl_dsolve(f->n, y, p.diagonal);
        ldl_ltsolve(f->n, y, p.column_start, p.rows, p.entries);
        for (size_t i = 0; i < n; i++)
            x[(size_t)p.order[i] * count + k] = y[i];
    }
    free(y);
    return status;
}
