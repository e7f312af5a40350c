// The HTML report, in headless Chromium, and GeoJSON.
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>

static const char *tank(void)
{
    return test_source("tests/data/tank.inp");
}

static test_output submit(const char *inp, const char *output, const char *option, const char *value)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_output run = test_cgctl(daemon, "submit", inp, "--output", test_path(output), option, value);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    test_daemon_stop(daemon);
    return run;
}

// Runs one of the checks of report_checks.js on report.html.
static void check_page(const char *check)
{
    if (test_run("chromium", "--version").exit_code != 0)
        cr_skip_test("chromium is not installed");
    const char *page = test_format("%s<script>%s\ncheck('%s');</script>", test_read(test_path("report.html"), NULL),
                                   test_read(test_source("tests/end_to_end/report_checks.js"), NULL), check);
    // Chromium's sandbox does not start as root or in most containers. No host name resolves, so it stays offline.
    test_output run = test_run("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                               "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                               test_format("--user-data-dir=%s", test_path("profile")), "--window-size=1400,900",
                               "--virtual-time-budget=60000", "--dump-dom", test_write("checked.html", page));
    test_expect_contains(run.out, "<html lang=\"en\">Every check passed</html>");
}

static void check_report(const char *inp, const char *check)
{
    submit(inp, "report.html", NULL, NULL);
    check_page(check);
}

// The chemical decays along a main, and a closed pipe cuts off its last junction.
static const char *main_with(const char *chemical)
{
    return test_write("main.inp",
                      test_format("[OPTIONS]\nUNITS LPS\nQUALITY %s mg/L\n[TIMES]\nDURATION 24\n"
                                  "[RESERVOIRS]\nWorks 60\n[JUNCTIONS]\nNear 0 20\nFar 0 1\nBeyond 0 1\n"
                                  "[PIPES]\nA Works Near 500 200 100\nB Near Far 2000 150 100\n"
                                  "C Far Beyond 100 100 100 0 CLOSED\n"
                                  "[QUALITY]\nWorks 1\nNear 1\nFar 1\nBeyond 1\n[REACTIONS]\nGLOBAL BULK -5\n",
                                  chemical));
}

Test(html_report, puts_low_chlorine_first_and_can_be_turned_round)
{
    check_report(main_with("Chlorine"), "chlorine");
}

Test(html_report, puts_the_most_of_a_contaminant_first)
{
    check_report(main_with("Chloroform"), "contaminant");
}

Test(html_report, names_the_scenario_and_shows_its_inputs)
{
    submit(main_with("Chlorine"), "report.html", "--scenario",
           test_write("wide.json", "{\"id\": \"Wider\", \"links\": {\"B\": {\"diameter\": 250}}}"));
    check_page("scenario");
}

Test(html_report, marks_a_hydrant_that_fails_its_own_limit_and_lists_it_first)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *required = test_write("required.csv", "node,required\nMill,600\n=Farm,1\n");
    test_cgctl(daemon, "fireflow", tank(), "--required", required, "--output", test_path("report.html"));
    test_daemon_stop(daemon);
    check_page("ownLimits");
}

Test(html_report, shows_the_results_and_answers_its_controls)
{
    check_report(tank(), "tank");
}

Test(html_report, has_what_an_engineer_signs_and_saves_and_prints_every_row)
{
    check_report(test_source("docs/examples/town.inp"), "toSign");
}

Test(html_report, shows_the_pipes_that_cause_fire_flow_failures)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_cgctl(daemon, "fireflow", test_source("docs/examples/town.inp"), "--required", "30", "--output",
               test_path("report.html"));
    test_daemon_stop(daemon);
    check_page("toFix");
}

Test(html_report, keeps_ids_and_titles_as_text)
{
    check_report(test_write("<u>.inp",
                            "[TITLE]\n</script><u>Town</u> <!-- \xe9\n"
                            "[JUNCTIONS]\n</script><u>&lt 200 1\n__proto__ 0 1\n[RESERVOIRS]\ndtype 100\n"
                            "[PIPES]\n<!-- dtype </script><u>&lt 100 8 100\n<u> dtype __proto__ 100 8 100\n"),
                 "markup");
}

