// The lane and GPU drivers against the single run, and what must not change a scenario's bits.
#include "tests/unit/instruction_sets.h"
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"
#include "water/model/plan.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 27, MOST_EDITS = 2 }; // a multiple of no vector or workgroup

typedef struct draw {
    cg_edit edits[COUNT * MOST_EDITS];
    int first[COUNT + 1];
    cg_scenarios scenarios;
} draw;

static int draw_edits(const cg_model *model, int kind, unsigned short seed[3], cg_edit *edits)
{
    int junction = nrand48(seed) % model->junction_count, pipe = 0;
    do
        pipe = nrand48(seed) % model->link_count;
    while (model->links[pipe].type != CG_PIPE);
    const cg_edit kinds[] = {
        cg_edit_of(CG_EDIT_STATUS, pipe, CG_SET, 0),
        cg_edit_of(CG_EDIT_PARAMETER, CG_PRESSURE_DRIVEN, CG_SET, 1),
        cg_edit_of(CG_EDIT_EXTRA_DEMAND, junction, CG_SET, 0.2),
        cg_edit_of(CG_EDIT_EMITTER, junction, CG_SET, 0.3),
        cg_edit_of(CG_EDIT_ROUGHNESS, pipe, CG_SCALE, 0.6),
        cg_edit_of(CG_EDIT_DIAMETER, pipe, CG_SCALE, 0.7),
        cg_edit_of(CG_EDIT_BASE_DEMAND, model->nodes[junction].first_demand, CG_ADD, 0.1),
        cg_edit_of(CG_EDIT_FIXED_LEAK, junction, CG_SET, 0.002),
        cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, 1.3),
        cg_edit_of(CG_EDIT_DEMAND_PATTERN, model->nodes[junction].first_demand, CG_SET, CG_NONE),
    };
    edits[0] = kinds[kind % (sizeof kinds / sizeof *kinds)];
    edits[1] = cg_edit_of(CG_EDIT_PARAMETER, CG_REQUIRED_PRESSURE_FT, CG_SET, 200);
    return edits[0].kind == CG_EDIT_PARAMETER ? 2 : 1;
}

static void draw_scenarios(const cg_network *network, draw *d)
{
    unsigned short seed[3] = {4, 5, 6};
    d->first[0] = 0;
    for (int i = 0; i < COUNT; i++)
        d->first[i + 1] = d->first[i] + draw_edits(cg_network_model(network), i, seed, d->edits + d->first[i]);
    d->scenarios = (cg_scenarios){.count = COUNT, .listed = d->edits, .listed_first = d->first};
}

static void expect_single_runs(cg_gpu *gpu, int headloss, int duration_h)
{
    // A warm start stops elsewhere than a cold one; these are the margins that we keep to against EPANET.
    const double head_tolerance_ft = 0.03, flow_tolerance_cfs = 0.002;
    cg_network *network = water_town(61, headloss, duration_h);
    draw d;
    draw_scenarios(network, &d);
    cg_batch_options options = cg_batch_defaults(network, -1);
    options.gpu = gpu;
    options.accuracy = duration_h == 0 ? 1e-4 : 0; // lets so small a network start warm
    water_batch batch = water_run_batch(network, &d.scenarios, options);
    for (int i = 0; i < COUNT; i++) {
        cg_run_options single = cg_run_defaults(network, -1);
        single.scenarios = &d.scenarios;
        single.scenario = i;
        water_answer answer = water_run(network, single);
        cr_assert(answer.converged && batch.outcomes[i].verdict != CG_VERDICT_NOT_CONVERGED, "scenario %d", i);
        for (int v = 0; v < batch.width; v++) {
            double got = batch.values[i * batch.width + v], want = answer.values[v];
            double tolerance = v < cg_network_model(network)->node_count ? head_tolerance_ft : flow_tolerance_cfs;
            cr_assert(isnan(want) ? isnan(got) : fabs(got - want) <= tolerance, "scenario %d, value %d: %g, not %g", i,
                      v, got, want);
        }
        free(answer.values);
    }
    water_batch_free(&batch);
    cg_network_destroy(network);
}

