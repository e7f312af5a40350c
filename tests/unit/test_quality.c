// Transport, sources and limits of water quality, against closed forms.
#include "tests/unit/quality_rig.h"

#include <criterion/criterion.h>
#include <math.h>

static quality_rig rig;

static void release(void)
{
    rig_release(&rig);
}

TestSuite(quality, .fini = release);

Test(quality, a_front_arrives_after_the_travel_time)
{
    rig_init(&rig, CG_QUALITY_TRACE);
    rig_set_flows(&rig, 1, 0, 0);
    rig_run(&rig, 150);
    cr_expect_float_eq(rig_value(&rig, CG_FIELD_LINK_QUALITY, RIG_SUPPLY), 25, RIG_ROUNDING);
    cr_expect_eq(rig_value(&rig, CG_FIELD_LINK_QUALITY, RIG_FILL), 0);
    rig_run(&rig, 420);
    rig_expect_node(&rig, RIG_INLET, 0);
    rig_run(&rig, 60); // half of this step's water was in the pipe at the start
    rig_expect_node(&rig, RIG_INLET, 50);
    rig_run(&rig, 60);
    rig_expect_node(&rig, RIG_INLET, 100);
    cr_expect_float_eq(rig_value(&rig, CG_FIELD_LINK_QUALITY, RIG_FILL), 50, RIG_ROUNDING,
                       "an empty link shows its ends' mean");
    rig_expect_balanced(&rig);
}

Test(quality, age_is_volume_over_flow_and_still_water_ages_with_the_clock)
{
    rig_init(&rig, CG_QUALITY_AGE);
    rig.nodes[RIG_RESERVOIR].initial_quality = 2;
    rig_set_flows(&rig, 0.125, 0, 0);
    rig_run(&rig, 7200);
    rig_expect_node(&rig, RIG_INLET, 2 + RIG_PIPE_FT3 / 0.125 / 3600);
    rig_expect_node(&rig, RIG_TANK, 2);
    rig_expect_node(&rig, RIG_RESERVOIR, 2);
    rig_expect_balanced(&rig);
}

Test(quality, a_pipe_with_a_check_valve_has_no_travel_time)
{
    rig_init(&rig, CG_QUALITY_AGE);
    rig.links[RIG_SUPPLY].type = CG_CHECK_VALVE;
    rig_set_flows(&rig, 1, 0, 0);
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_INLET, 0);
}

// Half fills the pipe with traced water, turns the flow, and returns the quality of what is left after the pipe has
// given up as much.
static double pipe_after_turning(bool rests_first)
{
    rig_release(&rig);
    rig_init(&rig, CG_QUALITY_TRACE);
    rig_set_flows(&rig, 1, 0, 0);
    rig_run(&rig, 300);
    if (rests_first) {
        rig_set_flows(&rig, 0, 0, 0);
        rig_run(&rig, 60);
    }
    rig_set_flows(&rig, -1, 0, 0);
    rig_run(&rig, 300);
    rig_expect_balanced(&rig);
    return rig_value(&rig, CG_FIELD_LINK_QUALITY, RIG_SUPPLY);
}

Test(quality, a_turned_flow_gives_back_its_newest_water_first)
{
    cr_expect_float_eq(pipe_after_turning(false), 0, RIG_ROUNDING);
}

Test(quality, a_flow_that_rests_before_turning_keeps_its_queue_as_in_epanet)
{
    cr_expect_float_eq(pipe_after_turning(true), 50, RIG_ROUNDING);
}

Test(quality, a_circulation_conserves_mass)
{
    rig_init(&rig, CG_QUALITY_AGE);
    rig.links[RIG_SUPPLY].from = RIG_OUTLET;
    rig_set_flows(&rig, 1, 1, 1);
    rig.demand_cfs[RIG_OUTLET] = 0;
    rig_run(&rig, 7200);
    rig_expect_balanced(&rig);
    // Water waits a step in the valve that closes the loop, where it does not age.
    cr_expect_float_eq(rig_value(&rig, CG_FIELD_NODE_QUALITY, RIG_TANK), 2, 0.1);
}

Test(quality, segments_within_the_tolerance_blend)
{
    rig_init(&rig, CG_QUALITY_TRACE);
    rig.model.quality.tolerance = 101;
    rig_set_flows(&rig, 1, 0, 0);
    rig_run(&rig, RIG_STEP_S);
    rig_expect_node(&rig, RIG_INLET, 100.0 * RIG_STEP_S / (RIG_PIPE_FT3 + RIG_STEP_S));
}

// Water at 1 flows everywhere, and half of what leaves the inlet came in as a negative demand.
static void run_with_source(int node, cg_source_type type, double strength)
{
    rig_release(&rig);
    rig_init(&rig, CG_QUALITY_CHEMICAL);
    for (int i = 0; i < RIG_NODE_COUNT; i++)
        rig.nodes[i].initial_quality = 1;
    rig.nodes[node].source_type = type;
    rig.nodes[node].source_strength = strength;
    rig.duration_s = RIG_STEP_S;
    rig_set_flows(&rig, 1, 2, 2);
    rig_run(&rig, RIG_STEP_S);
    rig_expect_balanced(&rig);
}

