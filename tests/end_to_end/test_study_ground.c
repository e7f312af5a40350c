// What a study says of the state that it starts from, and of the rows that fail.
#include "tests/support/support.h"

#include <math.h>

// The tank holds 10 ft of 78.5 ft2, which 0.1 cfs drains in 2.2 hours. Then only the low lake is left.
static const char draining[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\n[RESERVOIRS]\nLake 30\n"
                               "[TANKS]\nTower 100 10 0 20 10\n[JUNCTIONS]\nA 0 0.1\nB 40 0\n"
                               "[PIPES]\nDown Tower A 100 12 100\nUp Lake A 100 12 100 0 CV\nSpur A B 1000 4 100\n";

static const cJSON *result_of(test_output run)
{
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    return test_parse(run.out);
}

#define study(daemon, ...) result_of(test_cgctl(daemon, __VA_ARGS__, "--json"))

static const char *text_at(const cJSON *result, const char *path)
{
    return test_print(test_item(result, path));
}

Test(study_ground, every_study_has_the_warnings_of_a_single_run_to_its_time)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", draining);
    const cJSON *single = test_item(study(daemon, "submit", inp, "--duration", "4:00"), "warnings.0");
    cr_expect_str_eq(test_string(single, "code"), "tank_empty");
    const char *studies[][3] = {{"fireflow", "--required", "1"},
                                {"criticality", "--links", "Spur"},
                                {"leaks", "--sensors", "A"},
                                {"montecarlo", "--samples", "8"}};
    for (size_t i = 0; i < sizeof studies / sizeof *studies; i++) {
        const cJSON *r = study(daemon, studies[i][0], inp, studies[i][1], studies[i][2], "--at", "4:00");
        cr_expect_str_eq(text_at(r, "warnings.0"), test_print(single));
    }
    const cJSON *r = study(daemon, "criticality", inp, "--at", "1:00", "--duration", "3:00", "--links", "Spur");
    cr_expect_str_eq(text_at(r, "warnings.0"), test_print(single));
    const char *printed = test_cgctl(daemon, "fireflow", inp, "--at", "4:00").out;
    cr_expect(strstr(printed, "1 tank empty") && strstr(printed, "1 tank empty") < strstr(printed, "Hydrants"));
    test_daemon_stop(daemon);
}

Test(study_ground, tank_levels_may_be_those_of_the_file_or_the_scenario)
{
    const double tolerance_ft = 0.01; // the loss in 100 ft of 12 in pipe is 0.001 ft
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", draining);
    const cJSON *r = study(daemon, "fireflow", inp, "--at", "4:00");
    cr_expect_float_eq(test_number(r, "table.static_pressure.0"), 30, tolerance_ft);
    r = study(daemon, "fireflow", inp, "--at", "4:00", "--tank-levels", "file");
    cr_expect_float_eq(test_number(r, "table.static_pressure.0"), 110, tolerance_ft);
    cr_expect_str_eq(test_string(r, "conditions.tank_levels"), "file");
    cr_expect(!strstr(text_at(r, "warnings"), "tank_empty"));
    r = study(daemon, "montecarlo", inp, "--at", "4:00", "--duration", "1:00", "--tank-levels", "file", "--scenario",
              test_write("s.json", "{\"nodes\":{\"Tower\":{\"level\":15}}}"));
    cr_expect_float_eq(test_number(r, "table.base_pressure.0"), 115 - 360 / (25 * M_PI), tolerance_ft);
    test_daemon_stop(daemon);
}

Test(study_ground, hydrants_that_fail_are_named_first_and_marked_and_shards_agree)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", draining), *flows = test_write("q.csv", "node,required\nA,500\nB,0.01\n");
    const cJSON *whole = study(daemon, "fireflow", inp, "--required", flows, "--at", "1:00");
    cr_expect_str_eq(text_at(whole, "failing"), "[\"A\"]");
    cr_expect_str_eq(text_at(whole, "marked.nodes"), "[\"A\"]");
    cr_expect_str_eq(text_at(whole, "summary.0"), "{\"label\":\"Failing\",\"text\":\"A\"}");
    const char *printed = test_cgctl(daemon, "fireflow", inp, "--required", flows, "--at", "1:00").out;
    test_expect_contains(printed, "weakest_link\n  A "); // although B has the lower flow

    whole = study(daemon, "fireflow", inp, "--required", flows, "--at", "4:00");
    const char *shards[] = {test_path("1.shard"), test_path("2.shard")};
    for (int i = 0; i < 2; i++)
        study(daemon, "fireflow", inp, "--required", flows, "--at", "4:00", "--shard", test_format("%d/2", i + 1),
              "--backend", "cpu", "--output", shards[i]);
    const cJSON *merged = study(daemon, "merge", shards[1], shards[0]);
    const char *paths[] = {"warnings", "failing", "missing", "marked", "summary.0", "table"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        cr_expect_str_eq(text_at(merged, paths[i]), text_at(whole, paths[i]));
    test_daemon_stop(daemon);
}

Test(study_ground, the_other_studies_name_their_failures)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", draining);
    cr_expect_str_eq(text_at(study(daemon, "criticality", inp), "marked.links"), "[\"Down\"]");
    cr_expect_str_eq(text_at(study(daemon, "montecarlo", inp, "--min-pressure", "200"), "failing"), "[\"B\",\"A\"]");
    cr_expect_str_eq(text_at(study(daemon, "montecarlo", inp), "failing"), "[]");
    test_daemon_stop(daemon);
}

