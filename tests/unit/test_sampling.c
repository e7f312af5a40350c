// Cells drawn at random, and statistics gathered from a batch's results.
#include "tests/support/support.h"
#include "tests/unit/water_rig.h"
#include "water/study/montecarlo/montecarlo.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 600, NODES = 3 };

// The known answers that Philox's authors publish with Random123.
Test(sampling, the_generator_is_philox)
{
    cg_block zeros = cg_philox(0, 0, 0), pi = cg_philox(0x13198a2e, 0x243f6a88, 0x85a308d3);
    cr_expect(zeros.left == 0xff1dae59 && zeros.right == 0x6cd10df2);
    cr_expect(pi.left == 0xdd7ce038 && pi.right == 0xf62a4c12);
}

static const char *const loop =
    "[OPTIONS]\nACCURACY 0.1\n[RESERVOIRS]\nR 200\n[JUNCTIONS]\nA 0 300\nB 10 200\nC 20 100\n"
    "[PIPES]\n1 R A 3000 8 100\n2 A B 2000 6 100\n3 B C 2000 4 100\n4 A C 5000 4 100\n";

static void begin(cg_study *study, cg_task *task, cg_gpu *gpu, cg_pool *pool, double accuracy)
{
    cg_error err;
    const cg_study_request request = {.network = water_network(loop),
                                      .demand_multiplier = 1,
                                      .accuracy = accuracy,
                                      .task = task,
                                      .pool = pool,
                                      .gpu = gpu,
                                      .must_use = gpu != NULL};
    cr_assert_eq(cg_study_start(&request, study, &err), CG_OK, "%s", err.message);
}

static void end(cg_study *study)
{
    cg_study_release(study);
    cg_network_destroy((cg_network *)study->request.network);
}

Test(sampling, factors_have_the_spread_asked_for_and_no_correlation)
{
    enum { COUNT = 40000, COLUMNS = 8 };
    cg_task task = {0};
    cg_study study;
    cg_error err;
    begin(&study, &task, NULL, NULL, 0);
    for (cg_distribution law = CG_LOGNORMAL; law <= CG_UNIFORM; law++) {
        cg_variation variation;
        cr_assert_eq(cg_variation_make(&study, &(cg_uncertainty){law, 0.05, 0.2, 0.1, 7, 0}, &variation, &err), CG_OK);
        const double spreads[COLUMNS] = {0.05, 0.2, 0.2, 0.2, 0.1, 0.1, 0.1, 0.1};
        double means[COLUMNS] = {0}, products[COLUMNS][COLUMNS] = {{0}}, cells[COLUMNS];
        for (int i = 0; i < COUNT; i++) {
            cg_draws_fill(&variation.draws, i, COLUMNS, cells);
            for (int a = 0; a < COLUMNS; a++) {
                means[a] += (cells[a] - 1) / spreads[a] / COUNT;
                for (int b = 0; b <= a; b++)
                    products[a][b] += (cells[a] - 1) * (cells[b] - 1) / (spreads[a] * spreads[b]) / COUNT;
            }
        }
        const double tolerance = 4 * sqrt(2.0 / COUNT); // four standard errors of a variance
        for (int a = 0; a < COLUMNS; a++) {
            cr_expect_float_eq(means[a], 0, tolerance);
            for (int b = 0; b <= a; b++)
                cr_expect_float_eq(products[a][b], a == b, tolerance, "law %d, columns %d and %d", law, a, b);
        }
    }
    end(&study);
}

Test(sampling, a_tighter_accuracy_replaces_the_files)
{
    cg_task task = {0};
    cg_study loose, tight;
    begin(&loose, &task, NULL, NULL, 0);
    begin(&tight, &task, NULL, NULL, 1e-9);
    cr_expect_gt(loose.trial_error[loose.trial_count - 1], 1e-9);
    cr_expect_leq(tight.trial_error[tight.trial_count - 1], 1e-9);
    end(&loose);
    end(&tight);
}

typedef struct outcome {
    double pressure_ft[NODES][SAMPLES];
    cg_montecarlo_row rows[NODES];
} outcome;

static cg_status keep(void *context, const cg_variation *variation, int sample, bool converged,
                      const double *pressure_ft, cg_error *err)
{
    (void)variation, (void)err;
    cr_assert(converged);
    for (int i = 0; i < NODES; i++)
        ((outcome *)context)->pressure_ft[i][sample] = pressure_ft[i];
    return CG_OK;
}

