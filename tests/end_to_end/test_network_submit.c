// What `cgctl submit` prints and writes for a network.
#include "tests/support/support.h"

#include <math.h>
#include <stdint.h>
#include <unistd.h>

// The tank of 78.54 m2 loses 36 m3 an hour. EPANET's 28.317 L to the cubic foot is out by 5e-6.
static const double fall_m_per_h = 36 / (M_PI * 25), tolerance_m = 1e-4;

static const char *tank(void)
{
    return test_source("tests/data/tank.inp");
}

static const char *tank_with(const char *lines)
{
    return test_write("edited.inp", test_format("%s\n%s", test_read(tank(), NULL), lines));
}

static const char *written(test_daemon *daemon, const char *inp, const char *name, size_t *size_bytes)
{
    test_output run = test_cgctl(daemon, "submit", inp, "--output", test_path(name), "--duration", "2:00");
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    return test_read(test_path(name), size_bytes);
}

Test(network_submit, the_summary_says_how_the_network_fared)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_output run = test_cgctl(daemon, "submit", tank(), "--timings");
    cr_expect_eq(run.exit_code, 0);
    const char *parts[] = {"over 3:00 (5 steps)",      "2 junctions, 1 reservoir, 1 tank, 3 pipes",
                           "at junction =Farm (2:00)", "10 LPS delivered",
                           "worst mass imbalance",     "Trial"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        test_expect_contains(run.out, parts[i]);
    cr_expect(!strstr(run.out, "Node results"));

    run = test_cgctl(daemon, "submit", tank(), "--nodes", "Tower", "--fields", "head", "--times", "1:00");
    test_expect_contains(run.out, "Node results at 1:00");
    test_expect_contains(run.out, "24.542");

    run = test_cgctl(daemon, "submit", tank_with("[OPTIONS]\nTRIALS 1\n"));
    cr_expect_eq(run.exit_code, 1);
    test_expect_contains(run.out, "NOT CONVERGED in 1 trial, stopped at 0:00 of 3:00");
    test_daemon_stop(daemon);
}

Test(network_submit, json_is_the_daemons_own_result_however_many_chunks_carried_it)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const cJSON *direct = test_call(test_connect(daemon), "network.solve",
                                    "{\"inp\":%s,\"duration\":7200000,\"report\":{\"events\":true}}",
                                    test_quote(test_read(tank(), NULL)));
    cr_assert_eq(test_run("sh", "-c", "gzip <\"$0\" >\"$1\"", tank(), test_path("tank.inp.gz")).exit_code, 0);
    const cJSON *printed =
        test_parse(test_cgctl(daemon, "submit", test_path("tank.inp.gz"), "--json", "--duration", "7200000").out);
    const char *paths[] = {"times", "nodes", "links", "events", "steps.count", "iterations.residual", "summary"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        cr_expect(cJSON_Compare(test_item(direct, paths[i]), test_item(printed, paths[i]), true), "%s", paths[i]);
    test_daemon_stop(daemon);
}

Test(network_submit, csv_is_tidy_and_keeps_formulas_as_text)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *csv = written(daemon, tank(), "tank.csv", NULL);
    test_expect_contains(csv, "time_s,kind,id,head,pressure,demand,quality,flow,status\n0,node,Mill,");
    test_expect_contains(csv, "\n3600,node,'=Farm,");
    test_expect_contains(csv, "\n7200,link,Main,,,,,0,closed\n");
    test_daemon_stop(daemon);
}

Test(network_submit, the_text_report_logs_events_and_honours_the_statistic)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *inp = tank_with("[CONTROLS]\nLINK Lane CLOSED AT TIME 1:30\n[TIMES]\nSTATISTIC RANGE\n");
    const char *report = written(daemon, inp, "tank.rpt", NULL);
    test_expect_contains(report, "A tank drains through two pipes");
    test_expect_contains(report, "0:00:00  tank Tower is emptying at level 5.00 m");
    test_expect_contains(report, "1:30:00  pipe Lane changes from open to closed, by the time control");
    test_expect_contains(report, "disconnected: 1 junction cut off");
    test_expect_contains(report, "Node results, range over the report times");
    test_expect_contains(report, "0.779"); // 1.5 hours at 10 L/s and half an hour at 4
    test_daemon_stop(daemon);
}

static double word_at(const char *file, size_t offset, bool is_float)
{
    union {
        int32_t whole;
        float real;
    } word;
    memcpy(&word, file + offset, sizeof word);
    return is_float ? (double)word.real : (double)word.whole;
}

Test(network_submit, the_binary_output_has_epanets_layout)
{
    enum { N = 4, K = 2, M = 3, MAGIC = 516114521 };
    enum { PROLOGUE = 884 + 36 * N + 52 * M + 8 * K + 4, PERIOD = 16 * N + 32 * M, TOWER_HEAD = 4 * (N + 3) };
    test_daemon *daemon = test_daemon_start(NULL);
    size_t size = 0;
    const char *out = written(daemon, tank(), "tank.out", &size);
    cr_assert_eq(size, PROLOGUE + 3 * PERIOD + 28);
    const int header[] = {MAGIC, 20012, N, K, M, 0, 0, 2, 0, 5, 2, 0, 0, 3600, 7200};
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        cr_expect_eq(word_at(out, 4 * i, false), header[i], "word %zu", i);
    cr_expect_str_eq(out + 884 + 32, "=Farm");
    cr_expect_float_eq(word_at(out, PROLOGUE + 2 * PERIOD + TOWER_HEAD, true), 25 - 2 * fall_m_per_h, tolerance_m);
    cr_expect_eq(word_at(out, PROLOGUE + 16 * N + 16 * M + 8, true), 2, "the main's state is closed");
    cr_expect(word_at(out, size - 12, false) == 3 && word_at(out, size - 4, false) == MAGIC);

    out = written(daemon, tank_with("[TIMES]\nSTATISTIC AVERAGE\n"), "mean.out", &size);
    cr_assert_eq(size, PROLOGUE + PERIOD + 28);
    cr_expect_float_eq(word_at(out, PROLOGUE + TOWER_HEAD, true), 25 - fall_m_per_h, tolerance_m);
    test_daemon_stop(daemon);
}

Test(network_submit, a_mistake_in_the_options_is_named_and_leaves_no_file)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *cases[][4] = {
        {"a.xlsx", "--nodes", "Mill", ".json, .csv, .html, .geojson, .gpkg, .rpt or .out"},
        {"a.out", "--nodes", "Mill", "holds everything"},
        {"a.csv", "--times", "noon", "H:MM"},
        {"a.csv", "--links", "Riser,Lanes", "did you mean 'Lane'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = test_path(cases[i][0]);
        test_output run = test_cgctl(daemon, "submit", tank(), "--output", path, cases[i][1], cases[i][2]);
        cr_expect_eq(run.exit_code, 2);
        test_expect_contains(run.err, cases[i][3]);
        cr_expect_neq(access(path, F_OK), 0);
    }
    test_daemon_stop(daemon);
}
