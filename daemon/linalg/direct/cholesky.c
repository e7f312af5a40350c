#include "linalg/direct/cholesky.h"

#include "base/allowance.h"
#include "base/clock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>

#define TEXT(number) #number
#define LIBRARY_NAME(version) "libcholmod.so." TEXT(version)
#define FUNCTIONS(X) X(start) X(finish) X(analyze) X(factorize) X(copy_factor) X(free_factor) X(solve) X(free_dense)

// What CHOLMOD's libraries map as they are loaded, and OpenBLAS for each call in progress. Under `ulimit -v` the first
// would fail for good, and OpenBLAS tries the second for ever, so the room is checked beforehand.
static const size_t LIBRARY_BYTES = (size_t)64 << 20, BLAS_BUFFER_BYTES = (size_t)128 << 20;

// Written once, under `loading`.
static struct {
#define MEMBER(name) __typeof__(cholmod_##name) *(name);
    FUNCTIONS(MEMBER)
    void (*set_parallel_depth)(int); // for the calling thread; NULL without OpenMP
    bool loaded;
} cholmod;
static pthread_once_t loading = PTHREAD_ONCE_INIT;
static atomic_bool has_tried_loading;

static void load(void)
{
    void *library = dlopen(LIBRARY_NAME(CHOLMOD_MAIN_VERSION), RTLD_LAZY);
    if (!library)
        return;
    cholmod.loaded = true;
#define LOOK_UP(name) cholmod.loaded &= (cholmod.name = dlsym(library, "cholmod_" #name)) != NULL;
    FUNCTIONS(LOOK_UP)
    // Jobs already run side by side, and the bits must not depend on the number of cores.
    void (*set_blas_threads)(int) = dlsym(library, "openblas_set_num_threads");
    if (set_blas_threads)
        set_blas_threads(1);
    cholmod.set_parallel_depth = dlsym(library, "omp_set_max_active_levels");
}

static cg_status start(cholmod_common *common, cg_error *err)
{
    if (!has_tried_loading && cg_allowed_mapping_bytes() < LIBRARY_BYTES)
        return cg_fail(err, CG_ERR_MEMORY,
                       "no memory to load CHOLMOD: raise the daemon's ulimit, or use the method cg");
    pthread_once(&loading, load);
    has_tried_loading = true;
    if (!cholmod.loaded)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "the direct method needs CHOLMOD, and %s is not installed",
                       LIBRARY_NAME(CHOLMOD_MAIN_VERSION));
    if (cholmod.set_parallel_depth)
        cholmod.set_parallel_depth(0); // or CHOLMOD would leave a team of OpenMP threads behind each worker
    cholmod.start(common);
    common->print = 0;
    common->nmethods = 1; // METIS ends the process when it runs out of memory, and is not safe on two threads
    common->method[0].ordering = CHOLMOD_AMD;
    common->final_ll = true; // L D L' would let a negative pivot pass
    common->quick_return_if_not_posdef = true;
    return CG_OK;
}

// Our rows are CHOLMOD's columns, of which it reads one triangle. A dense matrix gets index arrays for the occasion.
static cg_status view(const cg_matrix *matrix, cg_task *task, cholmod_sparse *out, int32_t **indices, cg_error *err)
{
    size_t n = (size_t)matrix->n;
    *out = (cholmod_sparse){.nrow = n,
                            .ncol = n,
                            .nzmax = matrix->entry_count,
                            .p = matrix->row_start,
                            .i = matrix->columns,
                            .x = matrix->values,
                            .stype = 1,
                            .itype = CHOLMOD_INT,
                            .xtype = CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE,
                            .sorted = true,
                            .packed = true};
    // CHOLMOD keeps permuted copies while it works.
    CG_TRY(cg_task_reserve(task, 2 * cg_matrix_bytes(matrix) + 16 * n * sizeof(int32_t), err));
    if (matrix->columns)
        return CG_OK;
    int32_t *starts = *indices = malloc((n + 1 + n * n) * sizeof *starts);
    if (!starts)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to factorise the matrix");
    for (size_t row = 0; row <= n; row++)
        starts[row] = (int32_t)(row * n);
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            starts[n + 1 + row * n + column] = (int32_t)column;
    out->p = starts;
    out->i = starts + n + 1;
    return CG_OK;
}

static cg_status explain(const cholmod_common *common, cg_error *err)
{
    if (common->status == CHOLMOD_TOO_LARGE)
        return cg_fail(err, CG_ERR_LIMIT, "the factor would be too large to index: use the method cg");
    return cg_fail(err, CG_ERR_MEMORY, "CHOLMOD %s",
                   common->status == CHOLMOD_OUT_OF_MEMORY ? "ran out of memory" : "failed");
}

// With a buffer to spare, for what other jobs take meanwhile.
static cg_status check_room_for_blas(const cholmod_factor *factor, size_t size_bytes, cg_error *err)
{
    if (!factor->is_super || cg_allowed_mapping_bytes() >= size_bytes + 2 * BLAS_BUFFER_BYTES)
        return CG_OK;
    return cg_fail(err, CG_ERR_MEMORY,
                   "no memory for the direct method: raise the daemon's ulimit, or use the method cg");
}

