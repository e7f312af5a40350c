#include "tests/unit/matrix_rig.h"

#include "linalg/files/read.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static void destroy_gpu(void *gpu)
{
    cg_gpu_destroy(gpu);
}

static void destroy_pool(void *pool)
{
    cg_pool_destroy(pool);
}

static void destroy_matrix(void *matrix)
{
    cg_matrix_destroy(matrix);
}

const cg_speeds rig_strong_card = {4e6, 25e6, 8e3, 4.2, 25}, rig_weak_card = {20e3, 10e3, 3e3, 30, 300};

cg_gpu *rig_gpu(void)
{
    return rig_gpu_with(&(cg_gpu_options){.speeds = rig_strong_card});
}

cg_gpu *rig_gpu_with(const cg_gpu_options *options)
{
    cg_gpu *gpu = NULL;
    cg_error err;
    cr_assert_eq(cg_gpu_create(options, &gpu, &err), CG_OK, "OpenGL did not start (`make setup` installs it): %s",
                 err.message);
    cr_assert_str_empty(cg_gpu_device(gpu)->refusal);
    return test_defer(destroy_gpu, gpu);
}

cg_pool *rig_pool(int threads)
{
    cg_pool *pool = NULL;
    cr_assert_eq(cg_pool_create(threads, &pool, &(cg_error){0}), CG_OK);
    return test_defer(destroy_pool, pool);
}

double *rig_vector(size_t n, double seed)
{
    double *vector = test_defer(free, calloc(n, sizeof *vector));
    for (size_t i = 0; i < n; i++)
        vector[i] = sin(seed * (double)(i * i + 1));
    return vector;
}

static cg_status read_text(const char *text, cg_matrix **out, cg_error *err)
{
    CG_TRY(cg_read_matrix(&(cg_text){.data = text, .size_bytes = strlen(text)}, CG_TRIANGLE_BOTH, &(cg_task){0}, out,
                          err));
    if (!(*out)->refusal)
        return CG_OK;
    *err = *(*out)->refusal;
    cg_matrix_destroy(*out);
    *out = NULL;
    return err->status;
}

cg_matrix *rig_read(const char *text)
{
    cg_matrix *matrix = NULL;
    cg_error err = {0};
    cg_status status = read_text(text, &matrix, &err);
    cr_assert_eq(status, CG_OK, "%d: %s in\n%s", err.line, err.message, text);
    return test_defer(destroy_matrix, matrix);
}

const char *rig_refusal(const char *text)
{
    cg_matrix *matrix = NULL;
    cg_error err;
    cr_assert_eq(read_text(text, &matrix, &err), CG_ERR_INPUT, "accepted:\n%s", text);
    cr_assert_null(matrix);
    return test_format("%d: %s", err.line, err.message);
}

cg_matrix *rig_matrix(int n, bool dense, double (*entry)(int n, int row, int column))
{
    cg_task task = {0};
    cg_error err = {0};
    cg_matrix *matrix = NULL;
    size_t rows = (size_t)n;
    cr_assert_eq(dense ? cg_matrix_create_dense(rows, &task, &matrix, &err)
                       : cg_matrix_create_sparse(rows, rows * rows, &task, &matrix, &err),
                 CG_OK);
    for (int at = 0; at < n * n; at++) {
        matrix->values[at] = entry(n, at / n, at % n);
        if (!dense) {
            matrix->columns[at] = at % n;
            matrix->row_start[at / n + 1] = at + 1;
        }
    }
    cr_assert(dense || cg_matrix_tidy(matrix, &task, &err) == CG_OK);
    cg_status status = cg_matrix_check(matrix, 0, &task, &(cg_position){0}, &err);
    cr_assert_eq(status, CG_OK, "%s", err.message);
    return test_defer(destroy_matrix, matrix);
}

double rig_chain(int n, int row, int column)
{
    (void)n;
    return row == column ? 2 : -(abs(row - column) == 1);
}