static void expect_every_formula(void)
{
    for (int headloss = 0; headloss < 3; headloss++) {
        expect_single_runs(NULL, headloss, 0);
        expect_single_runs(NULL, headloss, 24);
    }
}

Test(batch_engine, portable_lanes_match_single_runs)
{
    test_in_instruction_set("portable", expect_every_formula);
}

Test(batch_engine, avx2_lanes_match_single_runs)
{
    test_in_instruction_set("avx2", expect_every_formula);
}

Test(batch_engine, avx512_lanes_match_single_runs)
{
    test_in_instruction_set("avx512", expect_every_formula);
}

Test(batch_engine, shaders_match_single_runs)
{
    cg_gpu *gpu = rig_gpu();
    expect_single_runs(gpu, CG_DARCY_WEISBACH, 0);
    expect_single_runs(gpu, CG_HAZEN_WILLIAMS, 3);
}

// Alone, a scenario runs in a job without the arrays and passes that its neighbours' edits call for.
static void expect_same_bits_alone(cg_batch_options together, cg_batch_options alone, int step)
{
    cg_network *network = water_town(61, CG_HAZEN_WILLIAMS, 0);
    draw d;
    draw_scenarios(network, &d);
    together.accuracy = alone.accuracy = 1e-4;
    water_batch all = water_run_batch(network, &d.scenarios, together);
    for (int i = 0; i < COUNT; i += step) {
        cg_scenarios one = {.count = 1, .listed = d.edits, .listed_first = d.first + i};
        water_batch own = water_run_batch(network, &one, alone);
        cr_expect_arr_eq(own.values, all.values + (size_t)i * all.width, all.width * sizeof(double), "scenario %d", i);
        cr_expect_eq(own.outcomes->trial_count, all.outcomes[i].trial_count);
        cr_expect_eq(own.outcomes->unmet_cfs, all.outcomes[i].unmet_cfs);
        water_batch_free(&own);
    }
    water_batch_free(&all);
    cg_network_destroy(network);
}

Test(batch_engine, bits_do_not_depend_on_neighbours_or_threads)
{
    cg_pool *pool = NULL;
    cr_assert_eq(cg_pool_create(3, &pool, &(cg_error){0}), CG_OK);
    for (int duration_s = 0; duration_s <= 86400; duration_s += 86400)
        expect_same_bits_alone((cg_batch_options){.pool = pool, .duration_s = duration_s},
                               (cg_batch_options){.duration_s = duration_s}, 1);
    cg_pool_destroy(pool);
}

Test(batch_engine, bits_do_not_depend_on_the_workgroup_shape)
{
    cg_gpu *gpu = rig_gpu();
    expect_same_bits_alone((cg_batch_options){.gpu = gpu, .shape = {16, 1}}, (cg_batch_options){.gpu = gpu}, 1);
    expect_same_bits_alone((cg_batch_options){.gpu = gpu, .shape = {4, 3}, .duration_s = 7200},
                           (cg_batch_options){.gpu = gpu, .shape = {1, 1}, .duration_s = 7200}, 4);
}