Test(html_report, lays_out_a_network_without_coordinates_and_thins_a_long_run)
{
    enum { SIDE = 8 };
    const char *inp = "[TIMES]\nDURATION 2500\n[RESERVOIRS]\nSource 200\n[PIPES]\nFeed Source J0 100 12 100\n";
    for (int i = 0; i < SIDE * SIDE; i++) {
        inp = test_format("%s[JUNCTIONS]\nJ%d 0 1\n[PIPES]\n", inp, i);
        if (i % SIDE > 0)
            inp = test_format("%sA%d J%d J%d 100 8 100\n", inp, i, i - 1, i);
        if (i >= SIDE)
            inp = test_format("%sB%d J%d J%d 100 8 100\n", inp, i, i - SIDE, i);
    }
    check_report(test_write("grid.inp", inp), "grid");
}

static const cJSON *read_geojson(void)
{
    return test_parse(test_read(test_path("map.geojson"), NULL));
}

Test(geojson, gives_each_element_its_geometry_and_series)
{
    test_expect_contains(submit(tank(), "map.geojson", NULL, NULL).err, "no geometry in GeoJSON: 2 of 4");
    const cJSON *map = read_geojson(), *tower = test_item(map, "features.3"), *lane = test_item(map, "features.5");
    cr_expect_eq(cJSON_GetArraySize(test_item(map, "features")), 7);
    cr_expect_str_eq(test_print(test_item(map, "report.times")), "[0,3600,7200,10800]");
    cr_expect_str_eq(test_string(map, "report.link_units.flow"), "LPS");
    cr_expect_str_eq(test_print(test_item(map, "features.1.geometry")), "{\"type\":\"Point\",\"coordinates\":[3,4]}");
    cr_expect_str_eq(test_print(test_item(lane, "geometry.coordinates")), "[[1,2],[2,2],[2,4],[3,4]]");
    cr_expect_str_eq(test_string(lane, "properties.to"), "=Farm");
    cr_expect_str_eq(test_string(map, "features.6.properties.status.0"), "closed");
    cr_expect(cJSON_IsNull(test_item(tower, "geometry")));
    // 36 m3 leave a tank 10 m across; EPANET's rounded unit factors allow no closer match.
    cr_expect_float_eq(test_number(tower, "properties.pressure.1"), 5 - 36 / (25 * M_PI), 1e-4);
}

Test(geojson, puts_a_selection_on_its_own_elements)
{
    submit(tank(), "map.geojson", "--nodes", "=Farm");
    cr_expect_null(test_find(read_geojson(), "features.0.properties.demand"));
    cr_expect_float_eq(test_number(read_geojson(), "features.1.properties.demand.0"), 6, 1e-9);
    submit(tank(), "map.geojson", "--times", "1:00");
    cr_expect_float_eq(test_number(read_geojson(), "features.1.properties.demand"), 6, 1e-9);
}

Test(geojson, takes_extremes_from_the_times_that_were_thinned_away)
{
    // Every other hour is kept, and those are the ones without demand.
    const char *inp = test_write("pulse.inp", "[TIMES]\nDURATION 2500\n[RESERVOIRS]\nR 200\n[JUNCTIONS]\nJ 0 500 Odd\n"
                                              "[PIPES]\nP R J 1000 6 100\n[PATTERNS]\nOdd 0 1\n");
    test_expect_contains(submit(inp, "map.geojson", NULL, NULL).err, "1251 of the 2501 times");
    const cJSON *pipe = test_item(read_geojson(), "features.2.properties");
    cr_expect_float_eq(test_number(pipe, "velocity.1"), 0, 1e-3);
    cr_expect_float_eq(test_number(pipe, "max_velocity"), 500 / 448.831 / (M_PI / 16), 1e-3);
}