double rig_ragged(int n, int row, int column)
{
    if (row == column)
        return 3 + row % 11;
    int low = row < column ? row : column;
    bool linked = row % 97 == 0 || column % 97 == 0 || abs(row - column) <= low % 9;
    double scale = row % 97 == 0 || column % 97 == 0 ? 1.0 / n : 0.1;
    return linked ? scale * sin((double)row * column + 1) : 0;
}

static double conductance(int low, int high, double orders)
{
    double noise = sin(low * 12.9898 + high * 78.233) * 43758.5453;
    return pow(10, orders * (noise - floor(noise)));
}

cg_matrix *rig_grid(int side, double orders, bool grounded)
{
    cg_task task = {0};
    cg_error err = {0};
    cg_matrix *matrix = NULL;
    int n = side * side, at = 0;
    cr_assert_eq(cg_matrix_create_sparse((size_t)n, 5 * (size_t)n, &task, &matrix, &err), CG_OK);
    for (int i = 0; i < n; i++) {
        const int neighbours[] = {i - side, i % side ? i - 1 : -1, (i + 1) % side ? i + 1 : -1, i + side};
        double diagonal = grounded && i < side ? conductance(i, i, orders) : 0;
        for (const int *j = neighbours; j < neighbours + 4; j++) {
            if (*j < 0 || *j >= n)
                continue;
            matrix->columns[at] = *j;
            matrix->values[at] = -conductance(i < *j ? i : *j, i < *j ? *j : i, orders);
            diagonal -= matrix->values[at++];
        }
        matrix->columns[at] = i;
        matrix->values[at++] = diagonal;
        matrix->row_start[i + 1] = at;
    }
    cr_assert_eq(cg_matrix_tidy(matrix, &task, &err), CG_OK);
    cr_assert_eq(cg_matrix_check(matrix, 0, &task, &(cg_position){0}, &err), CG_OK, "%s", err.message);
    return test_defer(destroy_matrix, matrix);
}

static void destroy_amg(void *amg)
{
    cg_amg_destroy(amg);
}

cg_amg *rig_amg(const cg_matrix *matrix, const cg_amg_splits *kept, cg_pool *pool)
{
    cg_amg *amg = NULL;
    cg_error err = {0};
    cr_assert_eq(cg_amg_create(matrix, NULL, kept, pool, &(cg_task){0}, &amg, &err), CG_OK, "%s", err.message);
    return test_defer(destroy_amg, amg);
}

rig_outcome rig_solve(const cg_matrix *matrix, cg_solve_options options, cg_gpu *gpu, const double *b)
{
    return rig_solve_many(matrix, options, gpu, b, 1, NULL);
}

rig_outcome rig_solve_many(const cg_matrix *matrix, cg_solve_options options, cg_gpu *gpu, const double *b, int width,
                           cg_verdict *verdicts)
{
    rig_outcome out = {.x = rig_vector((size_t)matrix->n * (size_t)width, 0)};
    cg_task task = {0};
    cg_device_matrix *copy = NULL;
    if (gpu)
        cr_assert_eq(cg_device_matrix_create(matrix, gpu, NULL, &task, &copy, &out.err), CG_OK);
    cg_device_amg *levels = NULL;
    if (gpu && options.amg)
        cr_assert_eq(cg_device_amg_create(options.amg, copy, NULL, &task, &levels, &out.err), CG_OK);
    options.device = copy;
    options.device_amg = levels;
    options.from_zero = true;
    out.status = verdicts ? cg_solve_many(matrix, &options, b, out.x, width, verdicts, &out.solution, &task, &out.err)
                          : cg_solve(matrix, &options, b, out.x, &out.solution, &task, &out.err);
    cg_device_amg_destroy(levels);
    cg_device_matrix_destroy(copy);
    if (out.solution.history.capacity > 0) {
        test_defer(free, out.solution.history.residual);
        test_defer(free, out.solution.history.microseconds);
    }
    return out;
}
