#include "linalg/iterative/pcg_cpu.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#include <math.h>

static rig_outcome solved(const cg_matrix *matrix, cg_solve_options options, cg_gpu *gpu, const double *b)
{
    rig_outcome out = rig_solve(matrix, options, gpu, b);
    cr_assert_eq(out.status, CG_OK, "%s", out.err.message);
    cr_assert(out.solution.solved, "residual %g", out.solution.residual);
    return out;
}

// With b = c, the chain's solution is the parabola x[i] = c (i + 1)(n - i) / 2. Only the n / 2 even eigenvectors take
// part, so that is the number of iterations.
static void expect_parabola(cg_gpu *gpu, bool dense, double c)
{
    enum { N = 46 };
    const cg_matrix *matrix = rig_matrix(N, dense, rig_chain);
    double b[N];
    for (int i = 0; i < N; i++)
        b[i] = c;
    rig_outcome out = solved(matrix, cg_solve_defaults(matrix), gpu, b);
    cr_expect_eq(out.solution.history.count, N / 2);
    for (int i = 0; i < N; i++)
        cr_expect_float_eq(out.x[i] / c, (i + 1) * (N - i) / 2.0, 1e-10); // rounding, times a condition of 900
    for (int k = 0; k < N / 2; k++)
        cr_expect_gt(out.solution.history.microseconds[k], 0);
}

static double huge_chain(int n, int row, int column)
{
    return 1e290 * rig_chain(n, row, column);
}

static void expect_extreme_scales_to_solve(cg_gpu *gpu)
{
    expect_parabola(gpu, false, 1e-280);
    expect_parabola(gpu, false, 1e280);
    const cg_matrix *matrix = rig_matrix(20, false, huge_chain);
    cg_solve_options options = cg_solve_defaults(matrix);
    options.tolerance = 1e-13;
    for (int jacobi = 0; jacobi < 2; jacobi++) {
        options.jacobi = jacobi;
        solved(matrix, options, gpu, rig_vector(20, 1));
    }
}

// Its small minors are all positive, but its eigenvalues reach down to -0.3.
static double shifted_chain(int n, int row, int column)
{
    return rig_chain(n, row, column) - 0.3 * (row == column);
}

static void expect_verdicts(cg_gpu *gpu)
{
    const cg_matrix *matrix = rig_matrix(50, false, shifted_chain);
    const double *b = rig_vector(50, 1);
    cg_solve_options options = cg_solve_defaults(matrix);
    rig_outcome out = rig_solve(matrix, options, gpu, b);
    cr_expect_eq(out.status, CG_ERR_INPUT);
    test_expect_contains(out.err.message, "not positive definite: iteration ");

    matrix = rig_matrix(50, false, rig_chain);
    options.max_iterations = 19;
    out = rig_solve(matrix, options, gpu, b);
    cr_assert_eq(out.status, CG_OK);
    cr_expect_not(out.solution.solved);
    cr_assert_eq(out.solution.history.count, 19);
    cr_expect_float_eq(out.solution.history.residual[18], out.solution.residual, 1e-12);

    options = cg_solve_defaults(matrix);
    options.tolerance = 0;
    out = rig_solve(matrix, options, gpu, b);
    cr_assert_eq(out.status, CG_OK, "%s", out.err.message);
    cr_expect_not(out.solution.solved);
    cr_expect_lt(out.solution.residual, 1e-12);

    out = solved(matrix, options, gpu, rig_vector(50, 0));
    cr_expect_eq(out.solution.history.count, 0);
}

Test(pcg, the_cpu_finds_the_closed_form)
{
    expect_parabola(NULL, false, 1);
    expect_parabola(NULL, true, 1);
    expect_extreme_scales_to_solve(NULL);
}

Test(pcg, the_cpu_tells_failures_apart)
{
    expect_verdicts(NULL);
}

Test(pcg, the_gpu_finds_the_closed_form_and_tells_failures_apart)
{
    cg_gpu *gpu = rig_gpu();
    expect_parabola(gpu, false, 1);
    expect_parabola(gpu, true, 1);
    expect_extreme_scales_to_solve(gpu);
    expect_verdicts(gpu);
}

Test(pcg, threads_do_not_change_a_bit)
{
    enum { N = 2011 };
    const double *b = rig_vector(N, 1);
    for (int dense = 0; dense < 2; dense++) {
        const cg_matrix *matrix = rig_matrix(N, dense, rig_ragged);
        cg_solve_options options = cg_solve_defaults(matrix);
        const double *alone = solved(matrix, options, NULL, b).x;
        for (int threads = 2; threads <= 3; threads++) {
            options.pool = rig_pool(threads);
            cg_operator op = cg_operator_of_matrix(matrix);
            cr_assert_eq(cg_operator_threads(&op, options.pool), threads);
            cr_expect_arr_eq(solved(matrix, options, NULL, b).x, alone, N * sizeof *alone);
        }
    }
}

static void expect_same_course(const cg_pcg_history *one, const cg_pcg_history *other)
{
    cr_assert_eq(one->count, other->count);
    for (int k = 0; k < one->count; k++) // rounding grows as the residual falls; any mistake shows in the first digit
        cr_expect_float_eq(one->residual[k], other->residual[k], 1e-6 * one->residual[k] + 1e-14);
}