// Scenario i takes row i of the cells as shared edits, or the same changes as its own.
static void expect_table_to_match_lists(cg_batch_options options)
{
    enum { WIDE = 40 };
    cg_network *network = water_town(61, CG_HAZEN_WILLIAMS, 0);
    const int kinds[] = {CG_EDIT_DIAMETER, CG_EDIT_BASE_DEMAND, CG_EDIT_ROUGHNESS, CG_EDIT_MINOR_LOSS};
    static cg_edit shared[WIDE], listed[COUNT * WIDE];
    static double cells[COUNT * WIDE];
    int first[COUNT + 1] = {0}, count = 0;
    unsigned short seed[3] = {7, 8, 9};
    for (int c = 0; c < WIDE; c++) { // several reach one element, some twice in one way
        shared[c] = cg_edit_of(kinds[c % 4], nrand48(seed) % 12, c % 4 == 3 ? CG_SET : CG_SCALE, 0);
        shared[c].column = c;
        shared[c].factor = 1;
    }
    for (int i = 0; i < COUNT * WIDE; i++) {
        const cg_edit *edit = &shared[i % WIDE];
        cells[i] = i % 7 == 0 ? NAN : 0.8 + 0.4 * erand48(seed);
        if (!isnan(cells[i]))
            listed[count++] = cg_edit_of(edit->kind, edit->index, edit->operation, cells[i]);
        first[i / WIDE + 1] = count;
    }
    const cg_scenarios table = {COUNT, WIDE, shared, .column_count = WIDE, .cells = cells};
    water_batch wide = water_run_batch(network, &table, options);
    water_batch each =
        water_run_batch(network, &(cg_scenarios){COUNT, .listed_first = first, .listed = listed}, options);
    cr_expect_arr_neq(wide.values, wide.values + wide.width, wide.width * sizeof(double));
    for (int v = 0; v < COUNT * wide.width; v++) // a fused product may round otherwise
        cr_assert_float_eq(wide.values[v], each.values[v], 1e-7, "value %d", v);
    water_batch_free(&wide);
    water_batch_free(&each);
    cg_network_destroy(network);
}

Test(batch_engine, a_wide_table_gives_what_the_same_edits_do_one_by_one)
{
    expect_table_to_match_lists((cg_batch_options){0});
    expect_table_to_match_lists((cg_batch_options){.duration_s = 7200});
}

Test(batch_engine, the_shaders_read_a_wide_table_likewise)
{
    expect_table_to_match_lists((cg_batch_options){.gpu = rig_gpu()});
}

Test(batch_engine, a_day_in_hourly_calls_has_the_bits_of_one_call)
{
    cg_network *network = water_town(61, CG_HAZEN_WILLIAMS, 24);
    draw d;
    draw_scenarios(network, &d);
    water_batch day = water_run_batch(network, &d.scenarios, cg_batch_defaults(network, -1)), hour = {0};
    for (int h = 0; h < 24; h++) {
        cg_batch_options options = {.duration_s = 3600,
                                    .wants_end_states = true,
                                    .start_states = hour.end_states,
                                    .start_state_count = h ? COUNT : 0};
        water_batch next = water_run_batch(network, &d.scenarios, options);
        water_batch_free(&hour);
        hour = next;
    }
    for (int i = 0; i < COUNT; i++)
        if (d.edits[d.first[i]].kind != CG_EDIT_STATUS) // given again each hour, a status would undo the controls
            cr_expect_arr_eq(hour.values + (size_t)i * day.width, day.values + (size_t)i * day.width,
                             day.width * sizeof(double), "scenario %d", i);
    water_batch_free(&day);
    water_batch_free(&hour);
    cg_network_destroy(network);
}

// The peak at 1:00 is no report time. A is the lower junction then, and B the one that lacks the most.
static void expect_least_margin(cg_gpu *gpu)
{
    cg_network *network = water_network("[JUNCTIONS]\nA 50 0\nB 0 1 day\n[RESERVOIRS]\nR 100\n"
                                        "[PIPES]\n1 R A 1000 12 100\n2 R B 1000 12 100\n[PATTERNS]\nday 1 2 1\n"
                                        "[TIMES]\nDuration 2:00\nReport Timestep 2:00\n[OPTIONS]\nUnits CFS\n");
    const double limits_ft[] = {40, 99}, loss_ft = 4.727 * 1000 * pow(2.0 / 100, 1.852); // Hazen-Williams, 1 ft wide
    cg_batch_options options = cg_batch_defaults(network, -1);
    options.gpu = gpu;
    options.watch = (const unsigned char[]){CG_WATCH_ALWAYS, CG_WATCH_ALWAYS};
    options.pressure_limit_ft = limits_ft;
    options.wants_margin = true;
    water_batch batch = water_run_batch(network, &(cg_scenarios){.count = 1}, options);
    cr_expect_eq(batch.outcomes->min_pressure_node, 1);
    cr_expect_eq(batch.outcomes->min_pressure_time_s, 3600);
    cr_expect_float_eq(batch.outcomes->margin_ft, 100 - loss_ft - limits_ft[1], 0.01);
    water_batch_free(&batch);
    cg_network_destroy(network);
}

