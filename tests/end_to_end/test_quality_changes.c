// Water quality follows the changes that a scenario makes during a run, for which no edited file exists.
#include "tests/support/support.h"

#include <math.h>

// A pipe of 1128.38 mm has a section of 1 m², so the main holds half an hour's water.
#define MAIN "[RESERVOIRS]\nSource 40\n[JUNCTIONS]\nTap 0 20\n[PIPES]\nMain Source Tap 10 1128.38 100\n"

static const cJSON *solve(const char *lines, const char *scenario)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_format("[OPTIONS]\nUNITS CMH\n[TIMES]\nDURATION 6\nQUALITY TIMESTEP 0:01\n%s", lines);
    const cJSON *result =
        test_call(test_connect(daemon), "network.solve", "{\"inp\":%s,\"scenario\":%s}", test_quote(inp), scenario);
    test_daemon_stop(daemon);
    cr_expect_float_eq(test_number(result, "mass_balance.ratio"), 1, 1e-6);
    return result;
}

// The tolerance is a little more than a step of a minute, in hours.
static void expect_quality(const cJSON *result, int hour, int node, double expected)
{
    const double found = test_number(result, test_format("nodes.quality.%d.%d", hour, node));
    cr_expect_float_eq(found, expected, 0.02, "at %d h: %g, not %g", hour, found, expected);
}

Test(quality_changes, a_wider_pipe_holds_more_water)
{
    const cJSON *result =
        solve(MAIN "[OPTIONS]\nQUALITY AGE\n", "{\"links\":{\"Main\":{\"diameter_scale\":2,\"start\":\"2:00\"}}}");
    expect_quality(result, 2, 0, 0.5);
    expect_quality(result, 6, 0, 2);
}

// The wall coefficient w is -1000 / C metres a day, and leaves exp(4 w t / d) after t = 1/48 day.
Test(quality_changes, the_wall_reaction_follows_the_roughness)
{
    const cJSON *result = solve(MAIN "[OPTIONS]\nQUALITY Chlorine\nDIFFUSIVITY 0\n[QUALITY]\nSource 1\n"
                                     "[REACTIONS]\nROUGHNESS CORRELATION -1000\n",
                                "{\"links\":{\"Main\":{\"roughness\":50,\"start\":\"2:00\",\"end\":\"4:00\"}}}");
    const double per_w = 4 / 1.12838 / 48;
    expect_quality(result, 2, 0, exp(-10 * per_w));
    expect_quality(result, 4, 0, exp(-20 * per_w));
    expect_quality(result, 6, 0, exp(-10 * per_w));
}

// A well adds 50 m³ of clean water an hour to a tank of 100 m², whose level is set to 1 m at 2:00.
Test(quality_changes, a_tank_mixes_in_the_volume_that_it_is_given)
{
    const char *const models[] = {"MIXED", "2COMP 0.9"};
    for (int i = 0; i < 2; i++) {
        const cJSON *result = solve(test_format("[OPTIONS]\nQUALITY Salt\n[JUNCTIONS]\nWell 0 -50\n[TANKS]\n"
                                                "Tower 20 3 0 10 11.2838\n[PIPES]\nIn Well Tower 1 100 130\n"
                                                "[QUALITY]\nTower 4\n[MIXING]\nTower %s\n",
                                                models[i]),
                                    "{\"nodes\":{\"Tower\":{\"level\":1,\"start\":\"2:00\"}}}");
        expect_quality(result, 2, 1, 3);
        expect_quality(result, 6, 1, 1);
    }
}