static const double limit_ft = 130;

static outcome *sample(cg_gpu *gpu, cg_pool *pool, int first, bool keeps)
{
    outcome *out = test_defer(free, calloc(1, sizeof *out));
    const cg_montecarlo_request request = {.uncertainty = {CG_LOGNORMAL, 0.1, 0.2, 0.1, 3, first},
                                           .sample_count = SAMPLES - first,
                                           .limit_ft = limit_ft,
                                           .node_count = NODES,
                                           .nodes = (const int[]){0, 1, 2},
                                           .percentile_count = 4,
                                           .percentiles = {0, 10, 50, 100},
                                           .keep = keeps ? keep : NULL,
                                           .context = out};
    cg_task task = {0};
    cg_study study;
    cg_montecarlo found;
    cg_error err;
    begin(&study, &task, gpu, pool, 1e-8);
    cr_assert_eq(cg_montecarlo_run(&study, &request, &found, &err), CG_OK, "%s", err.message);
    memcpy(out->rows, found.rows, sizeof out->rows);
    end(&study);
    return out;
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void expect_statistics_of(const cg_montecarlo_row *row, double *values)
{
    double mean = 0, squares = 0, low = 0;
    for (int i = 0; i < SAMPLES; i++)
        mean += values[i] / SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        squares += (values[i] - mean) * (values[i] - mean);
        low += values[i] < limit_ft;
    }
    qsort(values, SAMPLES, sizeof *values, compare);
    cr_expect_float_eq(row->moments.mean, mean, 1e-9);
    cr_expect_float_eq(row->moments.deviation, sqrt(squares / (SAMPLES - 1)), 1e-9);
    cr_expect_eq(row->chance_low, low / SAMPLES);
    const int ranks[] = {0, SAMPLES / 10 - 1, SAMPLES / 2 - 1, SAMPLES - 1};
    for (int p = 0; p < 4; p++) {
        const double exact = values[ranks[p]], bin_ft = fmax(fabs(exact - row->base_ft), CG_STATISTICS_FINEST) / 16;
        cr_expect_float_eq(row->percentiles_ft[p], exact, p % 3 == 0 ? 1e-9 : bin_ft, "percentile %d", p);
    }
}

Test(sampling, statistics_are_those_of_the_samples_at_any_thread_count_and_from_any_first_sample)
{
    cg_pool *pool = NULL;
    cg_error err;
    cr_assert_eq(cg_pool_create(3, &pool, &err), CG_OK);
    outcome *whole = sample(NULL, NULL, 0, true), *pooled = sample(NULL, pool, 0, false);
    outcome *tail = sample(NULL, pool, 111, true);
    cr_expect(whole->rows[2].chance_low > 0 && whole->rows[2].chance_low < 1);
    for (int i = 0; i < NODES; i++) {
        cr_expect_eq(whole->rows[i].moments.mean, pooled->rows[i].moments.mean);
        cr_expect_eq(whole->rows[i].moments.deviation, pooled->rows[i].moments.deviation);
        cr_expect_arr_eq(whole->pressure_ft[i] + 111, tail->pressure_ft[i], (SAMPLES - 111) * sizeof(double));
        expect_statistics_of(&whole->rows[i], whole->pressure_ft[i]);
    }
    cg_pool_destroy(pool);
}

Test(sampling, the_gpu_draws_and_digests_the_same_samples)
{
    cg_gpu *gpu = NULL;
    cg_error err;
    cr_assert_eq(cg_gpu_create(&(cg_gpu_options){0}, &gpu, &err), CG_OK, "%s", err.message);
    outcome *cpu = sample(NULL, NULL, 0, true), *kept = sample(gpu, NULL, 0, true),
            *unkept = sample(gpu, NULL, 0, false);
    for (int i = 0; i < NODES; i++) {
        for (int k = 0; k < SAMPLES; k++)
            cr_assert_float_eq(kept->pressure_ft[i][k], cpu->pressure_ft[i][k], 1e-8); // rounding in the solver
        cr_expect_eq(kept->rows[i].moments.deviation, unkept->rows[i].moments.deviation);
        expect_statistics_of(&unkept->rows[i], kept->pressure_ft[i]);
    }
    cg_gpu_destroy(gpu);
}
