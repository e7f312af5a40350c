// `cgctl leaks` and network.leaks.
#include "tests/support/support.h"

#include <math.h>

static const char *const line =
    "[OPTIONS]\nUNITS LPS\nACCURACY 0.1\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nA 0 5\nB 0 5\nC 0 10\n"
    "[PIPES]\nP R A 1000 150 100\nQ A B 1000 200 100\nS B C 1000 150 100\n";

// Hazen-Williams in feet and cfs, as EPANET has it.
static double loss_m(double flow_lps, double diameter_mm)
{
    return 1000 * 4.727 * pow(flow_lps / 28.317 / 100, 1.852) / pow(diameter_mm / 304.8, 4.871);
}

Test(leaks, signatures_on_a_line_are_the_extra_head_losses)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = test_call(test_connect(daemon), "network.leaks",
                                    "{\"inp\":%s,\"size\":2,\"sensors\":[\"A\",\"head:C\",\"Q\"]}", test_quote(line));
    const double first_m = loss_m(20, 150) - loss_m(22, 150), second_m = loss_m(15, 200) - loss_m(17, 200);
    cr_expect_float_eq(test_number(result, "table.pressure:A.1"), first_m, 1e-6);
    cr_expect_float_eq(test_number(result, "table.head:C.1"), first_m + second_m, 1e-6);
    cr_expect_float_eq(test_number(result, "table.flow:Q.0"), 0, 1e-6);
    cr_expect_float_eq(test_number(result, "table.flow:Q.2"), 2, 1e-6);
    cr_expect_str_eq(test_string(result, "table.sensor.1"), "head:C");
    cr_expect_str_eq(test_print(test_item(result, "marked.nodes")), "[\"A\",\"C\"]");
    test_daemon_stop(daemon);
}

// A day of the town, whose pump follows its tower, with these changes: pressures as `cgctl submit` writes them.
static const cJSON *locate_in_town(test_daemon *daemon, const char *scenario)
{
    const char *town = test_source("docs/examples/town.inp"), *readings = test_path("readings.csv");
    test_output run = test_cgctl(daemon, "submit", town, "--scenario", test_write("truth.json", scenario), "--nodes",
                                 "U1,U4,U7,U9,U13,U15,U19,U21,U24,Tower", "--fields", "pressure", "--output", readings);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    run = test_cgctl(daemon, "leaks", town, "--observed", readings, "--noise", "0.05", "--json");
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    return test_parse(run.out);
}

Test(leaks, a_leak_is_found_and_sized_although_it_moves_the_pumps_times)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = locate_in_town(daemon, "{\"nodes\":{\"U12\":{\"add_demand\":5}},\"demand_multiplier\":1.04,"
                                                 "\"links\":{\"P4\":{\"roughness\":90},\"P6\":{\"roughness\":130}}}");
    cr_expect_str_eq(test_string(result, "table.node.0"), "U12");
    cr_expect_float_eq(test_number(result, "table.leak_flow.0"), 5, 1); // the extra demand is about as much
    cr_expect(!strstr(test_print(test_item(result, "warnings")), "no_clear_leak"));

    result = locate_in_town(daemon, "{\"demand_multiplier\":1.04,\"links\":{\"P4\":{\"roughness\":90}}}");
    test_expect_contains(test_print(test_item(result, "warnings")), "no_clear_leak");
    test_daemon_stop(daemon);
}

Test(leaks, an_exact_model_gives_the_true_size)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = locate_in_town(daemon, "{\"nodes\":{\"U6\":{\"add_demand\":4}}}");
    cr_expect_str_eq(test_string(result, "table.node.0"), "U6");
    cr_expect_float_eq(test_number(result, "table.leak_flow.0"), 4, 0.2); // the fit's leak follows the pressure
    cr_expect_lt(test_number(result, "fit.leak_flow_low"), 4);
    cr_expect_gt(test_number(result, "fit.leak_flow_high"), 4);
    cr_expect_lt(test_number(result, "fit.leak_flow_high") - test_number(result, "fit.leak_flow_low"), 2);
    test_daemon_stop(daemon);
}

enum { HOURS = 24, GAUGES = 6, GAUGE_L6 = 3 };

typedef struct day {
    double pressures_m[HOURS][GAUGES];
} day;

static day read_town(test_daemon *daemon, const char *scenario)
{
    const test_output run =
        test_cgctl(daemon, "submit", test_source("docs/examples/town.inp"), "--scenario",
                   test_write("s.json", scenario), "--nodes", "U1,U7,U19,L6,L11,L1", "--fields", "pressure", "--json");
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    const cJSON *result = test_parse(run.out);
    day readings;
    for (int hour = 0; hour < HOURS; hour++)
        for (int gauge = 0; gauge < GAUGES; gauge++)
            readings.pressures_m[hour][gauge] = test_number(result, test_format("nodes.pressure.%d.%d", hour, gauge));
    return readings;
}

static const cJSON *explain(test_daemon *daemon, const day *readings)
{
    const char *csv = "time,U1,U7,U19,L6,L11,L1\n";
    for (int hour = 0; hour < HOURS; hour++) {
        const double *p = readings->pressures_m[hour];
        csv = test_format("%s%d:00,%.2f,%.2f,%.2f,%.2f,%.2f,%.2f\n", csv, hour, p[0], p[1], p[2], p[3], p[4], p[5]);
    }
    const test_output run = test_cgctl(daemon, "leaks", test_source("docs/examples/town.inp"), "--observed",
                                       test_write("readings.csv", csv), "--json");
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    return test_parse(run.out);
}