static cg_status order(cg_direct *direct, cholmod_sparse *a, bool dense, cholmod_common *common, cg_error *err)
{
    if (dense)
        common->method[0].ordering = CHOLMOD_NATURAL;
    if (cg_allowed_mapping_bytes() < 4 * BLAS_BUFFER_BYTES)
        common->supernodal = CHOLMOD_SIMPLICIAL; // slower, but without BLAS
    const cholmod_factor *factor = direct->factor = cholmod.analyze(a, common);
    if (!factor)
        return explain(common, err);
    direct->flops = common->fl;
    direct->size_bytes = (6 * factor->n + factor->ssize) * sizeof(int32_t);
    direct->factor_bytes =
        direct->size_bytes + (factor->is_super ? (factor->xsize + factor->maxcsize) * sizeof(double)
                                               : (size_t)common->lnz * (sizeof(double) + sizeof(int32_t)));
    return CG_OK;
}

static cg_status factorise(cg_direct *direct, const cg_direct *ordering, cholmod_sparse *a, cholmod_common *common,
                           cg_error *err)
{
    *direct = (cg_direct){cholmod.copy_factor(ordering->factor, common), ordering->flops, ordering->factor_bytes,
                          ordering->factor_bytes};
    cholmod_factor *factor = direct->factor;
    if (!factor || !cholmod.factorize(a, factor, common) || common->status < CHOLMOD_OK)
        return explain(common, err);
    if (factor->minor < factor->n)
        return cg_fail_field(err, "matrix",
                             "the matrix is singular or not positive definite: the pivot of row %d, counting from 0, "
                             "is not positive",
                             ((const int32_t *)factor->Perm)[factor->minor]);
    return CG_OK;
}

// Orders the matrix or, given its ordering, factorises it.
static cg_status create(const cg_matrix *matrix, const cg_direct *ordering, cg_task *task, cg_direct **out,
                        cg_error *err)
{
    double start_us = cg_clock_us();
    cholmod_common common;
    CG_TRY(cg_task_poll(task, 0, 1, err));
    CG_TRY(start(&common, err));
    cholmod_sparse a;
    int32_t *indices = NULL;
    cg_direct *direct = calloc(1, sizeof *direct);
    cg_status status = view(matrix, task, &a, &indices, err);
    if (status == CG_OK && !direct)
        status = cg_fail(err, CG_ERR_MEMORY, "no memory to factorise the matrix");
    else if (status == CG_OK)
        status = ordering ? factorise(direct, ordering, &a, &common, err)
                          : order(direct, &a, !matrix->columns, &common, err);
    free(indices);
    cholmod.finish(&common);
    task->timing.setup_us += cg_clock_us() - start_us;
    if (status == CG_OK)
        *out = direct;
    else
        cg_direct_destroy(direct);
    return status;
}

static cg_status check_work(double flops, cg_error *err)
{
    if (flops <= CG_DIRECT_MOST_FLOPS)
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT,
                   "the factorisation would take %.2g operations, above the limit of %.2g: use the method cg", flops,
                   CG_DIRECT_MOST_FLOPS);
}

cg_status cg_direct_order(const cg_matrix *matrix, cg_task *task, cg_direct **out, cg_error *err)
{
    *out = NULL;
    double n = matrix->n;
    CG_TRY(check_work(matrix->columns ? 0 : n * n * n / 3, err));
    return create(matrix, NULL, task, out, err);
}

cg_status cg_direct_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_task *task, cg_direct **out,
                           cg_error *err)
{
    *out = NULL;
    CG_TRY(check_work(ordering->flops, err));
    CG_TRY(cg_task_reserve(task, ordering->factor_bytes, err));
    CG_TRY(check_room_for_blas(ordering->factor, ordering->factor_bytes, err));
    return create(matrix, ordering, task, out, err);
}

cg_direct *cg_direct_copy(const cg_direct *direct)
{
    cholmod_common common;
    if (!direct || start(&common, &(cg_error){0}) != CG_OK)
        return NULL;
    cg_direct *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = *direct;
        copy->factor = cholmod.copy_factor(direct->factor, &common);
    }
    cholmod.finish(&common);
    if (copy && copy->factor)
        return copy;
    free(copy);
    return NULL;
}

void cg_direct_destroy(cg_direct *direct)
{
    cholmod_common common;
    if (direct && direct->factor && start(&common, &(cg_error){0}) == CG_OK) {
        cholmod_factor *factor = direct->factor;
        cholmod.free_factor(&factor, &common);
        cholmod.finish(&common);
    }
    free(direct);
}

// to[columns][rows] = from[rows][columns]
static void transpose(double *to, const double *from, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
}

cg_status cg_direct_solve(const void *factor, const double *b, double *x, int width, cg_task *task, cg_error *err)
{
    cholmod_factor *numbers = ((const cg_direct *)factor)->factor;
    cholmod_common common;
    CG_TRY(cg_task_poll(task, 0, 1, err));
    size_t n = numbers->n, count = (size_t)width;
    CG_TRY(check_room_for_blas(numbers, 3 * n * count * sizeof *x, err));
    CG_TRY(start(&common, err));
    if (count > 1)
        transpose(x, b, n, count);
    cholmod_dense known = {.nrow = n,
                           .ncol = count,
                           .nzmax = n * count,
                           .d = n,
                           .x = count > 1 ? x : (double *)b,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE};
    cholmod_dense *found = cholmod.solve(CHOLMOD_A, numbers, &known, &common);
    cg_status status = found ? CG_OK : explain(&common, err);
    if (found)
        transpose(x, found->x, count, n);
    cholmod.free_dense(&found, &common);
    cholmod.finish(&common);
    return status;
}
