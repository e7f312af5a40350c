#include "linalg/choose.h"
#include "linalg/direct/small.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#include <math.h>
#include <stdlib.h>

static void destroy_resident(void *resident)
{
    cg_resident_destroy(resident);
}

static cg_system system_of(const cg_matrix *matrix, int width)
{
    cg_matrix *copy = NULL;
    cg_error err;
    cr_assert_eq(cg_matrix_create_sparse(matrix->n, matrix->entry_count, &(cg_task){0}, &copy, &err), CG_OK);
    memcpy(copy->row_start, matrix->row_start, (matrix->n + 1) * sizeof(int32_t));
    cr_assert(cg_rows_adopt(copy, matrix->columns, matrix->values, NULL));
    cr_assert_eq(copy->norm, matrix->norm);
    size_t count = (size_t)matrix->n * width;
    cg_system system = {.width = width,
                        .b = rig_vector(count, 1),
                        .x = rig_vector(count, 0),
                        .tolerance = 1e-8,
                        .max_iterations = 5000,
                        .verdicts = test_defer(free, calloc(width, sizeof(cg_verdict)))};
    cr_assert_eq(cg_resident_create(copy, &system.resident, &err), CG_OK);
    test_defer(destroy_resident, system.resident);
    return system;
}

static cg_status attempt(const cg_system *system, cg_choice *choice, cg_error *err)
{
    cg_solution solution;
    cg_status status = cg_choose_and_solve(system, choice, &solution, &(cg_task){0}, err);
    cg_pcg_history_free(&solution.history);
    cr_assert(status != CG_OK || solution.solved);
    return status;
}

static void expect_solves(const cg_matrix *a, const double *b, const double *x, int stride)
{
    double largest = 0, worst = 0;
    for (int row = 0; row < a->n; row++) {
        double r = b[(size_t)row * stride];
        largest = fmax(largest, fabs(r));
        for (int at = a->row_start[row]; at < a->row_start[row + 1]; at++)
            r -= a->values[at] * x[(size_t)a->columns[at] * stride];
        cr_assert(isfinite(r));
        worst = fmax(worst, fabs(r));
    }
    cr_expect_leq(worst, 1e-8 * sqrt(a->n) * largest); // what the tolerance on the 2-norm implies
}

static cg_choice solved(const cg_system *system)
{
    cg_choice choice;
    cg_error err;
    cr_assert_eq(attempt(system, &choice, &err), CG_OK, "%s", err.message);
    for (int k = 0; k < system->width; k++)
        expect_solves(cg_resident_matrix(system->resident), system->b + k, system->x + k, system->width);
    return choice;
}

Test(choose, auto_follows_the_matrix_and_repeats_its_bits)
{
    cg_system easy = system_of(rig_matrix(400, false, rig_ragged), 1), large = system_of(rig_grid(225, 0, true), 1);
    cr_expect_eq(solved(&easy).aid, CG_AID_JACOBI);
    cr_expect_eq(solved(&large).aid, CG_AID_AMG);

    cg_system hard = system_of(rig_grid(50, 4, true), 1), again = hard;
    again.x = rig_vector(2500, 0);
    cg_choice choice = solved(&hard);
    cr_expect_eq(choice.way, CG_WAY_DIRECT);
    cr_expect_str_eq(solved(&again).reason, choice.reason);
    cr_expect_arr_eq(again.x, hard.x, 2500 * sizeof(double));
    hard.way = CG_WAY_CG;
    cr_expect_eq(solved(&hard).aid, CG_AID_AMG);
}

Test(choose, many_right_hand_sides_of_any_size_solve_in_every_way)
{
    enum { WIDTH = 35, SIDE = 13 };
    cg_gpu *gpu = rig_gpu();
    cg_system system = system_of(rig_grid(SIDE, 1, true), WIDTH);
    for (double *row = (double *)system.b; row < system.b + (size_t)SIDE * SIDE * WIDTH; row += WIDTH) {
        row[1] = 0;
        row[2] *= 1e-250;
        row[WIDTH - 1] *= 1e250;
    }
    for (int job = 0; job < 5; job++) {
        system.way = job == 4 ? CG_WAY_DIRECT : CG_WAY_CG;
        system.aid = job / 2 ? CG_AID_AMG : CG_AID_JACOBI;
        system.gpu_forced = job % 2;
        system.gpu = job % 2 ? gpu : NULL;
        system.x0 = job == 2 || job == 3 ? system.b : NULL;
        cr_expect_eq(solved(&system).gpu, system.gpu);
    }
}

