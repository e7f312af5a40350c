// Networks with a core, on every driver, and conjugate gradients. The two methods share no linear algebra, so each is
// the other's reference.
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"
#include "water/model/plan.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { JUNCTIONS = 700, CROSS_PIPES = 950 };

// A small town with so many pipes between far junctions that it has a core. Its main is shut after two hours.
static cg_network *tangle(const char *more)
{
    cg_generate_options options = cg_generate_defaults(JUNCTIONS, 3);
    options.tanks = options.pumps = options.valves = options.patterns = options.controls = true;
    char *town = NULL, *text = NULL;
    size_t size_bytes = 0;
    cg_error err;
    cr_assert_eq(cg_generate_inp(&options, &town, &size_bytes, &err), CG_OK);
    FILE *out = open_memstream(&text, &size_bytes);
    fprintf(out, "%s[PIPES]\n", more);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < CROSS_PIPES; i++) {
        long from = nrand48(seed) % JUNCTIONS, to = (from + 1 + nrand48(seed) % (JUNCTIONS - 1)) % JUNCTIONS;
        fprintf(out, "X%d J%ld J%ld 2000 50 100\n", i, from + 1, to + 1);
    }
    fputs(town, out);
    fclose(out);
    cg_network *network = water_network(text);
    cr_assert_gt(network->net.stage_count, 5);
    free(text);
    free(town);
    return network;
}

static void expect_close(const cg_network *network, const double *found, const double *wanted)
{
    const double tolerance = 1e-4; // in feet or cfs: rounding the head at a regulator moves about 1e-5 cfs
    for (int i = 0; i < network->model->node_count + network->model->link_count; i++)
        if (isnan(wanted[i]) ? !isnan(found[i]) : !(fabs(found[i] - wanted[i]) <= tolerance))
            cr_assert_fail("value %d is %.9g, not %.9g", i, found[i], wanted[i]);
}

// Against the direct method on the CPU. Returns the number of junctions cut off.
static int expect_same_run(cg_network *network, int duration_s, cg_gpu *gpu, bool iterates)
{
    cg_run_options options = cg_run_defaults(network, duration_s);
    water_answer wanted = water_run(network, options);
    options.gpu = gpu;
    options.iterates = iterates;
    water_answer found = water_run(network, options);
    cr_expect(wanted.converged && found.converged);
    cr_expect_eq(found.trial_count, wanted.trial_count);
    expect_close(network, found.values, wanted.values);
    free(wanted.values);
    free(found.values);
    cg_network_destroy(network);
    return found.cut_off_count;
}

// Pressure-driven demand, an emitter, and a branch that a control cuts off.
static const char *const awkward = "[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 60\n[EMITTERS]\nJ9 0.1\n"
                                   "[JUNCTIONS]\nA 10 1\nB 10 1\n[PIPES]\nPA J5 A 10 100 100\nPB A B 10 100 100\n"
                                   "[CONTROLS]\nLINK PA CLOSED AT TIME 1\n";

Test(large_networks, a_core_gives_the_heads_of_conjugate_gradients)
{
    expect_same_run(tangle(""), 3 * 3600, NULL, true);
    cr_expect_eq(expect_same_run(tangle(awkward), 3600, NULL, true), 2);
}

Test(large_networks, the_whole_device_gives_the_same_run_as_the_cpu)
{
    cr_expect_eq(expect_same_run(tangle(awkward), 3600, rig_gpu(), false), 2);
}

Test(large_networks, conjugate_gradients_run_on_the_device)
{
    expect_same_run(water_town(61, CG_HAZEN_WILLIAMS, 2), -1, rig_gpu(), true);
}

Test(large_networks, conjugate_gradients_find_the_level_of_parts_behind_closed_pipes)
{
    const char *inp = "[JUNCTIONS]\nJ 0 1\nA 0 0\nB 0 0\nC 0 0\n[RESERVOIRS]\nS 100\nT 40\n[PIPES]\nP S J 100 12 100\n"
                      "PA J A 1 12 100 0 CLOSED\nPB A B 1 12 100\nPC B C 1 12 100 0 CLOSED\nPD C T 1 12 100 0 CLOSED\n";
    expect_same_run(water_network(inp), 0, NULL, true);
}

Test(large_networks, a_batch_solves_a_core_in_each_lane)
{
    cg_network *network = tangle("");
    const int first[] = {0, 0, 0, 0};
    const cg_scenarios scenarios = {.count = 3, .listed = &(cg_edit){0}, .listed_first = first};
    water_answer wanted = water_run(network, cg_run_defaults(network, 3600));
    water_batch batch = water_run_batch(network, &scenarios, cg_batch_defaults(network, 3600));
    expect_close(network, batch.values + 2 * (size_t)batch.width, wanted.values);
    water_batch_free(&batch);
    free(wanted.values);
    cg_network_destroy(network);
}

Test(large_networks, a_batch_gives_each_scenario_the_whole_device)
{
    cg_network *network = tangle("");
    const int first[] = {0, 1, 1};
    const cg_edit busier = cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, 1.3);
    const cg_scenarios scenarios = {.count = 2, .listed = &busier, .listed_first = first};
    cg_batch_options options = cg_batch_defaults(network, 0);
    options.starts_cold = true;
    water_batch wanted = water_run_batch(network, &scenarios, options);
    options.gpu = rig_gpu();
    water_batch found = water_run_batch(network, &scenarios, options);
    cr_expect_gt(fabs(found.values[0] - found.values[found.width]), 1e-3);
    for (int i = 0; i < scenarios.count; i++) {
        cr_expect_eq(found.outcomes[i].verdict, CG_VERDICT_SOLVED);
        cr_expect_eq(found.outcomes[i].trial_count, wanted.outcomes[i].trial_count);
        expect_close(network, found.values + (size_t)i * found.width, wanted.values + (size_t)i * wanted.width);
    }
    water_batch_free(&wanted);
    water_batch_free(&found);
    cg_network_destroy(network);
}

Test(large_networks, memory_grows_in_step_with_the_junctions)
{
    cg_network *small = water_town(15000, CG_HAZEN_WILLIAMS, 0), *large = water_town(150000, CG_HAZEN_WILLIAMS, 0);
    cr_expect_lt(cg_network_size_bytes(large), 11 * cg_network_size_bytes(small));
    cg_network_destroy(small);
    cg_network_destroy(large);
}
