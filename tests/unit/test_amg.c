#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#include <math.h>

static rig_outcome solved_with(const cg_matrix *matrix, const cg_amg *amg, cg_gpu *gpu, cg_pool *pool)
{
    cg_solve_options options = cg_solve_defaults(matrix);
    options.amg = amg;
    options.pool = pool;
    rig_outcome out = rig_solve(matrix, options, gpu, rig_vector(matrix->n, 1));
    cr_assert_eq(out.status, CG_OK, "%s", out.err.message);
    cr_assert(out.solution.solved, "residual %g", out.solution.residual);
    return out;
}

Test(amg, six_orders_of_conductance_take_at_most_60_iterations_on_both_backends)
{
    const cg_matrix *matrix = rig_grid(101, 6, true);
    const cg_amg *amg = rig_amg(matrix, NULL, NULL);
    cg_solution cpu = solved_with(matrix, amg, NULL, NULL).solution;
    cg_solution gpu = solved_with(matrix, amg, rig_gpu(), NULL).solution;
    cr_expect_leq(cpu.history.count, 60);
    cr_expect_leq(gpu.history.count, 60);
    cr_expect_leq(fmax(cpu.residual, gpu.residual), 1e-8);
    for (int k = 0; k < 10; k++) // the same cycle, but for the order of its sums
        cr_expect_float_eq(gpu.history.residual[k], cpu.history.residual[k], 1e-6 * cpu.history.residual[k]);
}

Test(amg, a_grid_that_is_split_in_blocks_gives_the_same_bits_on_any_threads)
{
    const cg_matrix *matrix = rig_grid(263, 0, true);
    cg_pool *pool = rig_pool(3);
    const cg_amg *amg = rig_amg(matrix, NULL, NULL);
    rig_outcome alone = solved_with(matrix, amg, NULL, NULL);
    cr_expect_leq(alone.solution.history.count, 20);
    cr_expect_lt(amg->complexity, 2.5);
    cr_expect_arr_eq(solved_with(matrix, rig_amg(matrix, NULL, pool), NULL, pool).x, alone.x,
                     matrix->n * sizeof(double));
}

Test(amg, splits_are_kept_only_while_they_suit_the_values)
{
    const cg_amg *first = rig_amg(rig_grid(60, 3, true), NULL, NULL);
    const cg_matrix *near = rig_grid(60, 3.1, true), *far = rig_grid(60, -6, true);
    const cg_amg *kept = rig_amg(near, &first->splits, NULL), *redone = rig_amg(far, &first->splits, NULL);
    cr_expect_geq(kept->kept_levels, 2);
    cr_expect_eq(redone->kept_levels, 0);
    cr_expect_leq(solved_with(near, kept, NULL, NULL).solution.history.count, 40);
    cr_expect_leq(solved_with(far, redone, NULL, NULL).solution.history.count, 60);
}

static double diagonal_only(int n, int row, int column)
{
    return row == column ? n + row : 0;
}

Test(amg, matrices_unlike_a_laplacian_still_solve)
{
    cg_gpu *gpu = rig_gpu();
    const cg_matrix *matrices[] = {rig_matrix(611, false, rig_ragged), rig_matrix(300, false, diagonal_only),
                                   rig_matrix(1, false, rig_chain)};
    for (int k = 0; k < 3; k++) {
        const cg_amg *amg = rig_amg(matrices[k], NULL, NULL);
        cr_expect_eq(solved_with(matrices[k], amg, gpu, NULL).solution.history.count,
                     solved_with(matrices[k], amg, NULL, NULL).solution.history.count);
    }
}

Test(amg, a_matrix_in_many_storage_blocks_gives_the_answer_of_the_cpu)
{
    cg_gpu *gpu = rig_gpu();
    ((cg_device *)cg_gpu_device(gpu))->max_block_bytes = 100000; // which bounds every binding too
    const cg_matrix *matrices[] = {rig_grid(75, 2, true), rig_matrix(1500, false, rig_ragged),
                                   rig_matrix(301, true, rig_ragged)};
    for (int k = 0; k < 3; k++) {
        cr_assert_gt(matrices[k]->entry_count * sizeof(double), 200000);
        const cg_amg *amg = matrices[k]->columns ? rig_amg(matrices[k], NULL, NULL) : NULL;
        const double *cpu = solved_with(matrices[k], amg, NULL, NULL).x;
        const double *device = solved_with(matrices[k], amg, gpu, NULL).x;
        for (int i = 0; i < matrices[k]->n; i++)
            cr_assert_float_eq(device[i], cpu[i], 1e-9);
    }
}

static void expect_columns_as_alone(const cg_matrix *matrix, const cg_amg *amg, cg_gpu *gpu, int width)
{
    cg_solve_options options = cg_solve_defaults(matrix);
    options.amg = amg;
    size_t n = (size_t)matrix->n;
    double *b = rig_vector(n * width, 1), *column = rig_vector(n, 0);
    cg_verdict verdicts[CG_MAX_VECTORS + 1];
    rig_outcome together = rig_solve_many(matrix, options, gpu, b, width, verdicts);
    cr_assert(together.status == CG_OK && together.solution.solved);
    for (int k = 0; k < width; k++) {
        for (size_t i = 0; i < n; i++)
            column[i] = b[i * width + k];
        rig_outcome alone = rig_solve(matrix, options, NULL, column);
        cr_assert_eq(verdicts[k].iterations, alone.solution.history.count);
        // A column that the panel left wrong would be finished alone, and add to its count.
        for (size_t i = 0; i < n; i++)
            cr_assert_float_eq(together.x[i * width + k], alone.x[i], 1e-9);
    }
}

Test(amg, each_column_of_a_panel_takes_the_course_that_it_would_alone)
{
    const cg_matrix *grid = rig_grid(19, 2, true), *ragged = rig_matrix(301, false, rig_ragged);
    const cg_amg *amg = rig_amg(grid, NULL, NULL);
    cg_gpu *const backends[] = {NULL, rig_gpu()};
    const int widths[] = {2, 5, CG_MAX_VECTORS + 1};
    for (int k = 0; k < 6; k++) {
        expect_columns_as_alone(grid, amg, backends[k % 2], widths[k / 2]);
        expect_columns_as_alone(ragged, NULL, backends[k % 2], widths[k / 2]);
    }
    expect_columns_as_alone(rig_matrix(67, true, rig_ragged), NULL, backends[1], 5);
}