Test(choose, an_ungrounded_grid_is_singular_whatever_the_method)
{
    cg_system system = system_of(rig_grid(20, 6, false), 1);
    for (system.way = CG_WAY_AUTO; system.way <= CG_WAY_DIRECT; system.way++) {
        cg_error err;
        cr_assert_eq(attempt(&system, &(cg_choice){0}, &err), CG_ERR_INPUT);
        test_expect_contains(err.message, "no solution: the 400 rows connected to row 0");
    }
}

static cg_status refuse_much(void *owner, size_t size_bytes, cg_error *err)
{
    return size_bytes > *(size_t *)owner ? cg_fail(err, CG_ERR_LIMIT, "too much") : CG_OK;
}

Test(choose, a_factor_asks_for_its_memory_and_its_work_is_bounded)
{
    const cg_matrix *matrix = rig_grid(60, 0, true);
    cg_direct *ordering = NULL, *factor = NULL;
    cg_error err;
    cr_assert_eq(cg_direct_order(matrix, &(cg_task){0}, &ordering, &err), CG_OK);
    size_t most_bytes = ordering->factor_bytes - 1;
    cg_task task = {.owner = &most_bytes, .reserve = refuse_much};
    cr_expect_eq(cg_direct_factor(matrix, ordering, &task, &factor, &err), CG_ERR_LIMIT);
    cg_direct_destroy(ordering);
    cr_expect_eq(cg_direct_order(&(cg_matrix){.n = 20000}, &task, &ordering, &err), CG_ERR_LIMIT);
    test_expect_contains(err.message, "use the method cg");
}

Test(choose, a_batch_with_fill_solves_on_both_backends)
{
    enum { COUNT = 77, N = 49 };
    cg_gpu *gpu = rig_gpu();
    cg_matrix one = *rig_grid(7, 2, true);
    double *values = rig_vector(COUNT * one.entry_count, 0), residual[COUNT], backward_error[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        memcpy(values + k * one.entry_count, rig_grid(7, 0.05 * k, true)->values, one.entry_count * sizeof(double));
    uint8_t verdicts[COUNT];
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        const cg_small_batch batch = {N,           COUNT,    one.row_start,
                                      one.columns, values,   rig_vector((size_t)COUNT * N, 2),
                                      N,           1e-8,     rig_vector((size_t)COUNT * N, 0),
                                      verdicts,    residual, backward_error};
        cr_assert_eq(cg_small_solve(&batch, on_gpu ? gpu : NULL, rig_pool(3), &(cg_task){0}, &(cg_error){0}), CG_OK);
        for (size_t k = 0; k < COUNT; k++) {
            one.values = values + k * one.entry_count;
            cr_expect_eq(verdicts[k], CG_SMALL_SOLVED);
            expect_solves(&one, batch.b + k * N, batch.x + k * N, 1);
        }
    }
}

Test(choose, a_matrix_that_is_solved_once_and_quickly_is_not_sent_to_the_gpu)
{
    cg_gpu *gpu = rig_gpu();
    cg_choice choice;
    cg_error err;
    cg_system quick = system_of(rig_matrix(1500, false, rig_ragged), 1);
    quick.gpu = gpu;
    cr_assert_eq(attempt(&quick, &choice, &err), CG_OK);
    cr_expect(choice.way == CG_WAY_CG && !choice.gpu, "%s", choice.reason);
    cr_expect_eq(cg_gpu_count(gpu).allocations, 0);

    quick.gpu_forced = true;
    cr_assert_eq(attempt(&quick, &choice, &err), CG_OK);
    cr_expect_eq(choice.gpu, gpu);
    cr_expect(cg_solve_suits_gpu(cg_resident_matrix(quick.resident), gpu));
}

Test(choose, a_matrix_that_suits_a_strong_card_stays_off_a_weak_one)
{
    cg_gpu *strong = rig_gpu(), *weak = rig_gpu_with(&(cg_gpu_options){.speeds = rig_weak_card});
    cg_choice choice;
    cg_error err;
    cg_system system = system_of(rig_matrix(1500, false, rig_ragged), 1);
    system.way = CG_WAY_CG;
    system.gpu = strong;
    cr_assert_eq(attempt(&system, &choice, &err), CG_OK);
    cr_expect_eq(choice.gpu, system.gpu, "%s", choice.reason);

    cg_system same = system_of(rig_matrix(1500, false, rig_ragged), 1);
    same.way = CG_WAY_CG;
    same.gpu = weak;
    cr_assert_eq(attempt(&same, &choice, &err), CG_OK);
    cr_expect_null(choice.gpu, "%s", choice.reason);
}
