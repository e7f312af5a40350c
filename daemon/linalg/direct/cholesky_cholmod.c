// Cholesky factorisation through CHOLMOD. It is loaded on first use, so that it and its BLAS add nothing to the
// daemon's start.
#include "base/allowance.h"
#include "linalg/direct/cholesky_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>

#define TEXT(number) #number
#define LIBRARY_NAME(version) "libcholmod.so." TEXT(version)
#define FUNCTIONS(X) X(start) X(finish) X(analyze) X(factorize) X(copy_factor) X(free_factor) X(solve) X(free_dense)

const double cg_direct_flop_ns = 0.1;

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

// Our rows are CHOLMOD's columns, of which it reads one triangle.
static cholmod_sparse view(const cg_matrix *matrix)
{
    return (cholmod_sparse){.nrow = (size_t)matrix->n,
                            .ncol = (size_t)matrix->n,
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

cg_status cg_cholesky_order(const cg_matrix *matrix, bool is_dense, cg_direct *out, cg_error *err)
{
    cholmod_common common;
    CG_TRY(start(&common, err));
    cholmod_sparse a = view(matrix);
    const cg_status status = order(out, &a, is_dense, &common, err);
    cholmod.finish(&common);
    return status;
}

cg_status cg_cholesky_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_direct *out, int *bad_row,
                             cg_error *err)
{
    cholmod_common common;
    CG_TRY(check_room_for_blas(ordering->factor, ordering->factor_bytes, err));
    CG_TRY(start(&common, err));
    cholmod_sparse a = view(matrix);
    cholmod_factor *factor = out->factor = cholmod.copy_factor(ordering->factor, &common);
    const bool has_failed = !factor || !cholmod.factorize(&a, factor, &common) || common.status < CHOLMOD_OK;
    if (!has_failed && factor->minor < factor->n)
        *bad_row = ((const int32_t *)factor->Perm)[factor->minor];
    const cg_status status = has_failed ? explain(&common, err) : CG_OK;
    cholmod.finish(&common);
    return status;
}

void *cg_cholesky_copy(const void *original)
{
    cholmod_common common;
    if (start(&common, &(cg_error){0}) != CG_OK)
        return NULL;
    cholmod_factor *copy = cholmod.copy_factor((cholmod_factor *)original, &common);
    cholmod.finish(&common);
    return copy;
}

void cg_cholesky_free(void *block)
{
    cholmod_common common;
    cholmod_factor *doomed = block;
    if (start(&common, &(cg_error){0}) != CG_OK)
        return;
    cholmod.free_factor(&doomed, &common);
    cholmod.finish(&common);
}

// to[columns][rows] = from[rows][columns]
static void transpose(double *to, const double *from, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
}

cg_status cg_direct_solve(const void *direct, const double *b, double *x, int width, cg_task *task, cg_error *err)
{
    cholmod_factor *numbers = ((const cg_direct *)direct)->factor;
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
