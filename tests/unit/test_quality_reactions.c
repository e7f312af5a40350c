// Bulk and wall reactions, against Euler steps worked out from their laws.
#include "tests/unit/quality_rig.h"

#include <criterion/criterion.h>
#include <math.h>

static quality_rig rig;

static void release(void)
{
    rig_release(&rig);
}

TestSuite(quality_reactions, .fini = release);

static const double step_days = RIG_STEP_S / 86400.0;

// Water at 2 fills the pipe and the tank, and enters from the reservoir.
static void fill(double flow_cfs)
{
    rig_release(&rig);
    rig_init(&rig, CG_QUALITY_CHEMICAL);
    for (int i = 0; i < RIG_NODE_COUNT; i++)
        rig.nodes[i].initial_quality = 2;
    rig_set_flows(&rig, flow_cfs, 0, 0);
}

static void expect_rate(double per_day)
{
    rig_run(&rig, RIG_STEP_S);
    rig_expect_node(&rig, RIG_INLET, 2 + per_day * step_days);
    cr_expect_float_eq(rig_value(&rig, CG_FIELD_REACTION_RATE, RIG_SUPPLY), fabs(per_day), RIG_ROUNDING);
    rig_expect_balanced(&rig);
}

Test(quality_reactions, first_order_decay_compounds_over_the_travel_time)
{
    fill(0.5);
    rig.links[RIG_SUPPLY].bulk_per_day = -10;
    rig.tanks[0].bulk_per_day = -3;
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_INLET, 2 * pow(1 - 10 * step_days, 20));
    rig_expect_node(&rig, RIG_TANK, 2 * pow(1 - 3 * step_days, 60));
    rig_expect_balanced(&rig);
}

Test(quality_reactions, each_bulk_law_gives_its_rate_in_pipes_and_tanks)
{
    const struct {
        double order, limit, k, rate;
    } laws[] = {
        {0, 0, -5, -5},   {0, 9, 5, 5},   {1, 0, 5, 10}, {2, 0, -5, -20}, {1.5, 0, -5, -5 * sqrt(8)},
        {1, 0.5, -4, -6}, {1, 3, -4, 0},  {1, 5, 4, 12}, {2, 5, 4, 24},   {-1, 6, -4, -2},
        {-1, 6, 4, 1},    {-1, 1, -4, 0},
    };
    for (size_t i = 0; i < sizeof laws / sizeof *laws; i++) {
        fill(1);
        rig.model.quality.bulk_order = rig.model.quality.tank_order = laws[i].order;
        rig.model.quality.limiting_potential = laws[i].limit;
        rig.links[RIG_SUPPLY].bulk_per_day = rig.tanks[0].bulk_per_day = laws[i].k;
        expect_rate(laws[i].rate);
        rig_expect_node(&rig, RIG_TANK, 2 + laws[i].rate * step_days);
    }
}

Test(quality_reactions, a_wall_reacts_by_its_area_in_either_unit_system)
{
    const double lengths_per_ft[] = {1, 0.3048};
    for (int i = 0; i < 2; i++) {
        double length_per_ft = lengths_per_ft[i];
        fill(1);
        rig.model.units.length_per_ft = length_per_ft;
        rig.links[RIG_SUPPLY].wall_per_day = -3;
        expect_rate(4 * 2 * -3 / length_per_ft);

        fill(1);
        rig.model.units.length_per_ft = length_per_ft;
        rig.model.quality.wall_order = 0;
        rig.links[RIG_SUPPLY].wall_per_day = -3;
        expect_rate(4 * -3 * length_per_ft * length_per_ft / RIG_LITRES_PER_FT3);
    }
}

Test(quality_reactions, mass_transfer_limits_the_wall_in_each_flow_regime)
{
    const double diffusivity = 1.3e-8, schmidt = 1.1e-5 / diffusivity, reynolds_per_cfs = 4 / (M_PI * 1.1e-5);
    const double graetz = 0.785398 / RIG_PIPE_FT3 * reynolds_per_cfs / 128 * schmidt;
    const struct {
        double flow_cfs, sherwood;
    } regimes[] = {{0x1p-17, 2},
                   {1.0 / 128, 3.65 + 0.0668 * graetz / (1 + 0.04 * pow(graetz, 0.667))},
                   {1, 0.0149 * pow(reynolds_per_cfs, 0.88) * pow(schmidt, 0.333)}};
    for (int i = 0; i < 3; i++) {
        double k_f = regimes[i].sherwood * diffusivity * 86400;
        for (int order = 0; order <= 1; order++) {
            fill(regimes[i].flow_cfs);
            rig.flow_cfs[RIG_DRAIN] = rig.demand_cfs[RIG_OUTLET] = 1; // some flow must have a direction
            rig.model.quality.diffusivity_ft2_per_s = diffusivity;
            rig.model.quality.wall_order = order;
            rig.links[RIG_SUPPLY].wall_per_day = order == 0 ? -1e6 : -3;
            expect_rate(-4 * 2 * (order == 0 ? k_f : 3 * k_f / (k_f + 3)));
        }
    }
}

Test(quality_reactions, decay_stops_at_zero_and_growth_stays_finite)
{
    fill(1);
    rig.links[RIG_SUPPLY].bulk_per_day = -1e9;
    rig.tanks[0].bulk_per_day = 1e300;
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_INLET, 0);
    cr_expect(isfinite(rig_value(&rig, CG_FIELD_NODE_QUALITY, RIG_TANK)));
    cr_expect(isfinite(cg_quality_balance(rig.quality).tank_per_h));
    rig_expect_balanced(&rig);
}

Test(quality_reactions, a_substance_can_grow_from_nothing)
{
    rig_init(&rig, CG_QUALITY_CHEMICAL);
    rig.model.quality.bulk_order = 0;
    rig.links[RIG_SUPPLY].bulk_per_day = 24;
    rig_set_flows(&rig, 1, 0, 0);
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_INLET, RIG_PIPE_FT3 / 3600.0);
}

Test(quality_reactions, a_stagnant_junction_follows_the_water_beside_it)
{
    fill(0);
    rig.flow_cfs[RIG_DRAIN] = rig.demand_cfs[RIG_OUTLET] = 1;
    rig.links[RIG_SUPPLY].bulk_per_day = -10;
    expect_rate(-20);
}

Test(quality_reactions, mean_rates_count_from_the_report_start_over_the_whole_duration)
{
    fill(0);
    rig.model.quality.tank_order = 0;
    rig.tanks[0].bulk_per_day = -2.4;
    rig.duration_s = rig.report_start_s = 7200;
    rig_run(&rig, 3600);
    rig_run(&rig, 3600);
    cg_mass_balance balance = cg_quality_balance(rig.quality);
    double lost_per_h = 0.1 * RIG_TANK_FT3 * RIG_LITRES_PER_FT3;
    cr_expect_float_eq(balance.reacted, 2 * lost_per_h, 1e-6);
    cr_expect_float_eq(balance.tank_per_h, lost_per_h / 2, 1e-6);
}

Test(quality_reactions, decay_lifts_a_negative_dose_to_zero)
{
    fill(1);
    rig.links[RIG_SUPPLY].bulk_per_day = -1;
    rig.nodes[RIG_RESERVOIR].source_type = CG_SOURCE_CONCENTRATION;
    rig.nodes[RIG_RESERVOIR].source_strength = -0.5;
    rig_run(&rig, 3600);
    rig_expect_node(&rig, RIG_INLET, 0);
    rig_expect_balanced(&rig);
}