Test(pcg, the_kernels_follow_the_cpu_step_by_step)
{
    cg_gpu *gpu = rig_gpu();
    const struct {
        int n;
        bool dense;
    } shapes[] = {{1, false}, {33, false}, {611, false}, {4133, false}, {1, true}, {263, true}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        const int n = shapes[s].n;
        const cg_matrix *matrix = rig_matrix(n, shapes[s].dense, rig_ragged);
        const double *b = rig_vector(n, 2);
        cg_solve_options options = cg_solve_defaults(matrix);
        for (int jacobi = 0; jacobi < 2; jacobi++) {
            options.jacobi = jacobi;
            options.tolerance = 1e-6;
            rig_outcome cpu = solved(matrix, options, NULL, b), device = solved(matrix, options, gpu, b);
            expect_same_course(&cpu.solution.history, &device.solution.history);
            for (int i = 0; i < n; i++)
                cr_assert_float_eq(device.x[i], cpu.x[i], 1e-11);
            if (jacobi)
                cr_expect_arr_eq(solved(matrix, options, gpu, b).x, device.x, n * sizeof(double));
        }
    }
}

enum { CUSTOM_N = 301 };

static void scale_on_cpu(void *context, cg_pool *pool, const double *r, double *z)
{
    (void)pool;
    for (int i = 0; i < CUSTOM_N; i++)
        z[i] = ((const cg_matrix *)context)->inverse_diagonal[i] * r[i];
}

static void scale_through_host(cg_gl *gl, void *context, const cg_buffer *r, cg_buffer *z)
{
    double values[CUSTOM_N];
    cg_gl_download(gl, r, 0, values, sizeof values);
    scale_on_cpu(context, NULL, values, values);
    cg_gl_upload(gl, z, 0, values, sizeof values);
    cg_gl_bind(gl, CG_PCG_BIND_CONTROL, z); // a preconditioner may leave any binding behind
}

Test(pcg, a_callers_own_preconditioner_gives_the_course_of_the_built_in_one)
{
    cg_gpu *gpu = rig_gpu();
    cg_matrix *matrix = rig_matrix(CUSTOM_N, false, rig_ragged);
    double *r = rig_vector(CUSTOM_N, 3), *x = rig_vector(CUSTOM_N, 0), rr = 0;
    const cg_pcg_history jacobi = solved(matrix, cg_solve_defaults(matrix), NULL, r).solution.history;
    for (int i = 0; i < CUSTOM_N; i++)
        rr += r[i] * r[i];
    cg_pcg_goal goal = {.residual = 1e-8 * sqrt(rr), .unit = sqrt(rr), .max_count = 100};
    cg_task task = {0};
    cg_error err;
    cg_pcg_history history = {0};

    cg_device_matrix *copy = NULL;
    cr_assert_eq(cg_device_matrix_create(matrix, gpu, NULL, &task, &copy, &err), CG_OK);
    cg_pcg_gpu device = {.op = copy->op, .preconditioner = {.apply = scale_through_host, .context = matrix}};
    const int guesses[] = {0, 1, jacobi.count, jacobi.count + 3};
    for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++) {
        goal.likely_count = guesses[i];
        history.count = 0;
        cr_assert_eq(cg_pcg_gpu_solve(&device, gpu, &goal, r, x, &history, &task, &err), CG_OK);
        expect_same_course(&jacobi, &history);
    }
    cg_pcg_gpu_release(&device, gpu);
    cg_device_matrix_destroy(copy);
    cg_pcg_history_free(&history);

    cg_pcg_cpu cpu = {.op = cg_operator_of_matrix(matrix), .preconditioner = {NULL, scale_on_cpu, matrix}};
    cpu.workspace = rig_vector(cg_pcg_cpu_workspace(&cpu.op), 1);
    cr_assert_eq(cg_pcg_cpu_solve(&cpu, &goal, r, x, &history, &task, &err), CG_OK);
    expect_same_course(&jacobi, &history);
    cg_pcg_history_free(&history);
}

// One workgroup for a long identity matrix passes the count of loop turns at which some versions of llvmpipe stop.
Test(pcg, a_kernel_that_the_device_cuts_short_is_an_error_and_never_a_wrong_answer)
{
    enum { N = 24000 * CG_PCG_GROUP_SIZE };
    cg_gpu *gpu = rig_gpu();
    cg_task task = {0};
    cg_error err;
    cg_matrix *matrix = NULL;
    cr_assert_eq(cg_matrix_create_sparse(N, N, &task, &matrix, &err), CG_OK);
    for (int i = 0; i < N; i++) {
        matrix->row_start[i + 1] = i + 1;
        matrix->columns[i] = i;
        matrix->values[i] = 1;
    }
    cg_device_matrix *copy = NULL;
    cr_assert_eq(cg_device_matrix_create(matrix, gpu, NULL, &task, &copy, &err), CG_OK);
    cg_pcg_gpu solver = {.op = copy->op};
    solver.op.groups = 1;
    cg_pcg_history history = {0};
    double *ones = matrix->values, *x = matrix->inverse_diagonal;
    const cg_pcg_goal goal = {.residual = 1e-8, .unit = 1, .max_count = 1};
    if (cg_pcg_gpu_solve(&solver, gpu, &goal, ones, x, &history, &task, &err) == CG_OK)
        cr_expect_eq(memcmp(x, ones, N * sizeof *x), 0);
    else
        test_expect_contains(err.message, "ended a kernel early");
    cg_pcg_gpu_release(&solver, gpu);
    cg_pcg_history_free(&history);
    cg_device_matrix_destroy(copy);
    cg_matrix_destroy(matrix);
}