Test(batch_engine, a_search_is_told_the_junction_that_is_furthest_below_its_own_limit)
{
    expect_least_margin(NULL);
    expect_least_margin(rig_gpu());
}

Test(batch_engine, a_warm_start_keeps_what_a_customer_short_of_pressure_gets)
{
    cg_network *network =
        water_network("[OPTIONS]\nUNITS CFS\nDEMAND MODEL PDA\nREQUIRED PRESSURE 40\n[RESERVOIRS]\nS 20\n"
                      "[JUNCTIONS]\nJ 0 10\n[PIPES]\nP S J 1000 12 100\n");
    cg_batch_options options = cg_batch_defaults(network, 0);
    options.accuracy = 1e-4; // lets so small a network start warm
    water_answer single = water_run(network, cg_run_defaults(network, 0));
    water_batch batch = water_run_batch(network, &(cg_scenarios){.count = 1}, options);
    cr_expect_eq(batch.outcomes[0].trial_count, 1);
    cr_expect_lt(batch.values[2], 5);
    cr_expect_float_eq(batch.values[2], single.values[2], 1e-4); // the tolerance of the demand law
    water_batch_free(&batch);
    free(single.values);
    cg_network_destroy(network);
}

Test(batch_engine, a_scenario_that_overflows_spoils_no_other)
{
    cg_network *network = water_town(61, CG_HAZEN_WILLIAMS, 0);
    double cells[COUNT] = {[3] = 1e300};
    cg_edit edit = {CG_EDIT_EXTRA_DEMAND, 5, CG_SET, 0, CG_NONE, CG_NONE, 1, 0};
    cg_scenarios scenarios = {.count = COUNT, .shared = &edit, .shared_count = 1, .cells = cells, .column_count = 1};
    water_batch batch = water_run_batch(network, &scenarios, cg_batch_defaults(network, 0));
    cr_expect_eq(batch.outcomes[3].verdict, CG_VERDICT_NOT_CONVERGED);
    cr_expect(isnan(batch.values[(size_t)3 * batch.width]));
    cr_expect_eq(batch.outcomes[0].verdict, CG_VERDICT_SOLVED);
    for (int i = 4; i < COUNT; i++)
        cr_expect_arr_eq(batch.values + (size_t)i * batch.width, batch.values, batch.width * sizeof(double),
                         "scenario %d", i);
    water_batch_free(&batch);
    cg_network_destroy(network);
}

static cg_status refuse_memory(void *owner, size_t size_bytes, cg_error *err)
{
    *(size_t *)owner += size_bytes;
    return cg_fail(err, CG_ERR_LIMIT, "no room");
}

Test(batch_engine, auto_measures_before_it_chooses)
{
    cg_network *network = water_town(200, CG_HAZEN_WILLIAMS, 0);
    cg_batch_options options = {.gpu = rig_gpu()};
    cr_expect_eq(cg_batch_backend(network, &(cg_scenarios){.count = 1}, &options, &(cg_task){0}), CG_BACKEND_CPU);
    cg_backend for_many = cg_batch_backend(network, &(cg_scenarios){.count = 1000000}, &options, &(cg_task){0});
    cg_costs costs = cg_known_costs(network);
    cr_expect(costs.one_core.round_us > 0 && costs.gpu.round_us > 0);
    cr_expect_eq(for_many, cg_gpu_device(options.gpu)->software ? CG_BACKEND_CPU : CG_BACKEND_GPU);
    cg_network_destroy(network);
}