// Two pipes side by side need more trials for a large flow than the file allows.
Test(study_ground, rows_that_did_not_converge_are_named)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", "[OPTIONS]\nUNITS CFS\nTRIALS 4\n[RESERVOIRS]\nLake 100\n"
                                            "[JUNCTIONS]\nA 0 0.5\nB 0 0.5\n[PIPES]\nP Lake A 1000 12 100\n"
                                            "Q A B 1000 4 100\nR A B 10 2 100 500\n");
    const test_output run = test_cgctl(daemon, "leaks", inp, "--sensors", "A", "--size", "1e6", "--accuracy", "0.001");
    cr_expect_eq(run.exit_code, 1, "%s%s", run.out, run.err);
    test_expect_contains(run.out, "No result   B");
    test_daemon_stop(daemon);
}

Test(study_ground, the_description_and_the_heading_are_the_scenarios)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *scenario = "{\"links\":{\"Spur\":{\"diameter\":8}}}";
    const cJSON *r = test_call(test_connect(daemon), "network.fireflow",
                               "{\"inp\":%s,\"scenario\":%s,\"include\":[\"values\"]}", test_quote(draining), scenario);
    cr_expect_float_eq(test_number(r, "links.diameter.2"), 8, 1e-12);
    const test_output run =
        test_cgctl(daemon, "fireflow", test_write("net.inp", draining), "--scenario",
                   test_write("wider.json", scenario), "--output", test_path("a.csv"), "--output", test_path("a.html"));
    test_expect_contains(run.out, "wider.json");
    test_expect_contains(test_read(test_path("a.csv"), NULL), "wider.json");
    test_expect_contains(test_read(test_path("a.html"), NULL), "<!DOCTYPE html>");
    test_daemon_stop(daemon);
}

Test(study_ground, a_scenario_does_not_reopen_the_pipe_that_criticality_has_closed)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", "[OPTIONS]\nUNITS CFS\n[RESERVOIRS]\nLake 200\n[JUNCTIONS]\nA 0 1\n"
                                            "[PIPES]\nOnly Lake A 100 12 100\n");
    const char *opening = test_write("s.json", "{\"links\":{\"Only\":{\"status\":\"open\",\"start\":\"2:00\"}}}");
    const cJSON *r = study(daemon, "criticality", inp, "--at", "1:00", "--duration", "4:00", "--scenario", opening);
    cr_expect_float_eq(test_number(r, "table.demand_lost.0"), 1, 1e-6);
    test_daemon_stop(daemon);
}

// Water runs backwards through the PBV only once the pipe from High is closed.
static const char breaker[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\n[RESERVOIRS]\nHigh 200\nLow 100\n"
                              "[JUNCTIONS]\nA 0 1\nB 0 0\n[PIPES]\nUpper High A 1000 12 100\nLower B Low 1000 12 100\n"
                              "[VALVES]\nBreaker A B 12 PBV 30\n";

Test(study_ground, a_quirk_of_the_studys_own_scenarios_is_reported_and_may_be_corrected)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", breaker);
    const cJSON *r = study(daemon, "criticality", inp, "--links", "Upper");
    test_expect_contains(text_at(r, "warnings"), "in some of the study's runs, a PBV");
    cr_expect_gt(test_number(r, "table.min_pressure.0"), 100); // above the only source
    r = study(daemon, "criticality", inp, "--links", "Upper", "--corrected");
    cr_expect(!strstr(text_at(r, "warnings"), "epanet_quirk"));
    cr_expect_lt(test_number(r, "table.min_pressure.0"), 100);
    test_daemon_stop(daemon);
}

Test(study_ground, corrected_reaches_the_run_up_and_the_batches_of_every_study)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", test_format("%s[STATUS]\nUpper Closed\n", breaker));
    const char *studies[][4] = {{"fireflow", "--nodes", "A", "table.static_pressure.0"},
                                {"criticality", "--links", "Upper", "table.min_pressure.0"},
                                {"montecarlo", "--nodes", "A", "table.max.0"},
                                {"leaks", "--sensors", "A", NULL}};
    for (size_t i = 0; i < sizeof studies / sizeof *studies; i++) {
        const char *const *words = studies[i];
        const cJSON *plain = study(daemon, words[0], inp, words[1], words[2], "--at", "2:00");
        const cJSON *right = study(daemon, words[0], inp, words[1], words[2], "--at", "2:00", "--corrected");
        test_expect_contains(text_at(plain, "warnings"), "\"ids\":[\"Breaker\"]");
        cr_expect(!strstr(text_at(right, "warnings"), "epanet_quirk"), "%s", words[0]);
        cr_expect(!words[3] || (test_number(plain, words[3]) > 100 && test_number(right, words[3]) < 100), "%s",
                  words[0]);
    }
    test_daemon_stop(daemon);
}

// Upper can just feed A, so only samples with more demand draw water back through it.
Test(study_ground, monte_carlo_reports_a_quirk_that_only_samples_meet)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("net.inp", test_format("%s[DEMANDS]\nA 9.6\n", breaker));
    cr_expect(!strstr(text_at(study(daemon, "submit", inp), "warnings"), "epanet_quirk"));
    const cJSON *r = study(daemon, "montecarlo", inp, "--samples", "64", "--demand-spread", "0.3");
    test_expect_contains(text_at(r, "warnings"), "in some of the study's runs, a PBV");
    test_daemon_stop(daemon);
}