Test(quality, each_source_type_doses_a_junction)
{
    run_with_source(RIG_INLET, CG_SOURCE_CONCENTRATION, 4);
    rig_expect_node(&rig, RIG_INLET, (1 + 4) / 2.0);
    run_with_source(RIG_INLET, CG_SOURCE_FLOW_PACED, 4);
    rig_expect_node(&rig, RIG_INLET, 0.5 + 4);
    run_with_source(RIG_INLET, CG_SOURCE_SETPOINT, 4);
    rig_expect_node(&rig, RIG_INLET, 4);
    run_with_source(RIG_INLET, CG_SOURCE_SETPOINT, 0.25);
    rig_expect_node(&rig, RIG_INLET, 0.5);
    run_with_source(RIG_INLET, CG_SOURCE_MASS, 6000);
    rig_expect_node(&rig, RIG_INLET, 0.5 + 100 / (2 * RIG_LITRES_PER_FT3));
    cr_expect_float_eq(cg_quality_balance(rig.quality).source_per_h, 6000 * 60, 1e-6);
}

Test(quality, a_tanks_source_doses_only_its_outflow)
{
    run_with_source(RIG_TANK, CG_SOURCE_FLOW_PACED, 4);
    double contents = (RIG_TANK_FT3 + 120 * 0.5) / (RIG_TANK_FT3 + 120);
    rig_expect_node(&rig, RIG_TANK, contents);
    rig_expect_node(&rig, RIG_OUTLET, contents + 4);
}

Test(quality, a_reservoir_follows_its_source_pattern_but_keeps_its_quality_at_a_zero_as_in_epanet)
{
    double factors[] = {3, 0, 1};
    cg_pattern pattern = {.count = 3};
    rig_init(&rig, CG_QUALITY_CHEMICAL);
    rig.model.patterns = &pattern;
    rig.model.pattern_count = 1;
    rig.model.factors = factors;
    rig.model.times.pattern_start_s = 7200;
    rig.nodes[RIG_RESERVOIR] = (cg_node){.source_type = CG_SOURCE_CONCENTRATION, .source_strength = 2};
    rig_set_flows(&rig, 1, 0, 0);
    const double expected[] = {2, 6, 6, 2};
    for (int hour = 0; hour < 4; hour++) {
        rig_run(&rig, 3600);
        rig_expect_node(&rig, RIG_INLET, expected[hour]);
    }
    rig_expect_balanced(&rig);
}

static cg_status reserve_from(void *owner, size_t size_bytes, cg_error *err)
{
    size_t *left_bytes = owner;
    if (size_bytes > *left_bytes)
        return cg_fail(err, CG_ERR_LIMIT, "over the limit");
    *left_bytes -= size_bytes;
    return CG_OK;
}

Test(quality, growing_queues_stop_at_the_memory_limit)
{
    size_t left_bytes = 1 << 20;
    rig_init(&rig, CG_QUALITY_AGE);
    rig.model.times.quality_step_s = 1;
    rig.task = (cg_task){.owner = &left_bytes, .reserve = reserve_from};
    rig_set_flows(&rig, 1e-4, 0, 0);
    cr_expect_eq(rig_try(&rig, 1000000), CG_ERR_LIMIT);
    cr_expect_str_eq(rig.err.message, "over the limit");
}

Test(quality, a_queue_that_grows_and_shrinks_again_reuses_its_memory)
{
    size_t left_bytes = 1 << 18;
    rig_init(&rig, CG_QUALITY_AGE);
    rig.task = (cg_task){.owner = &left_bytes, .reserve = reserve_from};
    for (int cycle = 0; cycle < 20; cycle++) {
        rig_set_flows(&rig, 1.0 / 128, 0, 0);
        rig_run(&rig, 86400);
        rig_expect_node(&rig, RIG_INLET, RIG_PIPE_FT3 * 128.0 / 3600);
        rig_set_flows(&rig, 2, 0, 0);
        rig_run(&rig, 86400);
    }
    rig_expect_balanced(&rig);
}

static cg_status cancel(void *owner, double done, double total, cg_error *err)
{
    (void)owner;
    return cg_fail(err, CG_ERR_CANCELLED, "cancelled at %g of %g", done, total);
}

Test(quality, a_long_step_can_be_cancelled)
{
    rig_init(&rig, CG_QUALITY_AGE);
    rig.model.times.quality_step_s = 0;
    rig.task.poll = cancel;
    rig_set_flows(&rig, 1, 0, 0);
    cr_expect_eq(rig_try(&rig, CG_MAX_TIME_S), CG_ERR_CANCELLED);
}

Test(quality, flows_that_are_not_numbers_move_nothing)
{
    rig_init(&rig, CG_QUALITY_TRACE);
    rig_set_flows(&rig, NAN, INFINITY, 1e300);
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_OUTLET, 0);
    rig_expect_balanced(&rig);
}