Test(batch_engine, auto_measures_within_the_memory_of_the_job)
{
    cg_network *network = water_town(200, CG_HAZEN_WILLIAMS, 0);
    cg_batch_options options = {.gpu = rig_gpu()};
    size_t asked_bytes = 0;
    cg_task task = {.owner = &asked_bytes, .reserve = refuse_memory};
    cr_expect_eq(cg_batch_backend(network, &(cg_scenarios){.count = 1000000}, &options, &task), CG_BACKEND_CPU);
    cr_expect_gt(asked_bytes, 0);
    cr_expect_not(cg_known_costs(network).gpu.round_us > 0);
    cg_network_destroy(network);
}

// The file leaves each pump in the state that its control then reverses.
Test(batch_engine, a_warm_start_from_the_solution_takes_one_trial)
{
    cg_network *network =
        water_network("[JUNCTIONS]\nA 0 0\nB 0 300\n[RESERVOIRS]\nR 50\n[TANKS]\nT 100 10 0 20 40 0\n"
                      "[PIPES]\nAB A B 1000 8 100\nBT B T 1000 8 100\n"
                      "[PUMPS]\nP R A HEAD C\nQ R A HEAD C\n[CURVES]\nC 500 100\n[STATUS]\nP CLOSED\n"
                      "[CONTROLS]\nLINK P OPEN IF NODE T BELOW 15\nLINK Q CLOSED IF NODE T ABOVE 5\n");
    cg_batch_options options = {.accuracy = 1e-4};
    water_batch warm = water_run_batch(network, &(cg_scenarios){.count = 1}, options);
    options.starts_cold = true;
    water_batch cold = water_run_batch(network, &(cg_scenarios){.count = 1}, options);
    cr_expect_eq(warm.outcomes->trial_count, 1);
    cr_expect_gt(cold.outcomes->trial_count, 2);
    for (int i = 0; i < warm.width; i++) // feet and cfs, which both runs know far better than this
        cr_expect_float_eq(warm.values[i], cold.values[i], 1e-4);
    water_batch_free(&warm);
    water_batch_free(&cold);
    cg_network_destroy(network);
}

Test(batch_engine, a_pressure_driven_scenario_starts_from_the_demands_that_the_file_meets)
{
    cg_network *network = water_network("[OPTIONS]\nUNITS CFS\n[RESERVOIRS]\nS 100\n[JUNCTIONS]\nJ 0 1\n"
                                        "[PIPES]\nP S J 1000 12 100\n");
    const cg_edit edits[] = {cg_edit_of(CG_EDIT_PARAMETER, CG_PRESSURE_DRIVEN, CG_SET, 1),
                             cg_edit_of(CG_EDIT_PARAMETER, CG_REQUIRED_PRESSURE_FT, CG_SET, 110)};
    cg_scenarios scenarios = {.count = 1, .shared = edits, .shared_count = 2};
    water_batch warm = water_run_batch(network, &scenarios, (cg_batch_options){.accuracy = 1e-4});
    water_batch cold = water_run_batch(network, &scenarios, (cg_batch_options){.accuracy = 1e-4, .starts_cold = true});
    cr_expect_leq(warm.outcomes->trial_count, cold.outcomes->trial_count);
    cr_expect_float_eq(warm.values[2], cold.values[2], 1e-4); // the tolerance of the demand law
    water_batch_free(&warm);
    water_batch_free(&cold);
    cg_network_destroy(network);
}

