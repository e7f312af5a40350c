// Factor and solve as separate steps, against a dense Cholesky factorisation in quadruple precision.
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"
#include "water/simulation/linear_system.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The engine once more, for the sweep of a trial by itself.
#define CG_ENGINE engine_of_linear_system_tests
#include "water/simulation/cpu/one.h"

// The reference subtracts, and so loses up to 16 of its 34 digits to the spread of the conductances.
#if __LDBL_MANT_DIG__ >= 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

// A random tree with chords, parallel pipes and regulators, fed at both ends.
static cg_network *random_network(int junction_count, int chord_count)
{
    unsigned short seed[3] = {1, junction_count, chord_count};
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    fputs("[JUNCTIONS]\n", out);
    for (int j = 0; j < junction_count; j++)
        fprintf(out, "J%d 0 1\n", j);
    fprintf(out, "[RESERVOIRS]\nR 100\n[TANKS]\nT 90 5 0 10 20 0\n[PUMPS]\nU R J0 POWER 5\n[PIPES]\n");
    fprintf(out, "A J%d T 100 12 100\nB R T 100 12 100\n", junction_count - 1);
    for (int j = 1; j < junction_count; j++) {
        long parent = nrand48(seed) % j;
        fprintf(out, "S%d J%ld J%d 100 12 100\n", j, parent, j);
        if (j % 5 == 1)
            fprintf(out, "P%d J%d J%ld 100 12 100\n", j, j, parent);
    }
    for (int i = 0; i < chord_count; i++) {
        long from = nrand48(seed) % junction_count, step = 1 + nrand48(seed) % (junction_count - 1);
        fprintf(out, "C%d J%ld J%ld 100 12 100\n", i, from, (from + step) % junction_count);
    }
    fputs("[VALVES]\n", out);
    for (int j = 3; j + 2 < junction_count; j += 40)
        fprintf(out, "V%d J%d J%d 12 %s 30 0\n", j, j, j + 2, j % 80 == 3 ? "PRV" : "PSV");
    fclose(out);
    cg_network *network = water_network(text);
    free(text);
    return network;
}

static cg_network *network_with_core(void)
{
    cg_network *network = random_network(331, 2600);
    cr_assert_gt(network->net.stage_count, 5);
    cr_assert_gt(network->net.level_count, 0);
    return network;
}

// From 1e-8 to 1e8, but for a share of zeros.
static double *random_values(int count, double zero_share, unsigned short *seed)
{
    double *values = calloc(count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = erand48(seed) < zero_share ? 0.0 : pow(10.0, 16.0 * erand48(seed) - 8.0);
    return values;
}

// The lower triangle of one system, factored in place as L D L^T.
static quad *dense_factor(const cg_model *model, const cg_conductances *given, int lane)
{
    const int n = model->junction_count;
    quad(*a)[n] = calloc(n, sizeof *a);
    for (int j = 0; given->outflows && j < n; j++)
        a[j][j] = given->outflows[lane * n + j];
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        const int low = cg_min(link->from, link->to), high = cg_max(link->from, link->to);
        const double w = given->links[lane * model->link_count + k];
        if (low < n)
            a[low][low] += w;
        if (high < n) {
            a[high][high] += w;
            a[high][low] -= w;
        }
        const int tied = link->type == CG_PRV ? link->to : link->from;
        if (link->type == CG_PRV || link->type == CG_PSV)
            a[tied][tied] += given->ties[lane * model->link_count + k];
    }
    for (int k = 0; k < n; k++) {
        for (int i = n - 1; i > k; i--) {
            const quad share = a[i][k] / a[k][k];
            for (int j = k + 1; share != 0 && j <= i; j++)
                a[i][j] -= share * a[j][k];
            a[i][k] = share;
        }
    }
    return *a;
}

static void dense_solve(int n, const quad *factor, quad *x)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < i; k++)
            x[i] -= factor[i * n + k] * x[k];
    for (int k = n - 1; k >= 0; k--) {
        x[k] /= factor[k * n + k];
        for (int i = k + 1; i < n; i++)
            x[k] -= factor[i * n + k] * x[i];
    }
}

// The engine only adds, multiplies and divides positive numbers, but for the signs of b. So each value is good to a few
// hundred roundings of what |b| would give there, however badly the matrix is conditioned.
static void expect_solution(int n, const quad *factor, const double *b, const double *found)
{
    const double tolerance = 1e-13;
    quad wanted[n], scale[n];
    for (int j = 0; j < n; j++) {
        wanted[j] = b[j];
        scale[j] = fabs(b[j]);
    }
    dense_solve(n, factor, wanted);
    dense_solve(n, factor, scale);
    for (int j = 0; j < n; j++)
        if (!(fabs(found[j] - (double)wanted[j]) <= tolerance * (double)scale[j]))
            cr_assert_fail("junction %d of %d has %.17g, not %.17g", j, n, found[j], (double)wanted[j]);
}

// Two right-hand sides, one after the other.
static void expect_solves(cg_linear_system *system, const cg_conductances *given, unsigned short *seed)
{
    enum { SIDES = 2 };
    const int n = system->network->model->junction_count, size = system->count * n;
    double *b = random_values(SIDES * size, 0.3, seed), *x = calloc(SIDES * size, sizeof *x);
    cg_error err;
    for (int i = 0; i < SIDES * size; i++)
        x[i] = b[i] *= erand48(seed) < 0.5 ? -1.0 : 1.0;
    for (int side = 0; side < SIDES; side++)
        cr_assert_eq(cg_linear_system_solve(system, x + side * size, &err), CG_OK, "%s", err.message);
    for (int lane = 0; lane < system->count; lane++) {
        quad *factor = dense_factor(system->network->model, given, lane);
        for (int at = lane * n; at < SIDES * size; at += size)
            expect_solution(n, factor, b + at, x + at);
        free(factor);
    }
    free(b);
    free(x);
}