Test(leaks, a_bad_reading_is_named_and_does_not_hide_the_leak)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const day clean = read_town(daemon, "{\"nodes\":{\"L9\":{\"add_demand\":4}}}");
    cr_expect_str_eq(test_print(test_item(explain(daemon, &clean), "fit.left_out")), "[]");
    const struct {
        const char *cause;
        int first, end;
        double value_m;
    } faults[] = {{"dropout", 5, 6, 0},
                  {"dropout", 0, HOURS, -999},
                  {"spike", 12, 13, 80},
                  {"stuck", 8, HOURS, 43.5},
                  {"at_odds", 12, 13, clean.pressures_m[12][GAUGE_L6] - 3}}; // as low as it is at night
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        day spoilt = clean;
        for (int hour = faults[i].first; hour < faults[i].end; hour++)
            spoilt.pressures_m[hour][GAUGE_L6] = faults[i].value_m;
        const cJSON *result = explain(daemon, &spoilt);
        cr_expect_str_eq(
            test_print(test_item(result, "fit.left_out")),
            test_format("[{\"sensor\":\"pressure:L6\",\"cause\":\"%s\",\"from\":%d,\"to\":%d,\"count\":%d}]",
                        faults[i].cause, 3600 * faults[i].first, 3600 * (faults[i].end - 1),
                        faults[i].end - faults[i].first));
        test_expect_contains(test_print(test_item(result, "warnings")), "left out: pressure:L6");
        cr_expect(!strstr(test_print(test_item(result, "warnings")), "no_clear_leak"), "%s", faults[i].cause);
        cr_expect_eq(test_string(result, "table.node.0")[0], 'L'); // six gauges tell the zone, not the junction
        cr_expect_float_eq(test_number(result, "table.leak_flow.0"), 4, 1);
    }
    test_daemon_stop(daemon);
}

Test(leaks, a_model_far_worse_than_stated_is_said_to_be_so_and_gives_no_leak)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *links = "";
    for (int pipe = 1; pipe <= 70; pipe++)
        links =
            test_format("%s%s\"P%d\":{\"roughness\":%d}", links, pipe > 1 ? "," : "", pipe, pipe % 3 == 0 ? 45 : 130);
    const day readings = read_town(daemon, test_format("{\"links\":{%s}}", links));
    const cJSON *result = explain(daemon, &readings);
    cr_expect_geq(test_number(result, "fit.error_scale"), 2);
    test_expect_contains(test_print(test_item(result, "warnings")), "does not fit well enough to tell");
    cr_expect(!strstr(test_print(test_item(result, "summary")), "Likeliest"));
    test_daemon_stop(daemon);
}

static test_output observe(test_daemon *daemon, const char *csv, const char *sensors)
{
    const char *inp = test_write("line.inp", line), *path = test_write("readings.csv", csv);
    return sensors ? test_cgctl(daemon, "leaks", inp, "--observed", path, "--json", "--sensors", sensors)
                   : test_cgctl(daemon, "leaks", inp, "--observed", path, "--json");
}

Test(leaks, every_way_to_write_the_readings_gives_one_result)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *plain = test_parse(observe(daemon, "time,A,C,P\n0,25.5,17.25,25\n3600,25.4,,25.5\n", NULL).out);
    const char *files[] = {
        "\xEF\xBB\xBFTime;A;C;P\r\n0:00;25,5;17,25;25\r\n1:00;25,4;;25,5\r\n",
        "pressure:A\tC\tflow:P\ttime (h)\n25.4\tNaN\t25.5\t1\n25.5\t17.25\t25\t0\n",
        "Timestamp,A,C,P\n2024-02-29 00:00,25.5,17.25,25\n2024-02-29T01:00:00Z,25.4,,25.5\n",
        "time,sensor,value\n0,A,25.5\n0,C,17.25\n3600,A,25.4\n0,P,25\n3600,P,25.5\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        test_output run = observe(daemon, files[i], NULL);
        cr_assert_eq(run.exit_code, 0, "file %zu: %s", i, run.err);
        cr_expect(cJSON_Compare(test_item(test_parse(run.out), "table"), test_item(plain, "table"), true), "file %zu",
                  i);
    }
    test_daemon_stop(daemon);
}

Test(leaks, bad_readings_get_a_message_that_names_the_cause)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *faults[][3] = {
        {"time,A,Cx\n0,1,2\n", NULL, "readings.csv: the file names 'Cx', which is no node or link"},
        {"time,A,flow:B\n0,1,2\n", NULL, "'B', which is a node, not a link"},
        {"time,A,head:A\n0,1,2\n", NULL, "'A' twice"},
        {"time,A\n0,1\n", "A,C", "the column for the sensor 'C' is missing"},
        {"A,C\n1,2\n", NULL, "readings.csv:1: the column 'time' is missing"},
        {"time,sensor\n0,A\n", NULL, "the column 'value' is missing"},
        {"time,A\n0,1\n60,low\n", NULL, "readings.csv:3: the reading of A is not a number"},
        {"time,A\n0,1\n0,2\n", NULL, "readings.csv:3: A has a reading for this time already, on line 2"},
        {"time,A\n30/2/2024,1\n", NULL, "readings.csv:2: '30/2/2024' is not a time"},
        {"time,A\n", NULL, "holds no readings"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        test_output run = observe(daemon, faults[i][0], faults[i][1]);
        cr_expect_eq(run.exit_code, 2, "fault %zu", i);
        test_expect_contains(run.err, faults[i][2]);
    }
    test_expect_contains(test_cgctl(daemon, "leaks", test_source("docs/examples/town.inp"), "--sensors", "U1,Towr").err,
                         "--sensors names 'Towr', which is no node or link; did you mean 'Tower'?");
    test_expect_contains(observe(daemon, "time,A,C\n0,30,90\n", NULL).out, "poor_fit");
    test_daemon_stop(daemon);
}
