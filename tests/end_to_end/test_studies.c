// Fire flow and criticality against closed forms, and what their commands print and refuse.
#include "tests/support/support.h"

#include <math.h>

// In cubic feet per second and feet. Lake -P1- A -P2- B, with C beyond a closed pipe and Top too high for the limit.
static const char branch[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\n[RESERVOIRS]\nLake 200\n"
                             "[JUNCTIONS]\nA 0 0\nB 100 0.5\nC 0 0\nTop 170 0\n"
                             "[PIPES]\nP1 Lake A 1000 12 100\nP2 A B 500 6 100\nP3 A C 100 6 100 0 Closed\n"
                             "P4 A Top 100 6 100\n";

// The pressure at A hangs on two pipes side by side.
static const char twins[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\n[RESERVOIRS]\nLake 100\n[JUNCTIONS]\nA 0 2\nB 0 0\n"
                            "[PIPES]\nWide Lake A 1000 12 100\nThin Lake A 1000 4 100\nSpur A B 10 6 100\n";

static double resistance(double length_ft, double diameter_in)
{
    return 4.727 * length_ft / (pow(100, 1.852) * pow(diameter_in / 12, 4.871));
}

static double loss_ft(double length_ft, double diameter_in, double flow_cfs)
{
    return resistance(length_ft, diameter_in) * pow(flow_cfs, 1.852);
}

static double flow_in_p1_cfs(double lost_ft)
{
    return pow(lost_ft / resistance(1000, 12), 1 / 1.852);
}

static const char *inp(const char *text, const char *more)
{
    return test_write("net.inp", test_format("%s%s", text, more));
}

static const cJSON *result_of(test_output run)
{
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    return test_parse(run.out);
}

#define study(daemon, ...) result_of(test_cgctl(daemon, __VA_ARGS__, "--json"))

static void expect_near(const cJSON *result, const char *path, double expected, double tolerance)
{
    cr_expect_float_eq(test_number(result, path), expected, tolerance, "%s is %g, not %g", path,
                       test_number(result, path), expected);
}

static void expect_flow(const cJSON *result, const char *path, double expected)
{
    expect_near(result, path, expected, 0.001 * expected); // the search's tolerance
}

static void check_branch(test_daemon *daemon, const char *backend)
{
    const cJSON *r = study(daemon, "fireflow", inp(branch, ""), "--min-pressure", "40", "--max-flow", "100",
                           "--required", "5", "--backend", backend);
    cr_expect_str_eq(test_string(r, "backend"), backend);
    expect_near(r, "table.static_pressure.0", 200 - loss_ft(1000, 12, 0.5), 1e-4);
    expect_flow(r, "table.available_flow.0", flow_in_p1_cfs(60 - loss_ft(500, 6, 0.5)) - 0.5);
    expect_flow(r, "table.hydrant_flow.0", flow_in_p1_cfs(160) - 0.5);
    expect_near(r, "table.residual_pressure.0", 200 - loss_ft(1000, 12, 5.5), 0.01);
    expect_flow(r, "table.available_flow.1", pow(60 / (resistance(1000, 12) + resistance(500, 6)), 1 / 1.852) - 0.5);
    cr_expect_str_eq(test_print(test_item(r, "table.limiting_node")), "[\"B\",\"B\",\"C\",\"Top\"]");
    cr_expect_str_eq(test_print(test_item(r, "table.limited_by")),
                     "[\"other_pressure\",\"own_pressure\",\"cut_off\",\"static_pressure\"]");
    cr_expect_str_eq(test_print(test_item(r, "table.verdict")), "[\"pass\",\"fail\",\"fail\",\"fail\"]");
    cr_expect_eq(test_number(r, "table.available_flow.2") + test_number(r, "table.available_flow.3"), 0);
}

static void check_twins(test_daemon *daemon, const char *backend)
{
    const cJSON *r = study(daemon, "criticality", inp(twins, ""), "--min-pressure", "50", "--backend", backend);
    // Through Thin alone, q = 2 sqrt(p / 50) and p = 100 - loss(q).
    double low_cfs = 0, high_cfs = 2;
    while (high_cfs - low_cfs > 1e-9) {
        const double q = (low_cfs + high_cfs) / 2;
        *(50 * q * q / 4 + loss_ft(1000, 4, q) < 100 ? &low_cfs : &high_cfs) = q;
    }
    cr_expect_str_eq(test_string(r, "table.link.0"), "Wide");
    expect_near(r, "table.demand_lost.0", 2 - low_cfs, 1e-4); // the engine's tolerance for a demand
    expect_near(r, "table.min_pressure.0", 100 - loss_ft(1000, 4, low_cfs), 0.01);
    cr_expect_str_eq(test_print(test_item(r, "table.nodes_affected")), "[1,0,0]");
    cr_expect_eq(test_number(r, "table.demand_lost.1"), 0);
}

static void check_closed_forms(test_daemon *daemon, const char *backend)
{
    check_branch(daemon, backend);
    check_twins(daemon, backend);
    test_daemon_stop(daemon);
}

Test(studies, both_match_closed_forms_on_the_cpu)
{
    check_closed_forms(test_daemon_start("--no-gpu"), "cpu");
}

Test(studies, both_match_closed_forms_on_the_gpu)
{
    check_closed_forms(test_daemon_start(NULL), "gpu");
}

Test(studies, fire_flow_keeps_to_its_caps_and_is_delivered_in_full)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *r = study(daemon, "fireflow", inp(branch, ""), "--nodes", "A", "--max-flow", "2");
    cr_expect_eq(test_number(r, "table.available_flow.0"), 2);
    cr_expect_str_eq(test_string(r, "table.limited_by.0"), "max_flow");

    // P2 runs at 2.5 ft/s already, so the second limit leaves it out.
    for (int limit = 3; limit >= 2; limit--) {
        r = study(daemon, "fireflow", inp(branch, ""), "--nodes", "A", "--max-velocity", test_format("%d", limit));
        expect_flow(r, "table.available_flow.0", limit * M_PI / 4 - 0.5);
        cr_expect_str_eq(test_string(r, "table.limiting_link.0"), "P1");
    }
    r = study(daemon, "fireflow", inp(branch, "[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 90\n"), "--nodes", "A",
              "--min-pressure", "40");
    expect_flow(r, "table.available_flow.0", flow_in_p1_cfs(60 - loss_ft(500, 6, 0.5)) - 0.5);
    test_daemon_stop(daemon);
}

Test(studies, the_time_brings_its_demands_and_tank_levels_even_past_the_duration)
{
    static const char tower[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\n[TANKS]\nT 100 50 0 60 100\n"
                                "[JUNCTIONS]\nA 0 1 Day\n[PIPES]\nP1 T A 1000 12 100\n[PATTERNS]\nDay 1 2 3 1\n";
    const double fall_ft_per_cfs_h = 3600 / (M_PI * 2500);
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *r = study(daemon, "fireflow", inp(tower, ""));
    cr_expect_eq(test_number(r, "conditions.time"), 7200);
    cr_expect_eq(test_number(r, "conditions.total_demand"), 3);
    expect_near(r, "table.static_pressure.0", 150 - 3 * fall_ft_per_cfs_h - loss_ft(1000, 12, 3), 1e-3);

    // The scenario's level is where the tank starts, not where it is at the study's time.
    const char *scenario =
        test_write("low.json", "{\"nodes\": {\"T\": {\"level\": 30}},\n\"patterns\": {\"Day\": [1, 4]}}");
    r = study(daemon, "fireflow", inp(tower, ""), "--scenario", scenario, "--demand-multiplier", "0.5");
    cr_expect_eq(test_number(r, "conditions.time"), 3600);
    expect_near(r, "table.static_pressure.0", 130 - 0.5 * fall_ft_per_cfs_h - loss_ft(1000, 12, 2), 1e-3);

    r = study(daemon, "criticality", inp(tower, ""), "--at", "1:00", "--duration", "2:00");
    expect_near(r, "table.demand_lost.0", 2.5, 1e-6);
    expect_near(r, "table.volume_lost.0", 5 * 3600, 1e-2);
    test_daemon_stop(daemon);
}

Test(studies, a_pipe_stays_closed_against_controls_and_a_segment_takes_its_customers)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *r = study(daemon, "criticality", inp(branch, "[CONTROLS]\nLINK P2 OPEN AT TIME 1\n"), "--links", "P2",
                           "--duration", "3:00");
    expect_near(r, "table.demand_lost.0", 0.5, 1e-6);
    cr_expect_eq(test_number(r, "table.nodes_affected.0"), 1);

    // Spur has no valve of its own, so shutting it means shutting A.
    const char *valves = test_write("valves.csv", "Node;Link\r\nA;Wide\r\nLake;Wide\r\nA;Thin\r\nLake;Thin\r\n");
    r = study(daemon, "criticality", inp(twins, ""), "--valves", valves);
    cr_expect_str_eq(test_string(r, "table.link.0"), "Spur");
    expect_near(r, "table.demand_lost.0", 2, 1e-6);
    cr_expect_str_eq(test_print(test_item(r, "table.segment")), "[3,1,2]");
    cr_expect_str_eq(test_print(test_item(r, "table.valves_to_close")), "[2,2,2]");
    test_daemon_stop(daemon);
}

Test(studies, every_output_states_its_conditions)
{
    static const char *const expected[][3] = {
        {"a.csv", "node,static_pressure,available_flow,residual_pressure,limiting_node,", ",0,0,1,0.5,40,"},
        {"a.json", "\"pressure_limit\":40", "\"total_demand\":0.5"},
        {"a.geojson", "pressure limit 40 ft", "0.5 CFS in all"},
        {"a.html", "<!DOCTYPE html>", "</html>"}, // holds the same facts as the GeoJSON, compressed
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *required = test_write("required.csv", "Junction;Required (cfs)\nA;2,5\nB;9\n");
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const test_output run = test_cgctl(daemon, "fireflow", inp(branch, ""), "--min-pressure", "40", "--required",
                                           required, "--output", test_path(expected[i][0]));
        cr_assert_eq(run.exit_code, 0, "%s", run.err);
        test_expect_contains(run.out, "4, of which 1 pass and 1 fail");
        test_expect_contains(test_read(test_path(expected[i][0]), NULL), expected[i][1]);
        test_expect_contains(test_read(test_path(expected[i][0]), NULL), expected[i][2]);
    }
    test_cgctl(daemon, "criticality", inp(twins, ""), "--output", test_path("b.csv"));
    test_expect_contains(test_read(test_path("b.csv"), NULL), "link,demand_lost,nodes_affected,min_pressure,");
    test_daemon_stop(daemon);
}

Test(studies, bad_input_gets_its_cause)
{
    const char *const cases[][4] = {
        {"fireflow", "--nodes", "Topp", "--nodes names the unknown node 'Topp'; did you mean 'Top'?"},
        {"fireflow", "--nodes", "Lake", "not a junction"},
        {"fireflow", "--at", "evening", "--at takes 'peak' or a time"},
        {"fireflow", "--max-flow", "0", "--max-flow must be more than 0"},
        {"fireflow", "--required", "1,500", "'1,500' is neither"},
        {"fireflow", "--required", test_write("a.csv", "node,need\nA,1\n"), "a.csv:1: there is no column 'required'"},
        {"fireflow", "--required", test_write("b.csv", "node,flow\nA,1\nB,lots\n"), "b.csv:3: the required flow"},
        {"fireflow", "--required", test_write("c.csv", "node,flow\nZz,1\n"), "c.csv: required names the unknown"},
        {"fireflow", "--scenario", test_write("d.json", "{\"links\":{\"P9\":{}}}"), "d.json: scenario"},
        {"fireflow", "--output", test_path("a.txt"), "must end in .csv, .json, .geojson, .gpkg or .html"},
        {"criticality", "--valves", test_write("e.csv", "link,node\nP1,B\n"), "whose ends are 'Lake' and 'A'"},
        {"criticality", "--min-pressure", "0", "--min-pressure must be at least 0.1"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const test_output run = test_cgctl(daemon, cases[i][0], inp(branch, ""), cases[i][1], cases[i][2]);
        cr_expect_eq(run.exit_code, 2, "%s %s", cases[i][1], cases[i][2]);
        test_expect_contains(run.err, cases[i][3]);
    }
    test_daemon_stop(daemon);
}