static cg_linear_system *create_system(const cg_network *network, cg_linear_system_options options)
{
    cg_linear_system *system = NULL;
    cg_error err;
    cr_assert_eq(cg_linear_system_create(network, &options, &(cg_task){0}, &system, &err), CG_OK, "%s", err.message);
    return system;
}

static cg_status sweep_on_gpu(cg_gl *gl, void *context, cg_error *err)
{
    cg_linear_system *system = context;
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/solve_one");
    const size_t size_bytes = system->workload.state_size * sizeof(double);
    cg_gl_upload(gl, system->gpu.buffers[CG_BIND_STATE], 0, system->mirror, size_bytes); // conductances, and no factor
    cg_gl_upload(gl, system->gpu.buffers[CG_BIND_LANES], 0, &(cg_own){.phase = CG_PHASE_TRIAL}, sizeof(cg_own));
    cg_gpu_lanes_bind(&system->gpu, gl);
    cg_gl_set_int(gl, kernel, CG_AT_WIDTH, 1);
    cg_gl_set_int(gl, kernel, CG_AT_PAIRS, 0);
    cg_gl_dispatch(gl, kernel, 1, 1);
    return cg_gpu_lanes_read(&system->gpu, gl, err);
}

// Wipes out the factor of one system, and has a trial's sweep make it again.
static void factor_by_sweep(cg_linear_system *system)
{
    const cg_net *net = &system->network->net;
    cg_error err;
    if (system->mirror) {
        cr_assert_eq(cg_gpu_run(system->gpu.gpu, sweep_on_gpu, system, &err), CG_OK, "%s", err.message);
        return;
    }
    cg_lane s = system->cpu.views;
    memset(s->state.inverse, 0, net->junction_count * sizeof(double));
    memset(&CG_ENTRY(0), 0, net->entry_count * sizeof(double));
    cg_sweep(s, true);
}

// Factors twice, so that what the first factor leaves behind would show.
static void check(cg_network *network, cg_linear_system_options options, bool sweeps)
{
    const cg_model *model = network->model;
    unsigned short seed[3] = {7, model->link_count, options.count};
    cg_linear_system *system = create_system(network, options);
    cg_error err;
    for (int turn = 0; turn < 2; turn++) {
        double *links = random_values(options.count * model->link_count, 0.0, seed);
        double *ties = random_values(options.count * model->link_count, 0.3, seed);
        double *outflows = random_values(options.count * model->junction_count, 0.9, seed);
        const cg_conductances given = {links, ties, options.has_outflows ? outflows : NULL};
        cr_assert_eq(cg_linear_system_factor(system, &given, &err), CG_OK, "%s", err.message);
        if (sweeps)
            factor_by_sweep(system);
        if (turn == 1)
            expect_solves(system, &given, seed);
        free(links);
        free(ties);
        free(outflows);
    }
    cg_linear_system_destroy(system);
    cg_network_destroy(network);
}

static void check_awkward_sizes(cg_gpu *gpu, int count, bool sweeps)
{
    const int sizes[] = {1, 2, 7, 8, 9, 63, 65, 131};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int has_outflows = 0; has_outflows <= !sweeps; has_outflows++)
            check(random_network(sizes[i], sizes[i] / 3), (cg_linear_system_options){gpu, count, has_outflows}, sweeps);
}

Test(linear_system, one_lane_matches_a_dense_solve)
{
    check_awkward_sizes(NULL, 1, false);
    check(network_with_core(), (cg_linear_system_options){.count = 1}, false);
}

Test(linear_system, vector_lanes_match_a_dense_solve)
{
    check_awkward_sizes(NULL, 11, false);
    check(network_with_core(), (cg_linear_system_options){.count = 2, .has_outflows = true}, false);
}

Test(linear_system, the_factor_of_a_trial_solves_other_right_hand_sides)
{
    check_awkward_sizes(NULL, 1, true);
    check(network_with_core(), (cg_linear_system_options){.count = 1}, true);
}

Test(linear_system, the_gpu_matches_a_dense_solve)
{
    cg_gpu *gpu = rig_gpu();
    check_awkward_sizes(gpu, 1, false);
    check_awkward_sizes(gpu, 11, false);
    check_awkward_sizes(gpu, 1, true);
    check(network_with_core(), (cg_linear_system_options){.gpu = gpu, .count = 1}, false);
}

Test(linear_system, a_part_that_nothing_fixes_has_one_junction_at_zero)
{
    cg_network *network = water_network("[JUNCTIONS]\nA 0\nB 0\nC 0\n[RESERVOIRS]\nR 10\n"
                                        "[PIPES]\n1 R A 1 1 1\n2 A B 1 1 1\n3 B C 1 1 1\n");
    cg_linear_system *system = create_system(network, (cg_linear_system_options){.count = 1});
    double values[] = {1.0, 2.0, -2.0};
    cg_error err;
    cr_assert_eq(cg_linear_system_factor(system, &(cg_conductances){.links = (double[]){4.0, 0.0, 0.5}}, &err), CG_OK);
    cr_assert_eq(cg_linear_system_solve(system, values, &err), CG_OK);
    cr_expect_eq(values[0], 1.0 / 4.0);
    cr_expect_eq(values[1] - values[2], 2.0 / 0.5);
    cr_expect(values[1] == 0.0 || values[2] == 0.0);
    cg_linear_system_destroy(system);
    cg_network_destroy(network);
}