static void expect_unused_inflow_to_be_cut_off(cg_gpu *gpu)
{
    cg_network *network = water_network("[OPTIONS]\nUNITS CFS\nDEMAND MODEL PDA\nREQUIRED PRESSURE 20\n"
                                        "[RESERVOIRS]\nS 100\n[JUNCTIONS]\nA 0 1\nB 0 -1\nC 0 0\n[PIPES]\n"
                                        "P S A 1000 12 100\nQ A B 1000 12 100 0 CLOSED\nR B C 1000 12 100\n");
    const double demands_cfs[] = {0, 0.5, 2};
    cg_edit edit = {CG_EDIT_EXTRA_DEMAND, 2, CG_SET, 0, CG_NONE, CG_NONE, 1, 0};
    cg_scenarios scenarios = {.count = 3, .shared = &edit, .shared_count = 1, .cells = demands_cfs, .column_count = 1};
    water_batch batch = water_run_batch(network, &scenarios, (cg_batch_options){.gpu = gpu});
    cr_expect_eq(batch.outcomes[0].verdict, CG_VERDICT_CUT_OFF);
    cr_expect_eq(batch.outcomes[1].verdict, CG_VERDICT_CUT_OFF);
    cr_expect_eq(batch.outcomes[2].verdict, CG_VERDICT_SOLVED);
    cr_expect_float_eq(batch.outcomes[2].unmet_cfs, 1, 1e-3); // C gets the inflow, half of what it asks
    water_batch_free(&batch);
    cg_network_destroy(network);
}

Test(batch_engine, an_inflow_is_cut_off_unless_its_part_can_use_it)
{
    expect_unused_inflow_to_be_cut_off(NULL);
}

Test(batch_engine, the_shaders_cut_off_an_inflow_likewise)
{
    expect_unused_inflow_to_be_cut_off(rig_gpu());
}

Test(batch_engine, results_larger_than_the_device_pass_through_it_in_slices)
{
    cg_gpu *gpu = rig_gpu_with(&(cg_gpu_options){.memory_bytes = 256 << 10});
    cg_network *network = water_town(61, CG_HAZEN_WILLIAMS, 0);
    enum { MANY = 300 }; // of over 1 KiB each
    water_batch batch = water_run_batch(network, &(cg_scenarios){.count = MANY}, (cg_batch_options){.gpu = gpu});
    cr_expect_gt(MANY * batch.width * sizeof(double), cg_gpu_device(gpu)->memory_bytes);
    cr_expect_eq(batch.outcomes[MANY - 1].verdict, CG_VERDICT_SOLVED);
    cr_expect_arr_eq(batch.values + (size_t)(MANY - 1) * batch.width, batch.values, batch.width * sizeof(double));
    water_batch_free(&batch);
    cg_network_destroy(network);
}

// In the base the check valve is closed. With the main closed, a cold start leaves it open, and the dead leg between
// the two stands at the head beyond it.
Test(batch_engine, a_warm_start_gives_a_dead_leg_the_head_of_a_cold_run)
{
    cg_generate_options town = cg_generate_defaults(600, 3);
    char *text = NULL, *inp = NULL;
    size_t size_bytes = 0;
    cg_error err;
    cr_assert_eq(cg_generate_inp(&town, &text, &size_bytes, &err), CG_OK);
    cr_assert_gt(asprintf(&inp,
                          "[JUNCTIONS]\nLeg 0 0\n[RESERVOIRS]\nHigh 500\n[PIPES]\nMain J1 Leg 10 200 120\n"
                          "Check Leg High 10 200 120 0 CV\n%s",
                          text),
                 0);
    cg_network *network = water_network(inp);
    const cg_model *model = cg_network_model(network);
    const cg_edit closure = cg_edit_of(CG_EDIT_STATUS, cg_model_find(model, CG_LINKS, "Main"), CG_SET, 0);
    const cg_scenarios scenarios = {.count = 2, .listed_first = (const int[]){0, 1, 1}, .listed = &closure};
    cg_batch_options options = cg_batch_defaults(network, 0);
    water_batch warm = water_run_batch(network, &scenarios, options);
    options.starts_cold = true;
    water_batch cold = water_run_batch(network, &scenarios, options);
    cr_expect_lt(warm.outcomes[1].trial_count, cold.outcomes[1].trial_count, "the batch must start warm");
    cr_expect_float_eq(cold.values[0], 500 / 0.3048, 1e-3);
    cr_expect_float_eq(warm.values[0], cold.values[0], 1e-3);
    water_batch_free(&warm);
    water_batch_free(&cold);
    cg_network_destroy(network);
    free(inp);
    free(text);
}
