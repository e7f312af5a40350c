// The four tank mixing models, fed traced water through a link that holds none.
#include "tests/unit/quality_rig.h"

#include <criterion/criterion.h>
#include <math.h>

static quality_rig rig;

static void release(void)
{
    rig_release(&rig);
}

TestSuite(quality_mixing, .fini = release);

static void set_up(cg_mixing mixing, double fill_cfs, double drain_cfs)
{
    rig_release(&rig);
    rig_init(&rig, CG_QUALITY_TRACE);
    rig.links[RIG_SUPPLY].type = CG_TCV;
    rig.tanks[0].mixing = mixing;
    rig.tanks[0].mixing_fraction = 0.25;
    rig_set_flows(&rig, fill_cfs, fill_cfs, drain_cfs);
}

// The percentage of traced water in a mixed volume after some steps at 1 cfs, each of which blends and then drains.
static double washed_in(double volume_ft3, int step_count)
{
    return 100 * (1 - pow(volume_ft3 / (volume_ft3 + RIG_STEP_S), step_count));
}

Test(quality_mixing, a_mixed_tank_washes_out_geometrically)
{
    set_up(CG_MIX_COMPLETE, 1, 1);
    rig_run(&rig, 10 * RIG_STEP_S);
    rig_expect_node(&rig, RIG_OUTLET, washed_in(RIG_TANK_FT3, 10));
    rig_expect_balanced(&rig);
}

Test(quality_mixing, two_zones_fill_through_the_mixing_zone_and_drain_back_through_it)
{
    const double zone_ft3 = RIG_TANK_MAX_FT3 / 4.0, stagnant_ft3 = RIG_TANK_FT3 - zone_ft3 + 600;
    set_up(CG_MIX_TWO_ZONES, 1, 0);
    rig_run(&rig, 600);
    double mixing = washed_in(zone_ft3, 10), stagnant = (100 * 600 - mixing * zone_ft3) / stagnant_ft3;
    rig_expect_node(&rig, RIG_TANK, mixing);

    rig_set_flows(&rig, 0, 0, 1);
    rig_run(&rig, 300);
    rig_expect_node(&rig, RIG_OUTLET, mixing + (stagnant - mixing) * washed_in(zone_ft3, 5) / 100);
    rig_run(&rig, 1200); // on into the mixing zone's own volume
    rig_expect_balanced(&rig);
}

Test(quality_mixing, first_in_first_out_is_a_delay)
{
    set_up(CG_MIX_FIFO, 1, 1);
    rig_run(&rig, RIG_TANK_FT3);
    rig_expect_node(&rig, RIG_OUTLET, 0);
    rig_run(&rig, RIG_STEP_S);
    rig_expect_node(&rig, RIG_OUTLET, 100);
    rig_expect_balanced(&rig);
}

Test(quality_mixing, last_in_first_out_returns_the_newest_water_first)
{
    set_up(CG_MIX_LIFO, 1, 0);
    rig_run(&rig, 300);
    rig_set_flows(&rig, 1, 1, 2);
    rig_run(&rig, 300);
    rig_expect_node(&rig, RIG_OUTLET, 100);
    rig_run(&rig, RIG_STEP_S); // the inflow passes straight through, beside as much old water
    rig_expect_node(&rig, RIG_OUTLET, 50);
    rig_expect_balanced(&rig);
}

Test(quality_mixing, every_model_spills_what_a_full_tank_cannot_hold)
{
    for (cg_mixing mixing = CG_MIX_COMPLETE; mixing <= CG_MIX_LIFO; mixing++) {
        set_up(mixing, 1, 0);
        rig.volume_ft3[0] = rig.tanks[0].initial_volume_ft3 = RIG_TANK_MAX_FT3;
        rig_run(&rig, 86400);
        double held = cg_quality_balance(rig.quality).final / RIG_LITRES_PER_FT3;
        cr_expect_float_eq(held / RIG_TANK_MAX_FT3, 100, RIG_ROUNDING, "model %d holds %g", mixing, held);
        cr_expect_eq(cg_quality_departed_tank(rig.quality), CG_NONE);
        rig_expect_balanced(&rig);
    }
}

Test(quality_mixing, a_layered_tank_that_ends_full_is_named_as_a_departure)
{
    set_up(CG_MIX_FIFO, 1, 0);
    rig_run(&rig, RIG_TANK_MAX_FT3 - RIG_TANK_FT3);
    cr_expect_eq(cg_quality_departed_tank(rig.quality), CG_NONE);
    rig.volume_ft3[0] = RIG_TANK_MAX_FT3;
    rig_run(&rig, RIG_STEP_S);
    cr_expect_eq(cg_quality_departed_tank(rig.quality), RIG_TANK);
}
